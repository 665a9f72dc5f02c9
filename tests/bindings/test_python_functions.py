"""python -m etch."""

import json

from binding_test import HERE, PythonTest

PROGRAM = HERE / "python/unmodified.py"


class FunctionsTest(PythonTest):
    maxDiff = None

    def record(self, *argv, **options):
        return self.python("-m", "etch", "-o", "t.etch", *argv, **options)

    def test_calls_generators_and_threads(self):
        self.record(PROGRAM, "calls")
        info = self.assert_whole()
        expected = {
            ("<module>", "calls"): 1,
            ("calls", "fail"): 1,
            ("calls", "numbers"): 4,
            ("numbers", "leaf"): 3,
            ("calls", "json.dumps"): 1,
            ("threading.Thread.run", "leaf"): 1,
        }
        parents = self.parents()
        self.assertEqual({pair: parents.get(pair) for pair in expected}, expected)
        self.assertIn("helper", [thread["name"] for thread in info["threads"]])
        spans = self.spans()
        self.assertEqual(spans["leaf"]["category"], "python")
        self.assertEqual(spans["json.dumps"]["category"], "python.library")

    def test_a_coroutine_is_one_span(self):
        self.record("--categories", "python", PROGRAM, "tasks")
        self.assert_whole()
        expected = {
            (None, "<module>"): 1,
            ("<module>", "Table"): 1,
            ("<module>", "tasks"): 1,
            (None, "serve"): 1,
            ("serve", "serve.<locals>.<listcomp>"): 1,
            (None, "request"): 51,
            ("request", "query"): 101,
            ("query", "leaf"): 100,
        }
        # From Python 3.12 a comprehension is no function.
        self.assertEqual({("serve", "serve.<locals>.<listcomp>"): 1, **self.parents()}, expected)

    def test_the_event_loops_own_functions_nest_too(self):
        self.record(PROGRAM, "tasks")
        self.assert_whole()
        self.assertEqual(self.parents()["query", "asyncio.tasks.sleep"], 101)

    def test_a_program_with_spans_of_its_own(self):
        for scenario in ["tasks", "generators", "context_managers"]:
            with self.subTest(scenario):
                self.python("-m", "etch", "-o", "all.etch", HERE / "python/spans.py", scenario)
                self.assert_whole("all.etch")

    def test_no_call_is_missed_once_the_code_is_hot(self):
        self.record(PROGRAM, "hot_loop")
        counts = self.span_counts()
        self.assertEqual((counts["leaf"], counts["Table.__getitem__"]), (1000, 1000))

    def test_deep_recursion_still_works(self):
        self.assertEqual(self.record(PROGRAM, "deep_recursion").stdout, "100000\n")
        self.assertEqual(self.span_counts()["leaf"], 1)

    def test_min_duration(self):
        self.record("--min-duration", "200ms", PROGRAM, "mostly_quick")
        counts = self.span_counts()
        self.assertEqual((counts["mostly_quick"], counts["slow"]), (1, 1))
        self.assertLess(counts.get("leaf", 0), 10)

    def test_workers(self):
        for method in ["fork", "spawn"]:
            with self.subTest(method):
                self.record("--categories", "python", PROGRAM, "workers", method)
                traces = list(self.folder.glob("t*.etch"))
                self.assertEqual(self.span_counts(*traces)["leaf"], 1)
                self.assertTrue(self.ask("info", *traces)["clean"])
                for trace in traces:
                    trace.unlink()

    def test_the_program_sees_what_it_would_alone(self):
        self.write("app.py", PROGRAM.read_text())
        for command in [["app.py"], ["-m", "app"]]:
            with self.subTest(command):
                argv = [*command, "describe", "-o", "--", "-m"]
                alone = self.python(*argv, status=3).stdout
                self.assertEqual(json.loads(self.record(*argv, status=3).stdout), json.loads(alone))

    def test_an_exception_ends_the_trace_cleanly(self):
        self.assertIn("KeyError", self.record(PROGRAM, "fail", status=1).stderr)
        self.assert_whole()

    def test_under_the_variable_no_output_is_needed(self):
        self.python("-m", "etch", PROGRAM, "leaf", ETCH_OUTPUT="t.etch")
        self.assertEqual(self.span_counts()["leaf"], 1)

    def test_bad_usage(self):
        for message, argv in [
            ("-o FILE", [PROGRAM]),
            ("name a script", ["-o", "t.etch"]),
            ("missing.py", ["-o", "t.etch", "missing.py"]),
            ("'soon' is not a time", ["-o", "t.etch", "--min-duration", "soon", PROGRAM]),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.python("-m", "etch", *argv, status=2).stderr)
                self.assertFalse((self.folder / "t.etch").exists())
