"""Compressed and encoded input, whole and damaged, from files and pipes."""

import gzip
import json
import random
import unittest

from harness import EtchTest, span

SPAN_COUNT = 6000


def lines(name):
    """Text that compresses to several buffers' worth."""
    noise = random.Random(1)
    events = (span(name, i, 1, noise=f"{noise.getrandbits(256):x}") for i in range(SPAN_COUNT))
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


class WrappingTest(EtchTest):
    def zstd(self, name):
        self.etch("convert", self.write("plain.json", lines(name)), "-o", "packed.json.zst")
        return (self.folder / "packed.json.zst").read_bytes()

    def summary(self, content):
        """({name: count}, kinds of warning) of bytes that come through a pipe."""
        result = self.ask("summary", "-", stdin=content)
        counts = {row["name"]: row["count"] for row in result["spans"]}
        return counts, {warning["kind"] for warning in result["warnings"]}

    def test_gzip_may_have_several_members_and_padding(self):
        content = (
            gzip.compress(lines("a").encode()) + gzip.compress(lines("b").encode()) + bytes(99)
        )
        self.assertEqual(self.summary(content), ({"a": SPAN_COUNT, "b": SPAN_COUNT}, set()))

    def test_zstd_may_have_several_frames(self):
        content = self.zstd("a") + self.zstd("b")
        self.assertEqual(self.summary(content), ({"a": SPAN_COUNT, "b": SPAN_COUNT}, set()))

    def test_a_cut_stream_gives_what_came_before(self):
        for whole in (gzip.compress(lines("a").encode()), self.zstd("a")):
            counts, kinds = self.summary(whole[: len(whole) * 3 // 4])
            self.assertTrue(SPAN_COUNT / 2 < counts["a"] < SPAN_COUNT)
            self.assertIn("damaged_stream", kinds)

    def test_a_wrong_checksum_is_told(self):
        content = bytearray(gzip.compress(lines("a").encode()))
        content[-6] ^= 1
        self.assertEqual(self.summary(bytes(content)), ({"a": SPAN_COUNT}, {"damaged_stream"}))

    def test_a_stream_that_gives_nothing_is_refused(self):
        self.write("a.gz", b"\x1f\x8b\x08")
        self.assertRegex(self.etch("summary", "a.gz", status=2).stderr, "a.gz: .*gzip")

    def test_utf16_reads_in_either_order_and_compressed(self):
        text = "\ufeff" + lines("é😀")
        little = text.encode("utf-16-le")
        for content in (little, text.encode("utf-16-be"), gzip.compress(little)):
            self.assertEqual(self.summary(content), ({"é😀": SPAN_COUNT}, set()))

    def test_half_a_surrogate_pair_costs_one_character(self):
        content = ("\ufeff" + lines("a\ud800b")).encode("utf-16-le", "surrogatepass")
        self.assertEqual(self.summary(content)[0], {"a\ufffdb": SPAN_COUNT})

    def test_a_window_works_on_a_compressed_pipe(self):
        result = self.ask("summary", "-", "--to", "10us", stdin=gzip.compress(lines("a").encode()))
        self.assertEqual(result["spans"][0]["count"], 10)


if __name__ == "__main__":
    unittest.main()
