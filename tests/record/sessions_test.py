"""Several sessions at once, and spans that are open while they start, stop or switch."""

from harness import EMULATOR
from recording import RecordingTest


class SessionsTest(RecordingTest):
    def test_eight_sessions_each_have_their_own_filter_and_a_ninth_is_refused(self):
        self.scenario("eight_sessions")
        self.assertEqual(self.files(), [f"{index}.etch" for index in range(8)])
        for index in range(8):
            self.assertEqual(self.outline(f"{index}.etch"), f"all >c{index}")

    def test_bad_options_are_refused_and_leave_no_file(self):
        self.scenario("bad_options")
        self.assertEqual(self.files(), [])

    def test_a_stopped_handle_cannot_reach_the_session_in_its_place(self):
        self.scenario("stale_handle")
        self.assertEqual(self.outline(), "heard")

    def test_no_span_pairs_across_a_stop(self):
        self.scenario("restart")
        self.assertEqual(self.outline("first.etch"), "async? scope? >by_hand?")
        self.assertEqual(self.outline("second.etch"), "async scope >by_hand")
        self.assertEqual(self.info("second.etch")["warnings"], [])

    def test_nor_when_both_files_are_read_as_one(self):
        self.scenario("restart")
        self.assertEqual(self.counts(self.folder), {"async": 1, "scope": 1, "by_hand": 1})

    def test_an_end_goes_only_to_the_sessions_that_have_its_begin(self):
        self.scenario("late_session")
        self.assertEqual(self.outline("first.etch"), "async scope >by_hand >next")
        self.assertEqual(self.outline("second.etch"), "next")

    def test_no_span_pairs_across_a_switch(self):
        self.scenario("off_and_on", 0)
        self.assertEqual(self.counts("switched.etch"), {"around": 1})
        self.assert_accounts_for(4, "switched.etch")

    def test_a_switch_in_one_session_leaves_another_whole(self):
        self.scenario("off_and_on", 1)
        self.assertEqual(self.counts("switched.etch"), {"around": 1})
        self.assertEqual(self.outline("steady.etch"), "around" + " async >scope >>by_hand" * 2)

    def test_changes_that_do_not_touch_a_span_leave_it_whole(self):
        self.scenario("other_category_switched")
        self.assertEqual(self.outline(), "before async scope >by_hand")

    def test_thousands_of_starts_and_stops_leak_nothing(self):
        count = 200 if EMULATOR else 2000  # qemu is slow to map a stream's address space
        figures = self.scenario("no_leaks", count)
        self.assertLess(figures["grown_kib"], count / 2)  # a page for each session would be 4 KiB
        self.assertEqual(self.outline(), "left_open?")
