"""Times stay those of CLOCK_MONOTONIC across a suspend of the machine."""

from recording import MS, RecordingTest


class SuspendTest(RecordingTest):
    def test_no_event_is_shifted_and_no_span_holds_the_suspend(self):
        self.scenario("across_a_suspend")
        spans = self.slices()
        self.assertEqual(self.outline(), "point across point")
        for span in spans:
            self.assertAlmostEqual(span.ts, int(span.args["before_ns"]), delta=200 * MS)
            self.assertAlmostEqual(span.ts + span.dur, int(span.args["after_ns"]), delta=200 * MS)
