"""etch convert: formats, cutting and merging, and what happens to the output file."""

import csv
import io
import json
import os
import stat
import subprocess
import unittest

from harness import ETCH, EtchTest, span

TRACE = [span("outer", 0, 100, user={"id": 7}), span("inner", 10, 30), span("other", 200, 5, tid=2)]
COUNTS = {"outer": 1, "inner": 1, "other": 1}


def thread_name(tid, name):
    return dict(ph="M", name="thread_name", pid=1, tid=tid, args={"name": name})


def request(pid, begin, end):
    shared = dict(cat="app", name="request", id="0x1", pid=pid, tid=pid)
    return [dict(shared, ph="b", ts=begin), dict(shared, ph="e", ts=end)]


class ConvertTest(EtchTest):
    def converted(self, events, format_name, *options):
        self.write("in.json", events)
        return self.etch("convert", "in.json", "--format", format_name, "-o", "-", *options)

    def events(self, events, *options):
        return json.loads(self.converted(events, "json", *options).stdout)["traceEvents"]

    def rows(self, events):
        return list(csv.DictReader(io.StringIO(self.converted(events, "csv").stdout)))

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())


class FormatTest(ConvertTest):
    def test_the_ending_chooses_format_and_compression(self):
        self.write("in.json", TRACE)
        for name, start in (("a.json", b"{"), ("a.JSON.gz", b"\x1f\x8b"), ("a.pftrace.zst", b"(")):
            self.etch("convert", "in.json", "-o", name)
            self.assertTrue((self.folder / name).read_bytes().startswith(start))
            self.assertEqual(self.counts(name), COUNTS)

    def test_an_unknown_format_lists_the_known(self):
        self.write("in.json", TRACE)
        self.assertIn("folded", self.etch("convert", "in.json", "-o", "a.txt", status=2).stderr)
        self.assertEqual(self.names(), ["in.json"])

    def test_json_has_exact_times_and_the_values_on_the_span(self):
        text = (
            '[{"ph":"B","name":"a","ts":1790000000000000.001,"args":{"x":1}},'
            '{"ph":"E","ts":1790000000000000.011,"args":{"y":2.0}}]'
        )
        output = self.converted(text, "json").stdout
        self.assertIn('"ts":1790000000000000.001', output)
        self.assertIn('"dur":0.01,"args":{"x":1,"y":2.0}', output)

    def test_a_derived_snapshot_names_its_base_type(self):
        shared = dict(cat="app", pid=1, tid=1, id="0x10")
        events = self.events(
            [
                dict(shared, ph="N", name="Base", ts=1),
                dict(shared, ph="O", name="Derived", ts=2, args={"snapshot": {"size": 3}}),
                dict(shared, ph="D", name="Base", ts=3),
            ]
        )
        events = [event for event in events if "etch_echo" not in event]
        self.assertEqual([event["ph"] for event in events], ["N", "O", "D"])
        self.assertEqual(events[1]["args"], {"snapshot": {"base_type": "Base", "size": 3}})

    def test_a_plain_link_is_plain_flow_events(self):
        flow = dict(cat="app", name="post", id=1, pid=1)
        ends = [dict(flow, ph="s", tid=1, ts=20), dict(flow, ph="f", bp="e", tid=2, ts=201)]
        output = self.converted(TRACE + ends, "json").stdout
        self.assertEqual([e["ph"] for e in json.loads(output)["traceEvents"]][-2:], ["s", "f"])
        self.assertNotIn("etch_", output)

    def test_folded_stacks_hold_self_time(self):
        events = [*TRACE, span("inner", 50, 10), span("a;b\n", 300, 1), *request(1, 0, 9)]
        self.assertEqual(
            sorted(self.converted(events, "folded").stdout.splitlines()),
            ["a:b\\n 1000", "other 5000", "outer 60000", "outer;inner 40000"],
        )

    def test_folded_stacks_have_a_greatest_depth_and_keep_all_time(self):
        done = self.converted([span("f", i, 3000 - 2 * i) for i in range(1500)], "folded")
        lines = done.stdout.splitlines()
        self.assertEqual(len(lines), 1000)
        self.assertEqual(sum(int(line.split()[-1]) for line in lines), 3000 * 1000)
        self.assertIn("500 frames", done.stderr)

    def test_csv_has_a_row_for_each_event(self):
        counter = dict(ph="C", name="heap", pid=1, ts=5, args={"used": -2.5})
        outer, inner, _, sample = self.rows([*TRACE, counter])
        self.assertEqual(json.loads(outer["args"]), {"user": {"id": 7}})
        self.assertEqual((inner["start_ns"], inner["duration_ns"]), ("10000", "30000"))
        self.assertEqual(inner["parent_id"], outer["id"])
        self.assertEqual((sample["name"], sample["value"]), ("heap used", "-2.5"))

    def test_csv_text_stays_text(self):
        names = ["=1+1", " @x", 'a,"b"', "\x1b[2J\r"]
        rows = self.rows([span(name, i, 1) for i, name in enumerate(names)])
        self.assertEqual([r["name"] for r in rows], ["'=1+1", "' @x", 'a,"b"', "\\x1b[2J\\x0d"])


class CutAndMergeTest(ConvertTest):
    def test_a_window_keeps_what_overlaps_it(self):
        events = self.events(TRACE, "--from", "5us", "--to", "100us")
        self.assertEqual(
            [(event["name"], event["ts"]) for event in events], [("outer", 0), ("inner", 10)]
        )

    def test_other_threads_leave_no_names(self):
        events = self.events([*TRACE, thread_name(1, "main"), thread_name(2, "io")], "--thread=io")
        self.assertEqual({event["tid"] for event in events}, {2})

    def test_an_empty_selection_is_told(self):
        self.assertIn("matches no event", self.converted(TRACE, "json", "--name", "nil").stderr)

    def test_files_that_use_one_async_id_stay_apart(self):
        self.write("a.json", request(1, 0, 10))
        self.write("b.json", request(2, 5, 30))
        self.etch("convert", "a.json", "b.json", "-o", "both.json")
        (row,) = self.ask("summary", "both.json")["spans"]
        self.assertEqual((row["min_ns"], row["max_ns"]), (10000, 25000))


class OutputFileTest(ConvertTest):
    def setUp(self):
        super().setUp()
        self.source = self.write("in.json", TRACE)

    def test_a_failed_read_leaves_the_old_file(self):
        old = self.write("out.json", "old")
        self.etch("convert", "in.json", self.write("bad.json", "{}"), "-o", old, status=2)
        self.assertEqual(old.read_text(), "old")
        self.assertEqual(self.names(), ["bad.json", "in.json", "out.json"])

    def test_a_failed_write_leaves_no_file(self):
        self.write("in.json", [span("a", i, 1) for i in range(1000)])
        script = 'ulimit -f 1; exec "$0" convert in.json -o out.json'
        self.assertIn("out.json", self.execute("sh", "-c", script, ETCH, status=2).stderr)
        self.assertEqual(self.names(), ["in.json"])

    def test_a_missing_folder_is_named(self):
        self.assertIn(
            "no/a.csv", self.etch("convert", "in.json", "-o", "no/a.csv", status=2).stderr
        )

    def test_an_input_is_replaced_only_by_the_same_trace(self):
        self.etch("convert", "in.json", "--name", "inner", "-o", "in.json", status=2)
        self.etch("convert", "in.json", "--format", "csv", "-o", "in.json", status=2)
        self.etch("convert", "in.json", "-o", "in.json")
        self.assertEqual(self.counts("in.json"), COUNTS)

    def test_a_private_input_makes_a_private_output(self):
        self.source.chmod(0o600)
        self.etch("convert", "in.json", "-o", "out.json")
        self.assertEqual(stat.S_IMODE((self.folder / "out.json").stat().st_mode), 0o600)

    def test_a_link_is_written_through(self):
        target = self.write("target.json", "old")
        (self.folder / "link.json").symlink_to(target)
        self.etch("convert", "in.json", "-o", "link.json")
        self.assertTrue((self.folder / "link.json").is_symlink())
        self.assertEqual(self.counts(target), COUNTS)

    def test_standard_output_by_name_appends_where_the_shell_says(self):
        log = self.write("log", "before\n")
        script = '"$0" convert in.json --format folded -o /dev/stdout >> log'
        self.execute("sh", "-c", script, ETCH)
        self.assertTrue(log.read_text().startswith("before\nouter "))

    def test_a_fifo_stays_a_fifo(self):
        fifo = self.folder / "pipe.folded"
        os.mkfifo(fifo)
        reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.etch("convert", "in.json", "-o", fifo)
        self.assertIn(b"outer;inner", os.read(reader, 4096))
        self.assertTrue(fifo.is_fifo())

    def test_a_closed_pipe_is_quiet(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        argv = [ETCH, "convert", self.source, "--format", "json", "-o", "-"]
        done = subprocess.run(argv, stdout=writer, stderr=subprocess.PIPE, check=False)
        self.assertEqual(done.stderr, b"")
        self.assertNotEqual(done.returncode, 0)


if __name__ == "__main__":
    unittest.main()
