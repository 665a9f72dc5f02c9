"""etch record --gc on real runtimes, against their own counters. Absent ones are skipped."""

import gzip
import json
import shutil
import sys
import unittest

from harness import BUILD, EtchTest

# A sanitized build preloads its sanitizer into runtimes that were not built for it.
FOREIGN = dict(ASAN_OPTIONS="verify_asan_link_order=0:detect_leaks=0:handle_segv=0")
# Node does not survive that.
PLAIN_NODE = ("env", "-u", "LD_PRELOAD", "node")

PYTHON = """
import gc, json, os, sys, time
garbage = [[] for _ in range(50000)]
before_ns = time.monotonic_ns()
gc.collect()
after_ns = time.monotonic_ns()
gc.disable()
print(json.dumps(dict(pid=os.getpid(), before_ns=before_ns, after_ns=after_ns, path=sys.path)))
sys.stdout.flush()
os.kill(os.getpid(), 9)
"""

PYTHON_WITH_SPANS = """
import ctypes, gc, sys
garbage = [[] for _ in range(300000)]
gc.disable()
host = ctypes.PyDLL(sys.argv[1])
for n in range(200):
    host.run_in_request(ctypes.PYFUNCTYPE(ctypes.c_int)(gc.collect if n % 20 == 9 else int))
"""

NODE = """
const { Worker, isMainThread } = require("worker_threads");
for (let i = 0; i < (isMainThread ? 2 : 3); i++) gc();
if (isMainThread) new Worker(__filename).on("exit", () => console.log(process.pid));
"""

JAVA = """
import java.lang.management.*;
public class Main {
    public static void main(String[] arguments) {
        System.gc();
        System.gc();
        long count = 0;
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            count += bean.getCollectionCount();
        }
        System.out.println(count);
    }
}
"""

GO = """
package main
import ("fmt"; "os"; "runtime")
func main() {
    runtime.GC()
    fmt.Fprintln(os.Stderr, "my own line")
    runtime.GC()
    var stats runtime.MemStats
    runtime.ReadMemStats(&stats)
    fmt.Println(stats.NumGC)
}
"""

# Writes a line in pieces as Go does, with a message of its own in the middle.
LIKE_GO = r"""
import os, re
for n in (1, 2):
    line = f"gc {n} @0.00{n}s 3%: 0.25+0.5+0.012 ms clock, 0+0/2/0+0 ms cpu, 2->2->1 MB, 2 P\n"
    for i, piece in enumerate(re.findall(r"[\d.]+|\n|[^\d\n]+", line)):
        os.write(2, piece.encode())
        if i == 7:
            os.write(2, b"my own line\n")
os.write(2, b"gc ")
os.write(2, b"is")
os.write(2, b"\n")
print(os.getpid())
"""


def needs(program):
    return unittest.skipUnless(shutil.which(program), f"{program} is not installed")


class RecordGc(EtchTest):
    def record(self, *argv, output="t.etch", status=0, **variables):
        """Also checks that no log is left."""
        scratch = self.folder / "scratch"
        scratch.mkdir(exist_ok=True)
        variables.update(FOREIGN, TMPDIR=str(scratch))
        done = self.etch("record", "--gc", "-o", output, "--", *argv, status=status, **variables)
        self.assertEqual(list(scratch.glob("etch-*")), [])
        report = self.ask("gc", output)
        self.assertEqual(report["warnings"], [])
        return done, report

    def collector(self, report, name):
        (found,) = [each for each in report["collectors"] if each["name"] == name]
        return found

    def test_python_is_on_the_traces_clock_even_if_it_is_killed(self):
        done, report = self.record("sh", "-c", '"$0" -c "$1"; true', sys.executable, PYTHON)
        facts = json.loads(done.stdout)
        self.assertEqual(self.collector(report, "cpython")["pid"], facts["pid"])
        query = "select ts, ts + dur from slice where name = 'gc.pause' order by ts desc limit 1"
        ((start_ns, end_ns),) = self.ask("sql", "t.etch", query)["rows"]
        self.assertTrue(facts["before_ns"] < start_ns < end_ns < facts["after_ns"])
        self.assertFalse([entry for entry in facts["path"] if "python-gc" in entry])

    def test_explain_blames_a_logged_pause(self):
        self.record(sys.executable, "-c", PYTHON_WITH_SPANS, BUILD / "lib/libgc_request_host.so")
        causes = self.ask("explain", "t.etch", "request", "--worst", "10")["causes"]
        self.assertEqual(causes[0]["kind"], "gc")

    def test_pythons_own_sitecustomize_still_runs(self):
        self.write("own/sitecustomize.py", "MARK = 'own'\n")
        program = "import gc, sitecustomize; gc.collect(); print(sitecustomize.MARK)"
        done, report = self.record(sys.executable, "-c", program, PYTHONPATH="own")
        self.assertEqual((done.stdout, len(report["collectors"])), ("own\n", 1))

    def test_a_compressed_trace_gets_them_too(self):
        _, report = self.record(sys.executable, "-c", "import gc; gc.collect()", output="t.etch.gz")
        self.assertGreater(self.collector(report, "cpython")["cycles"], 0)
        self.assertEqual(gzip.decompress((self.folder / "t.etch.gz").read_bytes())[1:5], b"ETCH")

    @needs("node")
    def test_node_and_its_worker(self):
        done, report = self.record(*PLAIN_NODE, "--expose-gc", self.write("main.js", NODE))
        found = sorted((each["forced_cycles"], each["pid"]) for each in report["collectors"])
        self.assertEqual(found, [(2, int(done.stdout)), (3, int(done.stdout))])

    @needs("node")
    def test_node_keeps_the_lines_that_the_user_asked_for(self):
        done, report = self.record(*PLAIN_NODE, "--expose-gc", "--trace-gc", "-e", "gc()")
        self.assertIn("testing", done.stdout)
        self.assertEqual(self.collector(report, "v8")["forced_cycles"], 1)

    @needs("javac")
    def test_java(self):
        self.execute("javac", self.write("Main.java", JAVA))
        done, report = self.record("java", "-XX:+UseSerialGC", "Main")
        collector = self.collector(report, "Serial")
        self.assertEqual((collector["cycles"], collector["forced_cycles"]), (int(done.stdout), 2))

    @needs("go")
    def test_go(self):
        self.execute("go", "build", "-o", "main", self.write("main.go", GO))
        done, report = self.record("./main")
        self.assertEqual(self.collector(report, "go")["cycles"], int(done.stdout))
        self.assertRegex(done.stderr, r"^my own line\netch: wrote [^\n]*\n$")

    def test_only_gos_lines_are_taken_from_standard_error(self):
        done, report = self.record(sys.executable, "-I", "-c", LIKE_GO, GODEBUG="gctrace=1")
        collector = self.collector(report, "go")
        self.assertEqual(collector["pid"], int(done.stdout))
        self.assertEqual(collector["pauses"]["total_ns"], 2 * 262000)
        self.assertRegex(done.stderr, r"^my own line\nmy own line\ngc is\netch: wrote [^\n]*\n$")
