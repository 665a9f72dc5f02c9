"""A span that is too short, and holds nothing kept, is left out and counted."""

from recording import KILLED, TRACE, WRAPPING_TICKS, RecordingTest, events_accounted

LIMIT = {"ETCH_MIN_DURATION": "200ms"}
KEPT = "outer >holds_instant >>instant >holds_link async >holds_end async >holds_end >second >>slow"
EMITTED = WRAPPING_TICKS + 15


class MinDurationTest(RecordingTest):
    def assert_keeps_what_matters(self):
        info = self.info()
        self.assertEqual((self.outline(), self.counts(TRACE).get("tick")), (KEPT, None))
        self.assertEqual(events_accounted(info) + info["too_short"], EMITTED)

    def test_short_spans_take_no_room(self):
        self.record("mixed", **LIMIT)
        self.assert_keeps_what_matters()
        self.assertLess((self.folder / TRACE).stat().st_size, 64 << 10)

    def test_record_takes_the_limit(self):
        self.etch("record", "--min-duration", "200ms", "-o", TRACE, "--", *self.command("mixed"))
        self.assert_keeps_what_matters()

    def test_the_count_survives_a_conversion(self):
        self.record("mixed", **LIMIT)
        self.etch("convert", TRACE, "-o", "copy.etch")
        self.assertEqual(self.info("copy.etch")["too_short"], self.info()["too_short"])

    def test_each_session_has_its_own_limit(self):
        self.scenario("two_sessions")
        self.assert_keeps_what_matters()
        self.assertEqual(self.assert_accounts_for(EMITTED, "all.etch")["too_short"], 0)

    def test_a_span_that_is_open_at_a_crash_is_kept(self):
        self.record("killed_in_a_short_span", status=KILLED, **LIMIT)
        self.assertEqual((self.outline(), self.info()["too_short"]), ("doomed?", 100))

    def test_a_span_can_have_a_limit_of_its_own(self):
        self.record("by_span")
        self.assertEqual(self.counts(TRACE), {"maybe": 2, "tick": 4})
        self.assertEqual(self.info()["too_short"], 1)

    def test_later_times_are_exact(self):
        self.record("bracketed", ETCH_CLOCK="monotonic", **LIMIT)
        points = self.slices()
        self.assertEqual(len(points), 10)
        for point, after in zip(points[::2], points[1::2], strict=True):
            self.assertTrue(int(point.args["before_ns"]) <= point.ts <= int(after.args["after_ns"]))
