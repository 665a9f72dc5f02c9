"""Recording never waits for another thread. A scenario that does is ended by its alarm."""

from recording import TRACE, RecordingTest, warning_kinds

RING = dict(ETCH_MODE="ring", ETCH_MAX_BYTES="1M")


class WaitingTest(RecordingTest):
    def test_events_go_on_while_a_writer_is_suspended(self):
        self.record("writer_is_suspended", **RING)
        self.assertEqual(warning_kinds(self.info()), {"overwritten"})

    def test_events_go_on_while_a_control_call_is_suspended(self):
        self.record("control_call_is_suspended")
        self.assertEqual(self.counts(TRACE)["tick"], 100 * 600)

    def test_a_session_stops_while_a_writer_is_suspended(self):
        self.scenario("stop_with_writer_suspended")
        self.assertLessEqual(warning_kinds(self.info("snapshot.etch")), {"overwritten"})

    def test_no_event_calls_malloc_and_malloc_may_record(self):
        self.record("no_malloc", ETCH_CPU_TIME="app", ETCH_TRIGGER="scope:1us")
        self.assertGreater(self.counts(TRACE)["malloc"], 0)
