"""What --stacks samples, and where the samples show."""

from harness import BUILD, SOURCE, span
from sampling import MS, SamplingTest


class StacksTest(SamplingTest):
    def assert_profile_of_compute(self):
        functions = self.functions()
        self.assert_about(functions["rehash"]["total_ns"], 300)
        self.assert_about(functions["render"]["total_ns"], 100)
        self.assertEqual(next(iter(functions)), "rehash")
        self.assertEqual(functions["rehash"]["caller"], "insert")
        self.assertEqual(functions["insert"]["total_ns"], functions["rehash"]["total_ns"])
        self.assertEqual(functions["insert"]["self_ns"], 0)

    def test_time_goes_to_functions_lines_and_spans(self):
        self.record("--stacks", "stacks_subject", "compute")
        self.assert_profile_of_compute()
        rehash = self.functions()["rehash"]
        lines = (SOURCE / "tests/stacks/sampled.c").read_text().splitlines()
        self.assertIn("the line of rehash", lines[rehash["line"] - 1])
        self.assertTrue(rehash["file"].endswith("sampled.c"))

        in_page = self.functions("--name", "page")
        self.assertIn("render", in_page)
        self.assertNotIn("rehash", in_page)

        stacks = {stack: ns for stack, ns in self.folded().items() if stack[0] == "store"}
        self.assertIn(("insert", "rehash", "burn_us"), [stack[-3:] for stack in stacks])
        spans = {row["name"]: row for row in self.ask("summary", "t.etch")["spans"]}
        self.assertEqual(sum(stacks.values()), spans["store"]["total_ns"])
        self.assertEqual(set(spans), {"store", "page"})

        text = self.etch("summary", "t.etch", "--functions", "--limit", "1").stdout
        self.assertRegex(text, r"rehash +sampled.c:\d+ +insert\n +and \d+ smaller rows")

    def test_a_filter_that_kills_for_perf_events_leaves_the_timer(self):
        self.record("--stacks", "stacks_subject", "no_perf_events")
        self.assert_profile_of_compute()

    def test_a_blocked_thread_has_its_callers(self):
        self.record("--stacks", "stacks_subject", "wait")
        functions = self.functions()
        waiter = functions["await_reply"]
        self.assertGreater(waiter["off_cpu_self_ns"], 200 * MS)
        self.assertIn("sleep", waiter["call"])
        self.assertEqual(waiter["caller"], "query")
        self.assertGreaterEqual(functions["main"]["off_cpu_total_ns"], waiter["off_cpu_self_ns"])

    def test_a_thread_with_no_events_is_sampled_under_its_name(self):
        self.record("--stacks", "stacks_subject", "thread")
        self.assert_about(self.functions("--thread", "indexer")["rehash"]["total_ns"], 300)

    def test_recursion_counts_once(self):
        self.record("--stacks", "stacks_subject", "recurse")
        functions = self.functions()
        self.assertEqual(functions["descend"]["total_ns"], functions["render"]["total_ns"])
        self.assertEqual(self.heaviest_stack().count("descend"), 21)

    def test_a_stack_that_is_too_deep_keeps_its_innermost_frames(self):
        self.record("--stacks", "stacks_subject", "too_deep")
        stack = self.heaviest_stack()
        self.assertEqual(stack[0], "(truncated)")
        self.assertIn("render", stack)

    def test_a_killed_program_keeps_its_samples(self):
        self.record("--stacks --ring 1M", "stacks_subject", "crash", status=137)
        self.assertEqual(self.functions()["rehash"]["caller"], "insert")

    def test_a_program_can_link_the_sampler(self):
        self.program("stacks_linked_subject")
        functions = self.functions()
        self.assert_about(functions["in_session"]["total_ns"], 200)
        self.assertNotIn("before_session", functions)

    def test_a_bad_variable_is_named_and_the_program_runs(self):
        done = self.program("stacks_linked_subject", ETCH_STACKS="yes")
        self.assertIn("ETCH_STACKS=yes: it must be 1 or 0", done.stderr)

    def test_a_trace_without_samples_says_how_to_get_them(self):
        self.write("t.json", [span("a", 0, 1)])
        self.assertIn("--stacks", self.etch("summary", "t.json", "--functions").stderr)
        done = self.etch("summary", "t.json", "--functions", "--tree", status=2)
        self.assertIn("--functions does not combine with --tree", done.stderr)

    def test_samples_survive_conversion(self):
        self.record("--stacks", "stacks_subject", "recurse")
        expected = self.etch("summary", "t.etch", "--functions").stdout
        self.assertIn("render", expected)
        for ending in ("etch", "json", "pftrace"):
            with self.subTest(ending):
                self.etch("convert", "t.etch", "-o", f"copy.{ending}")
                copy = self.etch("summary", f"copy.{ending}", "--functions").stdout
                self.assertEqual(copy, expected)

    def test_a_triggers_snapshot_has_samples_and_symbols(self):
        program = self.write("program", (BUILD / "bin/stacks_subject").read_bytes())
        program.chmod(0o700)
        options = ("--stacks", "--ring", "1M", "--trigger", "store:10ms")
        self.etch("record", *options, "-o", "t.etch", "--", program, "compute")
        program.unlink()
        snapshot = max(self.folder.glob("t*.trigger-*.etch"))
        self.assertIn("rehash", self.etch("summary", snapshot, "--functions").stdout)

    def test_a_compressed_trace_has_its_symbols(self):
        program = self.write("program", (BUILD / "bin/stacks_subject").read_bytes())
        program.chmod(0o700)
        self.etch("record", "--stacks", "-o", "t.etch.zst", "--", program, "recurse")
        program.unlink()
        self.assertIn("descend", self.etch("summary", "t.etch.zst", "--functions").stdout)
