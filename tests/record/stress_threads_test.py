"""Kills the stress program at a random moment, and checks every kind of trace that it leaves.

STRESS_SECONDS is for how long to go on trying seeds, and STRESS_SEED is the first. A seed fixes the
mix and each thread's moves, but not how the threads interleave.
"""

import os
import random
import shutil
import signal
import struct
import subprocess
import sys
import time
from collections import namedtuple

from harness import environment
from recording import KILLED, RecordingTest, events_accounted, events_read, warning_kinds

LEAST_ROUNDS = 3
HONEST_WARNINGS = {"dropped", "overwritten", "dropped_ends", "missed_triggers"}

# The formulas are those of stress_worker.c.
FAULTS = """
WITH event AS MATERIALIZED (
    SELECT name, dur, EXTRACT_ARG(arg_set_id, 'debug.n') AS n,
        EXTRACT_ARG(arg_set_id, 'debug.check') AS checked,
        EXTRACT_ARG(arg_set_id, 'debug.text') AS text,
        EXTRACT_ARG(arg_set_id, 'debug.ends') AS ends,
        EXTRACT_ARG(arg_set_id, 'debug.as') AS ends_as
    FROM slice),
judged AS (
    SELECT CASE
        WHEN checked IS NOT n * 2654435761 % 1000000007 THEN 'torn number'
        WHEN n AND name IN ('text', 'point') AND text IS NOT
            substr('{letters}', 1 + n % 26, n % iif(n % 199, 41, 3000)) THEN 'torn text'
        WHEN ends != n OR ends_as != name THEN 'another span''s end'
        WHEN dur < -1 OR dur > {most_ns} THEN 'impossible duration'
        WHEN name NOT IN ('words', 'text', 'next', 'scope', 'point', 'async', 'made.x', 'made.y',
                          'made.z') AND name NOT LIKE 'new %' THEN 'torn name'
    END AS fault, name, n, ends FROM event)
SELECT * FROM judged WHERE fault IS NOT NULL
UNION ALL SELECT 'read twice', name, n, NULL FROM event WHERE n GROUP BY n HAVING count(*) > 1
UNION ALL SELECT 'torn sample', NULL, value, NULL FROM counter WHERE value % 7 != 0
LIMIT 5
"""
LETTERS = "abcdefghijklmnopqrstuvwxyz" * 120

Bounds = namedtuple("Bounds", "least most")


class StressTest(RecordingTest):
    def bounds(self, pid):
        """How many events the main session of that process must account for."""
        ledger = (self.folder / f"ledger.{pid}").read_bytes().ljust(40, b"\0")
        steady, flicker, finished, _, hears_flicker = struct.unpack("<5Q", ledger)
        return Bounds(finished, steady + flicker * hears_flicker)

    def with_children(self, pid, bounds):
        """A parent counts the events of the ended children whose files it has had to remove."""
        children = [ledger.suffix[1:] for ledger in self.folder.glob("ledger.*")]
        gone = [
            c for c in children if c != str(pid) and not (self.folder / f"main.{c}.etch").exists()
        ]
        return Bounds(bounds.least, bounds.most + sum(self.bounds(child).most for child in gone))

    def check_events(self, path, still_to_come_s=0):
        most_ns = time.monotonic_ns() - self.start_ns + still_to_come_s * 10**9
        answer = self.ask("sql", path, FAULTS.format(letters=LETTERS, most_ns=most_ns))
        self.assertEqual(answer["rows"], [], path)
        self.assertLessEqual(warning_kinds(answer), HONEST_WARNINGS, (path, answer["warnings"]))
        self.traces_checked += 1

    def check_counts(self, path, info, bounds):
        self.assertLessEqual(warning_kinds(info), HONEST_WARNINGS, (path, info["warnings"]))
        self.assertTrue(bounds.least <= events_accounted(info) <= bounds.most, (path, bounds, info))
        self.events_checked += events_read(info)

    def check_trace(self, path, bounds):
        self.check_events(path)
        self.check_counts(path, self.info(path), bounds)

    def has_header(self, path):
        """The kill may come while a file is being created."""
        return path.exists() and path.read_bytes()[1:5] == b"ETCH"

    def read_while_live(self, pid):
        least = self.bounds(pid).least
        info = self.info("main.etch")
        self.check_counts(
            "main.etch, live", info, self.with_children(pid, Bounds(least, self.bounds(pid).most))
        )
        self.check_events("main.etch", still_to_come_s=60)

    def run_until_killed(self, seed, chance):
        """Returns the pid, and what was printed."""
        with subprocess.Popen(
            self.command("run", seed),
            cwd=self.folder,
            env=environment(ETCH_CLOCK="monotonic" if seed % 8 == 0 else "auto"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                self.assertEqual(process.stdout.readline(), f"ready {process.pid}\n")
                time.sleep(chance.random() ** 2 * 0.8)
                if chance.random() < 0.3:
                    self.read_while_live(process.pid)
            finally:
                os.killpg(process.pid, signal.SIGKILL)
            printed = process.stdout.read()
        self.assertEqual(process.returncode, KILLED, printed)
        return process.pid, printed

    def run_round(self, seed):
        chance = random.Random(seed)
        self.start_ns = time.monotonic_ns()
        pid, printed = self.run_until_killed(seed, chance)
        lines = printed.splitlines()
        self.assertTrue(all(line.startswith("snapshot-") for line in lines), printed)

        self.check_trace("main.etch", self.with_children(pid, self.bounds(pid)))
        for path, least, most in map(str.split, lines[-1:]):
            self.check_trace(path, self.with_children(pid, Bounds(int(least), int(most))))
        for ledger in self.folder.glob("ledger.*"):
            path = self.folder / f"main{ledger.suffix}.etch"
            bounds = self.bounds(ledger.suffix[1:])
            if ledger.suffix != f".{pid}" and self.has_header(path):
                self.check_trace(path, bounds)
        others = [*self.folder.glob("side-*"), *self.folder.glob("main.trigger-*")]
        others = sorted(filter(self.has_header, others))
        for path in chance.sample(others, min(2, len(others))):
            self.check_events(path)

    def test_no_event_is_torn_and_the_counts_add_up(self):
        first_seed = int(os.environ.get("STRESS_SEED", 1))
        end_s = time.monotonic() + float(os.environ.get("STRESS_SECONDS", 8))
        scratch = self.folder
        self.traces_checked = self.events_checked = 0
        seed = first_seed
        while seed < first_seed + LEAST_ROUNDS or time.monotonic() < end_s:
            self.folder = scratch / str(seed)
            self.folder.mkdir()
            try:
                self.run_round(seed)
            except AssertionError as failure:
                kept = shutil.move(self.folder, f"{scratch}-seed-{seed}")
                self.fail(f"seed {seed}, whose files are in {kept}: {failure}")
            shutil.rmtree(self.folder)
            seed += 1
        self.assertGreater(self.events_checked, 0)
        print(
            f"{seed - first_seed} kills, {self.traces_checked} traces, "
            f"{self.events_checked} events read",
            file=sys.stderr,
        )
