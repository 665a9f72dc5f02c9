"""Stack samples that other tools took: Perfetto's three kinds of packet, and V8's profiles."""

import json

from harness import span
from perfetto_reading import MONOTONIC, THREAD, ReadingTest, legacy, snapshot
from protobuf import STATE_CLEARED

SAMPLES = """
    WITH RECURSIVE path(id, text) AS (
        SELECT id, function FROM stack_frame WHERE parent_id IS NULL
        UNION ALL SELECT f.id, text || ';' || function
        FROM stack_frame f JOIN path ON parent_id = path.id
    )
    SELECT ts, weight, tid, text
    FROM sample JOIN path ON path.id = frame_id JOIN thread USING (utid) ORDER BY ts
"""
STACKS = {
    "flags": STATE_CLEARED,
    "interned": {
        "functions": [{"iid": 1, "text": "main"}, {"iid": 2, "text": "work"}],
        "module_paths": [{"iid": 1, "text": "bin"}, {"iid": 2, "text": "app"}],
        "mappings": {"iid": 1, "path": [1, 2]},
        "frames": [
            {"iid": 1, "function": 1, "mapping": 1, "address": 0x10},
            {"iid": 2, "function": 2, "mapping": 1, "address": 0x20},
            {"iid": 3, "mapping": 1, "address": 0x30},
        ],
        "stacks": [
            {"iid": 1, "frames": [1]},
            {"iid": 2, "frames": [1, 2]},
            {"iid": 3, "frames": [1, 3]},
        ],
    },
}
CPU_CLOCK, PAGE_FAULTS, CYCLES = 1, 2, 10
NANOSECONDS = 1


def perf_session(**timebase):
    return {**STACKS, "defaults": {"perf": {"timebase": timebase}}}


def perf_sample(time, stack):
    return {"timestamp": time, "perf_sample": {"pid": 5, "tid": 6, "stack": stack}}


class PerfettoSamples(ReadingTest):
    def test_a_perf_sample_stands_for_its_period(self):
        packets = [
            perf_session(frequency=100, counter=CPU_CLOCK),
            perf_sample(5, 2),
            perf_sample(9, 1),
        ]
        self.assertEqual(
            self.rows(packets, SAMPLES), [[5, 10**7, 6, "main;work"], [9, 10**7, 6, "main"]]
        )

    def test_samples_of_cycles_stand_for_their_usual_interval(self):
        packets = [perf_session(period=9999, counter=CYCLES)]
        packets += [perf_sample(time, 1) for time in (0, 50, 100, 9000)]
        self.assertEqual(self.rows(packets, "SELECT DISTINCT weight FROM sample"), [[50]])

    def test_samples_of_page_faults_are_no_time(self):
        packets = [perf_session(period=1, counter=PAGE_FAULTS), perf_sample(5, 2)]
        self.assertEqual(self.rows(packets, SAMPLES, ["skipped_packet"]), [])

    def test_a_sample_with_an_unknown_stack_is_told_of(self):
        packets = [perf_session(period=7), perf_sample(5, 44), {"perf_sample": {"lost": 3}}]
        self.assertEqual(self.rows(packets, SAMPLES, ["incomplete_sample", "lost_samples"]), [])

    def test_a_frame_without_a_name_has_its_address(self):
        packets = [perf_session(period=7), perf_sample(5, 3)]
        self.assertEqual(self.rows(packets, SAMPLES), [[5, 7, 6, "main;app+0x30"]])

    def test_symbols_at_the_end_name_it_with_what_was_inlined(self):
        lines = [{"function": "hash", "file": "h.h", "line": 3}, {"function": "put"}]
        symbols = {"path": "/bin/app", "addresses": {"address": 0x30, "lines": lines}}
        packets = [perf_session(period=7), perf_sample(5, 3), {"symbols": symbols}]
        self.assertEqual(self.rows(packets, SAMPLES), [[5, 7, 6, "main;put;hash"]])
        query = "SELECT function, file, line, module FROM stack_frame WHERE inlined"
        self.assertEqual(self.rows(packets, query), [["hash", "h.h", 3, "/bin/app"]])

    def test_generic_samples(self):
        shared = {"task": {"tid": 7}, "timebase": {"unit": NANOSECONDS}, "weight": 40}
        inline = {"lines": [{"function": "outer"}, {"function": "inner"}]}
        packets = [
            STACKS,
            {"timestamp": 1, "stack_sample": {**shared, "stack": 2}},
            {"timestamp": 2, "stack_sample": {**shared, "inline_stack": inline}},
        ]
        self.assertEqual(
            self.rows(packets, SAMPLES), [[1, 40, 7, "main;work"], [2, 40, 7, "outer;inner"]]
        )

    def test_chromiums_samples_count_from_their_threads_reference(self):
        packets = [
            {
                **STACKS,
                "track": {"uuid": THREAD, "thread": {"pid": 5, "tid": 6, "reference_us": 100}},
            },
            {"streaming_profile": {"stacks": [1, 2], "deltas_us": [5, 10]}},
        ]
        self.assertEqual(
            self.rows(packets, SAMPLES),
            [[105_000, 10_000, 6, "main"], [115_000, 10_000, 6, "main;work"]],
        )


def node(number, name, parent=None, **frame):
    call = {"functionName": name, "scriptId": 1, **frame}
    return {"id": number, "callFrame": call, **({"parent": parent} if parent else {})}


NODES = [
    node(1, "(root)"),
    node(2, "", 1),
    node(3, "rehash", 2, url="table.js", lineNumber=9),
    node(4, "(idle)", 1),
]


def profile(ts, start_us):
    return dict(
        ph="P",
        name="Profile",
        pid=1,
        tid=1,
        ts=ts,
        id="0x1",
        args={"data": {"startTime": start_us}},
    )


def chunk(ts, samples, deltas, nodes=(), **more):
    """V8 writes these from its profiler's own thread."""
    data = {"cpuProfile": {"nodes": list(nodes), "samples": samples}, "timeDeltas": deltas, **more}
    return dict(ph="P", name="ProfileChunk", pid=1, tid=99, ts=ts, id="0x1", args={"data": data})


class V8Profiles(ReadingTest):
    def json_rows(self, events, query=SAMPLES, warnings=()):
        return self.rows(json.dumps(events).encode(), query, warnings)

    def test_chunks_come_in_any_order_and_are_of_the_profiles_thread(self):
        events = [chunk(30, [2], [4]), chunk(20, [3, 3], [1, 2], NODES), profile(10, 10)]
        self.assertEqual(
            self.json_rows(events),
            [
                [11_000, 2000, 1, "(anonymous);rehash"],
                [13_000, 4000, 1, "(anonymous);rehash"],
                [17_000, 2000, 1, "(anonymous)"],
            ],
        )

    def test_lines_count_from_one_and_idle_is_off_the_cpu(self):
        events = [profile(0, 0), chunk(9, [3, 3, 4], [1, 1, 1], NODES, lines=[0, 14, 0])]
        rows = self.json_rows(events, "SELECT file, line, on_cpu FROM sample")
        self.assertEqual(rows, [["table.js", 10, 1], ["table.js", 14, 1], [None, None, 0]])

    def test_a_profile_on_another_clock_starts_at_its_event(self):
        events = [profile(10, 10**12), chunk(20, [3], [1], NODES)]
        self.assertEqual(self.json_rows(events, "SELECT ts FROM sample"), [[11_000]])

    def test_damage_costs_only_its_samples(self):
        circle = [node(8, "a", 9), node(9, "b", 8)]
        events = [profile(0, 0), chunk(9, [77, 3, 8, 3], [1, 1, 1], NODES + circle)]
        rows = self.json_rows(events, "SELECT ts, function FROM sample", ["damaged_profile"])
        self.assertEqual(rows, [[2000, "rehash"], [3000, "a"]])

    def test_the_same_events_in_protobuf_follow_the_traces_clock(self):
        packets = [snapshot((MONOTONIC, 0), (6, 10**6))]
        for given in (profile(10, 10), chunk(20, [3], [1], NODES)):
            values = [{"key": "data", "json": json.dumps(given["args"]["data"])}]
            packets.append(
                {
                    **legacy("P", given["ts"] * 1000, given["name"], values=values, id=1),
                    "clock": MONOTONIC,
                }
            )
        self.assertEqual(
            self.rows(packets, "SELECT ts, function FROM sample"), [[1_011_000, "rehash"]]
        )

    def test_explain_names_the_function_in_every_format(self):
        events, samples = [], []
        for index in range(600):
            is_slow = index % 100 == 50
            events.append(span("request", index * 1000, 900 if is_slow else 100))
            samples += [2, *[3 if is_slow else 4] * 8, 4]
        events += [profile(0, -50), chunk(600_000, samples, [100] * len(samples), NODES)]
        self.write("t.json", events)
        self.etch("convert", "t.json", "-o", "again.json")
        self.etch("convert", "t.json", "-o", "again.pftrace")
        for trace in ("t.json", "again.json", "again.pftrace"):
            function = self.ask("explain", trace, "request")["causes"][0]["functions"][0]
            self.assertEqual(
                [function["name"], function["file"], function["line"]], ["rehash", "table.js", 10]
            )
