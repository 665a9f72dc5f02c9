"""Chrome JSON that a hand-made writer got wrong, where its meaning is still plain."""

import json

from harness import EtchTest, span


def mark(phase, name, ts, **fields):
    return dict(ph=phase, cat="app", name=name, pid=1, tid=1, ts=ts) | fields


class Repairs(EtchTest):
    def totals(self, content):
        """{name: microseconds} of the finished spans, and the kinds of warning."""
        result = self.ask("summary", self.write("t.json", content))
        totals = {row["name"]: row["total_ns"] / 1000 for row in result["spans"] if row["count"]}
        return totals, [warning["kind"] for warning in result["warnings"]]

    def test_a_child_that_lost_its_end_does_not_take_its_parents(self):
        events = [mark("B", "request", 0), mark("B", "parse", 1), mark("E", "request", 50)]
        events += [mark("B", "next", 60), mark("E", "", 70)]
        self.assertEqual(self.totals(events), ({"request": 50, "next": 10}, ["crossed_end"]))

    def test_crossed_ends_each_close_their_own_span(self):
        events = [mark("B", "a", 0), mark("B", "b", 10), mark("E", "a", 30), mark("E", "b", 50)]
        self.assertEqual(self.totals(events), ({"a": 30, "b": 40}, ["crossed_end", "overlap"]))

    def test_ends_of_one_moment_may_come_outermost_first(self):
        events = [mark("B", name, ts) for ts, name in enumerate("abab")]
        events += [mark("E", name, ts) for name, ts in zip("abab", (10, 10, 20, 20), strict=True)]
        self.write("t.json", events)
        result = self.ask("sql", "t.json", "select ts + dur from slice order by ts")
        self.assertEqual((result["rows"], result["warnings"]), ([[20000]] * 2 + [[10000]] * 2, []))

    def test_a_flow_binds_to_an_instant_and_an_unbound_one_is_counted(self):
        events = [
            span("outer", 0, 20),
            mark("i", "post", 5),
            mark("s", "flow", 5, id=1),
            mark("i", "wake", 30, tid=2),
            mark("f", "flow", 30, id=1, tid=2, bp="e"),
            mark("s", "flow", 90, id=2),
        ]
        query = (
            "select a.name, b.name from flow "
            "join slice a on a.id = slice_out join slice b on b.id = slice_in"
        )
        result = self.ask("sql", self.write("t.json", events), query)
        self.assertEqual(result["rows"], [["post", "wake"]])
        self.assertEqual(
            [(w["kind"], w["count"]) for w in result["warnings"]], [("unbound_flow", 1)]
        )

    def test_other_output_before_the_trace(self):
        for before in ("starting\n[warn] no config\n", '{"level":"info","msg":"up"}\n'):
            for trace in ([span("a", 0, 5)], {"traceEvents": [span("a", 0, 5)]}):
                totals, kinds = self.totals(before + json.dumps(trace))
                self.assertEqual((totals, len(kinds)), ({"a": 5}, 1))

    def test_a_string_with_an_impossible_escape_is_read_as_written(self):
        text = json.dumps([span("NAME", 0, 5), span("a\tb", 9, 1)])
        totals, kinds = self.totals(text.replace("NAME", r"C:\new\main.py"))
        self.assertEqual((totals, kinds), ({r"C:\new\main.py": 5, "a\tb": 1}, ["bad_escape"]))

    def test_a_decimal_comma_is_a_point_but_not_in_a_list(self):
        text = '[{"ph":"X","name":"a","ts":1,5,"dur":2,25,"args":{"at":[1,5],"share":0,5}}]'
        self.assertEqual(self.totals(text), ({"a": 2.25}, ["decimal_comma"]))
        rows = self.ask("sql", "t.json", "select display_value from args order by key")["rows"]
        self.assertEqual([float(value) for (value,) in rows], [1, 5, 0.5])
