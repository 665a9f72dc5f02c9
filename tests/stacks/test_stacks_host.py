"""A sampled program behaves as it would alone, and is sampled whatever it does."""

from harness import BUILD
from sampling import SamplingTest


class HostTest(SamplingTest):
    def assert_work_is_sampled(self, scenario, function="work"):
        self.record("--stacks", "stacks_host_subject", scenario)
        self.assertGreater(self.functions()[function]["self_ns"], 0)

    def test_no_call_is_interrupted_and_errno_is_kept(self):
        self.assert_work_is_sampled("waits")

    def test_a_host_that_catches_every_signal_gets_only_its_own(self):
        self.assert_work_is_sampled("caught")

    def test_a_host_that_blocks_every_signal_finds_none_pending(self):
        self.assert_work_is_sampled("blocked")

    def test_every_descriptor_may_be_closed(self):
        self.assert_work_is_sampled("closed")

    def test_a_forked_child_is_sampled(self):
        self.assert_work_is_sampled("fork")

    def test_no_signal_outlives_exec(self):
        self.assert_work_is_sampled("exec")

    def test_the_process_ends_with_its_last_thread(self):
        self.assert_work_is_sampled("main_ends")

    def test_threads_may_come_and_go(self):
        self.assert_work_is_sampled("threads")

    def test_a_coroutine_needs_no_room_for_the_signal(self):
        self.assert_work_is_sampled("coroutine", "spin")

    def test_a_user_namespace_may_be_entered(self):
        self.assert_work_is_sampled("namespace")

    def test_an_unloaded_library_keeps_its_names(self):
        self.record("--stacks", "stacks_host_subject", "plugin", BUILD / "lib/libstacks_plugin.so")
        self.assertEqual(self.functions()["plugin_work"]["caller"], "use_plugin")
