"""Nothing is lost in a server's ordinary life, and only a crash is called one."""

import json
import signal
import struct
import time
import unittest

import trace_bytes
from harness import EMULATOR, ETCH
from recording import TRACE, WRAPPING_TICKS, RecordingTest, events_accounted

RING = {"ETCH_MODE": "ring", "ETCH_MAX_BYTES": "256K"}


@unittest.skipIf(EMULATOR, "qemu cannot start a thread in the child of a threaded process")
class FamilyTest(RecordingTest):
    def traces(self):
        return [name for name in self.files() if name.endswith(".etch")]

    def bytes_of(self, names):
        return sum((self.folder / name).stat().st_size for name in names)

    def endings(self, *paths):
        processes = self.ask("info", *paths)["processes"]
        return [(each["crashed"], each["ending"], each["exit_status"]) for each in processes]

    def test_workers_that_give_up_everything_are_recorded(self):
        self.record("jailed_workers", 100_000)
        self.assertEqual(self.counts(*self.traces()), {"tick": 200_000})
        self.assertLess(self.bytes_of(self.traces()), 2 << 20)

    def test_a_parent_writes_the_snapshot_that_its_worker_may_not(self):
        self.record("jailed_slow_worker", ETCH_TRIGGER="request:10ms")
        self.assertEqual(self.outline("t.trigger-1.etch"), "request")

    def test_the_rings_of_ended_workers_are_bounded_and_counted(self):
        self.record("recycled_workers", **RING)
        self.assertLess(self.bytes_of(self.traces()), 2 * (256 << 10))
        self.assertEqual(events_accounted(self.ask("info", *self.traces())), 8 * WRAPPING_TICKS)

    def test_so_are_hundreds_of_them_while_the_parent_runs(self):
        workers, ring_bytes, worker_bytes = 300, 2 << 20, 3 * trace_bytes.BLOCK
        server = self.launch(
            "one_worker_a_request",
            workers,
            ETCH_OUTPUT=TRACE,
            ETCH_MODE="ring",
            ETCH_MAX_BYTES=str(ring_bytes),
        )
        deadline = time.monotonic() + 60
        while len(self.traces()) > 1 + ring_bytes // worker_bytes:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
        self.finish(server)
        self.assertGreater(len(self.traces()), ring_bytes // worker_bytes // 2)
        self.assertEqual(events_accounted(self.ask("info", *self.traces())), workers)

    def test_so_are_those_of_earlier_runs(self):
        for _ in range(3):
            self.record("recycled_workers", **RING)
        self.assertEqual(len(self.traces()), 2)
        self.assertEqual(events_accounted(self.ask("info", *self.traces())), 8 * WRAPPING_TICKS)

    def test_fork_and_exec_of_an_untraced_program_leaves_nothing(self):
        self.record("runs_untraced_programs")
        self.assertEqual(self.files(), [TRACE])

    def test_a_brief_process_beside_the_path_does_not_open_the_files_of_others(self):
        state, unused, flags, is_forked = 136, 3, 272, 1
        self.record("executes_itself", 0)
        leftover = bytearray((self.folder / TRACE).read_bytes()[: trace_bytes.BLOCK])
        struct.pack_into("<Q", leftover, state, unused)
        struct.pack_into("<I", leftover, flags, is_forked)

        def leftover_outlives_a_recording():
            self.write("t.1.etch", bytes(leftover))
            self.etch("record", "-o", TRACE, "--", *self.command("executes_itself", 0))
            return "t.1.etch" in self.files()

        # On a busy machine, a run may last too long to be brief.
        self.assertTrue(any(leftover_outlives_a_recording() for _ in range(10)))
        self.record("executes_itself", 0)
        self.assertEqual(self.files(), [TRACE])

    def test_exec_is_no_crash(self):
        self.record("executes_itself", 3)
        self.assertEqual(self.counts(*self.traces()), {"tick": 4})
        self.assertTrue(self.ask("info", *self.traces())["clean"])
        self.assertFalse([name for name in self.files() if "crash" in name])

    def test_a_finished_run_that_called_exec_is_replaced_like_any_other(self):
        for _ in range(3):
            self.etch("record", "-o", TRACE, "--", *self.command("executes_itself", 2))
        self.assertEqual((self.files(), self.counts(TRACE)), ([TRACE], {"tick": 3}))

    def test_a_daemon_is_no_crash_and_keeps_its_trigger(self):
        for forks in (1, 2, 1):
            self.record("daemonises", forks, ETCH_TRIGGER="request:10ms")
            self.assertEqual(self.endings(TRACE), [(False, "daemonised", None)])
        self.assertEqual(len([name for name in self.files() if "trigger" in name]), 3)
        self.assertFalse([name for name in self.files() if "crash" in name])

    def test_record_stores_how_the_program_ended(self):
        for code, crashed, ending in [(0, False, "exited"), (3, True, "exited")]:
            self.etch("record", "-o", TRACE, "--", *self.command("ends_by", code), status=code)
            self.assertEqual(self.endings(TRACE), [(crashed, ending, code)])
        command = self.command("ends_by", -signal.SIGTERM)
        self.etch("record", "-o", TRACE, "--", *command, status=128 + signal.SIGTERM)
        self.assertEqual(self.info()["processes"][0]["signal"], signal.SIGTERM)

    def test_a_process_that_is_killed_as_the_program_ends_has_crashed(self):
        self.etch("record", "-o", TRACE, "--", *self.command("outlived_by_killed_child"))
        info = self.info()
        self.assertEqual((info["clean"], info["processes"][0]["signal"]), (False, signal.SIGKILL))
        self.assertEqual(self.files(), [TRACE])

    def test_a_session_takes_a_tenth_of_limited_address_space(self):
        figures = self.scenario("under_address_limit")
        self.assertLessEqual(figures["before_mib"] - figures["after_mib"], 200 + 16)
        self.assertEqual(self.counts(TRACE), {"tick": 1000})

    def test_a_worker_cannot_crash_its_parent_through_the_trace(self):
        self.record("child_spoils_header", ETCH_TRIGGER="request:10ms", **RING)
        self.assertIn(TRACE, self.files())

    def test_record_works_where_locks_are_refused(self):
        self.scenario(
            "without_locks", ETCH, "record", "-o", TRACE, "--", *self.command("ends_by", 0)
        )
        self.assertEqual((self.files(), self.counts(TRACE)), ([TRACE], {"tick": 1}))

    def test_a_live_trace_is_known_as_live_where_locks_are_refused(self):
        live = self.launch(
            "without_locks", "env", f"ETCH_OUTPUT={TRACE}", *self.command("stays_live")
        )
        unlocked = self.command("without_locks")
        for reader in ([], unlocked):
            done = self.execute(*reader, ETCH, "info", "--json", TRACE)
            self.assertEqual(json.loads(done.stdout)["state"], "live")
        self.execute(*unlocked, "env", f"ETCH_OUTPUT={TRACE}", *self.command("ends_by", 0))
        self.execute(*unlocked, ETCH, "record", "-o", TRACE, "--", "true", status=125)
        self.finish(live)
        self.assertEqual((len(self.files()), self.counts(TRACE)), (2, {"tick": 5}))

    def test_record_leaves_a_trace_that_only_looks_like_a_part(self):
        other = f"ETCH_OUTPUT=t.2.etch ETCH_FAMILY= {' '.join(self.command('ends_by', 0))}"
        self.etch(
            "record",
            "-o",
            TRACE,
            "--",
            "sh",
            "-c",
            f"{other}; {' '.join(self.command('ends_by', 0))}",
        )
        self.assertEqual([self.counts(name) for name in self.files()], [{"tick": 1}] * 2)

    def test_a_run_that_records_nothing_replaces_nothing(self):
        self.record("executes_itself", 0)
        done = self.etch("record", "-o", TRACE, "--", "true")
        self.assertIn(f"left {TRACE} as it was", done.stderr)
        self.assertEqual((self.files(), self.counts(TRACE)), ([TRACE], {"tick": 1}))

    def test_traces_of_two_machines_line_up_by_wall_clock_and_keep_equal_pids_apart(self):
        boot_id, instance, wall_offset, stream_id, latest_wall_offset = 40, 56, 64, 32, 296
        self.record("executes_itself", 0)
        other = bytearray((self.folder / TRACE).read_bytes())
        (offset_ns,) = struct.unpack_from("<q", other, latest_wall_offset)
        for place in (wall_offset, latest_wall_offset):
            trace_bytes.set_header_bytes(other, place, struct.pack("<q", offset_ns + 5 * 10**9))
        for place in (boot_id, instance, stream_id + 4):
            trace_bytes.set_header_bytes(other, place, b"else")
        self.write("other.etch", bytes(other))
        query = "SELECT max(ts) - min(ts), count(DISTINCT track_id) FROM slice"
        self.assertEqual(self.ask("sql", TRACE, "other.etch", query)["rows"], [[5 * 10**9, 2]])
