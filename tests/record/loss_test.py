"""Whatever costs events, read + dropped + overwritten = emitted."""

import shutil

from recording import KILLED, TRACE, WRAPPING_TICKS, RecordingTest, warning_kinds

STREAM, RING = 0, 1
TICKS = 200_000

# The mount is private to the scenario, and goes away with it.
MOUNT = "mount -t tmpfs -o size=1m none disk"
UNSHARE = ("unshare", "--map-root-user", "--mount", "sh", "-c")


class LossTest(RecordingTest):
    def assert_drops(self, emitted):
        info = self.assert_accounts_for(emitted)
        self.assertGreater(info["dropped"], 0)
        self.assertIn("dropped", warning_kinds(info))
        return info

    def assert_wraps(self, emitted):
        info = self.assert_accounts_for(emitted)
        self.assertGreater(info["overwritten"], 0)
        self.assertEqual(info["dropped"], 0)

    def test_a_stream_keeps_both_ends_at_its_cap(self):
        self.record("both_ends", TICKS, ETCH_MAX_BYTES="200K")
        self.assert_wraps(TICKS + 3)
        self.assertLessEqual((self.folder / TRACE).stat().st_size, 200 << 10)
        self.assertEqual(self.outline(), "first outer last")
        self.assertEqual(self.info()["incomplete"], 0)

    def test_what_a_full_stream_lost_is_not_self_time(self):
        self.record("both_ends", TICKS, ETCH_MAX_BYTES="200K")
        [[duration, self_time]] = self.rows("SELECT dur, self_dur FROM slice WHERE name = 'outer'")
        [[gap]] = self.rows(
            "SELECT max(gap) FROM (SELECT lead(ts) OVER (ORDER BY ts) - ts AS gap FROM slice"
            " WHERE name = 'tick')"
        )
        self.assertLess(self_time, duration - gap // 2)

    def test_a_stream_keeps_both_ends_at_the_file_size_limit(self):
        self.scenario("size_limit", TICKS, STREAM)
        self.assert_wraps(TICKS + 1)
        self.assertEqual((self.files(), self.outline()), ([TRACE], "outer"))

    def test_a_ring_wraps_at_the_file_size_limit(self):
        self.scenario("size_limit", TICKS, RING)
        self.assert_wraps(TICKS + 1)

    def test_when_recording_resumes_no_span_gets_the_wrong_end(self):
        self.scenario("passing_limit")
        self.assert_drops(WRAPPING_TICKS + 5)
        self.assertEqual(self.outline(), "outer >loses_its_end? loses_its_end?")

    def test_where_recording_stopped_early_no_span_is_said_to_be_open_at_the_crash(self):
        self.scenario("stops_early", status=KILLED)
        info = self.assert_drops(WRAPPING_TICKS + 2)
        self.assertEqual((info["stopped_early"], info["open"]), (True, []))

    def run_on_full_disk(self, mode):
        (self.folder / "disk").mkdir()
        if not shutil.which("unshare") or self.execute(*UNSHARE, MOUNT, status=None).returncode:
            self.skipTest("this user cannot mount a small file system")
        script = f'{MOUNT} && "$@" && rm disk/filler && cp -a disk/. .'
        self.scenario("full_disk", TICKS, mode, wrapper=(*UNSHARE, script, "sh"))
        self.assertEqual(self.files(), ["disk", TRACE])

    def test_a_full_disk_costs_old_events_and_those_of_a_child(self):
        for mode in (STREAM, RING):
            self.run_on_full_disk(mode)
            info = self.assert_accounts_for(TICKS + 1003)
            self.assertEqual((info["dropped"], self.outline()), (1000, "outer new name"))
            shutil.rmtree(self.folder / "disk")

    def test_a_file_that_cannot_be_reopened_is_not_mistaken_for_another(self):
        self.scenario("cannot_reopen", TICKS)
        self.assert_drops(TICKS + 1)
        self.assertEqual((self.folder / "first.etch").read_bytes(), b"")

    def test_threads_that_find_no_chunk_drop_their_events_until_one_is_free(self):
        self.scenario("more_threads_than_chunks")
        self.assert_drops(501)
        self.assertEqual(self.outline(), "afterwards")
