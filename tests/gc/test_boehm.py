"""The Boehm adapter, against libgc's own counters."""

import json

from harness import BUILD, EtchTest

# The adapter is built with the sanitizer too, which would otherwise insist on being loaded first.
PRELOADING = dict(ASAN_OPTIONS="verify_asan_link_order=0")


class Boehm(EtchTest):
    def record(self, *argv, host="boehm_host"):
        """The collector's own counters, and the report."""
        command = ("record", "--gc", "-o", "t.etch", "--", BUILD / "bin" / host, *argv)
        return json.loads(self.etch(*command, **PRELOADING).stdout), self.ask("gc", "t.etch")

    def assert_agrees(self, counters, report):
        (collector,) = report["collectors"]
        self.assertGreater(counters["cycles"], 5)
        self.assertEqual(collector["cycles"], counters["cycles"])
        self.assertEqual(collector["freed_bytes"], counters["reclaimed_bytes"])
        self.assertEqual(self.ask("info", "t.etch")["incomplete"], 0)

    def test_figures_are_the_collectors_own(self):
        counters, report = self.record("init", "threads", "collect", "allocate")
        self.assert_agrees(counters, report)
        cycles = report["cycles"]
        self.assertEqual({len(cycle["pauses_ns"]) for cycle in cycles}, {1})
        self.assertEqual([cycle["cause"] for cycle in cycles if cycle["forced"]], ["explicit"])
        self.assertEqual(cycles[0]["cause"], "start-up")

    def test_a_program_keeps_its_own_callback(self):
        for steps, missed_count in ((("callback", "init"), 0), (("init", "callback"), 1)):
            counters, report = self.record(*steps, "allocate")
            self.assert_agrees(counters, report)
            pause_count = report["collectors"][0]["pauses"]["count"]
            self.assertEqual(counters["stops"], pause_count - missed_count)

    def test_incremental_mode(self):
        counters, report = self.record("callback", "incremental", "allocate", "collect")
        self.assert_agrees(counters, report)
        self.assertEqual(report["collectors"][0]["pauses"]["count"], counters["stops"])
        self.assertIn("incremental", {cycle["kind"] for cycle in report["cycles"]})

    def test_an_aborted_collection_is_a_cycle_that_freed_nothing_known(self):
        counters, report = self.record("init", "allocate", "abort", "allocate")
        self.assertEqual(len(report["cycles"]), counters["cycles"] + 1)
        (aborted,) = [cycle for cycle in report["cycles"] if cycle["forced"]]
        self.assertEqual((aborted["freed_bytes"], len(aborted["pauses_ns"])), (None, 1))
        self.assertEqual(report["collectors"][0]["freed_bytes"], counters["reclaimed_bytes"])

    def test_all_that_holds_up_an_allocation_is_cost(self):
        for step, count in (("finalizers", 3), ("on-demand", 2)):
            counters, report = self.record("init", step)
            self.assert_agrees(counters, report)
            (collector,) = report["collectors"]
            names = ("prepare", "reclaim", "finalizers")
            outside = [phase["self_ns"] for phase in collector["phases"] if phase["name"] in names]
            self.assertEqual(len(outside), count)
            self.assertEqual(collector["cost_ns"], collector["pauses"]["total_ns"] + sum(outside))

    def test_a_forked_child_is_another_collector(self):
        counters, report = self.record("allow-fork", "init", "allocate", "fork", "allocate")
        parent, child = report["collectors"]
        self.assertNotEqual(parent["pid"], child["pid"])
        self.assertEqual(parent["cycles"] + child["cycles"], counters["cycles"])

    def test_a_libgc_that_a_plugin_brings(self):
        plugin = BUILD / "lib/libboehm_plugin.so"
        self.assert_agrees(*self.record(plugin, "init", "allocate", host="boehm_late_host"))

    def test_a_program_may_link_the_adapter(self):
        counters = json.loads(self.program("boehm_linked_host", "init", "allocate").stdout)
        self.assert_agrees(counters, self.ask("gc", "t.etch"))

    def test_a_program_without_libgc_runs_as_before(self):
        done = self.etch(
            "record", "--gc", "-o", "t.etch", "--", BUILD / "bin/gc_scenarios", "out_of_order",
            **PRELOADING,
        )  # fmt: skip
        self.assertEqual(json.loads(done.stdout)["cycles"], 1)
        self.assertEqual([c["name"] for c in self.ask("gc", "t.etch")["collectors"]], ["toy"])

    def test_the_library_gives_the_collector_little_to_scan(self):
        """libgc scans every library's static data, and sizes its heap by how much there is."""
        sizes = self.execute("size", BUILD / "lib/libetch.so").stdout.splitlines()[1].split()
        self.assertLess(int(sizes[2]), 64 << 10)
