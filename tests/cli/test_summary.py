"""etch summary, and the options that all subcommands share."""

import json

from harness import EtchTest, span


def thread_name(tid, name):
    return dict(ph="M", name="thread_name", pid=1, tid=tid, args=dict(name=name))


EVENTS = [
    thread_name(1, "main"),
    thread_name(2, "worker"),
    span("request", 1000, 100, user=dict(id=7)),
    span("query", 1010, 30),
    span("request", 2000, 300, tid=2, user=dict(id=8)),
    {**span("render", 2010, 200, tid=2), "cat": "ui", "tdur": 150},
    span("query", 2020, 50, tid=2),
    span("request", 3000, 20),
    dict(ph="B", cat="app", name="request", pid=1, tid=1, ts=4000),
    dict(ph="i", cat="app", name="tick", pid=1, tid=2, ts=4000),
]


class Summary(EtchTest):
    def setUp(self):
        super().setUp()
        self.trace = self.write("t.json", EVENTS)

    def rows(self, keys, *options):
        spans = self.ask("summary", self.trace, *options)["spans"]
        return [tuple(row[key] for key in keys.split()) for row in spans]

    def test_rows_are_by_total_and_leave_incomplete_spans_out_of_the_figures(self):
        self.assertEqual(
            self.rows("name count incomplete total_ns self_ns cpu_ns min_ns p50_ns max_ns"),
            [
                ("request", 3, 1, 420000, 190000, None, 20000, 100000, 300000),
                ("render", 1, 0, 200000, 150000, 150000, 200000, 200000, 200000),
                ("query", 2, 0, 80000, 80000, None, 30000, 30000, 50000),
            ],
        )

    def test_the_table_has_units_and_tells_what_it_left_out(self):
        lines = self.etch("summary", self.trace, "--limit", "1").stdout.splitlines()
        self.assertEqual(lines[1].split()[:5], ["request", "3", "1", "420", "µs"])
        self.assertIn("2 smaller rows", lines[-1])

    def test_a_tree_has_a_row_for_each_path(self):
        self.assertEqual(
            self.rows("name depth total_ns", "--tree"),
            [
                ("request", 0, 420000),
                ("render", 1, 200000),
                ("query", 2, 50000),
                ("query", 1, 30000),
            ],
        )

    def test_a_limit_keeps_a_tree_whole_from_its_root(self):
        self.assertEqual(self.rows("name", "--tree", "--limit", "2"), [("request",), ("render",)])

    def test_by_thread(self):
        self.assertEqual(
            self.rows("thread count", "--by-thread", "--name", "request"),
            [("worker (2)", 1), ("main (1)", 2)],
        )

    def test_by_a_value_at_a_path(self):
        self.assertEqual(
            self.rows("value count", "--by-arg", "user.id", "--name", "request"),
            [("8", 1), ("7", 1), (None, 1)],
        )

    def test_a_key_that_no_span_has_is_told(self):
        (warning,) = self.ask("summary", self.trace, "--by-arg", "tenant")["warnings"]
        self.assertEqual(warning["kind"], "no_such_key")

    def test_a_histogram_has_every_finished_span(self):
        buckets = self.ask("summary", self.trace, "--histogram", "request")["histogram"]
        self.assertEqual(
            [(bucket["low_ns"], bucket["count"]) for bucket in buckets],
            [(20000, 1), (50000, 0), (100000, 1), (200000, 1)],
        )

    def test_a_mistyped_name_gets_a_suggestion(self):
        done = self.etch("summary", self.trace, "--histogram", "reqest", status=2)
        self.assertIn('did you mean "request"', done.stderr)

    def test_an_async_span_has_a_row_of_its_own(self):
        ends = [
            dict(ph=ph, cat="app", name="query", id=1, ts=ts) for ph, ts in (("b", 0), ("e", 9))
        ]
        self.trace = self.write("t.json", EVENTS + ends)
        self.assertEqual(self.rows("async count", "--name", "query"), [(False, 2), (True, 1)])

    def test_a_window_counts_from_the_first_event_and_selects_by_start(self):
        window = ("--from", "1ms", "--to", "1.01ms")
        self.assertEqual(self.rows("name total_ns self_ns", *window), [("request", 300000, 100000)])

    def test_threads_categories_and_names_select(self):
        self.assertEqual(self.counts(self.trace, "--thread", "main"), dict(request=2, query=1))
        self.assertEqual(self.counts(self.trace, "--category=-app"), dict(render=1))
        self.assertEqual(
            self.counts(self.trace, "--thread", "2", "--name", "re*"), dict(request=1, render=1)
        )

    def test_strict_makes_a_warning_fail_but_still_gives_the_result(self):
        self.etch("summary", self.trace, "--strict")
        cut = self.write("cut.json", json.dumps(EVENTS)[:-9])
        self.assertIn("cut.json: byte", self.etch("summary", cut).stderr)
        self.assertEqual(len(self.ask("summary", cut, "--strict", status=1)["spans"]), 3)

    def test_a_bad_value_names_its_option(self):
        for option in ("--from", "--to", "--max-memory", "--limit"):
            self.assertIn(option, self.etch("summary", self.trace, option, "soon", status=2).stderr)
