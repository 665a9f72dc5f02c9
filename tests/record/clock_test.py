"""Wall time and CPU time."""

import struct
import time

from recording import KILLED, MS, TRACE, RecordingTest, warning_kinds

# From docs/file-format.md.
BLOCK_BYTES, BLOCK_HEADER_BYTES, NAMES_STATE = 8192, 40, 6
COUNTER, META, META_TIME = 6, 15, 1


def records(trace):
    """Yields the kind, the site and the offset of each record, a chunk at a time."""
    for block in range(BLOCK_BYTES, len(trace), BLOCK_BYTES):
        claim, used = struct.unpack_from("<QH", trace, block)
        offset = block + BLOCK_HEADER_BYTES
        while claim % 8 != NAMES_STATE and offset < block + used:
            (head,) = struct.unpack_from("<I", trace, offset)
            yield head & 15, head >> 14, offset
            offset += (head >> 4 & 1023) * 8


def step_clock_back(trace, high_halves):
    """From the first sample on, which becomes a record that declares the time."""
    has_stepped = False
    for kind, site, offset in list(records(trace)):
        if (kind, site) == (META, META_TIME):
            (high,) = struct.unpack_from("<I", trace, offset + 4)
        elif kind == COUNTER:
            has_stepped = True
            struct.pack_into("<I", trace, offset, META_TIME << 14 | 2 << 4 | META)
            trace[offset - offset % BLOCK_BYTES + 10] -= 1  # its chunk's count of events
        else:
            continue
        if has_stepped:
            struct.pack_into("<I", trace, offset + 4, (high - high_halves) % 2**32)


class ClockTest(RecordingTest):
    def assert_points_are_on_time(self):
        points = self.slices()
        self.assertEqual(len(points), 5)
        slack_ns = (points[-1].ts - points[0].ts) // 1000 + 5000
        for point in points:
            self.assertGreater(point.ts, int(point.args["before_ns"]) - slack_ns)
            self.assertLess(point.ts, int(point.args["after_ns"]) + slack_ns)

    def test_times_are_the_monotonic_clocks_within_a_thousandth(self):
        self.record("bracketed_points", 50, 0)
        self.assert_points_are_on_time()

    def test_so_they_are_after_a_crash(self):
        self.record("bracketed_points", 50, 1, status=KILLED)
        self.assert_points_are_on_time()

    def test_so_they_are_after_a_crash_at_the_very_start(self):
        self.record("bracketed_points", 0, 1, status=KILLED)
        self.assert_points_are_on_time()

    def test_without_the_counter_they_are_exact(self):
        self.record("bracketed_points", 1, 1, status=KILLED, ETCH_CLOCK="monotonic")
        self.assertEqual(len(self.slices()), 5)
        for point in self.slices():
            self.assertTrue(int(point.args["before_ns"]) <= point.ts <= int(point.args["after_ns"]))

    def test_the_trace_knows_the_time_of_day(self):
        before_ns = time.time_ns()
        self.record("bracketed_points", 0, 0)
        self.assertTrue(before_ns < self.info()["unix_start_ns"] < time.time_ns())

    def test_cpu_time_is_taken_for_the_categories_that_ask(self):
        self.record("cpu_time", ETCH_CPU_TIME="app")
        busy, asleep, unmeasured = self.slices()
        self.assertTrue(19 * MS < busy.cpu < 30 * MS, busy)
        self.assertLess(asleep.cpu, 10 * MS)
        self.assertIsNone(unmeasured.cpu)

    def test_cpu_time_goes_only_to_the_session_that_asks(self):
        self.scenario("cpu_time_in_one_session")
        self.assertGreater(self.slices("with.etch")[0].cpu, 19 * MS)
        self.assertIsNone(self.slices("without.etch")[0].cpu)

    def test_a_clock_that_steps_back_invents_no_duration(self):
        self.record("around_a_step", ETCH_CLOCK="monotonic")
        trace = bytearray((self.folder / TRACE).read_bytes())
        step_clock_back(trace, high_halves=2)
        self.write(TRACE, bytes(trace))
        self.assertEqual(self.counts(TRACE), {"tick": 2})
        self.assertEqual(warning_kinds(self.assert_accounts_for(6)), {"clock_stepped"})
