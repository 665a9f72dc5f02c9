"""etch gc on the logs of the JVM and of Android."""

from harness import EtchTest

MIB = 1 << 20

G1 = [
    (5, "gc", "Using G1"),
    (96, "gc,start", "GC(0) Pause Young (Concurrent Start) (System.gc())"),
    (100, "gc,phases", "GC(0)   Evacuate Collection Set: 3.5ms"),
    (100, "gc", "GC(0) Pause Young (Concurrent Start) (System.gc()) 30M->20M(64M) 4.000ms"),
    (100, "gc,cpu", "GC(0) User=0.01s Sys=0.01s Real=0.00s"),
    (100, "gc", "GC(1) Concurrent Mark Cycle"),
    (150, "gc", "GC(2) Pause Young (Normal) (G1 Evacuation Pause) 40M->25M(64M) 6.250ms"),
    (180, "gc", "GC(1) Pause Remark 28M->27M(64M) 1.000ms"),
    (200, "gc", "GC(1) Concurrent Mark Cycle 100.000ms"),
    (505, "gc,heap,exit", "Heap"),
]
G1_PAUSES = [[4000000], [1000000], [6250000]]

ART = (
    "Explicit young concurrent copying GC freed 70(42KB) AllocSpace objects, 2(3MB) LOS objects, "
    "39% free, 9MB/18MB, paused 2.500ms,86us total 1.056s"
)


def jvm_log(lines, decorate=lambda ms, tags: f"[{ms / 1000:.3f}s][info][{tags:9}] "):
    return "".join(f"{decorate(ms, tags)}{text}\n" for ms, tags, text in lines)


class LogTest(EtchTest):
    def report(self, text, *options):
        return self.ask("gc", self.write("gc.log", text), *options)

    def kinds(self, report):
        return [warning["kind"] for warning in report["warnings"]]


class Jvm(LogTest):
    def test_overlapping_cycles_keep_their_own_pauses(self):
        report = self.report(jvm_log(G1))
        self.assertEqual([cycle["pauses_ns"] for cycle in report["cycles"]], G1_PAUSES)
        self.assertEqual(report["warnings"], [])
        young = report["cycles"][2]
        keys = ("kind", "cause", "forced", "start_ns", "freed_bytes", "heap_after_bytes")
        expected = ["Young (Normal)", "G1 Evacuation Pause", False, 138750000, 15 * MIB, 25 * MIB]
        self.assertEqual([young[key] for key in keys], expected)

    def test_figures_of_the_collector(self):
        (collector,) = self.report(jvm_log(G1))["collectors"]
        keys = ("name", "pid", "forced_cycles", "paused_share", "concurrent_ns", "parallel_ns")
        self.assertEqual([collector[k] for k in keys], ["G1", None, 2, 0.0225, 92750000, None])
        self.assertEqual((collector["cpu_ns"], collector["work"]["compact_ns"]), (20e6, 3500000))

    def test_any_decorators_give_the_same_figures(self):
        decorators = {
            "comma": lambda ms, tags: f"[0,{ms:03}s][info][{tags}] ",
            "date": lambda ms, tags: f"[2026-03-14T09:26:00.{ms:03}-0700] ",
            "unix": lambda ms, tags: f"[{1773480360000 + ms}ms][host][{tags}] ",
            "nanoseconds": lambda ms, tags: f"[{ms}000000ns][41][{ms}][info ] ",
            "tid": lambda ms, tags: f"[{ms}ms][{ms}] ",
            "collected": lambda ms, tags: f"Mar 14 host java[41]: [{ms}ms][info][{tags}] ",
        }
        for name, decorate in decorators.items():
            with self.subTest(name):
                report = self.report(jvm_log(G1, decorate))
                self.assertEqual([cycle["pauses_ns"] for cycle in report["cycles"]], G1_PAUSES)
                (collector,) = report["collectors"]
                self.assertEqual(collector["paused_share"], 0.0225)
                self.assertEqual(collector["pid"], 41 if name == "nanoseconds" else None)

    def test_a_decimal_comma_in_durations(self):
        report = self.report(jvm_log(G1).replace("6.250ms", "6,250ms"))
        self.assertEqual(report["cycles"][2]["pauses_ns"], [6250000])

    def test_no_decorators_give_pauses_but_no_shares(self):
        report = self.report(jvm_log(G1, lambda ms, tags: ""))
        self.assertEqual([cycle["pauses_ns"] for cycle in report["cycles"]], G1_PAUSES)
        (collector,) = report["collectors"]
        self.assertEqual(
            [collector[k] for k in ("mmu", "paused_share", "concurrent_ns")], [None] * 3
        )
        self.assertEqual(self.kinds(report), ["gc_untimed"])

    def test_windows_line_ends_and_utf_16(self):
        report = self.report(jvm_log(G1).replace("\n", "\r\n").encode("utf-16"))
        self.assertEqual([cycle["pauses_ns"] for cycle in report["cycles"]], G1_PAUSES)

    def test_a_restart_is_another_collector(self):
        for lines in (G1, G1[1:]):
            report = self.report(jvm_log(lines) * 2)
            self.assertEqual([c["pauses"]["count"] for c in report["collectors"]], [3, 3])

    def test_a_cut_line_is_shown_in_a_warning(self):
        report = self.report(jvm_log(G1[:7]).removesuffix("0ms\n"))
        (warning,) = report["warnings"]
        self.assertEqual(warning["kind"], "gc_line_unreadable")
        self.assertRegex(warning["message"], r"gc.log: line 7: .* 6\.25$")
        self.assertEqual([cycle["duration_ns"] for cycle in report["cycles"]], [4000000, None])

    def test_a_full_collection_inside_a_young_one_is_counted_once(self):
        lines = [
            (100, "gc", "GC(1) Pause Full (Allocation Failure) 60M->30M(64M) 16.000ms"),
            (100, "gc", "GC(0) Pause Young (Allocation Failure) 60M->30M(64M) 18.000ms"),
        ]
        (collector,) = self.report(jvm_log(lines))["collectors"]
        self.assertEqual(
            (collector["pauses"]["total_ns"], collector["freed_bytes"]), (18e6, 30 * MIB)
        )

    def test_zgc_without_its_pauses_says_so(self):
        lines = [
            (90, "gc", "Allocation Stall (worker (1)) 13.000ms"),
            (100, "gc", "GC(0) Garbage Collection (Warmup) 54M(84%)->10M(16%)"),
        ]
        report = self.report(jvm_log(lines))
        (collector,) = report["collectors"]
        self.assertEqual((collector["pauses"]["count"], collector["stall_ns"]), (None, 13000000))
        self.assertEqual(self.kinds(report), ["gc_pauses_not_logged"])

    def test_the_parts_of_single_threads_are_not_steps(self):
        lines = [
            (10, "", "GC(0) Pause Roots Setup (VM Thread) 0.010ms"),
            (10, "", "GC(0) Pause Mark Start 0.030ms"),
            (30, "", "GC(0) Concurrent Mark (ZWorker#0) 14.000ms"),
            (30, "", "GC(0) Concurrent Mark 15.000ms"),
        ]
        (found,) = self.report(jvm_log(lines, lambda ms, tags: f"[{ms}ms] "))["collectors"]
        self.assertEqual((found["pauses"]["total_ns"], found["concurrent_ns"]), (30000, 15000000))

    def test_generational_zgc(self):
        lines = [
            (10, "gc", "GC(0) Major Collection (System.gc())"),
            (11, "gc,phases", "GC(0) Y: Pause Mark Start (Major) 0.027ms"),
            (30, "gc,phases", "GC(0) O: Concurrent Mark 15.000ms"),
            (31, "gc,phases", "GC(0) O: Pause Mark End 0.012ms"),
            (40, "gc,heap", "GC(0) O: Reclaimed:    -    -    5M (8%)    6M (9%)    -    -"),
            (40, "gc", "GC(0) Major Collection (System.gc()) 14M(11%)->9M(7%) 0.030s"),
        ]
        (cycle,) = self.report(jvm_log(lines))["cycles"]
        keys = ("forced", "duration_ns", "pauses_ns", "freed_bytes")
        self.assertEqual([cycle[key] for key in keys], [True, 30000000, [27000, 12000], 6 * MIB])

    def test_shenandoah_takes_its_cause_from_the_trigger(self):
        lines = [
            (10, "gc", "Trigger: Explicit GC request (System.gc())"),
            (11, "gc", "GC(0) Pause Init Mark (unload classes) 0.086ms"),
            (11, "gc", "GC(0) Concurrent marking roots 0.367ms"),
            (11, "gc", "GC(0) Concurrent cleanup 17M->2M(64M) 0.030ms"),
            (12, "gc,stats", "Pause Init Mark (G)   4336 us"),
        ]
        report = self.report(jvm_log(lines))
        (cycle,) = report["cycles"]
        self.assertEqual((cycle["forced"], cycle["pauses_ns"]), (True, [86000]))
        self.assertEqual(
            (report["collectors"][0]["concurrent_ns"], report["warnings"]), (397000, [])
        )

    def test_conversion_keeps_the_report(self):
        for text in (jvm_log(G1) * 2, f"I/app( 41): {ART}\n" * 2):
            report = self.report(text)
            for name in ("t.json", "t.pftrace"):
                self.etch("convert", "gc.log", "-o", name)
                self.assertEqual(self.ask("gc", name), report)


class Android(LogTest):
    def test_every_figure_of_a_line(self):
        report = self.report(f"03-14 09:26:00.589  41  47 I app: {ART}\n")
        expected = dict(
            collector="art",
            kind="young concurrent copying",
            cause="Explicit",
            forced=True,
            duration_ns=1056000000,
            pauses_ns=[2500000, 86000],
            freed_bytes=42 * 1024,
            freed_objects=70,
            freed_large_bytes=3 * MIB,
            freed_large_objects=2,
            heap_before_bytes=None,
            heap_after_bytes=9 * MIB,
            throughput_bytes_per_s=42 * 1024 * 1000 // 1057,
        )
        self.assertEqual({key: report["cycles"][0][key] for key in expected}, expected)
        (collector,) = report["collectors"]
        for key in ("mmu", "paused_share", "allocation_bytes_per_s", "work"):
            self.assertIsNone(collector[key], key)
        self.assertEqual(self.kinds(report), ["gc_sampled"])

    def test_any_prefix(self):
        prefixes = {
            "I/app( 41): ": 41,
            "I( 41: 47) ": 41,
            "03-14 09:26:00.589 I/app (41): ": 41,
            "2026-03-14 09:26:00.589123 +0100 10057    41    47 I app     : ": 41,
            "   1773480360.589    41    47 I app: ": 41,
            "[ 03-14 09:26:00.589    41:   47 I/app ]\n": 41,
            "03-14 09:26:00.589 41-47/com.app I/art: ": 41,
            "2026-03-14 09:26:00.589  41-47  app   com.app   I  ": 41,
            "\x1b[38;5;40mI/app( 41): ": 41,
            "I/app: ": None,
            "": None,
        }
        for prefix, pid in prefixes.items():
            with self.subTest(prefix):
                report = self.report(f"{prefix}{ART}\n")
                self.assertEqual(report["collectors"][0]["pid"], pid)
                self.assertEqual(report["cycles"][0]["cause"], "Explicit")

    def test_no_break_spaces_are_spaces(self):
        line = f"I/app( 41): {ART}\n"
        self.assertEqual(self.report(line.replace(" ", "\u00a0")), self.report(line))

    def test_new_year_keeps_the_order(self):
        dates = ("12-31 23:59:59.000", "01-01 00:00:01.000")
        report = self.report("".join(f"{date} 41 47 I app: {ART}\n" for date in dates))
        self.assertEqual([cycle["start_ns"] for cycle in report["cycles"]], [0, 2000000000])

    def test_dalvik(self):
        report = self.report(
            "D/dalvikvm( 41): GC_EXPLICIT freed 6K, 4% free 140K/146K, paused 3ms+6ms, total 48ms\n"
            "D/dalvikvm( 41): GC_CONCURRENT freed <1K, 4% free 1K/2K, external 0K/0K, paused 2ms\n"
            "D/dalvikvm( 41): GC_FOR_MALLOC freed 12 objects / 568 bytes in 60ms\n"
        )
        found = [(c["forced"], c["freed_bytes"], c["pauses_ns"]) for c in report["cycles"]]
        self.assertEqual(found, [(True, 6144, [3e6, 6e6]), (False, 0, [2e6]), (False, 568, [60e6])])

    def test_only_a_waiting_allocation_is_a_stall(self):
        report = self.report(
            "I/app( 41): WaitForGcToComplete blocked Alloc on Background for 12.5ms\n"
            "I/app( 41): WaitForGcToComplete blocked Background on Alloc for 9ms\n"
        )
        self.assertEqual(report["collectors"][0]["stall_ns"], 12500000)

    def test_unreadable_lines_are_counted(self):
        report = self.report(f"I/app( 41): {ART}\n" + f"I/app( 41): {ART[:-20]}\n" * 2)
        self.assertEqual((len(report["cycles"]), report["warnings"][0]["count"]), (1, 2))


class OtherText(LogTest):
    CHATTER = "the application has something to say\n" * 5000

    def test_gc_lines_may_come_after_much_other_text(self):
        for text, name in ((jvm_log(G1), "jvm-log"), (f"I/app( 41): {ART}\n", "art-log")):
            log = self.write("gc.log", self.CHATTER + text)
            self.assertEqual(self.ask("info", log)["format"], name)

    def test_text_without_gc_lines_is_refused(self):
        for text in (self.CHATTER, "GC(1) is what we call it\n", "--------- beginning of main\n"):
            self.assertIn(
                "not a trace", self.etch("gc", self.write("a.txt", text), status=2).stderr
            )

    def test_a_refusal_tells_how_to_get_each_log(self):
        message = self.etch("gc", self.write("a.txt", "hello\n"), status=2).stderr
        for switch in ("-Xlog:gc", "-Xloggc", "gctrace=1", "--trace-gc", "DEBUG_STATS", "logcat"):
            self.assertIn(switch, message)
