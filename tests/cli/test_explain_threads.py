"""What etch explain says of other threads: their spans and queues, and windows that keep them."""

import re

from harness import EtchTest, span

PERIOD = 10_000


def link(number, from_tid, from_ts, to_tid, to_ts, to_pid=1):
    end = dict(cat="app", name="rpc", id=number)
    return [
        dict(end, ph="s", pid=1, tid=from_tid, ts=from_ts),
        dict(end, ph="f", bp="e", pid=to_pid, tid=to_tid, ts=to_ts),
    ]


def held_up_by_reload(start, is_slow):
    reload = [span("reload", start + 495, 5000, tid=2)] * is_slow
    heartbeat = span("heartbeat", start, 9000, tid=3)
    return [span("request", start + 500, 5000 if is_slow else 50), heartbeat, *reload]


def queued(start, is_slow):
    """A client calls a server in another process, which is sometimes busy."""
    wait = 8000 if is_slow else 20
    served = [span("serve", start + wait, 100, tid=2)]
    served += [span("housekeeping", start - 5, wait, tid=2)] * is_slow
    return [
        span("call", start, wait + 120),
        *({**event, "pid": 2} for event in served),
        *link(start, 1, start + 5, 2, start + wait + 1, to_pid=2),
    ]


class ThreadsTest(EtchTest):
    def trace(self, one, is_slow=lambda index: index % 100 == 7):
        events = [event for i in range(1000) for event in one(i * PERIOD, is_slow(i))]
        return self.write("t.json", events)

    def meanwhile(self, path, name="request"):
        return [row["name"] for row in self.ask("explain", path, name)["meanwhile"]]

    def test_names_what_ran_only_beside_the_slow_spans(self):
        self.assertEqual(self.meanwhile(self.trace(held_up_by_reload)), ["reload"])

    def test_each_printed_window_keeps_what_began_just_before(self):
        path = self.trace(held_up_by_reload)
        shown = self.etch("explain", path, "request").stdout
        windows = re.findall(r"--from \S+ --to \S+", shown)
        self.assertEqual(len(windows), 5)
        for window in windows:
            counts = self.counts(path, *window.split())
            self.assertEqual((counts["request"], counts["reload"]), (1, 1))

    def test_one_long_stall_is_enough(self):
        events = [span("request", i * PERIOD, 5000 if 300 <= i < 310 else 50) for i in range(1000)]
        events += [span("backup", 300 * PERIOD - 5, 10 * PERIOD, tid=2)]
        events += [span("poll", i * PERIOD + 7000, 100, tid=3) for i in range(1000)]
        self.assertEqual(self.meanwhile(self.write("t.json", events)), ["backup"])

    def test_names_the_rare_step_of_one_request_that_holds_up_the_others(self):
        def one(start, is_slow):
            took = 5000 if is_slow else 50
            events = [span("request", start + tid, took, tid) for tid in (1, 2, 3)]
            events += [span("lookup", start + 5, took - 10, tid) for tid in (1, 2, 3)]
            return events + [span("rehash", start + 6, took - 20, tid=1)] * is_slow

        self.assertEqual(self.meanwhile(self.trace(one)), ["rehash"])

    def test_a_step_that_the_slow_spans_all_take_is_a_cause_and_no_more(self):
        def one(start, is_slow):
            events = [span("request", start, 5000 if is_slow else 50, tid) for tid in (1, 2, 3)]
            for tid in (1, 2, 3) * is_slow:
                events += [span("retry", start + 5, 4900, tid), span("retry", start + 9, 99, tid)]
            return events

        self.assertEqual(self.meanwhile(self.trace(one)), [])

    def test_a_call_waits_behind_the_servers_other_work(self):
        top = self.ask("explain", self.trace(queued), "call")["causes"][0]
        self.assertEqual(
            (top["kind"], top["name"], top["awaited"]), ("queued", "housekeeping", "serve")
        )
        self.assertGreater(top["share"], 0.99)

    def test_a_wait_to_start_that_is_worse_than_the_tail_comes_first(self):
        path = self.trace(queued)
        wait = self.ask("explain", path, "serve")["wait_before"]
        self.assertEqual(
            (wait["from"], wait["behind"], wait["is_worse"]), ("call", "housekeeping", True)
        )
        first_lines = self.etch("explain", path, "serve").stdout.split("\n\n")[0]
        self.assertIn("mostly behind housekeeping", first_lines)
