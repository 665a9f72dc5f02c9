"""Runs the scenarios of a test program (see scenario.h), and reads their traces."""

import signal
import subprocess
from collections import namedtuple

from harness import BUILD, EMULATOR, EtchTest, environment

TRACE = "t.etch"
KILLED = -signal.SIGKILL
SKIPPED_STATUS = 77
WRAPPING_TICKS = 60000
INCOMPLETE = -1
MS = 1_000_000

Slice = namedtuple("Slice", "name category ts dur cpu depth track args")


def events_read(info):
    return info["spans"] + info["incomplete"] + info["instants"] + info["counter_samples"]


def events_accounted(info):
    return events_read(info) + info["dropped"] + info["overwritten"]


def warning_kinds(answer):
    return {warning["kind"] for warning in answer["warnings"]}


class RecordingTest(EtchTest):
    program_name = None  # by default, that of the test's module

    def command(self, *argv):
        name = self.program_name or type(self).__module__
        program = BUILD / "bin" / f"record_{name}"
        if not program.exists() and "cxx" in name:
            self.skipTest("this build has no C++ compiler")
        return [*EMULATOR, str(program), *map(str, argv)]

    def scenario(self, *argv, status=0, wrapper=(), **variables):
        """Returns the figures that the scenario reported."""
        done = self.execute(*wrapper, *self.command(*argv), status=None, **variables)
        if done.returncode == SKIPPED_STATUS:
            self.skipTest(done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)
        self.stderr = done.stderr
        return {name: int(value) for name, value in map(str.split, done.stdout.splitlines())}

    def record(self, *argv, **options):
        """Runs a scenario with a session on TRACE from start to end."""
        return self.scenario(*argv, ETCH_OUTPUT=TRACE, **options)

    def launch(self, *argv, **variables):
        """Runs a scenario as far as its wait_for_script()."""
        process = subprocess.Popen(
            self.command(*argv),
            cwd=self.folder,
            env=environment(**variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        line = process.stdout.readline()
        if not line and process.wait() == SKIPPED_STATUS:
            self.skipTest("the scenario cannot run here")
        self.assertEqual(line.split()[:1], ["ready"])
        return process

    def finish(self, process):
        process.communicate(timeout=120)
        self.assertEqual(process.returncode, 0)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def info(self, path=TRACE):
        return self.ask("info", path)

    def rows(self, query, path=TRACE):
        return self.ask("sql", path, query)["rows"]

    def slices(self, path=TRACE):
        """Spans and instants in order of start, less the ticks. Values are as they are shown."""
        rows = self.rows(
            """SELECT s.name, category, ts, dur, thread_dur, depth, track.name,
                   (SELECT group_concat(substr(key, 7) || char(1) || ifnull(display_value, 'NULL'),
                                        char(2))
                    FROM args WHERE args.arg_set_id = s.arg_set_id)
               FROM slice s JOIN track ON track.id = s.track_id
               WHERE s.name != 'tick' ORDER BY ts, s.id""",
            path,
        )
        return [
            Slice(*row[:-1], dict(pair.split("\1") for pair in (row[-1] or "").split("\2") if pair))
            for row in rows
        ]

    def names(self, path=TRACE):
        return [each.name for each in self.slices(path)]

    def outline(self, path=TRACE):
        """Such as "a >b? c": a > for each level of depth, and a ? for an incomplete span."""
        return " ".join(
            ">" * each.depth + each.name + "?" * (each.dur == INCOMPLETE)
            for each in self.slices(path)
        )

    def assert_accounts_for(self, emitted, path=TRACE):
        info = self.info(path)
        self.assertEqual(events_accounted(info), emitted, info)
        self.assertNotIn("damaged", warning_kinds(info))
        return info
