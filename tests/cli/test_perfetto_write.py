"""What etch writes must follow Perfetto's rules, whether or not etch itself could read it back."""

from harness import EtchTest, span
from protobuf import BEGIN, END, STATE_CLEARED, decode


def one(message, field, absent=None):
    return message.get(field, [absent])[0]


class Viewer:
    """Takes packets as Perfetto does, and asserts what its documentation asks of a writer."""

    def __init__(self, test, data):
        self.test = test
        self.tracks = {}
        self.interned = {}
        self.events = []
        packets = decode("Trace", data)["packet"]
        test.assertTrue(one(packets[0], "flags") & STATE_CLEARED)
        for packet in packets:
            test.assertGreater(one(packet, "sequence"), 1)
            self.take(packet)
        self.events.sort(key=lambda event: event["time"])

    def take(self, packet):
        for kind, entries in one(packet, "interned", {}).items():
            for entry in entries:
                self.test.assertGreater(one(entry, "iid"), 0)
                self.interned[kind, one(entry, "iid")] = one(entry, "text")
        for track in packet.get("track", []):
            self.test.assertNotIn(one(track, "uuid"), self.tracks)
            self.test.assertIn(one(track, "parent"), [None, *self.tracks])
            self.tracks[one(track, "uuid")] = track
        for event in packet.get("event", []):
            self.test.assertIn(one(event, "track"), [None, *self.tracks])
            self.test.assertLess(one(packet, "timestamp"), 2**63)
            iid = one(event, "name_iid")
            event["name"] = self.interned["names", iid] if iid else one(event, "name")
            self.events.append({**event, "time": one(packet, "timestamp")})

    def slices(self):
        """{name: (start, duration, track)}, with begins and ends paired by stack."""
        stacks = {uuid: [] for uuid in self.tracks}
        found = {}
        for event in self.events:
            uuid = one(event, "track")
            if one(event, "type") == BEGIN:
                stacks[uuid].append(event)
                found[event["name"]] = (event["time"], -1, uuid)
            elif one(event, "type") == END:
                begin = stacks[uuid].pop()
                found[begin["name"]] = (begin["time"], event["time"] - begin["time"], uuid)
        return found


class Writing(EtchTest):
    def view(self, events):
        self.etch("convert", self.write("t.json", events), "-o", "t.pftrace")
        return Viewer(self, (self.folder / "t.pftrace").read_bytes())

    def test_negative_times_are_shifted(self):
        slices = self.view([span("a", -5, 10), span("b", -4.999, 1)]).slices()
        self.assertEqual([slices["a"][:2], slices["b"][:2]], [(0, 10000), (1, 1000)])

    def test_an_overlapping_span_gets_a_track_under_its_thread(self):
        viewer = self.view([span("a", 0, 10), span("b", 5, 10), span("c", 20, 1)])
        a, b, c = (viewer.slices()[name] for name in "abc")
        self.assertEqual([a[1], b[1], c[1]], [10000, 10000, 1000])
        self.assertEqual([c[2], one(viewer.tracks[b[2]], "parent")], [a[2], a[2]])
        self.assertFalse(any(row["async"] for row in self.ask("summary", "t.pftrace")["spans"]))

    def test_an_incomplete_span_takes_no_end_from_its_parent(self):
        cut_short = {key: value for key, value in span("b", 2, 0).items() if key != "dur"}
        slices = self.view([span("a", 0, 10), cut_short]).slices()
        self.assertEqual([slices["a"][1], slices["b"][1]], [10000, -1])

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
        self.assertEqual(set(Viewer(self, b"".join(parts)).slices()), {"first", "second"})
        self.assertEqual(
            self.counts(self.write("both", b"".join(parts))), {"first": 1, "second": 1}
        )
