"""Slow spans that set off snapshots."""

from harness import EMULATOR
from recording import MS, TRACE, RecordingTest, events_accounted

FIRST = "t.trigger-1.etch"


class TriggerTest(RecordingTest):
    def run_with(self, trigger, *argv):
        self.record(*argv, ETCH_MODE="ring", ETCH_TRIGGER=trigger)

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

    def test_snapshots_never_run_out_and_keep_the_first_the_worst_and_the_newest(self):
        for run in range(1, 14):
            self.run_with("request:10ms", "request_of_ms", 1000 if run == 3 else 11)
        numbers = sorted(int(name.split("-")[1].split(".")[0]) for name in self.files()[1:])
        self.assertEqual(numbers, [1, 3, *range(6, 14)])

    def test_a_span_that_is_clearly_the_worst_does_not_wait(self):
        self.run_with("request:10ms", "much_worse")
        self.assertGreater(max(each.dur for each in self.slices("t.trigger-2.etch")), 600 * MS)

    def test_a_snapshot_says_what_fired_it(self):
        self.run_with("req*:10ms", "slow_request")
        [fired] = self.info(FIRST)["fired"]
        [request] = self.slices(FIRST)
        self.assertEqual((fired["name"], fired["duration_ns"]), ("request", request.dur))
        self.assertEqual(self.info()["fired"], [])

    def test_a_trace_and_its_snapshots_count_each_span_once(self):
        self.record(
            "slow_between_ticks",
            ETCH_MODE="ring",
            ETCH_MAX_BYTES="256K",
            ETCH_TRIGGER="request:10ms",
        )
        alone, together = self.info(), self.ask("info", *self.files())
        self.assertEqual(events_accounted(together), events_accounted(alone))
        self.assertGreater(together["spans"], alone["spans"])
        self.assertEqual(self.counts(*self.files())["request"], 1)

    def test_a_slow_async_span_fires_among_many_that_are_open(self):
        self.run_with("request:1s", "crowded_async")
        self.assertEqual([each["name"] for each in self.info(FIRST)["fired"]], ["request"])

    def test_a_span_that_hangs_fires_while_it_is_open(self):
        for scenario in ("hung_scope", "hung_busy_scope", "hung_fiber", "hung_async"):
            with self.subTest(scenario):
                if EMULATOR and scenario == "hung_scope":
                    self.skipTest("qemu has no process_vm_readv")
                self.run_with(
                    "request:700ms" if scenario == "hung_scope" else "request:100ms", scenario
                )
                fired = self.info(FIRST)["fired"]
                self.assertEqual(
                    [(f["name"], f["duration_ns"]) for f in fired], [("request", None)]
                )
                (self.folder / FIRST).unlink()

    def test_a_span_that_its_thread_left_behind_has_not_hung(self):
        self.run_with("request:100ms", "left_behind")
        self.assertEqual(self.files(), [TRACE])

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
        self.run_with("gc.*:10ms", "gc_pause")
        self.assertEqual(self.counts(FIRST)["gc.pause"], 1)
