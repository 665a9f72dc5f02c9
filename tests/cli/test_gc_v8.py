"""etch gc on the spans of V8 and Oilpan."""

from harness import EtchTest, span

RENDERER = dict(ph="M", name="thread_name", pid=1, tid=1, args={"name": "CrRendererMain"})


class V8(EtchTest):
    def report(self, events, *options):
        return self.ask("gc", self.write("t.json", events), *options)

    def test_a_pause_is_a_cycle_with_its_heap(self):
        sizes = dict(usedHeapSizeBefore=900, usedHeapSizeAfter=200)
        (cycle,) = self.report([span("MajorGC", 0, 5, type="testing", **sizes)])["cycles"]
        keys = ("kind", "cause", "forced", "pauses_ns", "heap_before_bytes", "freed_bytes")
        self.assertEqual([cycle[key] for key in keys], ["major", "testing", True, [5000], 900, 700])

    def test_old_steps_are_pauses_but_not_cycles(self):
        events = [span("MajorGC", 0, 5, type="weak processing"), span("MinorGC", 9, 5)]
        (collector,) = self.report(events)["collectors"]
        self.assertEqual((collector["cycles"], collector["pauses"]["count"]), (1, 2))

    def test_each_thread_is_a_collector_with_its_own_life(self):
        events = [span("run", 0, 100), span("MinorGC", 0, 10)]
        events += [span("run", 0, 20, tid=2), span("MinorGC", 0, 10, tid=2)]
        self.assertEqual([c["paused_share"] for c in self.report(events)["collectors"]], [0.1, 0.5])

    def test_time_is_counted_once(self):
        events = [
            span("V8.GCIncrementalMarking", 0, 10),
            span("V8.GC_MC_INCREMENTAL", 1, 8),
            span("MajorGC", 50, 30),
            span("V8.GC_MC_EVACUATE", 60, 20),
            span("V8.GC_MC_BACKGROUND_MARKING", 20, 35, tid=2),
        ]
        (collector,) = self.report(events)["collectors"]
        keys = ("incremental_ns", "parallel_ns", "concurrent_ns", "stall_ns")
        self.assertEqual([collector[key] for key in keys], [10000, 5000, 30000, None])
        work = collector["work"]
        self.assertEqual((work["mark_ns"], work["compact_ns"]), (45000, 20000))

    def test_background_work_goes_by_epoch_and_the_rest_is_unattributed(self):
        events = [
            span("MajorGC", 100, 10),
            span("V8.GC_MARK_COMPACTOR", 100, 10, epoch=7),
            span("CppGC.AtomicMark", 101, 2, epoch=8),
            span("MajorGC", 100, 10, tid=2),
            span("V8.GC_MARK_COMPACTOR", 100, 10, tid=2, epoch=8),
            span("V8.GC_MC_BACKGROUND_MARKING", 0, 1, tid=3, epoch=8),
            span("CppGC.ConcurrentMark", 10, 2, tid=3, epoch=8),
            span("V8.GC_BACKGROUND_UNMAPPER", 20, 4, tid=3),
        ]
        report = self.report(events)
        self.assertEqual([c["concurrent_ns"] for c in report["collectors"]], [2000, 1000])
        self.assertEqual(report["unattributed_ns"], 4000)

    def test_a_flow_ties_a_helper_to_a_pause_that_has_no_epoch(self):
        def flow(event, number, end):
            return {**event, "bind_id": number, end: True}

        helping = "V8.GC_SCAVENGER_BACKGROUND_SCAVENGE_PARALLEL"
        events = []
        for tid in (1, 2):
            events += [
                span("MinorGC", 100, 50, tid),
                span("V8.GC_SCAVENGER_SCAVENGE", 100, 50, tid),
                flow(span("Parallel scavenge started", 101, 1, tid), tid, "flow_out"),
                flow(span(helping, 110, 10 * tid, 2 + tid, epoch=tid), tid, "flow_in"),
                span("V8.GC_MINOR_MS_BACKGROUND_SWEEPING", 200, tid, 2 + tid, epoch=tid),
            ]
        report = self.report(events)
        found = [(c["parallel_ns"], c["concurrent_ns"]) for c in report["collectors"]]
        self.assertEqual((found, report["unattributed_ns"]), ([(10000, 1000), (20000, 2000)], 0))
        query = "select count(distinct cycle_id), count(*) from gc_phase where name like '%BACK%'"
        self.assertEqual(
            self.ask("sql", "t.json", query + " and cycle_id not null")["rows"], [[2, 4]]
        )

    def test_excluding_a_forced_cycle_takes_its_marking_too(self):
        events = [
            span("V8.GCIncrementalMarking", 0, 10, epoch=3),
            span("MajorGC", 50, 30, type="testing"),
            span("V8.GC_MARK_COMPACTOR", 50, 30, epoch=3),
            span("V8.GC_MC_BACKGROUND_MARKING", 20, 35, tid=2, epoch=3),
        ]
        (collector,) = self.report(events, "--exclude-forced")["collectors"]
        self.assertEqual((collector["incremental_ns"], collector["concurrent_ns"]), (0, 0))

    def test_oilpan_alone_is_a_collector(self):
        events = [
            span("CppGC.AtomicMark", 0, 4, epoch=1),
            span("CppGC.AtomicWeak", 5, 5, epoch=1),
            span("CppGC.IncrementalSweep", 20, 3, epoch=1),
        ]
        report = self.report(events)
        (cycle,) = report["cycles"]
        self.assertEqual((cycle["collector"], cycle["pauses_ns"]), ("oilpan", [10000]))
        self.assertEqual(report["collectors"][0]["incremental_ns"], 3000)


class Oilpan(EtchTest):
    def ask_oilpan(self, events, *options):
        return self.ask("gc", self.write("t.json", [RENDERER, *events]), "--oilpan", *options)

    def series(self, events):
        """The lists among the metrics, without their common prefix."""
        (thread,) = self.ask_oilpan(events)["threads"]
        return {k[len("oilpan_") :]: v for k, v in thread["metrics"].items() if isinstance(v, list)}

    def test_original_names(self):
        events = [
            span("ThreadHeap::lazySweepPages", 0, 500),
            {**span("Heap::collectGarbage", 1000, 3000, precise=True), "tts": 0, "tdur": 2000},
            {**span("ThreadHeap::lazySweepPages", 5000, 250), "tts": 3000, "tdur": 0},
            span("Heap::collectGarbage", 6000, 1000, precise=True, forced=True),
            span("ThreadState::completeSweep", 8000, 1000),
            span("ThreadHeap::coalesce", 9500, 125),
            span("Heap::collectGarbage", 10000, 4000, precise=False),
        ]
        expected = dict(
            precise_mark=[2],
            precise_lazy_sweep=[0.25],
            precise_complete_sweep=[0],
            conservative_mark=[4],
            conservative_lazy_sweep=[0],
            conservative_complete_sweep=[0],
            coalesce=[0.125],
        )
        self.assertEqual(self.series(events), expected)
        metrics = self.ask_oilpan(events)["threads"][0]["metrics"]
        sums = [metrics["oilpan_" + name] for name in ("mark", "sweep", "gc", "precise_mark_max")]
        self.assertEqual(sums, [6, 0.25, 6.375, 2])

    def test_names_of_2017(self):
        series = self.series(
            [
                span("BlinkGCMarking", 0, 1000, gcReason="ConservativeGC"),
                span("ThreadState::performIdleLazySweep", 2000, 500),
                span("BlinkGCMarking", 3000, 1000, gcReason="ForcedGCForTesting"),
            ]
        )
        self.assertEqual(
            (series["conservative_mark"], series["conservative_lazy_sweep"]), ([1], [0.5])
        )
        self.assertNotIn("precise_mark", series)

    def test_names_of_2020(self):
        series = self.series(
            [
                span("BlinkGC.AtomicPauseMarkRoots", 0, 1000, epoch=0),
                span("BlinkGC.AtomicPauseMarkEpilogue", 2000, 500, epoch=0),
                span("BlinkGC.LazySweepInIdle", 3000, 250),
                span("BlinkGC.CompleteSweep", 4000, 750),
                span("BlinkGC.AtomicPauseMarkRoots", 5000, 1000, epoch=1),
            ]
        )
        parts = [series["precise_" + part] for part in ("mark", "lazy_sweep", "complete_sweep")]
        self.assertEqual(parts, [[1.5, 1], [0.25, 0], [0.75, 0]])

    def test_names_of_today(self):
        series = self.series(
            [
                span("CppGC.AtomicMark", 0, 1000, epoch=1),
                span("CppGC.MarkVisitStack", 100, 100, epoch=1),
                span("CppGC.AtomicWeak", 2000, 500, epoch=1),
                span("CppGC.IncrementalSweep", 3000, 1000, epoch=1),
                span("CppGC.SweepFinish", 3100, 750, epoch=1),
                span("CppGC.AtomicMark", 5000, 1000, epoch=2, forced=True),
            ]
        )
        parts = [series["conservative_" + p] for p in ("mark", "lazy_sweep", "complete_sweep")]
        self.assertEqual(parts, [[1.5], [0.25], [0.75]])

    def test_another_thread_can_be_chosen(self):
        events = [span("BlinkGCMarking", 0, 1000, tid=5)]
        (thread,) = self.ask_oilpan(events, "--thread", "5")["threads"]
        self.assertEqual((thread["tid"], thread["metrics"]["oilpan_mark"]), (5, 1))

    def test_events_without_a_cycle_give_a_warning_and_no_zeros(self):
        trace = self.write("t.json", [RENDERER, span("CppGC.IncrementalMark", 0, 5)])
        done = self.etch("gc", trace, "--oilpan")
        self.assertEqual(done.stdout, "")
        self.assertIn("yield no cycle", done.stderr)
