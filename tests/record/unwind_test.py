"""Spans that a longjmp skips, and events in signal handlers."""

from recording import RecordingTest, warning_kinds


class UnwindTest(RecordingTest):
    def states(self):
        return self.outline().replace(">", "")

    def test_a_scope_closes_the_spans_that_a_longjmp_skipped(self):
        self.record("scope_closes_skipped")
        self.assertEqual(self.states(), "outer skipped_scope? skipped_by_hand? after")

    def test_unwind_closes_them_by_hand(self):
        self.record("unwind_by_hand")
        self.assertEqual(self.states(), "outer skipped_scope? skipped_by_hand? after")

    def test_a_depth_holds_when_a_span_below_it_is_switched_off(self):
        self.scenario("unwind_after_filter_change")
        self.assertEqual(self.states(), "switched_off? outer skipped_scope? skipped_by_hand?")

    def test_a_depth_holds_in_a_later_session(self):
        self.scenario("unwind_in_a_later_session")
        self.assertEqual(self.states(), "skipped_scope? skipped_by_hand?")

    def test_spans_that_never_end_do_not_stop_the_others(self):
        self.record("never_ended", 140_000)
        self.assertEqual(self.assert_accounts_for(140_001)["warnings"], [])
        self.assertEqual(self.counts("t.etch"), {"outer": 1, "leaked": 1})

    def test_a_handler_that_interrupts_an_event_is_recorded(self):
        figures = self.record("signals_during_events", ETCH_MODE="ring", ETCH_MAX_BYTES="1M")
        info = self.assert_accounts_for(figures["emitted"])
        self.assertEqual((info["incomplete"], info["dropped"]), (0, 0))

    def test_after_a_jump_out_of_an_event_the_scope_recovers(self):
        self.record("jump_out_of_an_event", 0)
        self.assertEqual(self.outline(), "outer meanwhile after")
        self.assertEqual(self.info()["dropped"], 0)

    def test_after_a_jump_out_of_an_event_unwind_recovers(self):
        self.record("jump_out_of_an_event", 1)
        self.assertEqual(self.outline(), "outer meanwhile >unwound after")

    def test_thousands_of_jumps_leave_the_ring_whole(self):
        self.scenario("jump_at_random_moments")
        info = self.info()
        self.assertEqual(warning_kinds(info), {"overwritten"})
        self.assertEqual((info["incomplete"], self.outline()), (0, "outer"))
        self.assertGreater(info["spans"], 15_000)
