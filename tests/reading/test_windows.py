"""Skipping chunks and reading on all cores change no answer. The judge is a table of every span."""

import csv
import io
import random
from collections import defaultdict

from harness import EtchTest

STEPS = 25000
BLOCK_BYTES = 8192
FIGURES = ("count", "incomplete", "total_ns", "self_ns", "max_ns")


def number(text):
    return int(text) if text else None


class Windows(EtchTest):
    def record(self, kind, **variables):
        self.program("reading_subject", kind, STEPS, ETCH_OUTPUT="t.etch", **variables)

    def rows(self, *options):
        text = self.etch("convert", "t.etch", "--format", "csv", "-o", "-", *options).stdout
        rows = list(csv.DictReader(io.StringIO(text)))
        for row in rows:
            row["start"], row["duration"] = int(row["start_ns"]), number(row["duration_ns"])
        return rows

    def expect_summary(self, spans, *options):
        expected = defaultdict(lambda: dict.fromkeys(FIGURES, 0))
        for span in spans:
            figures = expected[span["name"]]
            figures["incomplete" if span["duration"] is None else "count"] += 1
            figures["total_ns"] += span["duration"] or 0
            figures["self_ns"] += number(span["self_ns"]) or 0
            figures["max_ns"] = max(figures["max_ns"], span["duration"] or 0)
        found = self.ask("summary", "t.etch", *options)["spans"]
        found = {row["name"]: {key: row[key] or 0 for key in FIGURES} for row in found}
        self.assertEqual(found, expected, options)

    def expect_slice(self, rows, low, high, *options):
        """An earlier span may lack the values that were added to it far from the window."""

        def described(row):
            values = row["args"] if row["start"] >= low else row["args"].split(",")[0].rstrip("}")
            return row["kind"], row["name"], row["tid"], row["start"], row["duration"], values

        def is_shown(row):
            reaches = row["duration"] is None or row["start"] + row["duration"] > low
            is_span = row["kind"] in ("span", "async")
            return row["start"] < high and (row["start"] >= low or (is_span and reaches))

        def listed(rows):
            return {described(row) for row in rows if row["kind"] != "link"}

        self.assertEqual(listed(self.rows(*options)), listed(filter(is_shown, rows)), options)

    def expect_window(self, rows, low, high):
        window = ("--from", f"{low}ns", "--to", f"{high}ns")
        spans = [r for r in rows if r["kind"] in ("span", "async") and low <= r["start"] < high]
        self.expect_summary(spans, *window)
        self.expect_slice(rows, low, high, *window)

    def expect_right_answers(self):
        rows = self.rows()
        spans = [row for row in rows if row["kind"] in ("span", "async")]
        self.expect_summary(spans)
        self.expect_summary([s for s in spans if s["name"] == "phase"], "--name", "phase")
        generator = random.Random(1)
        starts = sorted(row["start"] for row in rows)
        for share in (0, 0.3, 0.5, 0.8, 0.995):
            first = int(share * len(starts))
            last = min(first + generator.choice([1, 300, 5000]), len(starts) - 1)
            self.expect_window(rows, starts[first], starts[last] + 1)
        for name in ("phase", "task", "job"):
            for span in [s for s in spans if s["name"] == name and s["duration"]][-20::10]:
                middle = span["start"] + span["duration"] // 2
                self.expect_window(rows, middle, middle + 1)
        on_first = [s for s in spans if s["thread"] == "first" and s["start"] >= starts[9000]]
        self.expect_summary(on_first, "--thread", "first", "--from", f"{starts[9000]}ns")

    def test_threads(self):
        self.record("mixed")
        self.expect_right_answers()

    def test_fibers(self):
        self.record("fibers")
        self.expect_right_answers()

    def test_a_converted_trace(self):
        self.record("fibers")
        self.etch("convert", "t.etch", "-o", "t.etch")
        self.expect_right_answers()

    def test_a_window_counts_the_same_losses(self):
        self.record("mixed", ETCH_MODE="ring", ETCH_MAX_BYTES="1M")
        whole = self.ask("info", "t.etch")["overwritten"]
        self.assertGreater(whole, 0)
        self.assertEqual(self.ask("info", "t.etch", "--last", "100us")["overwritten"], whole)

    def test_waits_are_the_same_in_a_window(self):
        self.record("mixed")
        naps = """SELECT ts - start_ts, dur, track_id FROM slice, trace_bounds
                  WHERE name = 'nap' ORDER BY ts"""
        waits = """SELECT count(*) > 0 FROM thread_slice s JOIN thread_state t ON t.utid = s.utid
                   AND t.ts < s.ts + s.dur AND t.ts + t.dur > s.ts
                   WHERE s.name = 'nap' AND state != 'Running' AND s.ts - {} =
                       (SELECT start_ts FROM trace_bounds)"""
        for start, duration, _ in self.ask("sql", "t.etch", naps)["rows"][5::7]:
            window = ("--from", f"{start}ns", "--to", f"{start + duration}ns")
            whole = self.ask("sql", "t.etch", waits.format(start))["rows"]
            self.assertEqual(self.ask("sql", "t.etch", waits.format(start), *window)["rows"], whole)

    def test_damage_far_from_the_window_is_never_read(self):
        self.program("reading_subject", "requests", STEPS, ETCH_OUTPUT="t.etch", ETCH_CONTEXT="0")
        content = bytearray((self.folder / "t.etch").read_bytes())
        content[len(content) // BLOCK_BYTES // 2 * BLOCK_BYTES + 500] ^= 1
        self.write("t.etch", bytes(content))
        self.assertIn("checksum", self.etch("summary", "t.etch").stderr)
        self.assertEqual(self.etch("summary", "t.etch", "--last", "1us").stderr, "")
