"""The spans that --auto gives a program."""

from sampling import MS, SamplingTest

PASSES = 20


class AutoTest(SamplingTest):
    def spans(self):
        return {row["name"]: row for row in self.ask("summary", "t.etch")["spans"]}

    def parents(self, name):
        query = (
            "select distinct parent.name from slice join slice parent"
            f" on parent.id = slice.parent_id where slice.name = '{name}'"
        )
        return [row[0] for row in self.ask("sql", "t.etch", query)["rows"]]

    def test_explain_names_the_function_behind_a_slow_pass(self):
        self.record("--auto", "auto_subject", "compute")
        self.assertEqual(self.counts("t.etch")["loop"], PASSES)
        causes = self.ask("explain", "t.etch", "loop")["causes"]
        running = next(cause for cause in causes if cause["kind"] != "off_cpu")
        self.assertEqual(running["functions"][0]["name"], "rehash")

    def test_a_poll_for_a_reply_is_part_of_its_pass(self):
        self.record("--auto", "auto_subject", "inner_poll")
        loop = self.spans()["loop"]
        self.assertEqual(loop["count"], PASSES)
        self.assertGreaterEqual(loop["max_ns"], 199 * MS)
        self.assertEqual(self.parents("poll"), ["loop"])

    def test_long_calls_are_spans(self):
        self.record("--auto", "auto_subject", "long_calls")
        spans = self.spans()
        for name in ("usleep", "pthread_mutex_lock"):
            self.assertEqual(spans[name]["count"], 1, name)
            self.assertGreaterEqual(spans[name]["max_ns"], 199 * MS, name)

    def test_short_calls_are_not_and_work_as_before(self):
        self.record("--auto", "auto_subject", "short_calls")
        counts = self.counts("t.etch")
        self.assertLess(counts.get("read", 0), 200)
        self.assertLessEqual(set(counts), {"read", "open"}, "libetch's own calls are left out")

    def test_a_call_left_by_longjmp_gets_no_duration(self):
        self.record("--auto", "auto_subject", "longjmp")
        spans = self.spans()
        self.assertEqual(spans["loop"]["count"], PASSES)
        self.assertEqual(spans.get("sleep", {"count": 0})["count"], 0)

    def test_passes_fit_among_the_programs_own_spans(self):
        self.record("--auto", "auto_subject", "spans")
        counts = self.counts("t.etch")
        self.assertEqual((counts["loop"], counts["request"]), (PASSES, PASSES + 1))
        self.assertEqual(self.parents("request"), ["loop"])
        self.assertEqual(self.parents("loop"), ["serve"])

    def test_a_span_around_the_wait_takes_the_place_of_passes(self):
        self.record("--auto", "auto_subject", "wrapped")
        spans = self.spans()
        self.assertEqual(spans["idle"]["count"], PASSES)
        self.assertEqual((spans["loop"]["count"], spans["loop"]["incomplete"]), (0, 1))

    def test_instrumented_functions_are_spans(self):
        self.record("--auto", "auto_functions_subject", "call")
        expected = {"main": 1, "call": 1, "attempt": 1, "handle": 1, "shop::Cart::add": 2}
        self.assertEqual(self.counts("t.etch", "--category", "auto.function"), expected)
        self.assertEqual(self.spans()["fail"]["incomplete"], 1)
        self.assertEqual(self.parents("handle"), ["call"])

    def test_instrumented_functions_lie_within_passes(self):
        self.record("--auto", "auto_functions_subject", "serve")
        counts = self.counts("t.etch")
        self.assertEqual((counts["loop"], counts["handle"]), (10, 10))
        self.assertEqual(self.parents("handle"), ["loop"])

    def test_min_duration_leaves_out_short_functions(self):
        self.record("--auto --min-duration 1h", "auto_functions_subject", "serve")
        self.assertNotIn("handle", self.counts("t.etch"))
