"""Perfetto sees in both exports what etch sees in the trace.

With TRACE_PROCESSOR set to a trace_processor_shell, that program is asked as well as the models.
"""

import os
import random

from harness import EtchTest, span
from viewers import model_view, real_view

SLICES = "SELECT name, ts, dur FROM slice"
PARENTS = "SELECT s.name, p.name FROM slice s LEFT JOIN slice p ON p.id = s.parent_id"
FLOWS = (
    "SELECT a.name, b.name FROM flow, slice a, slice b WHERE a.id = slice_out AND b.id = slice_in"
)


def cut_short(name, ts, reach):
    """A span that a longjmp abandoned."""
    return dict(ph="X", cat="app", name=name, pid=1, tid=1, ts=ts, etch_reach=reach)


def async_span(name, start, end, number=9, tid=1, **fields):
    shared = dict(cat="app", name=name, pid=1, tid=tid, id=number, **fields)
    return [dict(shared, ph="b", ts=start), dict(shared, ph="e", ts=end)]


def causes(event, number):
    return dict(event, bind_id=number, flow_out=True)


def follows(event, number):
    return dict(event, bind_id=number, flow_in=True)


def fiber(tid):
    return dict(
        ph="M", name="etch_track", pid=1, tid=tid, args=dict(track=tid, kind="fiber", number=tid)
    )


def wait(ts, dur, reason, tid=1, **values):
    args = dict(reason=reason, duration_ns=dur * 1000, **values)
    return dict(ph="T", name="S", pid=1, tid=tid, ts=ts, dur=dur, args=args)


class ViewerTest(EtchTest):
    def views(self, events):
        """Yields what each viewer makes of each export of t.json."""
        self.write("t.json", events)
        for name in ("out.pftrace", "out.json"):
            self.etch("convert", "t.json", "-o", name)
            yield model_view(self.folder / name)
            if shell := os.environ.get("TRACE_PROCESSOR"):
                yield real_view(shell, self.folder / name)

    def rows(self, query, trace="t.json"):
        return self.ask("sql", trace, query)["rows"]

    def expect_agreement(self, events, flow_count=0):
        """Every slice and flow is there. A slice may lose its parent, but gains no false one."""
        views = list(self.views(events))
        slices, flows, parents = self.rows(SLICES), self.rows(FLOWS), dict(self.rows(PARENTS))
        self.assertEqual(len(flows), flow_count)
        shift = max(0, -min(ts for _, ts, _ in slices))
        for view in views:
            self.assertCountEqual(
                [[name, ts - shift, dur] for name, ts, dur, _ in view.slices], slices
            )
            self.assertCountEqual(view.flows, flows)
            for name, _, dur, parent in view.slices:
                ancestor = parents[name]
                while ancestor not in (None, parent):
                    ancestor = parents[ancestor]
                self.assertTrue(ancestor == parent or dur <= 0, f"{name} is inside {parent}")
        for name in ("out.pftrace", "out.json"):
            self.assertCountEqual(self.rows(FLOWS, name), flows)


class Spans(ViewerTest):
    def test_values_that_are_null_or_empty(self):
        self.expect_agreement([span("a", 1, 5, user=None, tags=[None, {}], none={"x": None})])

    def test_negative_times(self):
        self.expect_agreement([span("a", -5, 10), span("b", -4.999, 1)])

    def test_spans_that_partly_overlap(self):
        self.expect_agreement(
            [span("a", 0, 10), span("b", 5, 10), span("c", 11, 1), span("d", 7, 30)]
        )

    def test_more_abandoned_spans_than_a_stack_holds(self):
        events = []
        for index in range(1100):
            events += [
                span(f"protected{index}", index * 10, 8),
                cut_short(f"throws{index}", index * 10 + 1, 5),
            ]
        self.expect_agreement(events)

    def test_recursion_deeper_than_a_stack_goes(self):
        self.expect_agreement([span(f"s{depth}", depth, 2000 - 2 * depth) for depth in range(700)])

    def test_async_spans_that_share_an_id_and_cross(self):
        self.expect_agreement(async_span("send", 0, 3) + async_span("receive", 1, 54))

    def test_async_spans_that_differ_only_in_scope(self):
        self.expect_agreement(async_span("a", 0, 3, scope="x") + async_span("b", 1, 54, scope="y"))

    def test_an_async_span_with_a_scope_may_end_in_another_process(self):
        begin, end = async_span("call", 0, 3, scope="rpc")
        self.expect_agreement([begin, dict(end, pid=2)])

    def test_random_spans_with_links(self):
        for seed in range(5):
            chance = random.Random(seed)
            events = [
                span(f"s{index}", start, chance.randrange(12), tid=chance.randrange(1, 3))
                for index, start in enumerate(sorted(chance.sample(range(200), 80)))
            ]
            for number in range(0, 40, 2):
                events[number] = causes(events[number], number + 1)
                events[number + 41] = follows(events[number + 41], number + 1)
            self.expect_agreement(events, flow_count=20)


class Links(ViewerTest):
    def test_to_and_from_a_fiber(self):
        events = [
            fiber(50),
            causes(span("accept", 1, 1), 1),
            follows(span("handle", 3, 1, tid=50), 1),
        ]
        events += [causes(span("reply", 5, 1, tid=50), 2), follows(span("send", 7, 1), 2)]
        self.expect_agreement(events, flow_count=2)

    def test_into_an_overlapping_span(self):
        events = [
            causes(span("cause", 0, 1, tid=2), 1),
            span("a", 2, 10),
            follows(span("b", 5, 10), 1),
        ]
        self.expect_agreement(events, flow_count=1)

    def test_between_async_spans(self):
        first, second = async_span("query", 0, 3), async_span("reply", 5, 8, number=10)
        self.expect_agreement(
            [causes(first[0], 1), first[1], follows(second[0], 1), second[1]], flow_count=1
        )

    def test_from_a_span_whose_child_is_over(self):
        flow = dict(cat="app", name="post", id=1, pid=1)
        events = [span("parent", 0, 20), span("child", 1, 2), span("effect", 30, 5, tid=2)]
        events += [dict(flow, ph="s", tid=1, ts=10), dict(flow, ph="f", bp="e", tid=2, ts=31)]
        self.expect_agreement(events, flow_count=1)


class OtherEvents(ViewerTest):
    def test_counters_that_are_no_numbers(self):
        values = ["NaN", "Infinity", None, 2]
        counters = [
            dict(ph="C", name="load", pid=1, ts=ts, args={"x": x}) for ts, x in enumerate(values)
        ]
        self.expect_agreement([span("a", 0, 9), *counters])
        query = "SELECT value > 1e308, value = 2 FROM counter"
        self.assertEqual(self.rows(query, "out.json"), [[None, None], [1, 0], [None, None], [0, 1]])

    def test_a_sort_index_in_quotes(self):
        order = dict(ph="M", name="thread_sort_index", pid=1, tid=1, args={"sort_index": "30"})
        self.expect_agreement([span("a", 0, 9), order])

    def test_objects_are_shown_as_instants(self):
        shared = dict(cat="app", name="Node", pid=1, tid=1, id="0x10")
        events = [
            dict(shared, ph="N", ts=1),
            dict(shared, ph="O", ts=2, args={"snapshot": {"size": 3}}),
            dict(shared, ph="D", ts=3),
        ]
        for view in self.views(events):
            self.assertEqual([row[1:3] for row in view.slices], [[1000, 0], [2000, 0], [3000, 0]])
        for name in ("out.pftrace", "out.json"):
            self.assertEqual(self.rows(SLICES, name), [])

    def test_threads_run_between_their_waits(self):
        events = [span("a", 0, 100), wait(10, 20, "io", call="fsync"), wait(30, 5, "cpu_wait")]
        events += [span("b", 5, 50, tid=2), wait(20, 10, "lock", tid=2, holder_tid=1)]
        expected = [
            (1, 0, 10, "Running"),
            (1, 10, 20, "D"),
            (1, 30, 5, "R"),
            (1, 35, 65, "Running"),
        ]
        expected += [(2, 5, 15, "Running"), (2, 20, 10, "S"), (2, 30, 25, "Running")]
        for view in self.views(events):
            self.assertCountEqual(
                view.states, [[tid, ts * 1000, dur * 1000, s] for tid, ts, dur, s in expected]
            )

    def test_a_thread_that_never_waits_runs_within_the_window(self):
        preempted = dict(ph="T", name="R", pid=1, tid=1, ts=40, dur=5)
        self.write("t.json", [span("a", 0, 100, tid=2), preempted])
        for name in ("out.pftrace", "out.json"):
            self.etch("convert", "t.json", "--from", "30us", "--to", "60us", "-o", name)
            self.assertIn([2, 30000, 30000, "Running"], model_view(self.folder / name).states)

    def test_two_containers_may_use_one_tid(self):
        events = [wait(10, 20, "io"), dict(wait(15, 1, "cpu_wait"), pid=2)]
        for view in self.views(events):
            waits = [row[1:] for row in view.states if row[3] != "Running"]
            self.assertCountEqual(waits, [[10000, 20000, "D"], [15000, 1000, "R"]])
        query = "SELECT tid FROM thread_state JOIN thread USING (utid)"
        self.assertEqual(self.rows(query, "out.pftrace"), [[1], [1]])

    def test_stack_samples(self):
        nodes = [
            dict(id=1, callFrame=dict(functionName="main")),
            dict(
                id=2,
                parent=1,
                callFrame=dict(
                    functionName="work", url="w.c", lineNumber=4, etch_module="/bin/app"
                ),
            ),
        ]
        chunk = dict(cpuProfile=dict(nodes=nodes, samples=[2, 1]), timeDeltas=[3, 4])
        shared = dict(ph="P", pid=1, tid=7, id=1)
        events = [
            dict(shared, name="Profile", ts=10, args={"data": {"startTime": 10}}),
            dict(shared, name="ProfileChunk", ts=20, args={"data": chunk}),
        ]
        for view in self.views(events):
            self.assertEqual(view.samples, [[7, 13000, "work"], [7, 17000, "main"]])
