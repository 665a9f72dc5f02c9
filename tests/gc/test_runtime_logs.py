"""What each runtime's log says: Go, Node, CPython, Java 8, and the JVM's costs beside pauses."""

from sample_logs import MS, LogTest

MIB = 1 << 20


class Go(LogTest):
    LINE = (
        "gc 1 @0.900s 3%: 2.0+96+2.0 ms clock, 8.0+120/96/48+8.0 ms cpu, 22->25->12 MB, "
        "24 MB goal, 0 MB stacks, 0 MB globals, 4 P"
    )

    def test_every_figure_of_a_line(self):
        report = self.report([self.LINE + " (forced)"])
        self.assert_has(
            report["cycles"][0],
            pauses_ns=[2 * MS, 2 * MS],
            start_ns=900 * MS,
            duration_ns=100 * MS,
            forced=True,
            heap_before_bytes=22 * MIB,
            heap_after_bytes=12 * MIB,
            freed_bytes=13 * MIB,
        )
        self.assert_has(
            report["collectors"][0], concurrent_ns=96 * MS, incremental_ns=120 * MS, cpu_ns=280 * MS
        )

    def test_assists_are_shared_among_the_running_goroutines(self):
        """Of 4 processors, 2.5 ran goroutines, so each of those lost 120 / 2.5 ms."""
        collector = self.collector([self.LINE])
        self.assertAlmostEqual(collector["cost_share"], 0.052, places=5)
        self.assertEqual(collector["paused_share"], 0.004)

    def test_a_line_that_other_output_broke_is_told(self):
        report = self.report([self.LINE, "gc 2 @1.000s 3%: 0.1+listening on :80"])
        self.assertEqual((len(report["cycles"]), self.kinds(report)), (1, ["gc_line_unreadable"]))


class Node(LogTest):
    def test_the_lines_of_several_releases(self):
        lines = [
            "100 ms: Scavenge 2.0 (6.0) -> 1.5 (7.0) MB, 1.5 / 0.0 ms  allocation failure",
            "200 ms: Mark-sweep 9.0 (12.0) -> 4.0 (12.0) MB, 3.0 / 0.0 ms  "
            "(average mu = 1.000, current mu = 1.000) testing GC in old space requested",
            "300 ms: Scavenge (during sweeping) 3.0 (5.9) -> 3.5 (5.9) MB, pooled: 0.0 "
            "MB, 0.11 / 0.00 ms (average mu = 0.929, current mu = 0.929) task; ",
        ]
        found = [
            (c["kind"], c["cause"], c["forced"], c["pauses_ns"], c["freed_bytes"])
            for c in self.report([f"[7:0x2b60a0]  {line}" for line in lines])["cycles"]
        ]
        expected = [
            ("Scavenge", "allocation failure", False, [1500000], MIB // 2),
            ("Mark-sweep", "testing", True, [3 * MS], 5 * MIB),
            ("Scavenge (during sweeping)", "task", False, [110000], -MIB // 2),
        ]
        self.assertEqual(found, expected)

    def test_marking_steps_are_cost(self):
        line = (
            "[7:0x358b70d0] 1000 ms: Mark-Compact 88.1 (120.0) -> 17.0 (54.0) MB, 20.00 / 0.00 ms  "
            "(+ 180.0 ms in 21 steps since start of marking, biggest step 9.0 ms, walltime since "
            "start of marking 420 ms) (average mu = 0.885, current mu = 0.944) task; reason"
        )
        collector = self.collector([line])
        self.assert_has(collector, pid=7, incremental_ns=180 * MS, paused_share=0.02)
        self.assertAlmostEqual(collector["cost_share"], 0.2, places=5)

    def test_each_isolate_is_a_collector(self):
        line = "[7:0x{}] {} ms: Scavenge 2.0 (6.0) -> 1.5 (7.0) MB, 1.0 / 0.0 ms  task;"
        lines = [line.format(*each) for each in (("a0000", 900), ("b0000", 10), ("a0000", 950))]
        self.assertEqual(sorted(c["cycles"] for c in self.report(lines)["collectors"]), [1, 2])


class CPython(LogTest):
    LINES = (
        "gc: collecting generation 2...",
        "gc: objects in each generation: 7 0 4730",
        "gc: done, 306 unreachable, 6 uncollectable, 0.0250s elapsed",
    )

    def test_with_no_clock_there_are_no_shares(self):
        report = self.report([*self.LINES, *self.LINES])
        self.assert_has(
            report["cycles"][1], kind="generation 2", pauses_ns=[25 * MS], freed_objects=300
        )
        self.assert_has(report["collectors"][0], cycles=2, cost_share=None, mmu=None)

    def test_a_log_stores_stamps_are_a_clock(self):
        times = ("00.100", "00.101", "00.125", "00.325", "00.326", "00.350")
        lines = [
            f"2026-03-14T09:26:{t}Z {line}" for t, line in zip(times, self.LINES * 2, strict=True)
        ]
        self.assertEqual(self.collector(lines)["cost_share"], 0.2)


class Java8(LogTest):
    TIMES = " [Times: user=0.02 sys=0.01, real=0.01 secs]"

    def cycles(self, lines):
        report = self.report(lines)
        self.assertEqual(self.kinds(report), [])
        found = [(c["kind"], c["cause"], c["pauses_ns"]) for c in report["cycles"]]
        return report["collectors"][0]["name"], found

    def test_parallel(self):
        lines = [
            "1.000: [GC (Allocation Failure) [PSYoungGen: 900K->100K(999K)] 1900K->1300K(4000K), "
            "0.0100000 secs]" + self.TIMES,
            "2.000: [Full GC (System.gc()) [PSYoungGen: 100K->0K(999K)] [ParOldGen: 1200K->500K"
            "(3000K)] 1300K->500K(4000K), [Metaspace: 27K->27K(1056K)], 0.0400000 secs]",
        ]
        report = self.report(lines)
        young, full = report["cycles"]
        self.assert_has(young, start_ns=1000 * MS, freed_bytes=600 << 10, promoted_bytes=200 << 10)
        self.assert_has(full, forced=True, pauses_ns=[40 * MS], heap_after_bytes=500 << 10)
        self.assert_has(report["collectors"][0], name="Parallel", cpu_ns=30 * MS)

    def test_a_young_collection_that_became_full_is_one_pause(self):
        line = (
            "1,000: [GC (Allocation Failure) 1,000: [DefNew: 9K->9K(9K), 0,0020000 secs]1,002: "
            "[Tenured: 20K->8K(20K), 0,0300000 secs] 29K->8K(29K), 0,0330000 secs]"
        )
        self.assertEqual(self.cycles([line]), ("Serial", [("Full", "Allocation Failure", [33e6])]))

    def test_a_cms_cycle_with_a_step_inside_a_young_pause(self):
        lines = [
            "1.000: [GC (CMS Initial Mark) [1 CMS-initial-mark: 9K(20K)] 12K(29K), 0.0010000 secs]",
            "1.001: [CMS-concurrent-mark-start]",
            "1.100: [GC (Allocation Failure) 1.100: [ParNew1.101: [CMS-concurrent-mark: "
            "0.090/0.100 secs]" + self.TIMES,
            ": 9K->1K(9K), 0.0040000 secs] 18K->11K(29K), 0.0050000 secs]" + self.TIMES,
            "1.200: [GC (CMS Final Remark) [YG occupancy: 3 K (9 K)]1.200: [Rescan (parallel) , "
            "0.0015000 secs][1 CMS-remark: 9K(20K)] 12K(29K), 0.0020000 secs]",
        ]
        expected = [
            ("Concurrent Mark Cycle", None, [1 * MS, 2 * MS]),
            ("Young", "Allocation Failure", [5 * MS]),
        ]
        self.assertEqual(self.cycles(lines), ("CMS", expected))

    def test_g1(self):
        lines = [
            "1.000: [GC pause (G1 Humongous Allocation) (young) (initial-mark), 0.0030000 secs]",
            "   [Parallel Time: 2.5 ms, GC Workers: 2]",
            "      1.001: [GC Worker Start (ms): Min: 1000.4, Avg: 1000.4, Max: 1000.5, Diff: 0.1]",
            "   [Eden: 8.0M(8.0M)->0.0B(8.0M) Heap: 30.0M(64.0M)->23.0M(64.0M)]",
            "1.050: [GC concurrent-mark-end, 0.0400000 secs]",
            "1.051: [GC remark 1.051: [GC ref-proc, 0.0001000 secs], 0.0010000 secs]",
            "1.053: [GC cleanup 24M->20M(64M), 0.0005000 secs]",
            "2.000: [GC pause (G1 Evacuation Pause) (mixed) 30M->10M(64M), 0.0070000 secs]",
        ]
        expected = [
            ("Young (Concurrent Start)", "G1 Humongous Allocation", [3 * MS]),
            ("Concurrent Mark Cycle", "G1 Humongous Allocation", [MS, MS // 2]),
            ("Young (Mixed)", "G1 Evacuation Pause", [7 * MS]),
        ]
        self.assertEqual(self.cycles(lines), ("G1", expected))
        self.assert_has(self.collector(lines), freed_bytes=31 * MIB, concurrent_ns=40 * MS)

    def test_other_flags_may_print_inside_a_pause(self):
        for inserted in ("TLAB: gc thread: 0x7f2f [id: 27] desired_size: 1024KB", "Some new flag"):
            lines = [
                f"1.000: [GC {inserted}",
                "1.000: [ParNew: 9K->1K(9K), 0.0040000 secs] 18K->11K(29K), 0.0050000 secs]",
            ]
            self.assertEqual(self.cycles(lines), ("CMS", [("Young", None, [5 * MS])]))

    def test_the_way_to_a_safepoint_is_cost(self):
        lines = [
            "0.900: [GC (Allocation Failure)  18K->11K(29K), 0.1000000 secs]",
            "1.000: Total time for which application threads were stopped: 0.6000000 seconds, "
            "Stopping threads took: 0.5000000 seconds",
        ]
        self.assert_has(
            self.collector(lines), safepoint_ns=500 * MS, cost_share=0.6, paused_share=0.1
        )


class BesidePauses(LogTest):
    START = "[0.000s][info][gc] Using G1"
    PAUSE = "[1.000s][info][gc] GC(0) Pause Full ({}) 9M->1M(64M) 10.000ms"
    SAFEPOINT = (
        '[{}s][info][safepoint] Safepoint "{}", Time since last: 1 ns, Reaching safepoint: '
        "790000000 ns, At safepoint: 10000000 ns, Total: 800000000 ns"
    )

    def test_only_a_collectors_safepoint_is_its_cost(self):
        lines = [self.START, self.PAUSE.format("System.gc()")]
        lines += [self.SAFEPOINT.format(1, "G1CollectFull"), self.SAFEPOINT.format(2, "ThreadDump")]
        collector = self.collector(lines, "--window", "1s")
        self.assert_has(collector, cost_share=0.4, paused_share=0.005, safepoint_ns=790 * MS)
        self.assertAlmostEqual(collector["mmu"][0]["value"], 0.2)
        self.assertIn("chiefly in the way to safepoints", collector["verdict"][0]["text"])

    def test_a_tool_forces_a_collection_too(self):
        causes = {"Diagnostic Command": 1, "Heap Inspection Initiated GC": 1, "Ergonomics": 0}
        for cause, count in causes.items():
            self.assertEqual(self.collector([self.PAUSE.format(cause)])["forced_cycles"], count)

    def test_phases_add_up_alike_whether_or_not_the_reader_sums_them(self):
        """It sums them unless a window is selected."""
        lines = [self.START]
        for n, cause in enumerate(("Ergonomics", "System.gc()", "Ergonomics")):
            lines.append(
                f"[{n + 1}s][info][gc,phases] GC({n}) Phase 1: Mark live objects {n + 1}ms"
            )
            lines.append(f"[{n + 1}s][info][gc] GC({n}) Pause Full ({cause}) 9M->1M(64M) 10.000ms")
        for options, count, ms in (((), 3, 6), (("--exclude-forced",), 2, 4)):
            summed = self.collector(lines, *options)
            self.assert_has(summed["phases"][0], count=count, total_ns=ms * MS)
            self.assertEqual(summed, self.collector(lines, *options, "--from", "0s"))
        self.assertEqual(self.collector(lines, "--to", "1.5s")["phases"][0]["count"], 1)

    def test_dropped_lines_are_told(self):
        dropped = "[1.100s][warning][  ]     12 messages dropped due to async logging"
        report = self.report([self.START, self.PAUSE.format("Ergonomics"), dropped])
        self.assertEqual(self.kinds(report), ["gc_lines_dropped"])

    def test_pacing_is_a_stall_of_its_thread(self):
        rows = ("300 of  1000 ms ( 30.0%): main", "100 of  1000 ms ( 10.0%): worker")
        lines = ["[0.000s][info][gc] Using Shenandoah"]
        lines += ["[1.000s][info][gc] GC(0) Concurrent cleanup 17M->2M(64M) 0.030ms"]
        lines += [f"[1.000s][info][gc,stats]   {row}" for row in rows]
        lines += ["[1.000s][info][gc,stats]   400 of  1000 ms ( 40.0%): <total>"]
        collector = self.collector(lines)
        self.assert_has(collector, stall_ns=400 * MS, cost_thread="thread main")
        self.assertAlmostEqual(collector["cost_share"], 0.3, places=5)

    def test_an_android_allocation_waits_for_its_whole_collection(self):
        line = (
            "I/app( 41): {} concurrent copying GC freed 70(42KB) AllocSpace objects, 2(3MB) LOS "
            "objects, 39% free, 9MB/18MB, paused 2ms total 1.402s"
        )
        lines = [line.format("Alloc"), line.format("Background")]
        self.assertEqual(self.collector(lines)["stall_ns"], 1400 * MS)


class Verdict(LogTest):
    def verdict(self, *pauses):
        """Each is its end in ms, its title, the heap after it in MiB, and its length in ms."""
        lines = ["[0ms] Using Serial"]
        for n, (end, title, heap, ms) in enumerate(pauses):
            lines.append(f"[{end}ms] GC({n}) Pause {title} 900M->{heap}M(999M) {ms}.000ms")
        collector = self.collector(lines)
        return collector["impact"], {item["kind"]: item["text"] for item in collector["verdict"]}

    def test_whether_the_collector_matters(self):
        for end, ms, impact in (
            (1000, 5, "negligible"),
            (1000, 20, "moderate"),
            (1000, 60, "high"),
            (90000, 150, "moderate"),
            (900000, 1500, "high"),
        ):
            self.assertEqual(self.verdict((end, "Young", 9, ms))[0], impact)

    def test_the_longest_pauses_have_their_causes(self):
        _, texts = self.verdict(
            (100, "Young (Ergonomics)", 9, 2), (200, "Full (System.gc())", 9, 6)
        )
        self.assertIn("6.00 ms (Full: System.gc()) and 2.00 ms (Young", texts["longest_pauses"])
        self.assertRegex(texts["forced"], "^1 of 2 cycles was forced.* 75% of the pause time")

    def test_only_a_heap_that_goes_on_growing_after_full_collections_is_told(self):
        shapes = {
            "leak": ("Full", lambda n: 100 + 10 * n, True),
            "warm-up": ("Full", lambda n: min(100 + 50 * n, 300), False),
            "one step": ("Full", lambda n: 100 if n < 9 else 400, False),
            "promotion": ("Young", lambda n: 100 + 10 * n, False),
        }
        for name, (title, heap, grows) in shapes.items():
            _, texts = self.verdict(*((1000 * (n + 1), title, heap(n), 5) for n in range(16)))
            self.assertEqual("heap_growth" in texts, grows, name)

    def test_full_collections_back_to_back(self):
        for gap, title, is_told in ((60, "Full", True), (900, "Full", False), (60, "Young", False)):
            _, texts = self.verdict(*((gap * (n + 1), title, 890, 50) for n in range(4)))
            self.assertEqual("back_to_back" in texts, is_told)

    def test_the_text_ends_with_it(self):
        log = self.write("gc.log", "[100ms] GC(0) Pause Young 9M->1M(64M) 5.000ms\n")
        self.assertRegex(self.etch("gc", log).stdout, r"\nverdict\n.*matters.*\n.*only pause.*\n$")
