"""etch diff, end to end. The error rates are shown by diff_simulation_test.c."""

import json
import random

from harness import EtchTest, span


class DiffTest(EtchTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)

    def events(self, noise, scales):
        drift = self.random.lognormvariate(0, noise)
        return [
            span(name, (10 * k + i) * 100_000, round(100 * scale * drift + i / 100, 3))
            for k, (name, scale) in enumerate(scales.items())
            for i in range(10)
        ]

    def runs(self, folder, count=10, noise=0.01, **scales):
        for run in range(count):
            self.write(f"{folder}/{run}.json", self.events(noise, scales or {"work": 1}))
        return folder

    def verdicts(self, *argv, status=0, metric="p50_ns"):
        changes = self.ask("diff", *argv, status=status)["changes"]
        return {c["name"]: c["verdict"] for c in changes if c["metric"] == metric}

    def warning_kinds(self, answer):
        return [warning["kind"] for warning in answer["warnings"]]

    def test_gives_each_verdict(self):
        base = self.runs("a", up=1, down=1, flat=1, gone=1)
        new = self.runs("b", up=1.2, down=0.8, flat=1, fresh=1)
        self.assertEqual(
            self.verdicts(base, new),
            dict(up="slower", down="faster", flat="same", gone="removed", fresh="added"),
        )

    def test_interval_holds_the_true_ratio(self):
        change = self.ask("diff", self.runs("a"), self.runs("b", work=1.2))["changes"][0]
        self.assertTrue(1.15 < change["low"] < 1.2 < change["high"] < 1.25, change)
        self.assertAlmostEqual(change["new"] / change["base"], change["ratio"], places=3)

    def test_gate_fails_only_above_its_limit(self):
        base, new = self.runs("a"), self.runs("b", work=1.2)
        self.assertIn(
            "Gate failed", self.etch("diff", base, new, "--fail-above=5%", status=1).stdout
        )
        self.assertIn("Gate passed", self.etch("diff", base, new, "--fail-above=25%").stdout)
        self.etch("diff", new, base, "--fail-above=5%")

    def test_two_files_are_compared_but_unsure(self):
        self.runs("a", 1)
        self.runs("b", 1, work=3)
        changes = self.ask("diff", "a/0.json", "b/0.json")["changes"]
        self.assertEqual({(c["verdict"], c["low"]) for c in changes}, {("unsure", None)})
        self.assertAlmostEqual(changes[0]["ratio"], 3, delta=0.2)

    def test_gate_with_too_few_runs_says_how_many(self):
        done = self.etch("diff", self.runs("a"), self.runs("b", 3), "--fail-above=5%", status=2)
        self.assertIn("at least 4 runs", done.stderr)

    def test_gate_with_nothing_in_common_does_not_pass(self):
        done = self.etch(
            "diff", self.runs("a", x=1), self.runs("b", y=1), "--fail-above=5%", status=2
        )
        self.assertIn("in common", done.stderr)

    def test_gate_does_not_pass_on_noise(self):
        base, new = self.runs("a", noise=0.8), self.runs("b", noise=0.8, work=1.5)
        answer = self.ask("diff", base, new, "--fail-above=5%", status=2)
        self.assertEqual(answer["gate"], "undecided")
        self.assertGreater(answer["runs_needed"], 50)

    def test_gate_does_not_pass_a_noisy_span_that_looks_far_slower(self):
        quiet = {f"quiet{i}": 1 for i in range(20)}
        for run in range(10):
            swing = 1.5 if run % 2 else 1 / 1.5
            self.write(f"a/{run}.json", self.events(0.01, dict(quiet, wild=swing)))
            self.write(f"b/{run}.json", self.events(0.01, dict(quiet, wild=1.9 * swing)))
        answer = self.ask("diff", "a", "b", "--fail-above=5%", status=2)
        self.assertEqual((answer["gate"], answer["runs_needed"]), ("undecided", 20))

    def test_one_rare_span_is_a_warning(self):
        base, new = self.runs("a"), self.runs("b")
        for folder in (base, new):
            self.write(f"{folder}/rare.json", self.events(0.01, dict(work=1, rare=1)))
        answer = self.ask("diff", base, new, "--fail-above=5%")
        self.assertEqual(self.warning_kinds(answer), ["too_noisy"])

    def test_runs_without_variance(self):
        base = self.runs("a", noise=0, flat=1, up=1)
        new = self.runs("b", noise=0, flat=1, up=1.1)
        self.assertEqual(self.verdicts(base, new), dict(flat="same", up="slower"))

    def test_one_clock_tick_is_no_proof(self):
        for run in range(4):
            self.write(f"a/{run}.json", [span("tick", 0, 1), span("still", 5, 1)])
            self.write(f"b/{run}.json", [span("tick", 0, 2), span("still", 5, 1)])
        self.assertEqual(self.verdicts("a", "b"), dict(tick="unsure", still="same"))

    def test_zero_durations(self):
        for run in range(10):
            self.write(f"a/{run}.json", [span("nothing", 0, 0), span("grew", 10, 0)])
            self.write(f"b/{run}.json", [span("nothing", 0, 0), span("grew", 10, 500)])
        self.assertEqual(self.verdicts("a", "b"), dict(nothing="same", grew="slower"))

    def test_compares_collectors(self):
        base, new = self.runs("a", MajorGC=1), self.runs("b", MajorGC=2)
        self.assertEqual(self.verdicts(base, new, metric="pause_total_ns"), dict(v8="slower"))
        self.assertEqual(self.verdicts(base, new, metric="cycles"), dict(v8="same"))

    def test_a_bad_file_is_not_a_run(self):
        base, new = self.runs("a"), self.runs("b", 3)
        self.write("b/notes.txt", "not a trace")
        answer = self.ask("diff", base, new, "--fail-above=5%", status=2)
        self.assertEqual((answer["new_runs"], self.warning_kinds(answer)), (3, ["unreadable"]))

    def test_a_cut_run_gives_no_total(self):
        base, new = self.runs("a"), self.runs("b")
        self.write("b/0.json", json.dumps(self.events(0.01, dict(work=1)))[:-300])
        answer = self.ask("diff", base, new)
        self.assertIn("partial_run", self.warning_kinds(answer))
        self.assertEqual(
            {c["metric"]: c["new_runs"] for c in answer["changes"]},
            dict(p50_ns=10, p99_ns=10, total_ns=9),
        )

    def test_metric_picks_the_figures(self):
        base, new = self.runs("a"), self.runs("b")
        changes = self.ask("diff", base, new, "--metric=mean,count", "--metric=p90_ns")["changes"]
        self.assertEqual({c["metric"] for c in changes}, {"mean_ns", "count", "p90_ns"})

    def test_cpu_time_shows_through_noisy_wall_time(self):
        for folder, cpu in (("a", 50), ("b", 60)):
            for run in range(10):
                tdur = cpu + self.random.random()
                events = [dict(e, tdur=tdur) for e in self.events(0.5, dict(work=5))]
                self.write(f"{folder}/{run}.json", events)
        self.etch("diff", "a", "b", "--fail-above=5%", status=2)
        verdicts = self.verdicts(
            "a", "b", "--fail-above=5%", "--metric=cpu", status=1, metric="cpu_ns"
        )
        self.assertEqual(verdicts, dict(work="slower"))

    def test_pairs_take_out_the_drift_that_they_share(self):
        for run in range(10):
            load = self.random.lognormvariate(0, 0.5)
            for folder, scale in (("a", 1), ("same", 1), ("b", 1.15)):
                self.write(f"{folder}/{run}.json", self.events(0.01, dict(work=scale * load)))
        self.etch("diff", "a", "b", "--fail-above=5%", status=2)
        self.etch("diff", "a", "same", "--fail-above=5%", "--paired")
        # A run that cannot be read must not shift the pairs after it.
        self.write("a/2.json", "not a trace")
        change = self.ask("diff", "a", "b", "--fail-above=5%", "--paired", status=1)["changes"][0]
        self.assertTrue(1.12 < change["low"] < change["high"] < 1.18, change)
        self.write("a/10.json", [])
        self.assertIn("a has 11", self.etch("diff", "a", "b", "--paired", status=2).stderr)

    def test_markdown_keeps_names_as_text(self):
        name = "a|b `c` @all\n# x"
        base, new = self.runs("a", **{name: 1}), self.runs("b", **{name: 2})
        lines = self.etch("diff", base, new, "--format=markdown").stdout.splitlines()
        rows = [line for line in lines if "**slower**" in line]
        self.assertEqual(len(rows), 3)
        self.assertTrue(rows[0].startswith("| `` a\\|b `c` @all\\"), rows[0])

    def test_refuses_bad_usage(self):
        base = self.runs("a", 1)
        for words, reason in (
            (["--fail-above=5"], "percentage"),
            (["--fail-above=-5%"], "percentage"),
            (["--format=html"], "markdown"),
            (["--metric=p50,p51"], 'no metric "p51"'),
            (["--metric="], "no metric"),
            (["--metric=cpu"], "--cpu-time"),
            ([base], "two operands"),
        ):
            self.assertIn(reason, self.etch("diff", base, base, *words, status=2).stderr)
        self.assertIn("missing", self.etch("diff", base, "missing", status=2).stderr)
