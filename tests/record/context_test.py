"""What a thread was doing when no span says so."""

import time
import unittest
from pathlib import Path

from harness import EMULATOR
from recording import KILLED, MS, TRACE, RecordingTest

STALL = 300 * MS
WAITS = """
SELECT reason, call, target, holder.name, sum(state.dur) AS waited
FROM thread_state state
JOIN slice ON slice.name = 'request' AND state.ts >= slice.ts
    AND state.ts + state.dur <= slice.ts + slice.dur
JOIN thread ON thread.utid = state.utid AND thread.is_main_thread
LEFT JOIN thread holder ON holder.utid = holder_utid
WHERE reason IS NOT NULL AND reason != 'cpu_wait'
GROUP BY 1, 2, 3, 4 ORDER BY waited DESC
"""


@unittest.skipIf(EMULATOR, "the kernel tells of the emulator's calls, not the program's")
class ContextTest(RecordingTest):
    def longest_wait(self, path=TRACE):
        *cause, waited = self.rows(WAITS, path)[0]
        self.assertGreater(waited, STALL // 2)
        return cause

    def uses_musl(self):
        return b"ld-musl" in Path(self.command()[0]).read_bytes()

    def test_sleep(self):
        self.record("asleep")
        call = "nanosleep" if self.uses_musl() else "clock_nanosleep"
        self.assertEqual(self.longest_wait(), ["sleep", call, None, None])

    def test_a_lock_and_its_holder(self):
        self.record("locked_out")
        holder = None if self.uses_musl() else "janitor"
        self.assertEqual(self.longest_wait(), ["lock", "futex", None, holder])

    def test_a_call_and_its_file(self):
        self.record("reading")
        self.assertEqual(self.longest_wait(), ["io", "read", str(self.folder / "queue"), None])

    def test_waiting_for_a_cpu_is_told_from_running(self):
        self.record("starved")
        [request] = self.slices()
        [[waited]] = self.rows("SELECT sum(dur) FROM thread_state WHERE reason = 'cpu_wait'")
        self.assertAlmostEqual(request.dur - waited, 100 * MS, delta=20 * MS)
        self.assertLess(sum(row[-1] for row in self.rows(WAITS)), 20 * MS)

    def test_page_faults(self):
        self.record("faulting")
        [[faults]] = self.rows("SELECT sum(page_faults) FROM thread_state")
        self.assertTrue(4000 <= faults < 5000, faults)

    def test_the_thread_of_a_fiber(self):
        self.record("on_a_fiber")
        self.assertEqual(self.longest_wait()[0], "sleep")

    def test_a_forked_worker(self):
        child = self.record("in_a_worker")["child"]
        self.assertEqual(self.longest_wait(f"t.{child}.etch")[0], "sleep")

    def test_it_survives_a_conversion(self):
        self.record("locked_out")
        self.etch("convert", TRACE, "-o", "copy.etch")
        self.assertEqual(self.rows(WAITS, "copy.etch"), self.rows(WAITS))

    def test_it_adds_nothing_to_the_counts_and_can_be_turned_off(self):
        self.record("asleep")
        self.assert_accounts_for(1)
        self.record("asleep", ETCH_CONTEXT="0")
        self.assertEqual(self.rows("SELECT count(*) FROM thread_state"), [[0]])
        self.assertEqual(self.info()["processes"][0]["context"], "none")

    def test_a_crashed_trace_has_the_call_that_a_span_was_blocked_in(self):
        self.record("killed_while_blocked", status=KILLED, ETCH_MODE="ring")
        [span] = self.info()["open"]
        self.assertEqual((span["name"], span["call"]), ("request", "pause"))
        self.assertGreater(span["age_ns"], STALL // 2)

    def wait_for_calls(self, path):
        deadline = time.monotonic() + 30
        query = "SELECT call FROM thread_state WHERE dur = -1"
        while (calls := self.rows(query, path)) != [["read"]]:
            self.assertLess(time.monotonic(), deadline, calls)

    def test_so_has_a_live_one(self):
        hung = self.launch("hangs", ETCH_OUTPUT=TRACE)
        self.wait_for_calls(TRACE)
        self.finish(hung)

    def test_attach_sees_what_a_hung_process_is_blocked_in(self):
        hung = self.launch("hangs", ETCH_CONTROL="1")
        self.etch("attach", hung.pid, "-o", TRACE, "--duration", "200ms")
        self.assertEqual(self.rows("SELECT call FROM thread_state WHERE dur = -1"), [["read"]])
        self.finish(hung)
