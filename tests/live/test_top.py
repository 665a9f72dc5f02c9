"""etch top: one frame as JSON, and the screen in tmux."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import unittest

from harness import ETCH, span
from watched import RING, LiveTest


def by_name(rows):
    return {row["name"]: row for row in rows}


class Once(LiveTest):
    def test_a_frame_counts_the_spans_that_end_in_its_window(self):
        events = [span("long", 0, 9_500_000, tid=2), dict(span("hung", 500_000, 0, tid=3), ph="B")]
        events += [span("tick", i * 100_000 + 99_000, 1000) for i in range(100)]
        frame = self.ask("top", self.write("t.json", events), "--last=950ms")
        spans = by_name(frame["spans"])
        self.assertEqual([row["name"] for row in frame["spans"]], ["hung", "long", "tick"])
        self.assertEqual((frame["window_ns"], spans["tick"]["count"]), (950_000_000, 10))
        self.assertAlmostEqual(spans["tick"]["rate_per_s"], 10 / 0.95)
        self.assertAlmostEqual(spans["long"]["busy"], 0.45 / 0.95)
        self.assertEqual(spans["long"]["max_ns"], 9_500_000_000)
        self.assertEqual(
            [(s["name"], s["age_ns"]) for s in frame["open"]], [("hung", 9_500_000_000)]
        )

    def test_an_empty_trace(self):
        self.assertIn("No span ended", self.etch("top", self.write("t.json", [])).stdout)

    def test_a_pid_leads_to_its_trace_even_if_that_was_deleted(self):
        subject = self.start(**RING)
        (self.folder / "t.etch").unlink()
        frame = self.ask("top", subject.pid, "--last=1h")
        self.assertEqual((frame["state"], frame["open"][0]["name"]), ("live", "stuck"))
        self.assertGreater(by_name(frame["spans"])["request"]["count"], 9)
        self.assertGreater(by_name(frame["collectors"])["heap"]["cost_share"], 0)

    def test_a_process_with_no_trace_is_attached_to(self):
        subject = self.start(ETCH_CONTROL="1")
        shown = self.etch("top", subject.pid, "--once").stdout
        self.assertRegex(shown, r"attached: live(.|\n)*\nrequest +[1-9]")
        self.assertEqual(os.listdir(self.folder), [])

    def test_refusals_name_the_cause(self):
        subject = self.start()
        for words, reason in (
            ([subject.pid], "ETCH_CONTROL=1"),
            ([2**31 - 1], "no process"),
            (["missing.etch"], "missing.etch"),
            (["a", "b"], "one pid"),
            (["a", "--from=1s"], "--last"),
        ):
            self.assertIn(reason, self.etch("top", *words, status=2).stderr)


@unittest.skipUnless(shutil.which("tmux"), "tmux is not installed")
class Screen(LiveTest):
    def setUp(self):
        super().setUp()
        self.subject = self.start(2, **RING)
        top = f"echo $$ > top.pid; exec {shlex.quote(str(ETCH))} top {self.subject.pid}"
        script = f"sh -c {shlex.quote(top)}; echo status $?; stty -a; read -r line"
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x100", "-y24", "sh", "-c", script)
        self.addCleanup(self.close_tmux)
        self.see("▼busy")

    def close_tmux(self):
        """A hang-up can leave the leak checker spinning, so what is still running is killed."""
        self.tmux("set-option", "-g", "remain-on-exit", "on")
        for pid in self.tmux("list-panes", "-a", "-F", "#{pane_pid}").split():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(int(pid), signal.SIGKILL)
        self.tmux("kill-server")

    def tmux(self, *argv):
        return self.execute("tmux", "-u", "-S", self.folder / "tmux", *argv).stdout

    def see(self, pattern):
        return self.wait_for(lambda: self.tmux("capture-pane", "-p"), re.compile(pattern).search)

    def test_it_refreshes_sorts_and_explains(self):
        age = self.see(r"\nstuck +\S+ m?s +main .*blocked in read").split("oldest open")[1][:80]
        self.wait_for(lambda: self.tmux("capture-pane", "-p"), lambda shown: age not in shown)
        self.tmux("send-keys", "Right", "Right")
        self.see(r"▼name.*\ngc.cycle.*\ngc.pause.*\nquery.*\nrequest.*\nstep \\x1b\[31m")
        self.tmux("send-keys", "Down", "Down", "Down", "Enter")
        self.assertNotRegex(self.see(r"^request: [\d,]+ spans"), "/proc/|…\n")
        self.tmux("send-keys", "q")
        self.see("▼name")
        self.tmux("send-keys", "q")
        self.see("status 0")

    def test_it_outlives_its_process_and_fits_a_small_window(self):
        self.subject.kill()
        self.see(r"crashed or was killed(.|\n)*oldest open.*\nstuck")
        for width, height in ((1, 1), (30, 3)):
            self.tmux("resize-window", "-x", width, "-y", height)
        self.see(r"^pid \d+: crashed.*…\n")

    def test_a_busy_ring_gets_a_shorter_window(self):
        self.start(20000, ETCH_OUTPUT="busy.etch", ETCH_MODE="ring")
        self.tmux("new-window", ETCH, "top", "busy.etch", "--last=1h")
        self.see(r"^busy.etch: live, the last .* \(shortened")

    def test_a_signal_puts_the_terminal_back(self):
        os.kill(int((self.folder / "top.pid").read_text()), signal.SIGTERM)
        self.see(r"status 0(.|\n)* icanon .* echo ")
