"""Streams and rings: what they keep, and how they are copied."""

from recording import MS, TRACE, WRAPPING_TICKS, RecordingTest, warning_kinds

RING = dict(ETCH_MODE="ring", ETCH_MAX_BYTES="256K")


class RingTest(RecordingTest):
    def numbers(self):
        rows = self.rows("SELECT int_value FROM slice JOIN args USING (arg_set_id) ORDER BY 1")
        return [number for (number,) in rows]

    def test_a_stream_keeps_everything(self):
        self.record("numbered_points", 50_000)
        self.assertEqual(self.numbers(), list(range(50_000)))

    def test_a_ring_keeps_the_newest_and_counts_the_rest(self):
        self.record("numbered_points", 100_000, **RING)
        info = self.assert_accounts_for(100_000)
        self.assertEqual(self.numbers(), list(range(info["overwritten"], 100_000)))
        self.assertGreater(info["instants"] * 16, 0.9 * (256 << 10))
        self.assertLess((self.folder / TRACE).stat().st_size, 300 << 10)
        self.assertEqual(warning_kinds(info), {"overwritten"})

    def test_a_ring_in_memory_leaves_only_its_snapshot(self):
        self.scenario("memory_only")
        self.assertEqual(self.files(), [TRACE])
        self.assertTrue(self.assert_accounts_for(WRAPPING_TICKS)["clean"])

    def test_a_snapshot_that_fails_harms_no_file(self):
        notes = self.write("notes.txt", "mine")
        self.scenario("bad_snapshot_paths")
        self.assertEqual((self.files(), notes.read_text()), (["notes.txt", TRACE], "mine"))
        self.assert_accounts_for(20)

    def check_deep_spans(self, depth, one_off):
        figures = self.scenario("deep_across_a_wrap", depth, one_off)
        spans = self.slices()
        self.assertEqual([each.name for each in spans[:64]], [f"level{n}" for n in range(64)])
        for each in spans:
            self.assertEqual(each.name, "level" + each.args["level"])
            self.assertTrue(figures["before_ns"] - MS < each.ts < figures["begun_ns"] + MS)
            self.assertGreater(each.dur, 4 * MS)
        self.assert_accounts_for(WRAPPING_TICKS + depth)

    def test_spans_64_deep_keep_their_names_and_starts_across_a_wrap(self):
        self.check_deep_spans(64, one_off=0)

    def test_so_do_spans_with_one_off_names(self):
        self.check_deep_spans(64, one_off=1)

    def test_deeper_spans_are_counted_and_never_get_the_wrong_end(self):
        self.check_deep_spans(500, one_off=0)

    def test_a_busy_thread_never_evicts_the_latest_events_of_a_quiet_one(self):
        for count in (1, 505, 506, 507, 2000):  # some have only just begun a new chunk
            self.scenario("quiet_thread", count)
            self.assertLessEqual(set(range(count)[-400:]), set(self.numbers()))

    def test_an_async_span_is_counted_once_whichever_half_is_overwritten(self):
        self.scenario("async_across_a_wrap")
        self.assertEqual(self.outline(), "end_lost? whole")
        self.assert_accounts_for(WRAPPING_TICKS + 3)

    def check_live(self, **variables):
        process = self.launch("stay_live", WRAPPING_TICKS, ETCH_OUTPUT=TRACE, **variables)
        self.assertEqual(self.assert_accounts_for(WRAPPING_TICKS + 1)["state"], "live")
        self.assertEqual(self.outline(), "open?")
        self.finish(process)
        self.assertEqual(self.outline(), "open")

    def test_a_live_stream_can_be_read(self):
        self.check_live()

    def test_a_live_ring_can_be_read(self):
        self.check_live(**RING)
