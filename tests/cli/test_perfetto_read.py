"""Reading Perfetto's protobuf traces, as Chromium and the SDK write them."""

import zlib

from perfetto_reading import (
    BOOTTIME,
    MONOTONIC,
    PROCESS,
    REALTIME,
    SLICES,
    THREAD,
    TRACKS,
    WORKER,
    ReadingTest,
    event,
    legacy,
    names,
    snapshot,
    span,
)
from protobuf import (
    BEGIN,
    COUNTER,
    END,
    INSTANT,
    NEEDS_STATE,
    STATE_CLEARED,
    encode,
    encode_packets,
    varint,
)


class Tracks(ReadingTest):
    def test_spans_nest_on_their_thread(self):
        packets = [event(BEGIN, 1, name="a"), *span("b", 2, 4), event(INSTANT, 5, name="c")]
        packets += [event(END, 9), event(BEGIN, 10, name="open")]
        query = """SELECT s.name, dur, depth, t.name, p.name FROM slice s
                   JOIN thread_track k ON track_id = k.id JOIN thread t USING (utid)
                   JOIN process p USING (upid) ORDER BY ts"""
        self.assertEqual(
            self.rows(packets, query),
            [
                [*row, "main", "app"]
                for row in [["a", 8, 0], ["b", 2, 1], ["c", 0, 1], ["open", -1, 0]]
            ],
        )

    def test_other_tracks_are_async(self):
        packets = [
            {"track": {"uuid": 20, "parent": THREAD, "name": "loads"}},
            {"track": {"uuid": 21, "parent": 20}},
            {"track": {"uuid": 22, "parent": PROCESS, "name": "frames"}},
        ]
        for uuid in (20, 21, 22, PROCESS, 0):
            packets += span(f"on {uuid}", 1, 3, track=uuid)
        query = "SELECT k.name, tid FROM thread_track k JOIN thread USING (utid) ORDER BY k.id"
        self.assertEqual(
            self.rows(packets, query),
            [[None, 6], [None, 7], ["loads", 6], ["on 21", 6]],
        )
        spans = self.ask("summary", "t.pftrace")["spans"]
        self.assertEqual([row["async"] for row in spans], [True] * 5)

    def test_several_sequences_share_a_track(self):
        packets = [event(END, 9, {"sequence": 3}), event(BEGIN, 1, {"sequence": 4}, name="a")]
        self.assertEqual(self.rows(packets), [["a", 1, 8]])

    def test_a_descriptor_may_come_late(self):
        trace = encode_packets([event(BEGIN, 1, name="a"), *TRACKS, event(END, 1)])
        query = "SELECT dur, tid FROM slice JOIN thread ON utid = track_id"
        self.assertEqual(self.rows(trace, query), [[0, 6]])

    def test_a_track_that_is_never_described(self):
        self.assertEqual(
            self.rows(span("a", 1, 2, track=99), SLICES, ["unknown_track"]), [["a", 1, 1]]
        )

    def test_a_loop_of_parents(self):
        packets = [{"track": {"uuid": 20, "parent": 21}}, {"track": {"uuid": 21, "parent": 20}}]
        self.assertEqual(self.rows(packets + span("a", 1, 2, track=20)), [["a", 1, 1]])

    def test_joined_files_may_give_a_uuid_another_meaning(self):
        second = [{"track": {"uuid": THREAD, "thread": {"pid": 8, "tid": 9}}}, *span("b", 2, 5)]
        query = "SELECT s.name, dur, tid FROM slice s JOIN thread ON utid = track_id ORDER BY ts"
        self.assertEqual(self.rows(span("a", 1, 3) + second, query), [["a", 2, 6], ["b", 3, 9]])


class Sequences(ReadingTest):
    def test_each_sequence_interns_for_itself(self):
        packets = [
            {"sequence": 3, "flags": STATE_CLEARED, "interned": names(a=1, far=2**40, c=3, b=2)},
            {"sequence": 4, "flags": STATE_CLEARED, "interned": names(other=1)},
            event(INSTANT, 1, {"sequence": 4}, name_iid=1),
            *(event(INSTANT, 2 + i, {"sequence": 3}, name_iid=i) for i in (1, 2, 3, 2**40)),
        ]
        self.assertEqual([r[0] for r in self.rows(packets)], ["other", "a", "b", "c", "far"])

    def test_clearing_the_state_forgets_names(self):
        packets = [
            event(INSTANT, 1, {"flags": STATE_CLEARED, "interned": names(a=1, b=2)}, name_iid=1),
            event(INSTANT, 2, {"flags": STATE_CLEARED, "interned": names(c=1)}, name_iid=1),
            event(INSTANT, 3, name_iid=2),
        ]
        rows = self.rows(packets, "SELECT name FROM slice", ["unknown_name"])
        self.assertEqual(rows, [["a"], ["c"], [None]])

    def test_defaults_and_category_groups(self):
        categories = [{"iid": 1, "text": "x"}, {"iid": 2, "text": "y"}]
        packets = [
            {"defaults": {"event": {"track": WORKER}}, "interned": {"categories": categories}},
            {"timestamp": 1, "event": {"type": INSTANT, "category_iid": [1, 2]}},
            {"timestamp": 2, "event": {"type": INSTANT, "category_iid": b"\2\1"}},
            event(INSTANT, 3, category="z"),
        ]
        query = "SELECT category, tid FROM slice JOIN thread ON utid = track_id ORDER BY ts"
        self.assertEqual(self.rows(packets, query), [["x,y", 7], ["y,x", 7], ["z", 6]])

    def test_events_whose_state_was_lost_are_counted(self):
        needy = {"flags": NEEDS_STATE}
        packets = [
            event(INSTANT, 1, needy, name="overwritten"),
            event(INSTANT, 2, {"flags": STATE_CLEARED}, name="kept"),
            event(INSTANT, 3, {**needy, "previous_dropped": 1}, name="lost"),
            event(INSTANT, 4, {"flags": STATE_CLEARED | NEEDS_STATE}, name="again"),
        ]
        rows = self.rows(
            packets, "SELECT name FROM slice", ["missing_state", "lost_packets", "dropped"]
        )
        self.assertEqual(rows, [["kept"], ["again"]])
        self.assertEqual(self.ask("info", "t.pftrace")["dropped"], 2)


class Losses(ReadingTest):
    LOSS = {"previous_dropped": 1, "flags": STATE_CLEARED}

    def test_a_span_that_is_open_at_a_loss_is_incomplete(self):
        packets = [
            event(BEGIN, 10, name="cut"),
            *span("whole", 11, 12),
            event(END, 500, self.LOSS),
            *span("later", 600, 610),
        ]
        rows = self.rows(packets, "SELECT name, dur, depth FROM slice", ["lost_packets"])
        self.assertEqual(rows, [["cut", -1, 0], ["whole", 1, 1], ["later", 10, 0]])

    def test_other_sequences_keep_their_spans(self):
        other = [{**packet, "sequence": 3} for packet in span("kept", 5, 900, track=WORKER)]
        packets = [other[0], event(BEGIN, 10, name="cut"), event(END, 500, self.LOSS), other[1]]
        rows = self.rows(packets, "SELECT name, dur FROM slice", ["lost_packets"])
        self.assertEqual(rows, [["kept", 895], ["cut", -1]])

    def test_a_loss_reaches_every_track_of_its_sequence(self):
        queue = {"track": {"uuid": 40, "parent": PROCESS, "name": "queue"}}
        for late in (False, True):
            packets = [
                event(BEGIN, 10, name="cut", track=40),
                event(INSTANT, 400, self.LOSS, name="tick"),
                event(END, 500, track=40),
            ]
            packets.insert(len(packets) if late else 0, queue)
            rows = self.rows(packets, "SELECT name, dur FROM slice", ["lost_packets"])
            self.assertEqual(rows, [["cut", -1], ["tick", 0]])

    def test_damaged_bytes_are_a_loss(self):
        head = encode_packets([*TRACKS, *span("before", 1, 2), event(BEGIN, 10, name="cut")])
        tail = encode_packets([event(END, 500), *span("later", 600, 610)])
        rows = self.rows(head + b"\xff\n\0junk" * 9 + tail, warnings=["damaged_bytes"])
        self.assertEqual(rows, [["before", 1, 1], ["cut", 10, -1], ["later", 600, 10]])

    def test_an_id_that_is_used_again_does_not_pair_across_a_loss(self):
        packets = [
            legacy("b", 1, "job", id=7),
            legacy("e", 3, "job", id=7),
            legacy("b", 10, "job", id=7),
            legacy("b", 11, "unique", id=8),
            {**legacy("e", 500, "job", id=7), **self.LOSS},
            legacy("e", 511, "unique", id=8),
        ]
        rows = self.rows(packets, warnings=["lost_packets", "doubtful_async_end"])
        self.assertEqual(rows, [["job", 1, 2], ["job", 10, -1], ["unique", 11, 500]])


class Clocks(ReadingTest):
    def test_the_latest_snapshot_converts_a_time(self):
        packets = [
            snapshot((BOOTTIME, 1000), (MONOTONIC, 100)),
            snapshot((BOOTTIME, 5000), (MONOTONIC, 200)),
            *(event(INSTANT, time, {"clock": MONOTONIC}) for time in (50, 150, 250)),
            event(INSTANT, 7000),
        ]
        self.assertEqual(
            self.rows(packets, "SELECT ts FROM slice"), [[950], [1050], [5050], [7000]]
        )

    def test_the_primary_clock_is_the_traces(self):
        packets = [snapshot((BOOTTIME, 1000), (MONOTONIC, 100), primary=MONOTONIC)]
        self.assertEqual(self.rows(packets + span("a", 1010, 1030)), [["a", 110, 20]])

    def test_a_chain_of_snapshots_that_come_late(self):
        packets = [
            event(INSTANT, 1),
            event(INSTANT, 15, {"clock": 200}),
            snapshot((200, 10), (MONOTONIC, 100)),
            snapshot((BOOTTIME, 1000), (MONOTONIC, 100)),
        ]
        self.assertEqual(self.rows(packets, "SELECT ts FROM slice"), [[1], [1005]])

    def test_increments_count_from_the_snapshot_in_every_packet(self):
        clock = {"id": 64, "timestamp": 7, "is_incremental": 1, "unit_ns": 1000}
        packets = [
            {**snapshot((BOOTTIME, 50000), clock), "defaults": {"clock": 64}},
            event(BEGIN, 1, name="a"),
            {**TRACKS[1], "timestamp": 2},
            event(INSTANT, 51500, {"clock": BOOTTIME}, name="absolute"),
            event(END, 4),
            snapshot((BOOTTIME, 90000), clock),
            event(INSTANT, 1, name="b"),
        ]
        self.assertEqual(
            self.rows(packets), [["a", 51000, 6000], ["absolute", 51500, 0], ["b", 91000, 0]]
        )

    def test_a_sequences_clock_is_its_own(self):
        packets = [
            snapshot((BOOTTIME, 50), (64, 0)),
            event(INSTANT, 1, {"clock": 64, "sequence": 3}),
        ]
        self.assertEqual(self.rows(packets, SLICES, ["undefined_clock"]), [])

    def test_a_clock_with_no_snapshot(self):
        packets = [event(INSTANT, 1), event(INSTANT, 9, {"clock": REALTIME})]
        self.assertEqual(self.rows(packets, "SELECT ts FROM slice", ["unknown_clock"]), [[1], [9]])

    def test_thread_time_rides_in_an_extra_counter(self):
        counter = {"type": 1, "multiplier": 1000, "is_incremental": 1}
        packets = [
            {"track": {"uuid": 30, "parent": THREAD, "counter": counter}},
            {"defaults": {"event": {"extra_track": 30}}},
            event(BEGIN, 10000, extra_value=500),
            event(BEGIN, 20000, extra_value=3),
            event(END, 30000, extra_value=4),
            event(END, 40000, extra_value=1),
        ]
        self.assertEqual(self.rows(packets, "SELECT thread_dur FROM slice"), [[8000], [4000]])


class Values(ReadingTest):
    ARGS = "SELECT key, value_type, display_value FROM args"

    def test_every_type(self):
        array = {"type": 2, "items": [{"int": 8}]}
        values = [
            {"key": "bool", "bool": 1},
            {"key": "uint", "uint": 2**64 - 1},
            {"key": "int", "int": -3},
            {"key": "double", "double": 0.25},
            {"key": "pointer", "pointer": 0xBEEF},
            {"key": "string", "string": "a\0b"},
            {"key_iid": 1, "string_iid": 1},
            {"key": "json", "json": '{"x": [null]}'},
            {"key": "tree", "members": [{"key": "list", "items": [{"int": 1}, {"string": "z"}]}]},
            {"key": "old", "nested": {"type": 1, "keys": ["k"], "members": [array]}},
        ]
        interned = {"keys": {"iid": 1, "text": "shared"}, "strings": {"iid": 1, "text": "text"}}
        self.assertEqual(
            self.rows([event(INSTANT, 1, {"interned": interned}, values=values)], self.ARGS),
            [
                ["debug.bool", "bool", "true"],
                ["debug.uint", "uint", "18446744073709551615"],
                ["debug.int", "int", "-3"],
                ["debug.double", "real", "0.25"],
                ["debug.pointer", "pointer", "0xbeef"],
                ["debug.string", "string", "a\0b"],
                ["debug.shared", "string", "text"],
                ["debug.json.x[0]", "null", None],
                ["debug.tree.list[0]", "int", "1"],
                ["debug.tree.list[1]", "string", "z"],
                ["debug.old.k[0]", "int", "8"],
            ],
        )

    def test_an_end_adds_values_and_replaces_them(self):
        packets = [
            event(BEGIN, 1, values=[{"key": "a", "int": 1}, {"key": "b", "int": 1}]),
            event(END, 2, values=[{"key": "b", "int": 2}]),
        ]
        self.assertEqual(
            self.rows(packets, self.ARGS), [["debug.a", "int", "1"], ["debug.b", "int", "2"]]
        )

    def test_where_a_task_was_posted(self):
        interned = {"locations": {"iid": 4, "file": "loop.c", "function": "post", "line": 12}}
        packets = [event(INSTANT, 1, {"interned": interned}, task={"posted_from_iid": 4})]
        self.assertEqual(
            [row[2] for row in self.rows(packets, self.ARGS)], ["loop.c", "post", "12"]
        )

    def test_a_damaged_value_costs_only_itself(self):
        values = [b"\x32\x7f", {"key": "a", "int": 1}]
        rows = self.rows([event(INSTANT, 1, values=values)], self.ARGS, ["damaged_value"])
        self.assertEqual(rows, [["debug.a", "int", "1"]])


class OtherEvents(ReadingTest):
    FLOWS = """SELECT a.name, b.name FROM flow
               JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in ORDER BY a.ts"""

    def test_flows_step_and_terminate(self):
        packets = [
            event(INSTANT, 5, name="c", last_flow=1),
            event(INSTANT, 1, name="a", flow=1),
            event(BEGIN, 2, name="b", track=WORKER),
            event(END, 3, track=WORKER, old_flow=1),
            event(INSTANT, 6, name="unrelated", flow=1),
        ]
        self.assertEqual(self.rows(packets, self.FLOWS), [["a", "b"], ["b", "c"]])

    def test_counters(self):
        steps = {"unit": 3, "multiplier": 1024, "is_incremental": 1}
        packets = [
            {"track": {"uuid": 30, "parent": PROCESS, "name": "heap", "counter": steps}},
            {
                "track": {
                    "uuid": 31,
                    "parent": THREAD,
                    "name": "load",
                    "counter": {"unit_name": "%"},
                }
            },
            event(COUNTER, 1, track=30, counter_value=2),
            event(COUNTER, 2, track=30, counter_value=-1),
            event(COUNTER, 3, track=31, counter_double=0.5),
            event(INSTANT, 4, extra_track=31, extra_value=9),
        ]
        query = "SELECT name, unit, value FROM counter JOIN %s k ON track_id = k.id ORDER BY ts"
        self.assertEqual(
            self.rows(packets, query % "process_counter_track"),
            [["heap", "bytes", 2048], ["heap", "bytes", 1024]],
        )
        self.assertEqual(
            self.rows(packets, query % "thread_counter_track"),
            [["load", "%", 0.5], ["load", "%", 9]],
        )

    def test_legacy_events(self):
        packets = [
            legacy("X", 1000, "whole", duration_us=5, cpu_us=2),
            legacy("s", 2000, "hop", id=4),
            legacy("b", 3000, "fetch", id=1),
            legacy("e", 9000, "fetch", WORKER, id=1),
            legacy("X", 10000, "later", WORKER, duration_us=1),
            legacy("f", 10500, "hop", WORKER, id=4, bind_to_enclosing=1),
            legacy("N", 11000, "Layer", id=7),
            legacy("C", 12000, "heap", values=[{"key": "used", "int": 3}]),
            legacy("M", 0, "thread_name", WORKER, values=[{"key": "name", "string": "io"}]),
        ]
        self.assertEqual(
            self.rows(packets, "SELECT name, dur, thread_dur FROM slice"),
            [["whole", 5000, 2000], ["fetch", 6000, None], ["later", 1000, None]],
        )
        self.assertEqual(self.rows(packets, self.FLOWS), [["whole", "later"]])
        query = """SELECT name FROM object UNION ALL SELECT name FROM counter_track
                   UNION ALL SELECT name FROM thread"""
        self.assertEqual(self.rows(packets, query), [["Layer"], ["heap used"], ["main"], ["io"]])

    def test_the_oldest_style_has_no_tracks(self):
        packets = [
            {
                "flags": STATE_CLEARED,
                "thread_descriptor": {"pid": 1, "tid": 2, "reference_us": 100},
            },
            {"event": {"delta_us": 1, "name": "a", "legacy": {"phase": ord("B")}}},
            {"event": {"delta_us": 4, "legacy": {"phase": ord("E")}}},
        ]
        query = "SELECT ts, dur, tid FROM slice JOIN thread ON utid = track_id"
        self.assertEqual(self.rows(encode_packets(packets), query), [[101000, 4000, 2]])


class Framing(ReadingTest):
    PACKETS = (*TRACKS, *(p for i in range(20) for p in span(f"s{i}", 10 * i, 10 * i + 5)))
    COUNT = "SELECT count(*) FROM slice WHERE dur = 5"

    def test_padded_lengths_and_unknown_fields(self):
        packets = [
            *self.PACKETS,
            *span("new", 900, 905, from_the_future="x"),
            {"trace_stats": "\b\1"},
        ]
        self.assertEqual(self.rows(encode_packets(packets, length_bytes=4), self.COUNT), [[21]])

    def test_other_packets_are_counted_and_skipped(self):
        trace = encode_packets([{"heap_graph": "\b\1"}] * 3 + list(self.PACKETS))
        self.assertEqual(self.rows(trace, self.COUNT, ["skipped_packet"]), [[20]])
        self.assertEqual(self.ask("info", "t.pftrace")["warnings"][0]["count"], 3)

    def test_compressed_packets(self):
        halves = [zlib.compress(encode_packets(p)) for p in (self.PACKETS[:10], self.PACKETS[10:])]
        trace = encode("Trace", {"packet": [{"zlib_packets": half} for half in halves]})
        self.assertEqual(self.rows(trace, self.COUNT), [[20]])
        damaged = [{"zlib_packets": halves[0]}, {"zlib_packets": b"\x78\x9c\xff" + halves[1]}]
        self.assertEqual(
            self.rows(encode("Trace", {"packet": damaged}), self.COUNT, ["damaged"]), [[3]]
        )

    def test_a_cut_file(self):
        self.assertEqual(self.rows(encode_packets(self.PACKETS)[:-3], self.COUNT, ["cut"]), [[19]])
        self.assertFalse(self.ask("info", "t.pftrace")["clean"])

    def test_damage_in_the_middle(self):
        head = encode_packets(self.PACKETS[:13])
        trace = head + b"\xff\n\0junk" * 9 + encode_packets(self.PACKETS[13:])
        self.assertEqual(self.rows(trace, self.COUNT, ["damaged_bytes"]), [[20]])
        self.assertIn(f"t.pftrace: byte {len(head)}: ", self.etch("info", "t.pftrace").stderr)

    def test_text_that_starts_with_a_newline_is_no_trace(self):
        self.write("notes.txt", "\n\x0bPlain words\n" * 20)
        self.assertIn("notes.txt", self.etch("info", "notes.txt", status=2).stderr)

    def nested(self, depth):
        value = encode("Value", {"int": 1})
        for _ in range(depth):
            value = encode("Value", {"items": value})
        return self.write("t.pftrace", encode_packets([*TRACKS, event(INSTANT, 1, values=value)]))

    def test_the_limit_of_nesting(self):
        self.assertEqual(self.ask("info", self.nested(999))["instants"], 1)
        for command in (["summary"], ["convert", "-o", "t.json"]):
            message = self.etch(*command, self.nested(1000), status=2).stderr
            self.assertRegex(message, r"t.pftrace: byte \d+: .* 1,000 deep")

    def test_the_limit_of_size(self):
        size = 256 << 20
        start = b"\n" + varint(size + 6) + b"\x5a" + varint(size)
        self.write("t.pftrace", encode_packets(self.PACKETS) + start + bytes(1 << 20))
        self.assertRegex(self.etch("info", "t.pftrace", status=2).stderr, r"byte \d+: .* 256 MiB")
