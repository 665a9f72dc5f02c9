"""A forked child goes on with each session, in a file of its own."""

from harness import EMULATOR
from recording import TRACE, RecordingTest


class ForkTest(RecordingTest):
    def need_threads_in_child(self):
        if EMULATOR:
            self.skipTest("qemu cannot start a thread in the child of a threaded process")

    def test_parent_and_child_keep_their_events_apart(self):
        child = self.record("inside_a_span")["child"]
        self.assertEqual(self.counts(TRACE), {"parent": 1, "tick": 20})
        self.assertEqual(self.counts(f"t.{child}.etch"), {"child": 1, "tick": 1000})
        info = self.assert_accounts_for(1001, f"t.{child}.etch")
        self.assertTrue(info["clean"])
        self.assertEqual([(each["pid"], each["tid"]) for each in info["threads"]], [(child, child)])

    def test_a_child_expands_the_pid_in_the_path(self):
        child = self.scenario("inside_a_span", ETCH_OUTPUT="t-%p.etch")["child"]
        self.assertEqual(self.outline(f"t-{child}.etch"), "child")

    def test_a_child_without_events_leaves_no_file_and_closes_none(self):
        self.record("silent_child")
        self.assertEqual((self.files(), self.counts(TRACE)), ([TRACE], {"tick": 2}))

    def test_a_daemon_finds_its_place_after_leaving_everything_behind(self):
        self.record("like_a_daemon")
        self.assertEqual(len(self.files()), 2)
        self.assertEqual(self.counts(self.folder), {"child": 1, "tick": 1000})

    def test_each_session_goes_on_and_a_ring_in_memory_is_not_shared(self):
        self.need_threads_in_child()
        child = self.scenario("several_sessions")["child"]
        self.assertEqual(
            {name: self.outline(name) for name in self.files()},
            {
                "app.etch": "parent",
                f"app.{child}.etch": "child",
                "io.etch": "",
                "child.etch": "child",
                "parent.etch": "parent",
            },
        )

    def test_a_child_does_not_keep_its_dead_parents_trace_live(self):
        self.launch("child_outlives_parent", ETCH_OUTPUT=TRACE).wait()
        self.assertEqual(self.info()["state"], "crashed")

    def test_fork_handlers_may_record(self):
        child = self.record("with_fork_handlers")["child"]
        self.assertEqual(self.outline(), "handler handler")
        self.assertEqual(self.outline(f"t.{child}.etch"), "handler")

    def test_a_child_has_its_parents_triggers(self):
        self.need_threads_in_child()
        self.record("slow_child", ETCH_TRIGGER="request:5ms")
        self.assertEqual(self.outline("t.trigger-1.etch"), "request")

    def test_a_child_frees_nothing_that_a_thread_was_freeing_at_the_fork(self):
        if EMULATOR:
            self.skipTest("qemu itself can hang in a child that was forked as a thread began")
        self.assertIn("child", self.scenario("among_new_threads", 1000))
