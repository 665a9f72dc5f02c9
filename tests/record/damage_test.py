"""A damaged or cut .etch file gives what can be read and a warning, or a clear error."""

import json
import random
import struct

import trace_bytes
from recording import TRACE, RecordingTest, warning_kinds
from trace_bytes import BLOCK, BLOCK_HEADER

TICKS = 5600  # the last chunk is about half full, however slow the machine
VERSION_OFFSET = 8
COMPATIBLE_OFFSET = 16
INCOMPATIBLE_OFFSET = 24
CALIBRATIONS = slice(176, 240)


class DamageTest(RecordingTest):
    program_name = "command_test"

    def setUp(self):
        super().setUp()
        self.record("ticks", TICKS, ETCH_CONTEXT="0")
        self.content = bytearray((self.folder / TRACE).read_bytes())

    def read(self, content=None):
        return self.info(self.write("bad.etch", bytes(content or self.content)))

    def refusal(self, content):
        return self.etch("info", self.write("bad.etch", bytes(content)), status=2).stderr

    def set_header_field(self, offset, value):
        trace_bytes.set_header_bytes(self.content, offset, struct.pack("<I", value))

    def test_a_cut_costs_only_what_follows_it(self):
        spans = []
        for length in (300, BLOCK, 2 * BLOCK + 1001, 4 * BLOCK, 6 * BLOCK - 3):
            info = self.read(self.content[:length])
            self.assertEqual((info["clean"], warning_kinds(info)), (False, {"cut"}))
            spans.append(info["spans"])
        self.assertEqual(spans, sorted(spans))
        self.assertTrue(0 < spans[2] < spans[3] < spans[4] < TICKS)
        self.assertIn("ends inside", self.refusal(self.content[:100]))

    def test_a_trace_that_follows_a_cut_one_is_found(self):
        self.scenario("ticks", 7, ETCH_OUTPUT="next.etch")
        following = (self.folder / "next.etch").read_bytes()
        for length in (1000, 3 * BLOCK, 3 * BLOCK + 1234):
            alone = self.read(self.content[:length])
            both = self.read(self.content[:length] + following)
            self.assertEqual((both["spans"], warning_kinds(both)), (alone["spans"] + 7, {"cut"}))

    def test_a_blank_block_costs_its_own_events(self):
        at = trace_bytes.chunks(self.content)[2]
        self.content[at : at + BLOCK] = bytes(BLOCK)
        info = self.read()
        self.assertIn(f"byte {at}", info["warnings"][0]["message"])
        self.assertTrue(TICKS - BLOCK // 8 <= info["spans"] < TICKS)

    def test_a_bad_record_costs_the_rest_of_a_block_that_has_no_seal(self):
        chunk = trace_bytes.chunks(self.content)[1]
        trace_bytes.unseal(self.content, chunk)
        self.content[chunk + BLOCK // 2 : chunk + BLOCK // 2 + 8] = bytes(8)
        info = self.read()
        self.assertEqual(warning_kinds(info), {"damaged"})
        self.assertTrue(TICKS - BLOCK // 16 - 2 <= info["spans"] < TICKS)

    def test_any_changed_bit_of_a_finished_chunk_is_noticed(self):
        generator = random.Random(2)
        for chunk in trace_bytes.chunks(self.content):
            content = bytearray(self.content)
            end = trace_bytes.records(content, chunk)[-1].offset
            content[generator.randrange(chunk + BLOCK_HEADER, end)] ^= 1 << generator.randrange(8)
            info = self.read(content)
            self.assertIn(
                f"byte {chunk}: a block fails its checksum", info["warnings"][0]["message"]
            )
            self.assertIn(info["spans"], range(TICKS - BLOCK // 8 - 2, TICKS))

    def test_events_outlive_their_names(self):
        at = trace_bytes.name_pages(self.content)[0]
        self.content[at + BLOCK_HEADER : at + BLOCK] = bytes(BLOCK - BLOCK_HEADER)
        info = self.read()
        self.assertEqual((info["spans"], warning_kinds(info)), (TICKS, {"lost_name"}))

    def test_a_newer_format_is_named(self):
        self.set_header_field(INCOMPATIBLE_OFFSET, 4)
        self.assertIn("newer version", self.refusal(self.content))
        self.set_header_field(VERSION_OFFSET, 3)
        self.assertIn("format version 3", self.refusal(self.content))

    def test_what_a_newer_writer_may_add_is_passed_over(self):
        self.set_header_field(COMPATIBLE_OFFSET, 0xFF)
        last = trace_bytes.chunks(self.content)[-1]
        (commit,) = struct.unpack_from("<Q", self.content, last + 8)
        unknown_kind = 999
        struct.pack_into("<IIQ", self.content, last + commit % 65536, unknown_kind << 18, 1, 12345)
        struct.pack_into("<Q", self.content, last + 8, commit + 16)
        info = self.read()
        self.assertEqual((info["spans"], info["warnings"]), (TICKS, []))

    def test_without_a_clock_no_time_is_made_up(self):
        self.content[CALIBRATIONS] = bytes(64)
        self.assertIn("header is damaged", self.refusal(self.content))

    def test_a_session_that_is_given_twice_counts_once(self):
        info = self.read(self.content * 2)
        self.assertEqual((info["spans"], info["warnings"]), (TICKS, []))

    def test_an_async_span_is_not_paired_across_a_lost_use_of_its_id(self):
        self.record("reuses_ids", ETCH_MODE="ring", ETCH_MAX_BYTES="256K")
        counts = self.counts(TRACE)
        self.assertEqual((counts["reused"], counts["unique"]), (1, 1))
        self.assertEqual(self.rows("select max(depth) from slice where name = 'reused'"), [[0]])

    def test_random_damage_never_crashes(self):
        self.record("mix", 1)
        whole = (self.folder / TRACE).read_bytes()
        generator = random.Random(1)
        for _ in range(20):
            content = bytearray(whole)
            for _ in range(200):
                content[generator.randrange(BLOCK, len(content))] = generator.randrange(256)
            self.write("bad.etch", bytes(content))
            self.assertTrue(self.ask("convert", "bad.etch", "-o", "bad.json")["warnings"])
            self.assertTrue(json.loads((self.folder / "bad.json").read_text())["traceEvents"])
