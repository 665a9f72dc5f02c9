"""etch gc on what the collector API records, in scenarios.c and in the example."""

import json
import re
import unittest

from harness import BUILD, SOURCE, EtchTest

STEP_NS = 2_000_000


class CollectorApi(EtchTest):
    def record(self, scenario, **variables):
        done = self.program("gc_scenarios", scenario, ETCH_OUTPUT="t.etch", **variables)
        return json.loads(done.stdout), self.ask("gc", "t.etch")

    def test_each_kind_of_time_is_counted_once(self):
        totals, report = self.record("kinds_of_time")
        (collector,) = report["collectors"]
        self.assertEqual((collector["cycles"], collector["pauses"]["count"]), (2, totals["pauses"]))
        phases = {(p["name"], p["work"]): p["total_ns"] for p in collector["phases"]}
        self.assertEqual(collector["stall_ns"], phases["stall", "stall"])
        self.assertEqual(collector["incremental_ns"], phases["page", "lazy_sweep"])
        self.assertEqual(
            collector["parallel_ns"] + collector["concurrent_ns"], phases["elsewhere", "mark"]
        )
        for key in ("parallel_ns", "stall_ns", "incremental_ns", "concurrent_ns"):
            self.assertGreater(collector[key], 0.99 * STEP_NS, key)
        self.assertEqual(report["warnings"], [])

    def test_overlapping_cycles_keep_their_own_figures(self):
        old, young = self.record("kinds_of_time")[1]["cycles"]
        keys = ("kind", "cause", "flags", "freed_bytes", "promoted_bytes", "heap_after_bytes")
        self.assertEqual([old[k] for k in keys], ["old", "explicit", ["forced"], 800, None, 100])
        self.assertEqual(
            [young[k] for k in keys], ["young", "alloc", ["clear_soft_refs"], None, 7, None]
        )
        self.assertEqual((len(old["pauses_ns"]), len(young["pauses_ns"])), (2, 1))

    def test_conversion_keeps_the_cycles(self):
        for scenario in ("kinds_of_time", "out_of_order"):
            cycles = self.record(scenario)[1]["cycles"]
            for name in ("u.json", "u.pftrace", "u.etch.zst"):
                self.etch("convert", "t.etch", "-o", name)
                self.assertEqual(self.ask("gc", name)["cycles"], cycles, name)

    def test_pauses_and_phases_may_end_out_of_order(self):
        totals, report = self.record("out_of_order")
        (collector,) = report["collectors"]
        self.assertEqual([phase["count"] for phase in collector["phases"]], [1, 1])
        (pause_ns,) = report["cycles"][0]["pauses_ns"]
        self.assertGreater(pause_ns, 0.99 * totals["pause_ns"])
        self.assertGreater(collector["incremental_ns"], 1.99 * STEP_NS)
        self.assertEqual(self.ask("info", "t.etch")["incomplete"], 0)

    def test_a_phase_follows_its_fiber_to_another_thread(self):
        (collector,) = self.record("moving_fiber")[1]["collectors"]
        phases = {phase["name"]: phase["total_ns"] for phase in collector["phases"]}
        self.assertGreater(phases["wait"], phases["step"])
        self.assertEqual(collector["stall_ns"], phases["wait"])

    def test_a_ring_never_gives_part_of_an_amount(self):
        cycles = self.record("many_cycles", ETCH_MODE="ring", ETCH_MAX_BYTES="256K")[1]["cycles"]
        self.assertTrue(100 < len(cycles) < 20000)
        self.assertEqual((cycles[-1]["id"], cycles[-1]["freed_bytes"]), (20000, 40000))
        for cycle in cycles:
            self.assertEqual(cycle["kind"], "full")
            self.assertIn(cycle["freed_bytes"], (None, 2 * cycle["id"]))

    def test_a_crash_in_a_pause_invents_no_duration(self):
        self.program("gc_scenarios", "killed_in_a_pause", ETCH_OUTPUT="t.etch", status=-9)
        report = self.ask("gc", "t.etch")
        pauses = report["collectors"][0]["pauses"]
        self.assertEqual((pauses["count"], pauses["unfinished"]), (1, 1))
        last = report["cycles"][-1]
        self.assertEqual((last["kind"], last["duration_ns"], last["pauses_ns"]), ("last", None, []))

    def test_a_long_pause_sets_off_a_trigger(self):
        self.record("kinds_of_time", ETCH_MODE="ring", ETCH_TRIGGER="gc.pause:1ms")
        self.assertEqual(self.ask("gc", "t.trigger-1.etch")["cycles"][0]["kind"], "old")

    def test_a_trigger_may_be_a_glob(self):
        self.record("kinds_of_time", ETCH_MODE="ring", ETCH_TRIGGER="gc.*:1ms")
        self.assertEqual(self.ask("gc", "t.trigger-1.etch")["cycles"][0]["kind"], "old")

    @unittest.skipUnless((BUILD / "bin/example_collector").exists(), "examples are not built")
    def test_the_example_accounts_for_every_byte(self):
        text = self.program("example_collector", 3000, ETCH_OUTPUT="t.etch").stdout
        allocated_bytes, live_bytes, limit_bytes = map(int, re.findall(r"\d+", text)[:3])
        cycles = self.ask("gc", "t.etch")["cycles"]
        freed_bytes = sum(cycle["freed_bytes"] + cycle["freed_large_bytes"] for cycle in cycles)
        self.assertEqual(freed_bytes, allocated_bytes - live_bytes)
        self.assertIn(f"totals: {len(cycles)} cycles, 1 forced", text)
        self.assertGreater(limit_bytes, live_bytes)


class Header(EtchTest):
    """The guide's program is the one that is compiled."""

    def test_it_is_clean_in_c_and_cpp_and_needs_no_library_when_disabled(self):
        guide = (SOURCE / "docs/gc-authors.md").read_text()
        program = re.search(r"```c\n(.*?)```", guide, re.DOTALL)[1]
        source = self.write("guide.c", "#include <etch/boehm.h>\n" + program)
        flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
        flags += [f"-I{SOURCE}/include", f"-I{SOURCE}/adapters/boehm/include"]
        for compiler in ("gcc", "clang"):
            for language in (["-xc", "-std=c11"], ["-xc++", "-std=c++11"]):
                with self.subTest(compiler=compiler, language=language):
                    self.execute(compiler, *language, *flags, "-fsyntax-only", source)
                    self.execute(compiler, *language, *flags, "-DETCH_DISABLE", source)
                    self.assertEqual(self.execute("./a.out").stderr, "")
