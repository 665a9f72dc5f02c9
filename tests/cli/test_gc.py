"""etch gc on the gc.* vocabulary, and as a command."""

from harness import EtchTest, span


def event(name, ts, dur, tid=1, **args):
    return span(name, ts, dur, tid, **{"collector": "toy", **args})


def instant(name, ts, **args):
    return dict(ph="i", name=name, pid=1, tid=1, ts=ts, args={"collector": "toy", **args})


def cycle(number, ts, dur, **args):
    """A cycle that is one pause."""
    return [
        event("gc.cycle", ts, dur, cycle=number, kind="full", **args),
        event("gc.pause", ts, dur, cycle=number, flags=args.get("flags", "")),
    ]


class Vocabulary(EtchTest):
    def report(self, events, *options):
        return self.ask("gc", self.write("t.json", events), *options)

    def test_late_amounts_are_charged_to_their_cycle(self):
        events = cycle(1, 0, 2500) + cycle(2, 5000, 10)
        events += [instant("gc.amounts", 6000 + n, cycle=1, freed_bytes=n) for n in (900, -300)]
        first, second = self.report(events)["cycles"]
        self.assertEqual((first["freed_bytes"], first["throughput_bytes_per_s"]), (600, 200000))
        self.assertEqual((second["freed_bytes"], second["throughput_bytes_per_s"]), (None, None))

    def test_of_many_collectors_the_costliest_are_shown_in_full_and_all_in_a_row(self):
        events = [each for n in range(1, 13) for each in cycle(1, 100 * n, n)]
        for each in events:
            each["args"]["collector"] = f"heap-{each['dur']}"
        text = self.etch("gc", self.write("t.json", events)).stdout
        titles = [line.split(",")[0] for line in text.splitlines() if ": 1 cycle;" in line]
        self.assertEqual(titles, ["heap-12", "heap-11", "heap-10"])
        rows = [line.split(",")[0] for line in text.splitlines() if line.startswith("  heap-")]
        self.assertEqual(rows, [f"  heap-{n}" for n in range(12, 0, -1)])

    def test_what_is_not_told_is_null(self):
        (collector,) = self.report(cycle(1, 0, 10))["collectors"]
        for key in ("freed_bytes", "allocation_bytes_per_s", "stall_ns", "cpu_ns", "work"):
            self.assertIsNone(collector[key], key)

    def test_a_cycle_that_lost_its_beginning_keeps_its_pauses_but_no_amounts(self):
        events = [
            event("gc.pause", 0, 7, cycle=4, kind="old", cause="alloc"),
            instant("gc.amounts", 9, cycle=4, freed_bytes=5),
            instant("gc.amounts", 9, cycle=3, freed_bytes=5),
        ]
        (found,) = self.report(events)["cycles"]
        self.assertEqual((found["id"], found["kind"], found["pauses_ns"]), (4, "old", [7000]))
        self.assertEqual([found[k] for k in ("start_ns", "duration_ns", "freed_bytes")], [None] * 3)

    def test_a_pause_that_never_ended_is_in_no_figure(self):
        events = [{**event("gc.pause", 0, 0, cycle=1), "ph": "B"}, event("gc.phase.mark", 1, 5)]
        (collector,) = self.report(events)["collectors"]
        self.assertEqual((collector["pauses"]["count"], collector["pauses"]["unfinished"]), (0, 1))
        self.assertIsNone(collector["incremental_ns"])

    def test_pieces_of_a_cut_pause_are_one_pause(self):
        events = [
            event("gc.pause", 0, 10, cycle=1, cut=1),
            event("gc.pause", 11, 4, cycle=1, resumes=1, cut=2),
            event("gc.pause", 16, 4, cycle=1, resumes=2),
        ]
        self.assertEqual(self.report(events)["cycles"][0]["pauses_ns"], [20000])

    def test_collectors_of_one_name_are_told_apart(self):
        report = self.report(cycle(1, 0, 5, instance=1)[:1] + cycle(1, 9, 5, instance=2)[:1])
        self.assertEqual([c["collector_index"] for c in report["cycles"]], [0, 1])

    def test_forced_cycles_can_be_left_out(self):
        events = cycle(1, 0, 10) + cycle(2, 50, 50, flags="forced")
        events.append(event("gc.phase.sweep", 100, 100, cycle=2, work="lazy_sweep"))
        (whole,) = self.report(events)["collectors"]
        (rest,) = self.report(events, "--exclude-forced")["collectors"]
        keys = ("cycles", "forced_cycles", "paused_share", "incremental_ns")
        self.assertEqual([whole[key] for key in keys], [2, 1, 0.3, 100000])
        self.assertEqual([rest[key] for key in keys], [1, 0, 0.05, 0])

    def test_allocation_rate_counts_what_concurrent_cycles_freed(self):
        sizes = dict(heap_before_bytes=900, heap_after_bytes=700, freed_bytes=800)
        events = [event("gc.cycle", n * 1e6, 9e5, cycle=n, **sizes) for n in range(3)]
        self.assertEqual(self.report(events)["collectors"][0]["allocation_bytes_per_s"], 800)

    def test_thread_local_pauses_do_not_add_up_across_threads(self):
        events = [span("run", 0, 100, tid) for tid in (1, 2)]
        events += [event("gc.pause", 10, 20, 1, flags="thread_local")]
        events += [event("gc.pause", 50, 30, 2, flags="thread_local")]
        (collector,) = self.report(events, "--window", "100us")["collectors"]
        self.assertEqual((collector["paused_share"], collector["mmu"][0]["value"]), (0.3, 0.7))

    def test_mmu_names_its_worst_window(self):
        events = [span("run", 0, 1000)] + cycle(1, 100, 10) + cycle(2, 500, 30) + cycle(3, 540, 20)
        (point,) = self.report(events, "--window", "100us")["collectors"][0]["mmu"]
        self.assertEqual(point, dict(window_ns=100000, value=0.5, worst_start_ns=500000))

    def test_a_selected_stretch_is_the_life(self):
        events = [span("run", 0, 1000)] + cycle(1, 100, 10) + cycle(2, 500, 50)
        (collector,) = self.report(events, "--from", "400us", "--to", "600us")["collectors"]
        self.assertEqual((collector["cycles"], collector["paused_share"]), (1, 0.25))


class Command(EtchTest):
    def test_text_shows_each_part(self):
        sizes = dict(heap_before_bytes=4096, heap_after_bytes=1024)
        events = [span("run", 0, 20000)] + cycle(1, 100, 3000, cause="why\x1b", **sizes)
        events += [event("gc.phase.roots", 200, 1000, work="mark")]
        text = self.etch("gc", self.write("t.json", events), "--cycles").stdout
        self.assertIn("toy, pid 1: 1 cycle; cost 15% of 20.0 ms (paused for 15%)", text)
        for part in ("longest pauses", "roots", "before a cycle", "MMU", "heap before"):
            self.assertIn(part, text)
        self.assertNotIn("\x1b", text)

    def test_no_data_says_how_to_get_some(self):
        trace = self.write("t.json", [span("run", 0, 5)])
        self.assertIn("etch record --gc", self.etch("gc", trace).stdout)
        report = self.ask("gc", trace)
        self.assertEqual((report["collectors"], report["warnings"][0]["kind"]), ([], "no_gc_data"))

    def test_bad_windows_are_refused(self):
        trace = self.write("t.json", cycle(1, 0, 5))
        for windows in ("10", "0", "1ms,", "1ms,fast", ""):
            self.assertIn("--window", self.etch("gc", trace, "--window", windows, status=2).stderr)

    def test_the_runs_in_a_directory_are_not_mixed(self):
        for name, start in (("a", 10), ("b", 20)):
            self.write(f"runs/{name}.json", [span("run", 0, 100)] + cycle(1, start, 10))
        self.write("runs/notes.txt", "nothing here\n")
        report = self.ask("gc", "runs")
        found = [(c["file"], c["paused_share"]) for c in report["collectors"]]
        self.assertEqual(found, [("runs/a.json", 0.1), ("runs/b.json", 0.1)])
        self.assertEqual([c["collector_index"] for c in report["cycles"]], [0, 1])
        self.assertEqual([w["kind"] for w in report["warnings"]], ["unreadable"])
        self.assertIn("2 runs, each measured apart", self.etch("gc", "runs").stdout)

    def test_a_directory_with_no_trace_is_an_error(self):
        self.write("runs/notes.txt", "nothing here\n")
        self.assertIn("no file in it is a trace", self.etch("gc", "runs", status=2).stderr)
