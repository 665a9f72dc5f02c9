"""The spans, values and collections that the Python binding records."""

import sys
import unittest

from binding_test import HERE, PythonTest
from harness import ETCH


class SpansTest(PythonTest):
    def record(self, *argv):
        return self.python(HERE / "python/spans.py", *argv)

    def test_values(self):
        self.record("values")
        info = self.assert_whole()
        self.assertEqual((info["instants"], info["counter_samples"]), (1, 2))
        first = {"yes": "true", "small": "-3", "large": str(2**63), "real": "1.5", "text": "é<"}
        self.assertEqual(self.values("first"), {**first, "id": f"{2**64 + 1:032x}"})
        second = {"path": "/a", "file": "a\\udcff", "odd": "<Unprintable>", "raw": "b"}
        self.assertEqual(self.values("second"), {**second, "huge": str(2**128)})
        self.assertEqual(self.values("inner"), {"rows": "2"})
        self.assertEqual(self.values("nested"), {})
        self.assertEqual(self.values("failing"), {"error": "KeyError"})
        self.assertEqual(self.spans()["inner"]["category"], "io")

    def test_names_past_the_interned_ones_are_kept(self):
        self.record("many_names")
        self.assertEqual(self.span_counts(), {f"name {number}": 1 for number in range(9000)})

    def test_threads(self):
        self.record("threads")
        info = self.assert_whole()
        expected = {(None, "submit"): 1, (None, "outer"): 400, ("outer", "inner"): 400}
        self.assertEqual(self.parents(), expected)
        self.assertEqual(info["links"], 400)
        names = {thread["name"] for thread in info["threads"]}
        self.assertLessEqual({f"worker {number}" for number in range(4)}, names)

    def test_tasks_nest_apart_and_share_their_tracks(self):
        self.record("tasks")
        self.assert_whole()
        expected = {(None, "request"): 400, ("request", "query"): 800, ("query", "parse"): 800}
        self.assertEqual(self.parents(), expected)
        self.assertGreaterEqual(self.spans()["request"]["min_ns"], 19_000_000)
        [[tracks]] = self.rows("SELECT COUNT(*) FROM track WHERE type = 'fiber'")
        self.assertLessEqual(tracks, 200)

    @unittest.skipIf(sys.version_info < (3, 12), "tasks start eagerly from Python 3.12")
    def test_eager_tasks(self):
        self.record("eager_tasks")
        self.assert_whole()
        expected = {(None, "request"): 200, ("request", "query"): 400, ("query", "parse"): 400}
        self.assertEqual(self.parents(), {**expected, (None, "main"): 1, ("main", "parse"): 1})

    def test_an_await_is_time_suspended(self):
        self.record("slow_reply")
        cause = self.ask("explain", "t.etch", "request")["causes"][0]
        self.assertEqual(cause["kind"], "suspended")

    def test_cancelled_tasks(self):
        self.record("cancelled_tasks")
        self.assert_whole()
        self.assertEqual(self.parents(), {(None, "waiting"): 10, ("waiting", "cleanup"): 10})
        self.assertEqual(self.values("waiting"), {"error": "CancelledError"})

    def test_a_collected_task_leaves_the_running_one_alone(self):
        self.record("abandoned_task")
        self.assert_whole()
        expected = {(None, "abandoned"): 1, (None, "survivor"): 1, ("survivor", "parse"): 1}
        self.assertEqual(self.parents(), expected)

    def test_coroutines_of_another_event_loop(self):
        self.record("another_event_loop")
        self.assert_whole()
        self.assertEqual(self.parents(), {(None, "job"): 20, ("job", "step"): 20})
        self.assertEqual((self.values("job"), self.values("step")), ({}, {"stage": "late"}))

    def test_a_generators_span_holds_nothing_of_its_consumer(self):
        self.record("generators")
        self.assert_whole()
        expected = {(None, "join"): 1, ("join", "fetch"): 7, ("join", "parse"): 3}
        self.assertEqual(self.parents(), {**expected, (None, "scan"): 3})
        for name, key in [("fetch", "fetched"), ("scan", "scanned"), ("join", "joined")]:
            self.assertEqual(self.values(name), {key: "true"})

    def test_a_context_manager_holds_its_callers_block(self):
        self.record("context_managers")
        self.assert_whole()
        expected = {
            (None, "outer"): 1,
            (None, "scan"): 1,
            ("outer", "parse"): 1,
            (None, "transaction"): 2,
            ("transaction", "update"): 2,
            ("update", "query"): 2,
            ("query", "parse"): 2,
        }
        self.assertEqual(self.parents(), expected)

    def test_decorated_generators_pass_everything_on(self):
        self.assertEqual(self.record("decorated_generators").stdout, "sent\n1 2 caught\n")
        self.assert_whole()
        expected = {"decorated_generators.<locals>.echo": 1, "stream": 1}
        self.assertEqual(self.span_counts(), expected)

    def test_explain_blames_the_collector(self):
        self.record("collections")
        [collector] = self.ask("gc", "t.etch")["collectors"]
        self.assertEqual((collector["name"], collector["forced_cycles"]), ("cpython", 3))
        self.assertGreater(collector["cycles"], 100)
        self.assertEqual(self.ask("explain", "t.etch", "request")["causes"][0]["kind"], "gc")

    def test_under_record_gc_a_collection_counts_once(self):
        program = "import etch, gc; etch.instant('mark'); gc.collect()"
        self.python("-c", program, under=[ETCH, "record", "--gc", "-o", "t.etch", "--"])
        self.assertEqual(len(self.ask("gc", "t.etch")["collectors"]), 1)

    def test_workers_of_each_start_method(self):
        for method in ["fork", "spawn", "forkserver"]:
            with self.subTest(method):
                self.record("workers", method)
                traces = list(self.folder.glob("t*.etch"))
                self.assert_whole(*traces)
                self.assertEqual(self.span_counts(*traces), {"map": 1, "square": 20})
                for trace in traces:
                    trace.unlink()

    def test_a_worker_that_starts_the_session_again_records_once(self):
        program = (HERE / "python/spans.py").read_text()
        program = program.replace('with etch.Session("t.etch"):', "with contextlib.nullcontext():")
        self.write(
            "app.py", program.replace("import etch\n", 'import etch\netch.Session("t.etch")')
        )
        self.python("app.py", "workers", "spawn")
        self.assertEqual(self.span_counts(*self.folder.glob("t*.etch")), {"map": 1, "square": 20})

    def test_the_examples_in_the_manual(self):
        for code in self.examples_in("python.md", "python"):
            self.python("-c", code)

    def test_misuse(self):
        self.python(HERE / "python/misuse.py")
