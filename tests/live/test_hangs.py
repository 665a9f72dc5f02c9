"""etch info and etch top on processes that hang, crash or fork."""

import os
import signal

from harness import BUILD, ETCH
from watched import RING, LiveTest

TROUBLED = BUILD / "bin/live_troubled"


def open_names(answer):
    return sorted(span["name"] for span in answer["open"])


class Hangs(LiveTest):
    def stuck_span(self):
        return next(s for s in self.ask("info", "t.etch")["open"] if s["name"] == "stuck")

    def test_a_hang_ages_until_its_process_dies(self):
        subject = self.start(**RING)
        first = self.wait_for(self.stuck_span, lambda span: span["call"] == "read")
        self.assertEqual((first["thread"], first["args"]), ("main", dict(peer="stdin")))
        self.assertRegex(first["target"], "^pipe")
        self.assertGreater(self.stuck_span()["age_ns"], first["age_ns"])
        subject.kill()
        subject.wait()
        last = self.stuck_span()
        self.assertEqual((last["call"], self.stuck_span()["age_ns"]), ("read", last["age_ns"]))
        self.assertRegex(self.etch("info", "t.etch").stdout, "when last seen: blocked in read")

    def test_a_deadlock_is_named(self):
        self.launch(TROUBLED, "deadlock", **RING)
        info = self.wait_for(lambda: self.ask("info", "t.etch"), lambda info: info["deadlocks"])
        self.assertEqual(
            [sorted(member["thread"] for member in circle) for circle in info["deadlocks"]],
            [["janitor", "main"]],
        )
        job = next(span for span in info["open"] if span["async"])
        self.assertEqual((job["thread"], job["args"]), ("main", dict(user="u7")))
        self.assertGreaterEqual(info["duration_ns"], job["age_ns"])
        for command in ("info", "top"):
            shown = self.etch(command, "t.etch").stdout
            self.assertRegex(shown, r"Deadlock: \w+ \(\d+\) waits for a lock held by \w+ ")
            self.assertRegex(shown, r"job \(async\) .*main .*user=u7")

    def test_a_directory_tells_how_each_run_ended(self):
        (self.folder / "runs").mkdir()
        program = BUILD / "bin/live_subject"
        self.etch("record", "-o", "runs/failed.etch", "--", program, stdin=b"x", status=3)
        recorder = self.launch(ETCH, "record", "-o", "runs/killed.etch", "--", program)
        recorder.terminate()
        self.assertEqual(recorder.wait(), 128 + signal.SIGTERM)
        self.start(ETCH_OUTPUT="runs/live.etch")
        self.assertEqual(
            [run["ending"] for run in self.ask("info", "runs")["runs"]],
            ["still running", "killed by signal 15 (Terminated)", "exited with status 3"],
        )


class Families(LiveTest):
    def wait_for_workers(self, *argv):
        everyone = ["serve", "serve", "supervise"]
        return self.wait_for(lambda: self.ask(*argv), lambda seen: open_names(seen) == everyone)

    def test_top_shows_a_process_with_its_descendants(self):
        self.start(ETCH_OUTPUT="t.2.etch")
        master = self.launch(TROUBLED, "workers", **RING)
        self.wait_for_workers("top", "t.etch")
        frame = self.wait_for_workers("top", master.pid)
        worker = next(span["tid"] for span in frame["open"] if span["name"] == "serve")
        self.assertEqual(open_names(self.ask("top", worker)), ["serve"])

    def test_a_recording_in_progress_is_read_by_its_name(self):
        self.etch("record", "-o", "t.etch", "--", BUILD / "bin/live_subject")
        recorder = self.launch(ETCH, "record", "-o", "t.etch", "--", TROUBLED, "workers")
        for argv in (("info", "t.etch"), ("top", "t.etch"), ("top", recorder.pid)):
            self.assertEqual(self.wait_for_workers(*argv)["state"], "live")
        recorder.communicate()
        self.assertEqual(self.counts("t.etch"), dict(serve=2, supervise=1))

    def start_recorder(self):
        (self.folder / "runs").mkdir(exist_ok=True)
        return self.launch(ETCH, "record", "-o", "runs/t.etch", "--", BUILD / "bin/live_subject")

    def test_a_directory_lists_a_recording_in_progress_once(self):
        for earlier_run in ("none", "closed"):
            recorder = self.start_recorder()
            answer = self.ask("info", "runs")
            self.assertEqual([run["state"] for run in answer["runs"]], ["live"], earlier_run)
            self.assertEqual(answer["warnings"], [])
            metrics = self.etch("summary", "runs", "--format", "prometheus").stdout
            self.assertIn("etch_dropped_events_total 0", metrics)
            recorder.communicate()

    def test_a_crash_can_be_read_while_the_program_runs_again(self):
        recorder = self.start_recorder()
        os.kill(self.ask("info", "runs/t.etch")["threads"][0]["pid"], signal.SIGKILL)
        recorder.communicate()
        self.start_recorder()
        runs = self.ask("info", "runs")["runs"]
        self.assertEqual([run["state"] for run in runs], ["live", "crashed"])
        self.assertEqual(self.ask("info", "runs/t.crash-1.etch")["state"], "crashed")

    def test_a_recording_is_read_by_its_name_after_record_was_killed(self):
        recorder = self.start_recorder()
        subject_pid = self.ask("info", "runs/t.etch")["threads"][0]["pid"]
        recorder.kill()
        os.kill(subject_pid, signal.SIGKILL)
        recorder.communicate()
        self.wait_for(lambda: self.ask("info", "runs/t.etch"), lambda seen: seen["state"] != "live")
        for path in ("runs/t.etch", "runs"):
            answer = self.ask("info", path)
            self.assertEqual(answer["state"], "crashed")
            self.assertGreater(answer["spans"], 0)
            self.assertNotIn("unreadable", [warning["kind"] for warning in answer["warnings"]])

    def test_diff_counts_a_process_and_its_workers_as_one_run(self):
        (self.folder / "runs").mkdir()
        for name in ("runs/a.etch", "runs/a.2.etch"):
            self.execute(TROUBLED, "workers", ETCH_OUTPUT=name)
        self.assertEqual(len(list(self.folder.glob("runs/*"))), 6)
        answer = self.ask("diff", "runs", "runs", "--metric=count")
        counts = {change["name"]: round(change["new"]) for change in answer["changes"]}
        self.assertEqual((answer["new_runs"], counts), (2, dict(serve=2, supervise=1)))
