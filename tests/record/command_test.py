"""etch record and etch attach, as their users run them."""

import os
import shlex
import signal
import subprocess
import time

from harness import ETCH, environment
from recording import TRACE, RecordingTest, warning_kinds


class RecordTest(RecordingTest):
    def run_record(self, *argv, options=(), output=TRACE, status=0):
        return self.etch("record", "-o", output, *options, "--", *argv, status=status)

    def shell(self, *argv):
        return shlex.join(self.command(*argv))

    def start_record(self, *argv):
        process = subprocess.Popen(
            [ETCH, "record", "-o", TRACE, "--", *self.command(*argv)],
            cwd=self.folder,
            env=environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.enterContext(process)
        self.assertTrue(process.stdout.readline().startswith(b"ready"))
        return process

    def test_one_private_file_holds_all_processes(self):
        script = f"{self.shell('ticks', 5)}; {self.shell('forks')}; exit 7"
        self.run_record("sh", "-c", script, status=7)
        self.assertEqual(self.files(), [TRACE])
        self.assertEqual(self.counts(TRACE), {"tick": 8})
        self.assertEqual(len({thread["pid"] for thread in self.info()["threads"]}), 3)
        self.assertEqual((self.folder / TRACE).stat().st_mode & 0o777, 0o600)

    def test_a_crash_is_passed_on_and_its_trace_outlives_the_next_run(self):
        self.run_record(*self.command("crash"), status=128 + signal.SIGKILL)
        self.assertIn("key=last words", self.etch("info", TRACE).stdout.replace('"', ""))
        self.run_record(*self.command("ticks", 1))
        self.assertEqual(self.counts("t.crash-1.etch"), {"tick": 10})
        self.assertEqual(self.counts(TRACE), {"tick": 1})

    def test_a_crash_keeps_its_name_if_the_next_run_records_nothing(self):
        self.run_record(*self.command("crash"), status=128 + signal.SIGKILL)
        self.assertIn("as it was", self.run_record("true").stderr)
        self.run_record("./absent", status=127)
        self.assertEqual((self.files(), self.counts(TRACE)), ([TRACE], {"tick": 10}))

    def test_a_compressed_crash_outlives_the_next_run(self):
        packed = "t.etch.zst"
        self.run_record(*self.command("crash"), output=packed, status=128 + signal.SIGKILL)
        for _ in range(2):
            self.run_record(*self.command("ticks", 1), output=packed)
        self.assertEqual(self.files(), [packed, f"{packed}.crash-1.etch"])
        self.assertEqual(self.counts(f"{packed}.crash-1.etch"), {"tick": 10})
        self.assertEqual(self.counts(packed), {"tick": 1})

    def test_a_program_that_cannot_run_leaves_the_old_trace(self):
        self.run_record(*self.command("ticks", 2))
        self.assertIn("absent", self.run_record("./absent", status=127).stderr)
        self.run_record(self.write("plain.txt", "text"), status=126)
        self.assertEqual(self.counts(TRACE), {"tick": 2})
        self.run_record("./absent", output="new.etch", status=127)
        self.assertEqual(self.files(), ["plain.txt", TRACE])

    def test_bad_options_are_refused_before_the_program_runs(self):
        for option, value in [("--ring", "1K"), ("--trigger", "request"), ("--categories", "a,-")]:
            done = self.run_record("touch", "ran", options=(option, value), status=125)
            self.assertIn(option, done.stderr)
        for output in ("-", "absent/t.etch", ".", "t.%p.etch"):
            self.run_record("touch", "ran", output=output, status=125)
        self.assertEqual(self.files(), [])

    def test_options_reach_the_session(self):
        options = ("--ring", "256K", "--categories", "app")
        self.run_record(*self.command("ticks", 60000), options=options)
        self.assertEqual(self.info()["categories"], ["app"])
        self.assertGreater(self.info()["overwritten"], 0)
        self.run_record(
            *self.command("slow"), options=("--cpu-time", "*", "--trigger", "request:5ms")
        )
        self.assertEqual(self.files(), [TRACE, "t.trigger-1.etch"])
        self.assertGreater(self.ask("summary", TRACE)["spans"][0]["cpu_ns"], 0)

    def test_older_files_beside_the_output_are_left_alone(self):
        self.scenario("ticks", 4, ETCH_OUTPUT="t.1.etch")
        self.run_record(*self.command("ticks", 1))
        self.assertEqual([self.counts(name) for name in self.files()], [{"tick": 4}, {"tick": 1}])

    def test_the_output_is_compressed_by_its_ending(self):
        self.run_record(*self.command("ticks", 6), output="t.etch.zst")
        self.assertEqual((self.folder / "t.etch.zst").read_bytes()[:4], b"\x28\xb5\x2f\xfd")
        self.assertEqual(self.counts("t.etch.zst"), {"tick": 6})

    def test_a_program_without_etch_gets_a_hint_and_an_empty_trace(self):
        answer = self.etch("record", "--json", "-o", TRACE, "true")
        self.assertIn("linked with libetch", answer.stderr)
        self.assertIn('"processes"', answer.stdout)
        self.assertEqual((self.info()["spans"], self.info()["clean"]), (0, True))

    def test_a_signal_goes_to_the_program_and_the_trace_is_finished(self):
        process = self.start_record("waits")
        process.terminate()
        self.assertEqual(process.wait(timeout=60), 128 + signal.SIGTERM)
        self.assertEqual((self.files(), self.counts(TRACE)), ([TRACE], {"tick": 3}))

    def test_two_recordings_do_not_share_a_file(self):
        process = self.start_record("waits")
        self.assertIn("another recording", self.run_record("true", status=125).stderr)
        self.finish(process)
        self.assertEqual(self.counts(TRACE), {"tick": 3})

    def test_a_process_that_outlives_the_program_is_copied(self):
        os.mkfifo(self.folder / "hold")
        hold = os.open(self.folder / "hold", os.O_RDWR)
        self.addCleanup(os.close, hold)
        script = f"{self.shell('waits')} <hold >said 2>&1 & until [ -s said ]; do sleep 0.05; done"
        self.assertIn("outlived", self.run_record("sh", "-c", script).stderr)
        self.assertEqual(self.counts(TRACE), {"tick": 3})


class AttachTest(RecordingTest):
    def attach_until_events(self, host):
        client = subprocess.Popen(
            [ETCH, "attach", str(host.pid), "-o", TRACE, "--categories", "app", "--json"],
            cwd=self.folder,
            env=environment(),
            stdout=subprocess.PIPE,
        )
        self.enterContext(client)
        self.addCleanup(client.kill)
        while '"tick"' not in self.etch("summary", TRACE, "--json", status=None).stdout:
            self.assertIsNone(client.poll())
            time.sleep(0.02)
        return client

    def test_it_records_until_interrupted_and_can_come_again(self):
        host = self.launch("serves", ETCH_CONTROL="1")
        for _ in range(2):
            client = self.attach_until_events(host)
            self.assertEqual(self.info()["state"], "live")
            client.send_signal(signal.SIGINT)
            self.finish(client)
            self.assertEqual((self.info()["clean"], self.info()["categories"]), (True, ["app"]))
            (self.folder / TRACE).unlink()
        self.finish(host)

    def test_it_ends_with_the_process(self):
        host = self.launch("serves", ETCH_CONTROL="1")
        client = self.attach_until_events(host)
        host.kill()
        self.finish(client)
        self.assertEqual(self.info()["state"], "crashed")

    def test_a_duration_ends_it(self):
        host = self.launch("serves", ETCH_CONTROL="1")
        answer = self.ask("attach", host.pid, "-o", TRACE, "--duration", "50ms", "--ring", "1M")
        self.assertEqual((answer["output"], warning_kinds(answer)), (TRACE, set()))
        self.assertTrue(self.info()["clean"])

    def test_a_refusal_names_the_cause_and_keeps_the_old_trace(self):
        self.record("ticks", 2)
        host = self.launch("serves")
        self.assertIn("ETCH_CONTROL", self.etch("attach", host.pid, "-o", TRACE, status=2).stderr)
        self.finish(host)
        self.assertIn("no process", self.etch("attach", host.pid, "-o", TRACE, status=2).stderr)
        self.assertIn("one pid", self.etch("attach", "server", status=2).stderr)
        self.assertEqual((self.files(), self.counts(TRACE)), ([TRACE], {"tick": 2}))
