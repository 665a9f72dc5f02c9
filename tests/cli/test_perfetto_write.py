"""What etch writes must follow Perfetto's rules, whether or not etch itself could read it back."""

from harness import EtchTest, span
from viewers import ProtobufModel, one


class Writing(EtchTest):
    def view(self, events):
        self.etch("convert", self.write("t.json", events), "-o", "t.pftrace")
        return ProtobufModel((self.folder / "t.pftrace").read_bytes())

    def test_an_overlapping_span_gets_a_track_under_its_thread(self):
        viewer = self.view([span("a", 0, 10), span("b", 5, 10), span("c", 20, 1)])
        tracks = {event["name"]: one(event, "track") for event in viewer.events}
        a, b, c = (tracks[name] for name in "abc")
        self.assertEqual([c, one(viewer.tracks[b], "parent")], [a, a])
        self.assertFalse(any(row["async"] for row in self.ask("summary", "t.pftrace")["spans"]))

    def test_an_incomplete_span_takes_no_end_from_its_parent(self):
        cut_short = {key: value for key, value in span("b", 2, 0).items() if key != "dur"}
        slices = self.view([span("a", 0, 10), cut_short]).view.slices
        self.assertEqual([row[2] for row in slices], [10000, -1])

    def test_pids_that_are_text_or_too_large_are_numbered(self):
        pids = ["gpu", 2**40, 1]
        viewer = self.view([{**span(f"s{i}", 1, 1), "pid": pid} for i, pid in enumerate(pids)])
        processes = [one(t, "process") for t in viewer.tracks.values() if "process" in t]
        numbers = {one(process, "pid") for process in processes}
        self.assertEqual(len(numbers), 3)
        self.assertTrue(1 in numbers and max(numbers) < 2**31)
        self.assertIn("gpu", [one(process, "name") for process in processes])

    def test_a_name_is_written_once(self):
        self.view([span("a long name", time, 1, a_long_key=time) for time in range(0, 50, 2)])
        data = (self.folder / "t.pftrace").read_bytes()
        self.assertEqual([data.count(b"a long name"), data.count(b"a_long_key")], [1, 1])

    def test_a_flow_runs_forward_in_time(self):
        link = {"bind_id": 1}
        events = [
            {**span("cause", 1, 1), **link, "flow_out": True},
            {**span("effect", 5, 1, tid=2), **link, "flow_in": True},
        ]
        cause, effect = (e for e in self.view(events).events if "flow" in e or "last_flow" in e)
        self.assertEqual([cause["name"], effect["name"]], ["cause", "effect"])
        self.assertEqual(cause["flow"], effect["last_flow"])

    def test_cpu_time_is_the_threads_own_clock_and_never_runs_back(self):
        events = [dict(span(name, ts, 5), tdur=3) for name, ts in (("a", 0), ("b", 10))]
        viewer = self.view(events)
        readings = [one(e, "extra_value") for e in viewer.events if "extra_value" in e]
        self.assertEqual(readings, [0, 3000, 3000, 6000])

    def test_a_fibers_cpu_time_is_a_value_and_no_counter(self):
        fiber = dict(ph="M", name="etch_track", pid=1, tid=1, args=dict(track=1, kind="fiber"))
        viewer = self.view([fiber, dict(span("a", 0, 5), tdur=3), span("b", 1, 1)])
        self.assertFalse(any("counter" in track for track in viewer.tracks.values()))
        rows = self.ask("sql", "t.pftrace", "SELECT thread_dur, arg_set_id FROM slice")["rows"]
        self.assertEqual(rows, [[3000, None], [None, None]])

    def test_a_counter_has_a_track_of_its_own(self):
        viewer = self.view([{"ph": "C", "name": "heap", "pid": 1, "ts": 1, "args": {"used": 2.5}}])
        (sample,) = (event for event in viewer.events if "counter_double" in event)
        track = viewer.tracks[one(sample, "track")]
        self.assertEqual([sample["counter_double"], track["name"]], [[2.5], ["heap used"]])
        self.assertIn("counter", track)

    def test_deep_values_stay_within_what_protobuf_parses(self):
        value = "bottom"
        for _ in range(150):
            value = [value]
        (begin,) = (e for e in self.view([span("a", 1, 1, deep=value)]).events if e["name"] == "a")
        depth, annotation = 0, one(begin, "values")
        while "items" in annotation:
            depth, annotation = depth + 1, one(annotation, "items")
        self.assertLess(depth, 90)
        rows = self.ask("sql", "t.pftrace", "SELECT key, string_value FROM args")["rows"]
        self.assertEqual(rows, [["debug.deep" + "[0]" * 150, "bottom"]])

    def test_written_files_can_be_joined(self):
        parts = []
        for pid, name in enumerate(["first", "second"], 1):
            self.view([{**span(name, 1, 5), "pid": pid}])
            parts.append((self.folder / "t.pftrace").read_bytes())
        self.assertEqual(
            {row[0] for row in ProtobufModel(b"".join(parts)).view.slices}, {"first", "second"}
        )
        self.assertEqual(
            self.counts(self.write("both", b"".join(parts))), {"first": 1, "second": 1}
        )
