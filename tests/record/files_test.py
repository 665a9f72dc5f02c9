"""An event is in the file when its call returns, and evidence is not overwritten."""

import os
import signal
import struct

from recording import KILLED, TRACE, WRAPPING_TICKS, RecordingTest

LENGTH_OFFSET = 128


class CrashTest(RecordingTest):
    def check_abrupt_end(self, signal_number, **variables):
        self.record("end_abruptly", int(signal_number), status=-signal_number, **variables)
        self.assertFalse(self.assert_accounts_for(WRAPPING_TICKS + 2)["clean"])
        self.assertEqual(self.outline(), "open? >last_words")

    def test_after_sigkill(self):
        self.check_abrupt_end(signal.SIGKILL)

    def test_after_sigkill_in_a_ring(self):
        self.check_abrupt_end(signal.SIGKILL, ETCH_MODE="ring", ETCH_MAX_BYTES="256K")

    def test_after_a_segfault(self):
        self.check_abrupt_end(signal.SIGSEGV)

    def test_after_an_exit_without_handlers(self):
        self.check_abrupt_end(0)

    def test_the_library_handles_and_takes_no_signal(self):
        self.scenario("signals_are_the_hosts")

    def test_a_crashed_trace_can_be_followed_by_another_in_one_file(self):
        self.scenario("mark_and_die", "crashed", ETCH_OUTPUT="a.etch", status=KILLED)
        self.scenario("mark", "clean", ETCH_OUTPUT="b.etch")
        self.write(TRACE, b"".join((self.folder / name).read_bytes() for name in self.files()))
        self.assertEqual(self.names(), ["crashed", "clean"])


class PathTest(RecordingTest):
    def contents(self):
        return {name: self.outline(name) for name in self.files()}

    def test_the_pid_can_be_in_the_path(self):
        figures = self.scenario("mark", "a", ETCH_OUTPUT="t-%p.etch")
        self.assertEqual(self.files(), [f"t-{figures['pid']}.etch"])

    def test_only_its_owner_can_read_a_trace(self):
        self.addCleanup(os.umask, os.umask(0))
        self.record("mark", "a")
        self.assertEqual((self.folder / TRACE).stat().st_mode & 0o777, 0o600)

    def test_a_clean_trace_is_replaced(self):
        self.record("mark", "old")
        self.record("mark", "new")
        self.assertEqual(self.contents(), {TRACE: "new"})

    def test_a_link_is_followed(self):
        self.scenario("mark", "old", ETCH_OUTPUT="target.etch")
        (self.folder / TRACE).symlink_to("target.etch")
        self.record("mark", "new")
        self.assertEqual(self.contents(), {TRACE: "new", "target.etch": "new"})

    def test_a_crashed_trace_is_moved_aside(self):
        self.record("mark_and_die", "crashed", status=KILLED)
        self.record("mark", "new")
        self.assertEqual(self.contents(), {TRACE: "new", "t.crash-1.etch": "crashed"})

    def test_a_few_restarts_do_not_push_out_a_crash(self):
        for run in range(1, 26):
            self.record("mark_and_die", run, status=KILLED)
        self.assertEqual(sorted(map(int, self.contents().values())), list(range(1, 26)))

    def test_a_crash_loop_keeps_the_first_and_the_newest_within_a_budget(self):
        self.record("mark_and_die", 0, status=KILLED)
        large = bytearray((self.folder / TRACE).read_bytes())
        struct.pack_into("<Q", large, LENGTH_OFFSET, 100 << 20)
        for number in range(1, 24):
            self.write(f"t.crash-{number}.etch", bytes(large))
        self.record("mark", "clean")
        kept = sorted(int(name.split("-")[1].split(".")[0]) for name in self.files() if "-" in name)
        self.assertEqual(kept, [1, *range(6, 25)])

    def test_a_path_in_use_is_left_to_its_process(self):
        live = self.launch("stay_live", ETCH_OUTPUT=TRACE)
        figures = self.record("mark", "second")
        self.finish(live)
        self.assertEqual(self.contents(), {TRACE: "live", f"t.{figures['pid']}.etch": "second"})

    def test_sessions_of_one_process_do_not_share_a_path(self):
        pid = self.scenario("same_path_thrice", "a")["pid"]
        self.assertEqual(
            self.contents(), {TRACE: "a", f"t.{pid}.etch": "a", f"t.{pid}-1.etch": "a"}
        )

    def test_what_is_no_trace_is_left_alone(self):
        notes = self.write(TRACE, "notes")
        self.record("mark", "a")
        self.assertEqual((self.files(), notes.read_text()), ([TRACE], "notes"))
        self.assertIn("ETCH_OUTPUT", self.stderr)


class VariablesTest(RecordingTest):
    def test_a_bad_variable_is_named_in_one_line_and_the_program_runs_untraced(self):
        for name, value, others in [
            ("ETCH_MODE", "rign", {}),
            ("ETCH_MODE", "ring\nstream", {}),
            ("ETCH_MAX_BYTES", "lots", {}),
            ("ETCH_MAX_BYTES", "-1M", {}),
            ("ETCH_MAX_BYTES", "0", {}),
            ("ETCH_MAX_BYTES", "99999999999T", {}),
            ("ETCH_MAX_BYTES", "255K", {"ETCH_MODE": "ring"}),
            ("ETCH_CATEGORIES", "app,-", {}),
            ("ETCH_CPU_TIME", "tag:", {}),
            ("ETCH_TRIGGER", "request", {}),
            ("ETCH_TRIGGER", "request:50", {}),
            ("ETCH_TRIGGER", ":50ms", {}),
            ("ETCH_CLOCK", "sundial", {}),
            ("ETCH_CONTROL", "yes", {}),
            ("ETCH_OUTPUT", "missing/t.etch", {}),
            ("ETCH_OUTPUT", "x" * 5000, {}),
        ]:
            with self.subTest(name=name, value=value[:20]):
                variables = {"ETCH_OUTPUT": TRACE, name: value, **others}
                self.assertIn("pid", self.scenario("mark", "a", **variables))
                self.assertRegex(self.stderr, rf"\Aetch: {name}=.*\n\Z")
                self.assertEqual(self.files(), [])

    def test_an_empty_variable_is_as_good_as_none(self):
        self.record("mark", "a", ETCH_MODE="", ETCH_MAX_BYTES="", ETCH_TRIGGER="", ETCH_CLOCK="")
        self.assertEqual((self.stderr, self.outline()), ("", "a"))
