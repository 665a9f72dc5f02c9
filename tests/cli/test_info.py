"""etch info on Chrome JSON."""

import json
import os

from harness import EtchTest, span


def event(ph, name, ts, **more):
    return {**dict(ph=ph, cat="app", name=name, pid=1, tid=1, ts=ts), **more}


EVENTS = [
    event("M", "thread_name", 0, args=dict(name="main")),
    span("post", 10, 5),
    span("run", 20, 5, tid="gpu"),
    event("s", "task", 11, id=1),
    event("f", "task", 21, id=1, bp="e", tid="gpu"),
    event("i", "tick", 30, cat="clock"),
    event("C", "heap", 31, args=dict(used=1, free=2)),
    event("N", "Node", 32, id=1),
    event("B", "serve", 40),
    event("B", "parse", 50),
]


class Info(EtchTest):
    def test_each_kind_of_event_is_counted(self):
        info = self.ask("info", self.write("t.json", EVENTS))
        expected = dict(
            format="chrome-json",
            clean=True,
            duration_ns=40000,
            spans=2,
            incomplete=2,
            instants=1,
            counter_samples=2,
            links=1,
            objects=1,
            dropped=0,
            overwritten=0,
            threads=[dict(pid=1, tid=1, name="main"), dict(pid=1, tid="gpu", name=None)],
            warnings=[],
        )
        self.assertEqual({key: info[key] for key in expected}, expected)
        self.assertEqual(sorted(info["categories"]), ["app", "clock"])

    def test_a_selection_narrows_the_counts_and_the_threads(self):
        info = self.ask("info", self.write("t.json", EVENTS), "--thread", "gpu")
        self.assertEqual((info["spans"], info["links"], info["counter_samples"]), (1, 0, 0))
        self.assertEqual([thread["tid"] for thread in info["threads"]], ["gpu"])

    def test_a_cut_trace_shows_where_each_thread_was(self):
        trace = self.write("t.json", json.dumps(dict(traceEvents=EVENTS))[:-2])
        info = self.ask("info", trace)
        self.assertFalse(info["clean"])
        main = info["threads"][0]
        self.assertEqual([open["name"] for open in main["open_spans"]], ["serve", "parse"])
        self.assertEqual([last["name"] for last in main["last_events"]], ["post", "tick"])
        self.assertRegex(self.etch("info", trace).stdout, r"in +parse .*\n +within +serve")

    def test_an_empty_trace_has_no_duration(self):
        info = self.ask("info", self.write("t.json", []))
        self.assertEqual((info["spans"], info["duration_ns"]), (0, None))

    def test_open_spans_have_their_ages_oldest_first(self):
        events = [*EVENTS, event("b", "job", 45, id=1), event("i", "tick", 100, tid=2)]
        trace = self.write("t.json", events)
        self.assertEqual(
            [(s["name"], s["thread"], s["age_ns"]) for s in self.ask("info", trace)["open"]],
            [("serve", "main", 60000), ("job", "main", 55000), ("parse", "main", 50000)],
        )
        self.assertRegex(self.etch("info", trace).stdout, r"serve +main \(1\) +open for 60")

    def test_a_directory_lists_its_runs_newest_first(self):
        whole = json.dumps(dict(traceEvents=EVENTS))
        for name, content, changed in (("a", whole, 2), ("b", whole[:-2], 3), ("c", whole, 1)):
            os.utime(self.write(f"runs/{name}.json", content), (changed, changed))
        self.write("runs/notes.txt", "no trace")
        info = self.ask("info", "runs")
        self.assertEqual(
            [(run["path"], run["state"], run["spans"]) for run in info["runs"]],
            [("runs/b.json", "cut", 2), ("runs/a.json", "clean", 2), ("runs/c.json", "clean", 2)],
        )
        self.assertEqual([w["kind"] for w in info["warnings"]].count("unreadable"), 1)
        self.assertRegex(self.etch("info", "runs").stdout, r"b.json .* cut short +parse\n.*a.json")
