"""Slow spans that set off snapshots."""

from recording import TRACE, RecordingTest

FIRST = "t.trigger-1.etch"


class TriggerTest(RecordingTest):
    def run_with(self, trigger, scenario):
        self.record(scenario, ETCH_MODE="ring", ETCH_TRIGGER=trigger)

    def missed(self):
        return sum(w["count"] for w in self.info()["warnings"] if w["kind"] == "missed_triggers")

    def test_a_snapshot_has_the_span_and_a_little_of_what_followed(self):
        self.run_with("request:10ms", "aftermath")
        self.assertEqual(self.outline(FIRST), "before request just_after")

    def test_a_pending_snapshot_is_written_at_exit(self):
        self.run_with("request:10ms", "slow_request")
        self.assertEqual(self.outline(FIRST), "request")

    def test_a_stream_has_triggers_too(self):
        self.record("slow_request", ETCH_TRIGGER="other:1ms, request:10ms")
        self.assertEqual(self.outline(FIRST), "request")

    def test_quick_spans_and_other_names_set_off_nothing(self):
        self.run_with("request:1ms,tick:1min", "other_spans")
        self.assertEqual(self.files(), [TRACE])

    def test_the_rate_is_limited_and_what_is_missed_is_counted(self):
        self.run_with("request:10ms", "rate_limit")
        snapshots = len(self.files()) - 1
        self.assertIn(snapshots, (2, 3))  # 3 only if the machine stalls for seconds
        self.assertGreater(self.missed(), 0)

    def test_an_earlier_snapshot_is_never_replaced(self):
        earlier = self.write(FIRST, "earlier")
        self.run_with("request:10ms", "slow_request")
        self.assertEqual(earlier.read_text(), "earlier")
        self.assertEqual(self.outline("t.trigger-2.etch"), "request")

    def test_the_number_of_files_is_capped(self):
        for number in range(1, 101):
            self.write(f"t.trigger-{number}.etch", "earlier")
        self.run_with("request:10ms", "slow_request")
        self.assertEqual((len(self.files()), self.missed()), (101, 1))

    def test_a_span_that_next_ends(self):
        self.run_with("parse:10ms", "by_hand")
        self.assertEqual(self.counts(FIRST)["parse"], 2)

    def test_a_span_with_a_sub_name(self):
        self.run_with("call.main:10ms", "sub_name")
        self.assertEqual(self.outline(FIRST), "call.main")

    def test_an_async_span_that_ends_on_another_thread(self):
        self.run_with("request:10ms", "async_span")
        self.assertEqual(self.outline(FIRST), "request request?")

    def test_a_collectors_pause(self):
        self.run_with("gc.pause:10ms", "gc_pause")
        self.assertEqual(self.counts(FIRST)["gc.pause"], 1)
