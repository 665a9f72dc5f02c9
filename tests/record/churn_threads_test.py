"""Many threads, and control calls that race with them."""

from harness import EMULATOR
from recording import TRACE, RecordingTest, warning_kinds

WRITER_COUNT = 3

FAULTY_SPANS = """
SELECT count(*), total(EXTRACT_ARG(arg_set_id, 'debug.number')
                       != EXTRACT_ARG(arg_set_id, 'debug.ended')) FROM slice"""


class ChurnTest(RecordingTest):
    def test_short_lived_threads_keep_their_events_and_hand_on_their_space(self):
        count = 1000 if EMULATOR else 10_000
        self.record("short_lived_threads", count)
        self.assertEqual(self.counts(TRACE), {"tick": count})
        self.assertLess((self.folder / TRACE).stat().st_size, 200 * count + (256 << 10))

    def test_a_thousand_idle_threads_fit_in_the_default_ring(self):
        self.record("idle_threads", 12_000, ETCH_MODE="ring")
        info = self.assert_accounts_for(13_000)
        self.assertEqual(warning_kinds(info), {"overwritten"})
        self.assertEqual(self.rows("SELECT count(*) FROM slice WHERE name = 'idle'"), [[1000]])

    def assert_all_are_whole(self, count):
        self.assertEqual(len(self.files()), count)
        total = 0
        for name in self.files():
            answer = self.ask("sql", name, FAULTY_SPANS)
            ((spans, faulty),) = answer["rows"]
            self.assertEqual(faulty, 0)
            self.assertLessEqual(warning_kinds(answer), {"overwritten", "dropped", "dropped_ends"})
            total += spans
        self.assertGreater(total, 0)

    def test_a_stop_that_races_with_writers_leaves_a_whole_trace(self):
        self.scenario("stop_races_with_writers", 6)
        self.assert_all_are_whole(6)
        self.assertTrue(self.info(self.folder)["clean"])

    def test_snapshots_that_race_with_writers_are_whole(self):
        self.scenario("snapshots_race_with_writers", 6)
        self.assert_all_are_whole(6)

    def test_threads_that_meet_a_name_at_once_all_record_it(self):
        self.record("first_uses_race", 3000)
        self.assertEqual(
            self.rows("SELECT count(*), count(DISTINCT name) FROM slice WHERE name = category"),
            [[3000 * WRITER_COUNT, 3000]],
        )

    def test_a_session_that_starts_puts_nothing_into_another(self):
        self.scenario("first_uses_race_with_starts")
        self.assertEqual(self.assert_accounts_for(3000 * WRITER_COUNT)["categories"], ["app"])
