"""From before main to after exit."""

from harness import EMULATOR
from recording import TRACE, RecordingTest, warning_kinds

TICKS = 200_000


class LifecycleTest(RecordingTest):
    def record_app(self, *argv, **variables):
        self.record(*argv, ETCH_CATEGORIES="app", **variables)
        self.assertTrue(self.info()["clean"])

    def test_events_before_main_and_during_exit(self):
        self.record("edges")
        self.assertEqual(self.outline(), "constructor main atexit destructor")

    def test_events_in_the_destructors_of_threads(self):
        self.record_app("thread_destructors")
        self.assertEqual(self.counts(TRACE), {"destructor": 30, "tick": 5})

    def test_the_process_ends_with_its_last_thread_after_main_has_left(self):
        if EMULATOR:
            self.skipTest("qemu has threads of its own, and its own /proc/self")
        self.record_app("main_leaves_first", ETCH_CONTROL="1")
        self.assertEqual(self.outline(), "last_thread")

    def test_exit_while_threads_record(self):
        self.record_app("exit_while_threads_record", ETCH_MODE="ring", ETCH_MAX_BYTES="1M")
        self.assertLessEqual(warning_kinds(self.info()), {"overwritten", "dropped", "dropped_ends"})

    def test_descriptors_that_the_host_closes_and_uses_again_are_its_own(self):
        self.record_app("descriptors_closed_and_reused", TICKS)
        self.assertEqual(self.counts(TRACE), {"tick": TICKS})
        self.assertEqual((self.folder / "mine").read_bytes(), b"")

    def test_files_stay_where_they_were_asked_for_after_a_chdir(self):
        self.record_app("directory_changed", TICKS, ETCH_TRIGGER="request:1us")
        self.assertEqual(self.files(), ["elsewhere", TRACE, "t.trigger-1.etch"])
        self.assertEqual(self.counts(TRACE), {"request": 1, "tick": TICKS})


class StaticLifecycleTest(LifecycleTest):
    program_name = "static_lifecycle_test"
