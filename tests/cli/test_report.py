"""etch report as a command. tests/browser tries the page itself."""

import json
import re

from harness import EtchTest, span


class ReportTest(EtchTest):
    def data(self, trace):
        page = self.etch("report", trace, "-o", "-").stdout
        return json.loads(re.search(r'(?s)<script id="data".*?>(.*?)</script>', page)[1])

    def items(self, timeline):
        """(lane, start, end) of each item."""
        lanes = [count for group in timeline["groups"] for _, count in group["lanes"]]
        times = iter(zip(timeline["gap_ns"], timeline["duration_ns"], strict=True))
        for lane, count in enumerate(lanes):
            end = 0
            for _ in range(count):
                gap, duration = next(times)
                yield lane, end + gap, end + gap + duration
                end += gap + duration

    def test_spans_that_overlap_get_lanes_of_their_own(self):
        events = [span("a", 0, 10), span("b", 5, 10), span("c", 20, 1)]
        timeline = self.data(self.write("t.json", events))["timeline"]
        self.assertEqual(
            list(self.items(timeline)), [(0, 0, 10_000), (0, 20_000, 21_000), (1, 5000, 15_000)]
        )

    def test_what_is_too_deep_to_draw_is_counted(self):
        events = [span("down", i, 4000 - 2 * i) for i in range(2000)]
        data = self.data(self.write("t.json", events))
        timeline = data["timeline"]
        self.assertGreater(timeline["hidden_spans"], 0)
        self.assertEqual(len(timeline["count"]) + timeline["hidden_spans"], 2000)
        self.assertEqual(data["table"]["rows"][0]["count"], 2000)

    def test_a_thinned_counter_keeps_its_spikes(self):
        values = {1234: 99, 56789: -99}
        events = [
            dict(ph="C", name="level", ts=i, args=dict(v=values.get(i, i % 3)))
            for i in range(70_000)
        ]
        samples = self.data(self.write("t.json", events))["counters"]["rows"][0]["samples"]
        shown = samples["points"][1::2]
        self.assertLess(len(shown), samples["count"])
        self.assertEqual((min(shown), max(shown)), (-99, 99))

    def test_is_as_private_as_its_trace(self):
        self.write("t.json", [span("a", 0, 1)]).chmod(0o600)
        self.etch("report", "t.json", "-o", "r.html")
        self.assertEqual((self.folder / "r.html").stat().st_mode & 0o077, 0)

    def test_a_failure_spoils_no_file(self):
        trace = self.write("t.json", [span("a", 0, 1)])
        old = self.write("r.html", "old")
        self.write("bad.txt", "not a trace")
        for words, reason in (
            ([trace], "needs -o"),
            ([trace, "-o", trace], "it is a trace"),
            ([trace, "-o", "missing/r.html"], "missing/r.html"),
            (["bad.txt", "-o", old], "bad.txt"),
        ):
            self.assertIn(reason, self.etch("report", *words, status=2).stderr)
        self.assertEqual((old.read_text(), self.counts(trace)), ("old", dict(a=1)))

    def test_many_fibers_share_a_track_only_if_they_take_turns(self):
        for duration, track_count in ((5, 1), (5000, 300)):
            events = []
            for tid in range(1, 301):
                fiber = dict(kind="fiber", track=tid, number=tid)
                events.append(dict(ph="M", name="etch_track", pid=1, tid=tid, args=fiber))
                events.append(dict(ph="X", name="serve", pid=1, tid=tid, ts=10 * tid, dur=duration))
            timeline = self.data(self.write("t.json", events))["timeline"]
            self.assertEqual((len(timeline["groups"]), timeline["hidden_spans"]), (track_count, 0))
