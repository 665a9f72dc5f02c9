"""A long stream's index changes no answer, whatever becomes of the stream or of the index."""

import struct
import time

import trace_bytes
from recording import TRACE, RecordingTest, warning_kinds
from trace_bytes import BLOCK

TICKS = 1_700_000
LAST_PAGE_OFFSET = 368
NOT_FIRST_REUSED_OFFSET = 376
FIRST_BLOCK_OFFSET = 112
PATIENCE_S = 60
LEAST_INDEXED = 500


def word(content, offset):
    return struct.unpack_from("<Q", content, offset)[0]


class IndexTest(RecordingTest):
    program_name = "command_test"

    def content(self, name=TRACE):
        return bytearray((self.folder / name).read_bytes())

    def indexed_blocks(self):
        content = self.content()
        page = word(content, LAST_PAGE_OFFSET) * BLOCK
        return word(content, page + FIRST_BLOCK_OFFSET) if 0 < page < len(content) else 0

    def launch_until_indexed(self, later_ticks=0, ticks=TICKS, least=LEAST_INDEXED, **variables):
        process = self.launch("ticks_twice", ticks, later_ticks, ETCH_OUTPUT=TRACE, **variables)
        deadline = time.monotonic() + PATIENCE_S
        while self.indexed_blocks() < least:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
        return process

    def answers(self, content):
        path = self.write("copy.etch", bytes(content))
        whole = self.ask("info", path)
        start = whole["duration_ns"] // 20
        window = ("--from", f"{start}ns", "--to", f"{2 * start}ns")
        return whole, self.ask("summary", path), self.ask("summary", path, *window)

    def assert_same_without_index(self, content):
        bare = bytearray(content)
        struct.pack_into("<Q", bare, LAST_PAGE_OFFSET, 0)
        self.assertEqual(self.answers(content), self.answers(bare))

    def test_a_closed_stream(self):
        self.finish(self.launch_until_indexed())
        self.assert_accounts_for(TICKS)
        self.assert_same_without_index(self.content())

    def test_a_stream_that_is_live_and_then_killed(self):
        process = self.launch_until_indexed()
        self.assert_accounts_for(TICKS)
        process.kill()
        process.wait()
        self.assert_accounts_for(TICKS)
        self.assert_same_without_index(self.content())

    def test_a_full_stream_that_has_reused_indexed_blocks(self):
        ticks = 2_700_000
        self.finish(self.launch_until_indexed(TICKS, ticks, least=1450, ETCH_MAX_BYTES="22M"))
        first_reused = word(self.content(), NOT_FIRST_REUSED_OFFSET) ^ (2**64 - 1)
        self.assertLess(first_reused, self.indexed_blocks())
        self.assertGreater(self.assert_accounts_for(ticks + TICKS)["overwritten"], 0)
        self.assert_same_without_index(self.content())

    def test_a_converted_trace(self):
        self.record("ticks", 300_000)
        self.etch("convert", TRACE, "-o", TRACE)
        self.assertGreater(self.indexed_blocks(), 100)
        self.assert_accounts_for(300_001)
        self.assert_same_without_index(self.content())

    def test_cuts_and_damage(self):
        self.finish(self.launch_until_indexed())
        whole = self.content()
        page = word(whole, LAST_PAGE_OFFSET) * BLOCK
        self.assert_same_without_index(whole[: page + 500])
        self.assert_same_without_index(whole[: 100 * BLOCK] + whole)

        bad_page = bytearray(whole)
        bad_page[page + 1000 : page + 2000] = b"\xff" * 1000
        self.assertEqual(self.answers(bad_page), self.answers(whole))

        chunk = trace_bytes.chunks(whole)[10]
        whole[chunk : chunk + BLOCK] = bytes(BLOCK)
        info = self.info(self.write("bad.etch", bytes(whole)))
        self.assertIn(f"byte {chunk}", info["warnings"][0]["message"])
        self.assertIn(info["spans"], range(TICKS - BLOCK // 8 - 2, TICKS))

    def test_a_window_does_not_visit_far_blocks(self):
        self.finish(self.launch_until_indexed(ETCH_CONTEXT="0"))
        content = self.content()
        chunk = trace_bytes.chunks(content)[100]
        content[chunk : chunk + BLOCK] = bytes(BLOCK)
        path = self.write("bad.etch", bytes(content))
        self.assertEqual(warning_kinds(self.ask("summary", path)), {"damaged"})
        self.assertEqual(warning_kinds(self.ask("summary", path, "--last", "1us")), set())
