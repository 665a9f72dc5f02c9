"""What -o may replace, and who may read what it leaves."""

import gzip
import json
import os
import stat
import unittest

from harness import span
from watched import RING, LiveTest

EVENTS = [span("a", 0, 10), span("b", 2, 3)]
COMMANDS = [["report"]] + [
    ["convert", "--format", name] for name in ("folded", "csv", "pprof", "otlp")
]


class OutputFile(LiveTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))
        self.source = self.write("in.json", EVENTS)

    def mode(self, name):
        return stat.S_IMODE((self.folder / name).stat().st_mode)

    def test_only_a_trace_replaces_a_trace(self):
        self.start(**RING).communicate()
        self.etch("convert", "in.json", "-o", "t.pftrace")
        self.write("packed", gzip.compress(json.dumps(EVENTS).encode()))
        self.write("late.json", {"notes": "x" * 100_000, "traceEvents": EVENTS})
        self.write("gc.log", "[0.1s][info][gc] GC(0) Pause Young (Normal) 9M->1M(99M) 1.5ms\n")
        (self.folder / "link").symlink_to("t.etch")
        names = ("t.etch", "t.pftrace", "packed", "late.json", "gc.log", "link", "in.json")
        for number, name in enumerate(names):
            before = (self.folder / name).read_bytes()
            for command in (COMMANDS[0], COMMANDS[1 + number % 4]):
                refusal = self.etch(*command, "in.json", "-o", name, status=2).stderr
                self.assertIn(f"{name}: it is a trace", refusal)
            self.assertEqual((self.folder / name).read_bytes(), before)
        self.etch("convert", "in.json", "--name=a", "-o", "t.pftrace")
        self.assertEqual(self.counts("t.pftrace"), {"a": 1})

    def test_a_result_replaces_an_earlier_one(self):
        for command in COMMANDS:
            for _ in range(2):
                self.etch(*command, "in.json", "-o", "result.json")

    def test_nothing_replaces_a_live_trace(self):
        subject = self.start(**RING)
        for command in (["report"], ["convert"], ["convert", "--format=json"]):
            refusal = self.etch(*command, "t.etch", "-o", "t.etch", status=2).stderr
            self.assertIn("is being recorded", refusal)
        subject.communicate()
        self.assertEqual(self.ask("info", "t.etch")["state"], "clean")

    def test_the_most_private_input_sets_the_mode(self):
        self.write("other.json", EVENTS).chmod(0o640)
        for command in COMMANDS:
            self.write("out", "old").chmod(0o666)
            self.etch(*command, "in.json", "other.json", "-o", "out")
            self.assertEqual(self.mode("out"), 0o640, command)

    def test_what_came_through_a_pipe_is_private(self):
        self.etch("convert", "-", "-o", "out.json", stdin=self.source.read_bytes())
        self.assertEqual(self.mode("out.json"), 0o600)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file to any group")
    def test_another_group_gains_nothing(self):
        os.chown(self.source, -1, os.getegid() + 1)
        for given, expected in ((0o640, 0o600), (0o644, 0o644)):
            self.source.chmod(given)
            self.etch("convert", "in.json", "-o", f"{given}.json")
            self.assertEqual(self.mode(f"{given}.json"), expected)
