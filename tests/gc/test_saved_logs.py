"""Each runtime's log, as container platforms, log stores and people save it."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import struct
import tarfile
import zipfile

from sample_logs import CYCLES, LOGS, LogTest, go, jvm, paused_ns, text_of

STAMPED = {name: log for name, log in LOGS.items() if name != "cpython"}


def stamp(i):
    return f"2026-03-14T09:{i // 60:02}:{i % 60:02}.250000000Z"


def csv_row(*cells):
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow(cells)
    return row.getvalue()


# Each is given a line's number, its source and its text.
NAMING_FORMS = {
    "compose": lambda i, who, line: f"{who}  | {line}",
    "compose in colour": lambda i, who, line: f"\x1b[36m{who}  |\x1b[0m {line}",
    "kubectl --prefix": lambda i, who, line: f"[pod/{who}/app] {stamp(i)} {line}",
    "stern": lambda i, who, line: f"{who} app {line}",
    "journalctl": lambda i, who, line: f"Mar 14 09:26:{i % 60:02} {who} app[41]: {line}",
    "heroku": lambda i, who, line: f"{stamp(i)} app[{who}]: {line}",
    "aws logs tail": lambda i, who, line: f"{stamp(i)} ecs/app/{who} {line}",
    "grep -Hn": lambda i, who, line: f"{who}.log:{i + 1}:{line}",
    "fluent bit": lambda i, who, line: json.dumps(
        {"date": 1773480360.5 + i, "log": line, "kubernetes": {"pod_name": who}}
    ),
    "journal as JSON": lambda i, who, line: json.dumps(
        {"__CURSOR": f"s=ab;i={i:x}", "_HOSTNAME": who, "MESSAGE": line, "_PID": "41"}
    ),
    "logfmt": lambda i, who, line: f'time="{stamp(i)}" level=info msg="{line}" pod="{who}"',
    "logfmt, bare": lambda i, who, line: f'ts={stamp(i)} level=info msg="{line}" pod={who}',
    "a suffix": lambda i, who, line: f"{line} host={who} env=prod",
}
FORMS = {
    **NAMING_FORMS,
    "cri": lambda i, who, line: f"{stamp(i)} stdout F {line}",
    "docker": lambda i, who, line: json.dumps(
        {"log": line + "\n", "stream": "stdout", "time": stamp(i)}
    ).replace(">", "\\u003e"),
    "JSON in JSON": lambda i, who, line: json.dumps({"log": json.dumps({"msg": line}) + "\n"}),
    "a logger": lambda i, who, line: f"09:26:{i % 60:02}.123 [pool-1-thread-{i % 3}] INFO - {line}",
    "a wrapper": lambda i, who, line: f"INFO   | jvm 1    | 2026/03/14 09:26:{i % 60:02} | {line}",
    "a CI job": lambda i, who, line: f"build\tRun tests\t{stamp(i)} {line}",
    "a mail": lambda i, who, line: f"> {line}",
    "line numbers": lambda i, who, line: f"{i + 1:6}\t{line}",
}


def saved(form, lines, who="web-1"):
    return [form(i, who, line) for i, line in enumerate(lines)]


class SavedLogs(LogTest):
    def assert_runs(self, report, *expected):
        """Each is a run's cycles and time paused."""
        found = [(c["cycles"], c["pauses"]["total_ns"]) for c in report["collectors"]]
        self.assertEqual((sorted(found), self.kinds(report)), (sorted(expected), []))

    def assert_whole(self, content):
        self.assert_runs(self.report(content), (CYCLES, paused_ns()))

    def each(self, logs, check):
        for name, log in logs.items():
            with self.subTest(runtime=name):
                check(log)

    def test_prefixes_suffixes_and_wrappings(self):
        for name, form in FORMS.items():
            with self.subTest(form=name):
                self.each(LOGS, lambda log, form=form: self.assert_whole(saved(form, log())))

    def test_replicas_are_told_apart(self):
        def check(log, form):
            pairs = zip(saved(form, log(1), "web-1"), saved(form, log(2), "web-2"), strict=True)
            report = self.report([line for pair in pairs for line in pair])
            self.assert_runs(report, (CYCLES, paused_ns(1)), (CYCLES, paused_ns(2)))

        for name, form in NAMING_FORMS.items():
            with self.subTest(form=name):
                self.each(LOGS, lambda log, form=form: check(log, form))

    def test_a_table_with_the_newest_row_first(self):
        def check(log):
            rows = [csv_row(stamp(i), "web-1", line) for i, line in enumerate(log())]
            self.assert_whole(["@timestamp,@logStream,@message", *reversed(rows)])

        self.each(LOGS, check)

    def test_a_whole_json_document(self):
        def check(log):
            events = [{"timestamp": 1773480360000 + i, "message": m} for i, m in enumerate(log())]
            for indent in (None, 4):
                self.assert_whole(json.dumps({"events": events}, indent=indent))
                self.assert_whole(json.dumps(events, indent=indent))

        self.each(LOGS, check)

    def test_rows_in_no_order_are_sorted_by_their_stamps(self):
        def check(log):
            lines = saved(FORMS["docker"], log())
            random.Random(1).shuffle(lines)
            self.assert_whole(lines)

        self.each(LOGS, check)

    def test_the_programs_own_output_in_between(self):
        own = [
            "[main] INFO App - started [ok] in 1.5 secs",
            '{"level":"info","msg":"gc: nothing to do"}',
            "[2026-03-14 09:26:00.589][info][app] GC is fine",
            "\tat com.example.Main.run(Main.java:4)",
        ]
        self.each(
            LOGS,
            lambda log: self.assert_whole(
                [text for i, line in enumerate(log()) for text in (own[i % 4], line)]
            ),
        )

    def test_a_line_that_the_program_left_unfinished(self):
        def check(log):
            lines = log()
            lines[3] = "loading..." + lines[3]
            self.assert_whole(lines)

        self.each(LOGS, check)

    def test_lines_reversed_doubled_or_overlapping(self):
        def check(log):
            self.assert_whole(log()[::-1])
            self.assert_whole([line for line in log() for _ in range(2)])
            third = len(log()) // 3
            self.assert_whole(log()[: 2 * third] + log()[third:])

        self.each(STAMPED, check)

    def test_a_restart_is_another_run(self):
        expected = [(CYCLES, paused_ns(step)) for step in (1, 2)]
        self.each(STAMPED, lambda log: self.assert_runs(self.report(log(1) + log(2)), *expected))

    def test_runs_that_differ_only_in_their_dates(self):
        lines = [f"[2026-03-{day}T09:00:00.000+0000]{line}" for day in (14, 15) for line in jvm()]
        self.assert_runs(self.report(lines), *[(CYCLES, paused_ns())] * 2)

    def test_a_log_of_many_blocks_keeps_its_form_and_line_numbers(self):
        """Blocks are shared out among the cores."""
        lines = [line for first in range(0, 30000, CYCLES) for line in go(first=first)]
        rows = ["host,message", *(csv_row(f"web-{n}", line) for line in lines for n in (1, 2))]
        rows[-1] = rows[-1][:40]
        for ending in ("\n", "\r\n", "\r"):
            done = self.etch("gc", self.write("gc.csv", ending.join(rows)))
            self.assertRegex(
                done.stdout,
                r"(?s)web-1.* 30,000 .*web-2.* 29,999 |web-2.* 29,999 .*web-1.* 30,000 ",
            )
            self.assertIn(f"line {len(rows)}: a GC line cannot be read", done.stderr)

    def test_rotated_files_are_one_run_in_any_order(self):
        def check(log):
            parts = {"gc.log.2.gz": 0, "gc.log.10": CYCLES, "gc.log": 2 * CYCLES}
            for name, first in parts.items():
                content = text_of(log(first=first)).encode()
                self.write(f"logs/{name}", gzip.compress(content) if "gz" in name else content)
            whole = (3 * CYCLES, sum(paused_ns(first=first) for first in parts.values()))
            self.assert_runs(self.ask("gc", "logs"), whole)
            self.assert_runs(self.ask("gc", *(f"logs/{name}" for name in sorted(parts))), whole)
            self.assert_runs(self.report(log(first=24) + log(first=0) + log(first=12)), whole)

        self.each(LOGS, check)

    def test_a_hole_of_zeroes(self):
        self.each(LOGS, lambda log: self.assert_whole(bytes(300000) + text_of(log()).encode()))

    def test_a_gap_in_the_numbering_is_told(self):
        for log in (jvm, go):
            (warning,) = self.report(log() + log(first=CYCLES + 5))["warnings"]
            self.assert_has(warning, kind="gc_cycles_missing", count=5)


class Archives(LogTest):
    LOG = text_of(jvm()).encode()

    def test_compression(self):
        raw_block = struct.pack("<I", len(self.LOG) << 3 | 1)[:3] + self.LOG
        skippable_frame = struct.pack("<II", 0x184D2A50, 4) + b"size"
        zstd = skippable_frame + b"\x28\xb5\x2f\xfd\x00\x58" + raw_block
        for content in (lzma.compress(self.LOG), bz2.compress(self.LOG), zstd):
            self.assertEqual(self.collector(content)["pauses"]["total_ns"], paused_ns())

    def test_an_archive_is_read_as_a_directory(self):
        members = {"logs/gc.log.0": self.LOG, "logs/._gc.log.0": b"\0\5", "README": b"hello\n"}
        members["logs/gc.log"] = gzip.compress(text_of(jvm(first=CYCLES)).encode())
        with (
            zipfile.ZipFile(self.folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as zipped,
            tarfile.open(self.folder / "a.tgz", "w:gz") as tarred,
        ):
            for name, content in members.items():
                zipped.writestr(name, content)
                tarred.add(self.write(name, content), name)
        for archive in ("a.zip", "a.tgz"):
            report = self.ask("gc", archive)
            self.assertEqual([c["cycles"] for c in report["collectors"]], [2 * CYCLES])
            self.assertEqual(self.kinds(report), ["unreadable"])

    def test_a_cut_archive_gives_what_came_before(self):
        log = text_of(line for first in range(0, 6000, CYCLES) for line in go(first=first))
        whole = lzma.compress(log.encode())
        report = self.report(whole[: len(whole) // 2])
        self.assertIn("damaged_stream", self.kinds(report))
        self.assertGreater(len(report["cycles"]), 100)
