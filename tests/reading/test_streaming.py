"""convert and diff go through a recording that is larger than their memory."""

import csv
import io

from harness import EtchTest

SPAN_COUNT = 120000
BUDGET = ("--max-memory", "6M")


class Streaming(EtchTest):
    """The budget is too small for the columns of the whole trace."""

    def setUp(self):
        super().setUp()
        self.program("reading_subject", "requests", SPAN_COUNT // 2, ETCH_OUTPUT="t.etch")

    def convert(self, form, *options):
        return self.etch("convert", "t.etch", "--format", form, "-o", "-", *options)

    def test_folded_stacks(self):
        lines = self.convert("folded", *BUDGET).stdout.splitlines()
        self.assertEqual(sorted(lines), sorted(self.convert("folded").stdout.splitlines()))
        self.assertEqual(len(lines), 3)

    def test_csv_rows_keep_their_parents(self):
        def family(*options):
            rows = list(csv.DictReader(io.StringIO(self.convert("csv", *options).stdout)))
            starts = {row["id"]: row["start_ns"] for row in rows}
            self.assertEqual(len(starts), SPAN_COUNT + 1)
            return sorted((r["start_ns"], r["args"], starts.get(r["parent_id"], "")) for r in rows)

        self.assertEqual(family(*BUDGET), family())

    def test_traces_keep_every_span(self):
        for ending in ("etch", "json", "pftrace"):
            self.etch("convert", "t.etch", "-o", f"copy.{ending}", *BUDGET)
            found, expected = (self.ask("summary", name) for name in (f"copy.{ending}", "t.etch"))
            figures = ("name", "count", "total_ns", "self_ns")
            self.assertEqual(
                [[row[key] for key in figures] for row in found["spans"]],
                [[row[key] for key in figures] for row in expected["spans"]],
            )

    def test_diff_sees_every_span(self):
        whole = self.ask("diff", "t.etch", "t.etch")["changes"]
        self.assertTrue(whole)
        self.assertEqual(self.ask("diff", "t.etch", "t.etch", *BUDGET)["changes"], whole)
