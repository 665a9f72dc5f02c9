"""Causes that no span declares, from the recorder to explain's words. A busy machine adds to a
stall, and may move part of it to a wait for a CPU, so the times have only a low floor."""

import re

from harness import EtchTest

STALL_NS = 100_000_000
FAULTS = 8192


class PlantedCauseTest(EtchTest):
    def explain(self, cause, **variables):
        self.program("explain_causes", cause, **variables)
        return self.ask("explain", "run", "request", "--where", "planted=true")

    def setUp(self):
        super().setUp()
        (self.folder / "run").mkdir()

    def blamed(self, cause):
        causes = self.explain(cause)["causes"]
        top = next(cause for cause in causes if cause["reason"] != "cpu_wait")
        self.assertGreater(top["extra_ns"], STALL_NS / 4, causes)
        return top

    def test_a_lock_and_its_holder(self):
        top = self.blamed("lock")
        self.assertEqual(top["label"], "lookup: waiting for a lock held by janitor (compact)")
        self.assertEqual(top["holder"], dict(thread="janitor", span="compact"))

    def test_a_blocking_call(self):
        top = self.blamed("read")
        self.assertEqual((top["reason"], top["call"], top["name"]), ("io", "read", "lookup"))

    def test_a_sleep_and_its_place_in_the_source(self):
        top = self.blamed("sleep")
        self.assertEqual(top["label"], "lookup: sleeping")
        rows = {row["name"]: row for row in self.ask("summary", "run")["spans"]}
        self.assertEqual(
            (top["file"], top["line"]), (rows["lookup"]["file"], rows["lookup"]["line"])
        )
        with open(top["file"], encoding="utf-8") as source:
            self.assertIn('ETCH_SCOPE("app", "lookup")', source.readlines()[top["line"] - 1])
        place = re.escape(f"causes.c:{top['line']}")
        self.assertRegex(self.etch("summary", "run").stdout, rf"lookup .* {place}")

    def test_page_faults(self):
        own = next(cause for cause in self.explain("faults")["causes"] if cause["kind"] == "span")
        self.assertAlmostEqual(own["page_faults"] / FAULTS, 1, delta=0.25)

    def test_a_queue_on_another_thread(self):
        top = self.blamed("queue")
        self.assertEqual(top["label"], "-> serve on janitor: queued behind housekeeping")

    def test_work_in_another_process_has_its_own_causes(self):
        self.assertEqual(self.blamed("remote")["label"], "-> serve on janitor: sleeping")

    def test_without_context_nothing_is_guessed(self):
        answer = self.explain("sleep", ETCH_CONTEXT="0")
        self.assertEqual((answer["context"], answer["causes"][0]["label"]), ("none", "lookup"))
