"""A trace that is too large to read whole, of which explain examines a sample."""

from harness import EtchTest

REQUESTS = 1_300_000
REBUILDS = 130


class LargeTraceTest(EtchTest):
    def test_the_figures_are_exact_and_the_sample_finds_the_cause(self):
        self.program("explain_large", REQUESTS, ETCH_OUTPUT="t.etch", ETCH_CONTEXT="0")
        rows = {row["name"]: row for row in self.ask("summary", "t.etch")["spans"]}

        answer = self.ask("explain", "t.etch", "request")
        self.assertEqual((answer["count"], answer["slow_count"]), (REQUESTS, REQUESTS // 100))
        self.assertEqual(answer["median_ns"], rows["request"]["p50_ns"])
        self.assertEqual(answer["worst"][0]["duration_ns"], rows["request"]["max_ns"])
        self.assertLess(answer["examined"], REQUESTS // 2)
        total_ns = sum(cause["extra_ns"] for cause in answer["causes"])
        self.assertAlmostEqual(total_ns / answer["extra_ns"], 1, places=2)

        answer = self.ask("explain", "t.etch", "request", "--where", "key=77")
        causes = {cause["name"]: cause["extra_ns"] for cause in answer["causes"]}
        self.assertEqual(answer["slow_count"], REBUILDS)
        self.assertGreater(causes["rebuild"], rows["rebuild"]["total_ns"] / REBUILDS / 2)
