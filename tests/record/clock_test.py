"""Wall time and CPU time."""

import struct
import time

import trace_bytes
from recording import KILLED, MS, TRACE, RecordingTest, warning_kinds


def step_clock_back(trace, step_ticks):
    """From the first sample on, which becomes a record that declares the time."""
    has_stepped = False
    for chunk in trace_bytes.chunks(trace):
        trace_bytes.unseal(trace, chunk)
        base_offset = chunk + trace_bytes.FIRST_TICKS_OFFSET
        (base,) = struct.unpack_from("<Q", trace, base_offset)
        if has_stepped:
            struct.pack_into("<Q", trace, base_offset, (base - step_ticks) % 2**64)
        for code, ticks, offset in trace_bytes.records(trace, chunk):
            base += ticks << 18 if code == trace_bytes.ADVANCE else 0
            if code == trace_bytes.COUNTER:
                has_stepped = True
                stepped = (base - step_ticks) % 2**64
                struct.pack_into("<IIQ", trace, offset, trace_bytes.TIME << 18, 1, stepped)
                trace[chunk + 10] -= 1  # its count of events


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
        step_clock_back(trace, step_ticks=2**33)
        self.write(TRACE, bytes(trace))
        self.assertEqual(self.counts(TRACE), {"tick": 2})
        self.assertEqual(warning_kinds(self.assert_accounts_for(6)), {"clock_stepped"})
