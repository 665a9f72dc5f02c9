"""Runs the built command and programs in a scratch folder. ETCH_TEST_BUILD names the build tree."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["ETCH_TEST_BUILD"]).resolve()
SOURCE = Path(__file__).resolve().parents[2]
DATA = SOURCE / "tests/data"
# A tree built for another platform borrows this one's command, and may need an emulator.
ETCH = Path(os.environ.get("ETCH_TEST_COMMAND") or BUILD / "bin/etch")
EMULATOR = os.environ.get("ETCH_TEST_EMULATOR", "").split()


def span(name, ts, dur, tid=1, **args):
    """A finished Chrome JSON span. Times are in microseconds."""
    return dict(ph="X", cat="app", name=name, pid=1, tid=tid, ts=ts, dur=dur, args=args)


def environment(**extra):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("ETCH_")}
    return {**inherited, **extra}


class EtchTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        """Writes bytes or text as they are, and anything else as JSON."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def execute(self, *argv, status=0, stdin=b"", **variables):
        """Runs a program and checks its exit status, unless that is None."""
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=self.folder,
            env=environment(**variables),
            input=stdin,
            capture_output=True,
            timeout=300,
            check=False,
        )
        done.raw = done.stdout
        done.stdout = done.stdout.decode(errors="replace")
        done.stderr = done.stderr.decode(errors="replace")
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def program(self, name, *argv, **options):
        """Runs a program from the build tree."""
        return self.execute(*EMULATOR, BUILD / "bin" / name, *argv, **options)

    def etch(self, *argv, **options):
        return self.execute(ETCH, *argv, **options)

    def ask(self, *argv, **options):
        return json.loads(self.etch(*argv, "--json", **options).stdout)

    def counts(self, *argv):
        """{name: count} of the finished spans."""
        counts = {}
        for row in self.ask("summary", *argv)["spans"]:
            if row["count"]:
                counts[row["name"]] = counts.get(row["name"], 0) + row["count"]
        return counts
