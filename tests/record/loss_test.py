"""Whatever costs events, read + dropped + overwritten = emitted."""

import shutil

from recording import TRACE, WRAPPING_TICKS, RecordingTest, warning_kinds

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

    def test_a_stream_stops_at_its_cap(self):
        self.record("ticks", TICKS, ETCH_MAX_BYTES="100K")
        self.assert_drops(TICKS + 1)
        self.assertLessEqual((self.folder / TRACE).stat().st_size, 100 << 10)
        self.assertEqual(self.outline(), "outer?")

    def test_a_stream_stops_at_the_file_size_limit(self):
        self.scenario("size_limit", TICKS, STREAM)
        self.assertTrue(self.assert_drops(TICKS + 1)["clean"])
        self.assertEqual(self.files(), [TRACE])

    def test_a_ring_wraps_at_the_file_size_limit(self):
        self.scenario("size_limit", TICKS, RING)
        self.assert_wraps(TICKS + 1)

    def test_when_recording_resumes_no_span_gets_the_wrong_end(self):
        self.scenario("passing_limit")
        self.assert_drops(WRAPPING_TICKS + 5)
        self.assertEqual(self.outline(), "outer >loses_its_end? loses_its_end?")

    def run_on_full_disk(self, mode):
        (self.folder / "disk").mkdir()
        if not shutil.which("unshare") or self.execute(*UNSHARE, MOUNT, status=None).returncode:
            self.skipTest("this user cannot mount a small file system")
        script = f'{MOUNT} && "$@" && rm disk/filler && cp -a disk/. .'
        self.scenario("full_disk", TICKS, mode, wrapper=(*UNSHARE, script, "sh"))
        self.assertEqual(self.files(), ["disk", TRACE])

    def test_a_stream_stops_on_a_full_disk(self):
        self.run_on_full_disk(STREAM)
        self.assert_drops(TICKS + 3)

    def test_a_ring_wraps_on_a_full_disk(self):
        self.run_on_full_disk(RING)
        self.assert_wraps(TICKS + 3)
        self.assertEqual(self.outline(), "outer new name")

    def test_a_file_that_cannot_be_reopened_is_not_mistaken_for_another(self):
        self.scenario("cannot_reopen", TICKS)
        self.assert_drops(TICKS + 1)
        self.assertEqual((self.folder / "first.etch").read_bytes(), b"")

    def test_threads_that_find_no_chunk_drop_their_events_until_one_is_free(self):
        self.scenario("more_threads_than_chunks")
        self.assert_drops(501)
        self.assertEqual(self.outline(), "afterwards")
