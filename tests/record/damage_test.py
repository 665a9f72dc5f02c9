"""A damaged or cut .etch file gives what can be read and a warning, or a clear error."""

import json
import random
import struct

from recording import TRACE, RecordingTest, warning_kinds

BLOCK = 8192
TICKS = 3000
NAMES_STATE = 6
VERSION_OFFSET = 8
COMPATIBLE_OFFSET = 16
INCOMPATIBLE_OFFSET = 24
CHECK_OFFSET = 124
CALIBRATIONS = slice(176, 240)


def checksum(content):
    value = 2166136261
    for byte in content:
        value = (value ^ byte) * 16777619 % 2**32
    return value


class DamageTest(RecordingTest):
    program_name = "command_test"

    def setUp(self):
        super().setUp()
        self.record("ticks", TICKS)
        self.content = bytearray((self.folder / TRACE).read_bytes())

    def blocks(self, of_names):
        offsets = range(BLOCK, len(self.content), BLOCK)
        return [at for at in offsets if (self.content[at] & 7 == NAMES_STATE) == of_names]

    def read(self, content=None):
        return self.info(self.write("bad.etch", bytes(content or self.content)))

    def refusal(self, content):
        return self.etch("info", self.write("bad.etch", bytes(content)), status=2).stderr

    def set_header_field(self, offset, value):
        struct.pack_into("<I", self.content, offset, value)
        struct.pack_into("<I", self.content, CHECK_OFFSET, checksum(self.content[:CHECK_OFFSET]))

    def test_a_cut_costs_only_what_follows_it(self):
        spans = []
        for length in (300, BLOCK, 2 * BLOCK + 1001, 4 * BLOCK, len(self.content) - BLOCK - 3):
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
        at = self.blocks(of_names=False)[2]
        self.content[at : at + BLOCK] = bytes(BLOCK)
        info = self.read()
        self.assertIn(f"byte {at}", info["warnings"][0]["message"])
        self.assertTrue(TICKS - BLOCK // 16 <= info["spans"] < TICKS)

    def test_a_bad_record_costs_the_rest_of_its_block(self):
        at = self.blocks(of_names=False)[1] + BLOCK // 2
        self.content[at : at + 8] = bytes(8)
        info = self.read()
        self.assertEqual(warning_kinds(info), {"damaged"})
        self.assertTrue(TICKS - BLOCK // 32 - 2 <= info["spans"] < TICKS)

    def test_events_outlive_their_names(self):
        at = self.blocks(of_names=True)[0]
        self.content[at + 40 : at + BLOCK] = bytes(BLOCK - 40)
        info = self.read()
        self.assertEqual((info["spans"], warning_kinds(info)), (TICKS, {"lost_name"}))

    def test_a_newer_format_is_named(self):
        self.set_header_field(INCOMPATIBLE_OFFSET, 4)
        self.assertIn("newer version", self.refusal(self.content))
        self.set_header_field(VERSION_OFFSET, 2)
        self.assertIn("format version 2", self.refusal(self.content))

    def test_what_a_newer_writer_may_add_is_passed_over(self):
        self.set_header_field(COMPATIBLE_OFFSET, 0xFF)
        last = self.blocks(of_names=False)[-1]
        (commit,) = struct.unpack_from("<Q", self.content, last + 8)
        unknown_meta = 999 << 14 | 2 << 4 | 15
        struct.pack_into("<QQ", self.content, last + commit % 65536, unknown_meta, 12345)
        struct.pack_into("<Q", self.content, last + 8, commit + 16)
        info = self.read()
        self.assertEqual((info["spans"], info["warnings"]), (TICKS, []))

    def test_without_a_clock_no_time_is_made_up(self):
        self.content[CALIBRATIONS] = bytes(64)
        self.assertIn("header is damaged", self.refusal(self.content))

    def test_a_session_that_is_given_twice_is_pointed_out(self):
        self.assertEqual(warning_kinds(self.read(self.content * 2)), {"same_session"})

    def test_an_async_span_is_not_paired_across_a_lost_use_of_its_id(self):
        self.record("reuses_ids", ETCH_MODE="ring", ETCH_MAX_BYTES="256K")
        counts = self.counts(TRACE)
        self.assertEqual((counts["reused"], counts["unique"]), (1, 1))
        self.assertEqual(self.rows("select max(depth) from slice where name = 'reused'"), [[0]])
        self.assertIn("doubtful_async_end", warning_kinds(self.info()))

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
