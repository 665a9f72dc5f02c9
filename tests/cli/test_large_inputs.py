"""Directories of many traces, slices of large ones, and the limits."""

import json
import os
import signal
import subprocess

from harness import ETCH, EtchTest, span

SPAN_COUNT = 120000
BUDGET = ("--max-memory", "6M")


def one_a_line(events):
    return "\n".join(map(json.dumps, events))


class Directory(EtchTest):
    def test_traces_are_taken_one_at_a_time(self):
        text = one_a_line(span("work", 2 * i, 1) for i in range(1000))
        for number in range(200):
            self.write(f"fleet/{number}.json", text.replace('"pid": 1', f'"pid": {number}'))
        self.assertEqual(self.counts("fleet", *BUDGET), dict(work=200000))

    def test_a_bad_file_is_told_and_stops_no_other(self):
        self.write("fleet/a.txt", "notes")
        self.write("fleet/b/good.json", [span("work", 0, 1)])
        self.write("fleet/c.json", json.dumps([span("lost", 0, 1)]) + '{"args":' + "[" * 2000)
        self.write("fleet/d.json", [span("work", 5, 1)])
        self.write("fleet/e.json", "")
        self.write("fleet/.hidden", "notes")
        (self.folder / "fleet/f.json").symlink_to("nowhere")
        self.assertEqual(self.counts("fleet"), dict(work=2))
        warnings = self.ask("summary", "fleet")["warnings"]
        self.assertEqual(
            [(warning["kind"], warning["message"].split(":")[0]) for warning in warnings],
            [("unreadable", f"fleet/{name}") for name in ("a.txt", "c.json", "e.json", "f.json")],
        )

    def test_a_bad_file_that_was_named_is_an_error(self):
        good = self.write("good.json", [span("work", 0, 1)])
        self.assertIn("gone.json", self.etch("summary", good, "gone.json", status=2).stderr)

    def test_a_directory_without_a_trace_is_an_error(self):
        self.write("fleet/a.txt", "notes")
        self.assertIn(
            'not a trace (it starts with "notes")', self.etch("summary", "fleet", status=2).stderr
        )


class Slice(EtchTest):
    def expect_small_slice(self, events):
        """The whole is past the budget, and a slice of it is within."""
        trace = self.write("t.json", one_a_line(events))
        refusal = self.etch("summary", trace, *BUDGET, status=2).stderr
        self.assertRegex(refusal, "t.json.*--max-memory")
        window = ("--from", "5ms", "--to", "6ms")
        self.assertEqual(self.counts(trace, *window, *BUDGET), dict(work=100))
        self.etch("convert", trace, "--to", "1ms", *BUDGET, "--strict", "-o", "slice.json")
        self.assertEqual(self.counts("slice.json")["work"], 100)

    def test_whole_spans_whose_root_comes_last(self):
        work = [span("work", 10 * i + 1, 5, path=f"/{i}") for i in range(SPAN_COUNT)]
        self.expect_small_slice([*work, span("main", 0, 10 * SPAN_COUNT)])

    def test_begins_and_ends(self):
        work = (
            dict(ph="BE"[i % 2], name="work", ts=5 * i, args=dict(path=f"/{i}"))
            for i in range(SPAN_COUNT)
        )
        root = [dict(ph=ph, name="main", ts=ts) for ph, ts in (("B", 0), ("E", 5 * SPAN_COUNT))]
        self.expect_small_slice([root[0], *work, root[1]])

    def test_async_spans(self):
        self.expect_small_slice(
            dict(ph="be"[i % 2], name="work", id=i // 2, ts=5 * i) for i in range(SPAN_COUNT)
        )


class Limits(EtchTest):
    def test_the_limit_that_was_hit_is_named(self):
        self.write("t.json", [span("work", 0, 1)])
        script = 'ulimit -d 200000; TMPDIR=/dev/null exec "$0" sql t.json "$1"'
        if self.execute("sh", "-c", script, ETCH, "SELECT 1", status=None).returncode:
            self.skipTest("a sanitizer needs more than the limit")
        done = self.execute("sh", "-c", script, ETCH, "SELECT randomblob(4e8)", status=2)
        self.assertRegex(done.stderr, "out of memory, with a limit of 195.* set by ulimit -d")
        self.assertIn("set TMPDIR", done.stderr)
        self.assertNotIn("--max-memory", done.stderr)

    def test_a_command_that_is_killed_leaves_no_file(self):
        """It has opened its output, and waits for the rest of its input."""
        for number in (signal.SIGINT, signal.SIGKILL):
            with subprocess.Popen(
                [ETCH, "convert", "-", "-o", "out.json", "--to", "1s"],
                stdin=subprocess.PIPE,
                cwd=self.folder,
                env={**os.environ, "TMPDIR": str(self.folder)},
            ) as process:
                process.stdin.write(b"[" + b" " * (1 << 20))
                process.stdin.flush()
                process.send_signal(number)
            self.assertEqual(list(self.folder.iterdir()), [])
