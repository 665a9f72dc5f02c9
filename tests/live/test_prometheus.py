"""summary and gc with --format prometheus."""

import re

from harness import span
from watched import RING, LiveTest

SAMPLE = re.compile(r'([a-z_]+(?:\{(?:[a-z_]+="(?:[^"\\\n]|\\[\\"n])*",?)+\})?) (\S+)')


class Prometheus(LiveTest):
    def scrape(self, *argv):
        """{series: value}, and the names of the counters. Every line must be well formed."""
        text = self.etch(*argv, "--format=prometheus").stdout
        types = re.findall(r"^# TYPE (\S+) (\S+)$", text, re.MULTILINE)
        samples = [SAMPLE.fullmatch(line) for line in text.splitlines() if line[0] != "#"]
        self.assertNotIn(None, samples, text)
        values = {sample[1]: float(sample[2]) for sample in samples}
        self.assertEqual((len(values), len(dict(types))), (len(samples), len(types)), text)
        return values, [name for name, kind in types if kind == "counter"]

    def test_spans_are_in_seconds_and_names_stay_text(self):
        events = [span('a"b\\c\nd} 1', 0, 1500), span('a"b\\c\nd} 1', 2000, 500)]
        values, _ = self.scrape("summary", self.write("t.json", events))
        labels = r'name="a\"b\\c\nd} 1",category="app"'
        self.assertEqual(values[f"etch_spans{{{labels}}}"], 2)
        self.assertEqual(values[f"etch_span_time_seconds{{{labels}}}"], 0.002)
        self.assertEqual(values[f'etch_span_duration_seconds{{{labels},percentile="100"}}'], 0.0015)
        self.assertEqual(values["etch_window_seconds"], 0.0025)

    def test_rows_that_look_alike_are_still_two_series(self):
        events = [span("a", 0, 1, k=""), span("a", 5, 1)]
        values, _ = self.scrape("summary", self.write("t.json", events), "--by-arg=k")
        self.assertEqual(len([series for series in values if series.startswith("etch_spans{")]), 2)

    def test_collectors(self):
        events = [span("work", 0, 10000), span("MajorGC", 100, 2000), span("MinorGC", 5000, 500)]
        values, _ = self.scrape("gc", self.write("t.json", events), "--window=5ms,5ms")
        figures = {re.sub(r"collector=.*thread=\"[^\"]*\",?", "", s): v for s, v in values.items()}
        self.assertEqual(figures["etch_gc_pauses{}"], 2)
        self.assertEqual(figures['etch_gc_time_seconds{kind="pause"}'], 0.0025)
        self.assertAlmostEqual(figures["etch_gc_cost_ratio{}"], 0.25)
        self.assertEqual(self.scrape("gc", self.write("none.json", events[:1])), ({}, []))

    def test_no_counter_falls_as_a_ring_turns_over(self):
        self.start(2000, **RING, ETCH_MAX_BYTES="256K")
        history = []

        def look():
            window = ["--last=20ms"] if len(history) % 2 else []
            values, counters = self.scrape("summary", "t.etch", *window)
            history.append({name: values[name] for name in counters})
            return {counts["etch_overwritten_events_total"] for counts in history}

        self.wait_for(look, lambda totals: len(totals) > 8)
        for name in history[0]:
            series = [counts[name] for counts in history]
            self.assertEqual(series, sorted(series), name)

    def test_no_counter_is_given_if_a_file_is_left_out(self):
        self.write("runs/a.json", [span("a", 0, 1)])
        self.assertEqual(len(self.scrape("summary", "runs")[1]), 2)
        self.write("runs/b.json", "no trace")
        self.assertEqual(self.scrape("summary", "runs")[1], [])

    def test_refuses_what_is_not_metrics(self):
        trace = self.write("t.json", [])
        for words in (
            ["--format=prometheus", "--tree"],
            ["--format=prometheus", "--json"],
            ["--format=x"],
        ):
            self.assertIn("prometheus", self.etch("summary", trace, *words, status=2).stderr)
