"""The gate of etch diff passes only what it compared."""

import json
import random

from harness import EtchTest, span


def query(i, took, name="query", **more):
    return {**span(name, i * 1000 + 100, took, tid=2 + i), **more}


class Rules(EtchTest):
    def setUp(self):
        super().setUp()
        self.runs("base", query)

    def runs(self, folder, event, which=range(6)):
        rng = random.Random(folder)
        for run in which:
            events = [span("parse", i * 1000, rng.gauss(50, 1)) for i in range(200)]
            events += [event(i, rng.gauss(200, 2)) for i in range(200)]
            self.write(f"{folder}/{run}.json", [e for e in events if e])
        return folder

    def broken(self, new, *options, status=1):
        answer = self.ask("diff", "base", new, "--fail-above=5%", *options, status=status)
        return [(v["rule"], v["name"]) for v in answer["violations"] if not v["allowed"]]

    def test_the_same_work_passes(self):
        self.assertEqual(self.broken(self.runs("new", query), status=0), [])

    def test_one_hang_in_one_run_fails(self):
        self.runs("new", query)
        self.runs("new", lambda i, took: query(i, took, ph="B" if i == 7 else "X"), [3])
        self.assertEqual(self.broken("new"), [("unfinished", "query")])

    def test_a_span_in_flight_at_the_exit_is_no_hang(self):
        self.runs("new", query)
        self.runs("new", lambda i, took: query(i, took, ph="B" if i == 199 else "X"), [1, 3])
        self.assertEqual(self.broken("new", status=0), [])

    def test_less_work_fails(self):
        self.runs("new", lambda i, took: i < 160 and query(i, took))
        self.assertEqual(self.broken("new"), [("less-work", "query")])

    def test_one_run_that_gives_up_fails(self):
        self.runs("new", query)
        self.write("new/2.json", [])
        self.assertEqual(
            sorted(self.broken("new")), [("less-work", "parse"), ("less-work", "query")]
        )

    def test_counts_that_vary_by_chance_pass(self):
        rng = random.Random(1)
        for folder in ("base", "new"):
            self.runs(folder, lambda i, took: rng.random() < 0.3 and query(i, took))
        self.assertEqual(self.broken("new", "--metric=p50", status=0), [])

    def test_a_renamed_span_is_missing_until_it_is_named(self):
        self.runs("new", lambda i, took: query(i, 3 * took, "query2"))
        self.assertEqual(self.broken("new"), [("missing", "query")])
        answer = self.ask(
            "diff", "base", "new", "--fail-above=5%", "--allow=query=query2", status=1
        )
        self.assertEqual(answer["violations"], [])
        self.assertEqual(
            [answer["changes"][0][key] for key in ("name", "verdict")], ["query2", "slower"]
        )

    def test_a_small_span_may_go_unless_a_large_one_comes(self):
        self.runs("base", lambda i, took: query(i, 0.1))
        self.assertEqual(self.broken(self.runs("gone", lambda i, took: None), status=0), [])
        self.runs("grown", lambda i, took: query(i, took, "query2"))
        self.assertEqual(self.broken("grown"), [("missing", "query")])

    def test_a_run_that_is_cut_or_unreadable_fails(self):
        self.runs("new", query)
        events = json.loads((self.folder / "new/0.json").read_text())
        self.write("new/0.json", json.dumps(dict(traceEvents=events))[:-30])
        self.write("new/1.json", "not a trace")
        self.assertEqual(self.broken("new"), [("crashes", None), ("lost-events", None)])
        self.assertEqual(self.broken("new", "--allow=crashes,lost-events", status=0), [])

    def test_allow_excuses_only_what_it_names(self):
        self.runs("new", lambda i, took: i < 20 and query(i, took))
        for allowance in ("less-work", "query", "less-work:qu*", "parse, query"):
            self.assertEqual(self.broken("new", "--allow", allowance, status=0), [])
        for allowance in ("missing", "parse", "missing:query", "less-work:parse"):
            self.assertEqual(self.broken("new", "--allow", allowance), [("less-work", "query")])

    def test_allow_does_not_excuse_a_slower_figure(self):
        self.runs("new", lambda i, took: query(i, 2 * took))
        self.assertEqual(self.broken("new", "--allow=*"), [])

    def test_without_a_gate_it_is_a_warning(self):
        self.runs("new", lambda i, took: i < 20 and query(i, took))
        self.assertIn("about 20 'query' spans", self.etch("diff", "base", "new").stderr)
