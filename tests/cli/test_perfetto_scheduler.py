"""The scheduler's events in Perfetto's traces become thread states, and atrace's become spans."""

from perfetto_reading import ReadingTest, span
from protobuf import varint

RUNNABLE, SLEEPING, UNINTERRUPTIBLE, DEAD, PREEMPTED = 0, 1, 2, 0x20, 0x100
MAIN, IDLE = 6, 0
STATES = f"SELECT ts, dur, reason FROM thread_state JOIN thread USING (utid) WHERE tid = {MAIN}"


def bundle(*events, cpu=0, **fields):
    return {"sequence": 9, "ftrace": {"cpu": cpu, "events": list(events), **fields}}


def switch_in(time, tid=MAIN, **fields):
    return {"time": time, "switch": {"old_tid": IDLE, "new_tid": tid, **fields}}


def switch_out(time, state, tid=MAIN):
    return {"time": time, "switch": {"old_tid": tid, "old_state": state, "new_tid": IDLE}}


def wake(time, tid=MAIN):
    return {"time": time, "waking": {"tid": tid}}


def line(time, text, tid=MAIN):
    return {"time": time, "tid": tid, "print": {"text": text + "\n"}}


def packed(*numbers):
    return b"".join(varint(number) for number in numbers)


class States(ReadingTest):
    def test_a_sleep_ends_at_the_wakeup_and_a_wait_for_a_cpu_follows(self):
        events = [switch_in(0), switch_out(10, SLEEPING), wake(30), switch_in(35)]
        events += [
            switch_out(40, PREEMPTED),
            switch_in(47),
            switch_out(50, RUNNABLE),
            switch_in(51),
        ]
        self.assertEqual(
            self.rows([bundle(*events)], STATES),
            [[10, 20, "blocked"], [30, 5, "cpu_wait"], [40, 7, "cpu_wait"], [50, 1, "cpu_wait"]],
        )

    def test_cpus_come_in_any_order(self):
        later = bundle(switch_in(35), cpu=1)
        earlier = bundle(switch_in(0), switch_out(10, SLEEPING), wake(30))
        self.assertEqual(
            self.rows([later, earlier], STATES), [[10, 20, "blocked"], [30, 5, "cpu_wait"]]
        )

    def test_the_compact_form_says_the_same(self):
        compact = {
            "names": ["swapper", "cook"],
            "switch_times": packed(100, 10, 25),
            "switch_states": packed(RUNNABLE, SLEEPING, RUNNABLE),
            "switch_tids": packed(8, IDLE, 8),
            "switch_names": packed(1, 0, 1),
            "waking_times": packed(130),
            "waking_tids": packed(8),
        }
        query = "SELECT ts, dur, reason, name FROM thread_state JOIN thread USING (utid)"
        self.assertEqual(
            self.rows([bundle(compact=compact)], query),
            [[110, 20, "blocked", "cook"], [130, 5, "cpu_wait", "cook"]],
        )

    def test_columns_of_unequal_length_are_damage(self):
        compact = {
            "switch_times": packed(1, 2),
            "switch_states": packed(0),
            "switch_tids": packed(6),
        }
        self.assertEqual(self.rows([bundle(compact=compact)], STATES, ["damaged"]), [])

    def test_the_kernel_says_whether_an_uninterruptible_sleep_was_for_io(self):
        events = [switch_in(0)]
        for start, is_io in ((10, 1), (20, 0)):
            reason = {"time": start + 4, "blocked_reason": {"tid": MAIN, "is_io": is_io}}
            events += [
                switch_out(start, UNINTERRUPTIBLE),
                wake(start + 4),
                reason,
                switch_in(start + 4),
            ]
        self.assertEqual(self.rows([bundle(*events)], STATES), [[10, 4, "io"], [20, 4, "blocked"]])

    def test_a_wakeup_of_a_running_thread_changes_nothing(self):
        events = [switch_in(0), wake(5), switch_out(10, DEAD), switch_in(99, tid=7)]
        self.assertEqual(self.rows([bundle(*events)], STATES), [])

    def test_a_wait_may_outlast_the_trace(self):
        events = [switch_in(0), switch_out(10, SLEEPING), switch_in(99, tid=7)]
        self.assertEqual(self.rows([bundle(*events)], STATES), [[10, -1, "blocked"]])

    def test_a_trace_without_wakeups_says_so(self):
        events = [switch_in(0), switch_out(10, SLEEPING), switch_in(35)]
        self.assertEqual(
            self.rows([bundle(*events)], STATES, ["no_wakeups"]), [[10, 25, "blocked"]]
        )

    def test_a_wait_across_lost_events_is_left_out(self):
        before = bundle(switch_in(0), switch_out(10, PREEMPTED))
        after = bundle(switch_in(500), switch_out(510, PREEMPTED), switch_in(512), lost=1)
        rows = self.rows([before, after], STATES, ["lost_scheduler_events"])
        self.assertEqual(rows, [[510, 2, "cpu_wait"]])

    def test_nothing_is_known_until_every_cpu_of_a_ring_has_events(self):
        events = [
            switch_out(10, PREEMPTED),
            switch_in(90),
            switch_out(110, PREEMPTED),
            switch_in(112),
        ]
        busy = bundle(switch_in(101, tid=7), cpu=1, previous_end=100)
        self.assertEqual(self.rows([bundle(*events), busy], STATES), [[110, 2, "cpu_wait"]])

    def test_the_kernels_own_clock_is_one_for_all_cpus(self):
        first = bundle(switch_out(10, PREEMPTED), clock=3, own_time=100, boot_time=5100)
        second = bundle(switch_in(30), cpu=1, clock=3, own_time=200, boot_time=5150)
        self.assertEqual(self.rows([first, second], STATES), [[5010, 20, "cpu_wait"]])

    def test_a_process_tree_at_the_end_places_the_threads(self):
        events = [switch_out(1, PREEMPTED, tid=31), switch_in(2, tid=31, new_name="pump")]
        tree = {"processes": {"pid": 30, "command": "mill"}, "threads": {"tid": 31, "pid": 30}}
        query = """SELECT thread.name, process.name, pid
            FROM thread_state JOIN thread USING (utid) JOIN process USING (upid)"""
        self.assertEqual(
            self.rows([bundle(*events), {"process_tree": tree}], query), [["pump", "mill", 30]]
        )

    def test_generic_task_states(self):
        changes = [(0, 3), (10, 5), (14, 2), (15, 3), (20, 4), (29, 3)]
        packets = [
            {"timestamp": time, "task_state": {"tid": MAIN, "state": state}}
            for time, state in changes
        ]
        self.assertEqual(
            self.rows(packets, STATES), [[10, 4, "io"], [14, 1, "cpu_wait"], [20, 9, "blocked"]]
        )

    def test_other_ftrace_events_are_counted(self):
        packets = [bundle({"time": 1, "cpu_idle": "\b\1"}, line(2, "not atrace"))]
        self.assertEqual(self.rows(packets, STATES, ["skipped_packet"]), [])


class Atrace(ReadingTest):
    def test_a_span_may_end_on_another_cpu(self):
        later = bundle(line(8, "E"), line(9, "E|5"), cpu=1)
        earlier = bundle(line(1, "B|5|draw|frame 3"), line(2, "B|5|measure"), line(3, "I|5|tick"))
        query = "SELECT name, ts, dur, depth, thread_name FROM thread_slice"
        self.assertEqual(
            self.rows([later, earlier], query),
            [
                ["draw|frame 3", 1, 8, 0, "main"],
                ["measure", 2, 6, 1, "main"],
                ["tick", 3, 0, 2, "main"],
            ],
        )

    def test_async_spans_pair_by_name_and_cookie(self):
        lines = [line(1, "S|5|load|1"), line(2, "S|5|load|2"), line(3, "G|5|net|fetch|1")]
        lines += [line(10, "F|5|load|1", tid=7), line(20, "F|5|load|2"), line(30, "H|5|net|1")]
        self.assertEqual(
            self.rows([bundle(*lines)]), [["load", 1, 9], ["load", 2, 18], ["fetch", 3, 27]]
        )

    def test_counters(self):
        query = "SELECT name, value FROM counter JOIN counter_track ON track_id = counter_track.id"
        self.assertEqual(self.rows([bundle(line(1, "C|5|heap|-3"))], query), [["heap", -3]])

    def test_a_span_that_is_open_at_lost_events_is_incomplete(self):
        after = bundle(line(500, "E|5"), line(600, "B|5|later"), line(610, "E|5"), lost=1)
        rows = self.rows([bundle(line(1, "B|5|cut")), after], warnings=["lost_scheduler_events"])
        self.assertEqual(rows, [["cut", 1, -1], ["later", 600, 10]])


class Explaining(ReadingTest):
    def test_the_slow_spans_waited_for_a_cpu(self):
        packets, events = [], [switch_in(0)]
        for index in range(600):
            start = index * 10_000_000
            is_slow = index % 100 == 50
            packets += span("request", start, start + (6_000_000 if is_slow else 1_000_000))
            if is_slow:
                events += [switch_out(start + 500, PREEMPTED), switch_in(start + 5_000_500)]
        self.rows([*packets, bundle(*events)])
        self.etch("convert", "t.pftrace", "-o", "again.json")
        self.etch("convert", "t.pftrace", "-o", "again.pftrace")
        for trace in ("t.pftrace", "again.json", "again.pftrace"):
            for selection in ([], ["--thread", "main"]):
                cause = self.ask("explain", trace, "request", *selection)["causes"][0]
                self.assertEqual([cause["reason"], cause["extra_ns"]], ["cpu_wait", 5_000_000])
