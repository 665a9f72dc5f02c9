"""examples/server, which scripts/demo records."""

import unittest

from harness import BUILD, EtchTest

JOB_COUNT = 2000


@unittest.skipUnless((BUILD / "bin/example_server").exists(), "the server is not built")
class ServerExampleTest(EtchTest):
    def serve(self, *argv):
        (self.folder / "tmp").mkdir()
        done = self.program(
            "example_server",
            *argv,
            JOB_COUNT,
            ETCH_OUTPUT="t.etch",
            TMPDIR=str(self.folder / "tmp"),
            # libgc does not search the stack frames that ASan would move to the heap.
            ASAN_OPTIONS="detect_stack_use_after_return=0",
        )
        self.assertRegex(done.stdout, rf"served {JOB_COUNT} jobs .* \d+ jobs/s")
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def scans(self):
        query = "select count(*) from slice where extract_arg(arg_set_id, 'debug.scanned_rows') > 0"
        return self.ask("sql", "t.etch", query)["rows"][0][0]

    def test_every_job_and_the_causes_of_slow_ones_are_in_the_trace(self):
        self.serve()
        counts = self.counts("t.etch")
        for name in ["submit", "job", "query", "compress"]:
            self.assertEqual(counts[name], JOB_COUNT, name)
        self.assertGreater(counts["flush log"], 0)
        info = self.ask("info", "t.etch", "--strict")
        self.assertEqual((info["links"], info["incomplete"]), (JOB_COUNT, 0))
        self.assertGreaterEqual(info["counter_samples"], 2 * JOB_COUNT)

        self.assertGreater(self.scans(), 0)
        causes = self.ask("explain", "t.etch", "job")["causes"]
        found = {(cause["kind"], cause["name"]) for cause in causes}
        self.assertLessEqual({("gc", "boehm"), ("span", "query")}, found)

    def test_the_index_ends_the_scans(self):
        self.serve("--index")
        self.assertEqual(self.scans(), 0)

    def test_a_bad_count_is_refused(self):
        self.assertIn("usage", self.program("example_server", "ten", status=2).stderr)
