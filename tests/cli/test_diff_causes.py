"""etch diff says where a regression's extra time went."""

import random

from harness import EtchTest, span


class Causes(EtchTest):
    def runs(self, folder, lock=lambda run, i: 10, count=200, name="request"):
        """`render` is the largest part of every request, and never changes."""
        rng = random.Random(folder)
        for run in range(6):
            events = []
            for i in range(count):
                render, waited = rng.gauss(500, 1), lock(run, i)
                events += [
                    span(name, i * 9000, render + waited + 20),
                    span("render", i * 9000 + 5, render),
                ]
                events += [span("lock", i * 9000 + render + 10, waited)]
            self.write(f"{folder}/{run}.json", events)
        return folder

    def regression(self, *argv):
        return self.ask("diff", self.runs("a"), *argv)["regressions"][0]

    def test_the_cause_is_found_even_outside_the_selection(self):
        found = self.regression(self.runs("b", lambda run, i: 110), "--name=request")
        top = found["causes"][0]
        self.assertEqual((found["name"], found["slow_only"]), ("request", False))
        self.assertEqual((top["kind"], top["name"], top["base_ns"]), ("span", "lock", 10_000))
        self.assertAlmostEqual(top["share"], 1, delta=0.01)
        self.assertRegex(
            self.etch("diff", "a", "b").stdout, r"lock +10.0 µs +110 µs +\+100 µs +100%"
        )
        self.assertIn(
            "- ` lock `: +100 µs", self.etch("diff", "a", "b", "--format=markdown").stdout
        )

    def test_a_slower_tail_is_explained_by_the_slowest_spans(self):
        self.runs("b", lambda run, i: 3010 if i < 5 else 10)
        found = self.regression("b", "--name=request", "--metric=p50,p99")
        self.assertEqual((found["slow_only"], found["causes"][0]["extra_ns"]), (True, 3_000_000))

    def test_a_gate_on_cpu_time_leaves_out_the_waits(self):
        for folder, took, worked in (("a", 200, 100), ("b", 900, 150)):
            for run in range(6):
                events = [
                    dict(span("request", i * 9000, took + run), tts=i * 200, tdur=worked + run)
                    for i in range(50)
                ]
                self.write(f"{folder}/{run}.json", events)
        for metric, kind, extra_ns in (("cpu", "self", 50_000), ("p50", "off_cpu", 700_000)):
            found = self.ask("diff", "a", "b", "--metric", metric)["regressions"][0]
            self.assertEqual((found["causes"][0]["kind"], found["extra_ns"]), (kind, extra_ns))

    def test_a_renamed_span_keeps_its_own_time(self):
        self.runs("b", lambda run, i: 110, name="serve")
        found = self.regression("b", "--allow=request=serve", "--name=request", "--name=serve")
        self.assertEqual([c["name"] for c in found["causes"] if abs(c["share"]) > 0.01], ["lock"])

    def test_more_spans_of_the_same_length_get_no_shares(self):
        found = self.regression(self.runs("b", count=300), "--name=request")
        self.assertEqual({cause["share"] for cause in found["causes"]}, {None})
        self.assertIn("a run has 300 of them, from 200", self.etch("diff", "a", "b").stdout)
