"""Fibers have their own span stacks and tracks, on whichever thread they run."""

from recording import MS, WRAPPING_TICKS, RecordingTest, warning_kinds

RING = dict(ETCH_MODE="ring", ETCH_MAX_BYTES="256K")
TURNS = 1000


class FiberTest(RecordingTest):
    def test_each_fiber_has_its_own_stack_and_track(self):
        self.record("own_stacks")
        self.assertEqual(self.outline(), "scheduler a b")
        self.assertEqual(
            [(each.track, each.args) for each in self.slices()[1:]],
            [("first", {"ended": "a"}), ("second", {"ended": "b"})],
        )

    def test_destroying_a_fiber_leaves_its_spans_incomplete(self):
        self.record("destroyed_with_open_spans")
        self.assertEqual(self.outline(), "a? b? on_thread")
        self.assertEqual([each.track for each in self.slices()], ["suspended", "running", None])

    def test_a_span_may_end_on_another_thread(self):
        self.record("across_threads", 1)
        self.assertEqual(self.outline(), "journey" + " >leg" * TURNS)
        self.assertEqual(
            [each.args for each in self.slices()[1:]],
            [{"begun": str(turn), "ended": str(turn)} for turn in range(TURNS)],
        )

    def test_and_does_while_the_ring_wraps(self):
        self.record("across_threads", 70, **RING)
        self.assertEqual(warning_kinds(self.assert_accounts_for(1 + 71 * TURNS)), {"overwritten"})
        journey, *legs = self.slices()
        self.assertEqual((journey.name, journey.track), ("journey", "traveller"))
        self.assertGreater(journey.dur, 0)
        paired = [leg.args for leg in legs if len(leg.args) == 2]
        self.assertGreater(len(paired), 100)
        self.assertEqual([args for args in paired if args["begun"] != args["ended"]], [])

    def test_a_fiber_suspended_across_a_wrap_keeps_its_span(self):
        figures = self.record("suspended_across_a_wrap", **RING)
        (span,) = self.slices()
        self.assertEqual((span.name, span.track), ("waiting", "sleeper"))
        self.assertTrue(span.ts - MS < figures["begun_ns"] < span.ts + span.dur)
        self.assert_accounts_for(WRAPPING_TICKS + 1)

    def test_a_suspended_fiber_learns_of_a_switch(self):
        self.scenario("suspended_across_a_switch")
        self.assertEqual(self.outline(), "unaffected >switched?")

    def test_a_switch_is_recorded_after_its_thread_was_renamed(self):
        self.scenario("renamed_before_a_switch")
        self.assertEqual(self.outline(), "visit visit later")
        self.assertEqual(self.info()["warnings"], [])

    def test_a_fiber_is_charged_only_for_its_own_cpu_time(self):
        self.record("cpu_time", ETCH_CPU_TIME="*")
        (work,) = self.slices()
        self.assertTrue(19 * MS < work.cpu < 50 * MS, work)
