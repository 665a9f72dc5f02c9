"""etch explain, end to end, on traces whose answer is planted. tools/analyze/explain plants the
causes that Chrome JSON cannot tell, and checks the arithmetic."""

import random
import re

from harness import EtchTest, span

PERIOD = 10_000


def requests(one, count=1000):
    """The events of one(start, is_slow, index) for each request; one in a hundred is slow."""
    return [event for i in range(count) for event in one(i * PERIOD, i % 100 == 7, i)]


def locking(start, is_slow, _):
    lock = 2000 if is_slow else 10
    return [
        span("request", start, 3020 + lock),
        span("render", start + 5, 3000),
        span("db", start + 3006, lock + 4),
        span("lock", start + 3008, lock),
    ]


class ExplainTest(EtchTest):
    def explain(self, one, *argv, count=1000):
        answer = self.ask("explain", self.write("t.json", requests(one, count)), "request", *argv)
        if answer["causes"]:
            self.assertAlmostEqual(sum(cause["share"] for cause in answer["causes"]), 1)
        return answer

    def top(self, one, *argv):
        cause = self.explain(one, *argv)["causes"][0]
        return cause["kind"], cause["name"], round(cause["share"], 2)

    def telling(self, values_of):
        chance = random.Random(1)

        def one(start, is_slow, i):
            values = values_of(is_slow, i, chance)
            return [span("request", start, 900 if is_slow else 100, **values)]

        return [
            (a["key"], a["relation"], a["value"]) for a in self.explain(one, count=3000)["args"]
        ]

    def test_blames_the_descendant_that_grew(self):
        answer = self.explain(locking)
        self.assertEqual(
            (answer["count"], answer["slow_count"], answer["extra_ns"]), (1000, 10, 1_990_000)
        )
        self.assertEqual([cause["label"] for cause in answer["causes"]], ["db > lock"])

    def test_blames_the_span_itself(self):
        def one(start, is_slow, _):
            return [span("request", start, 900 if is_slow else 100), span("parse", start, 50)]

        self.assertEqual(self.top(one), ("self", "request", 1))

    def test_blames_a_pause_over_the_span_that_it_fell_in(self):
        def one(start, is_slow, _):
            pause = [span("MinorGC", start + 20, 800)] if is_slow else []
            extra = 800 * is_slow
            return [span("request", start, 100 + extra), span("parse", start, 50 + extra), *pause]

        self.assertEqual(self.top(one), ("gc", "v8", 1))
        self.assertEqual(self.top(one, "--name=request"), ("gc", "v8", 1))

    def test_blames_time_off_the_cpu(self):
        def one(start, is_slow, _):
            extra = 800 * is_slow
            return [
                {**span("request", start, 100 + extra), "tdur": 100},
                span("render", start, 60),
                span("read", start + 60, 30 + extra),
            ]

        causes = self.explain(one)["causes"]
        self.assertEqual([(c["kind"], c["extra_ns"]) for c in causes], [("off_cpu", 800_000)])

    def test_explains_async_spans(self):
        def one(start, is_slow, i):
            def edge(phase, name, time):
                return dict(ph=phase, cat="app", name=name, id=i, pid=1, tid=1, ts=start + time)

            end = 50_000 if is_slow else 100
            return [
                edge("b", "request", 0),
                edge("b", "fetch", 10),
                edge("e", "fetch", end - 10),
                edge("e", "request", end),
            ]

        self.assertEqual(self.top(one), ("span", "fetch", 1))
        self.assertIn("no thread of its own", self.etch("explain", "t.json", "request").stdout)

    def test_says_when_waiting_cannot_be_told_from_work(self):
        shown = self.etch("explain", self.write("t.json", requests(locking)), "request").stdout
        self.assertIn("The trace has no thread states", shown)

    def test_reports_the_wait_in_a_queue(self):
        def one(start, is_slow, i):
            begin = start + (5000 if is_slow else 50)
            link = dict(cat="app", name="queue", id=i, pid=1)
            return [
                span("submit", start, 10, tid=2),
                {**link, "ph": "s", "tid": 2, "ts": start + 1},
                span("request", begin, 900 if is_slow else 100),
                {**link, "ph": "f", "bp": "e", "tid": 1, "ts": begin + 1},
            ]

        (wait,) = self.explain(one)["waits"]
        self.assertEqual(
            [wait[key] for key in ("from", "to", "slow_ns", "typical_ns")],
            ["submit", "request", 5_000_000, 50_000],
        )

    def test_finds_a_telling_value_inside_an_object(self):
        found = self.telling(
            lambda is_slow, i, chance: dict(
                user=dict(plan="free" if is_slow else chance.choice("abc"), tags=[i]), verb="GET"
            )
        )
        self.assertEqual(found, [("user.plan", "=", "free")])

    def test_finds_ranges_of_numbers(self):
        found = self.telling(
            lambda is_slow, i, chance: dict(
                rows=5007 + i if is_slow else chance.randrange(5000),
                free=i / 10_000 if is_slow else 1 + chance.random(),
            )
        )
        self.assertEqual(found, [("rows", ">=", 5014), ("free", "<=", 0.2907)])

    def test_a_range_must_add_to_the_top_value(self):
        def values(is_slow, i, chance):
            is_profile = is_slow and i % 500 < 300
            return dict(
                page="profile" if is_profile else "home",
                id=chance.randrange(850 if is_profile else 0, 1000),
                rows=9000 + i if is_slow and not is_profile else chance.randrange(5000),
            )

        self.assertEqual([key for key, _, _ in self.telling(values)], ["page", "rows"])

    def test_an_echo_of_the_top_value_is_dropped_and_a_second_cause_is_not(self):
        def values(is_slow, i, chance):
            key = f"k{chance.randrange(100, 200) if chance.random() < 0.7 else i % 50}"
            if is_slow:
                key = "k888" if i % 400 == 7 else "k77"
            return dict(key=key, length=len(key))

        self.assertEqual(self.telling(values), [("key", "=", "k77"), ("key", "=", "k888")])

    def test_a_value_of_the_few_that_have_most_of_the_time_is_telling(self):
        chance = random.Random(1)

        def one(start, is_slow, i):
            if i % 2500 == 7:
                return [span("request", start, 9000, key=77)]
            return [span("request", start, 150 if is_slow else 100, key=chance.randrange(70))]

        (value,) = self.explain(one, count=10_000)["args"]
        self.assertEqual((value["value"], value["slow_share"]), (77, 0.04))
        self.assertAlmostEqual(value["time_share"], 36_000 / (36_000 + 96 * 150))

    def test_luck_is_not_telling(self):
        found = self.telling(
            lambda is_slow, i, chance: dict(
                shard=chance.randrange(8), size=chance.random(), rare=i if i in (7, 107) else 0
            )
        )
        self.assertEqual(found, [])

    def test_the_printed_window_cuts_out_a_slow_span(self):
        path = self.write("t.json", requests(locking))
        window = re.search(r"--from \S+ --to \S+", self.etch("explain", path, "request").stdout)
        rows = self.ask("summary", path, *window[0].split())["spans"]
        self.assertEqual(
            {r["name"]: r["count"] for r in rows}, dict(request=1, render=1, db=1, lock=1)
        )
        self.assertEqual(max(row["max_ns"] for row in rows), 5_020_000)

    def test_without_a_name_lists_the_worst_tails(self):
        path = self.write("t.json", requests(locking))
        tails = self.ask("explain", path)["tails"]
        self.assertEqual({tail["name"] for tail in tails}, {"request", "db", "lock"})
        self.assertRegex(self.etch("explain", path).stdout, r"request .* 100% db > lock")

    def test_a_last_operand_that_is_a_trace_is_not_a_name(self):
        first = self.write("a.json", [span("request", 0, 5)])
        second = self.write("b.json", [span("request", 10, 7)])
        self.write("request", "a file that happens to have the span's name")
        self.assertEqual(self.ask("explain", first, second)["tails"][0]["count"], 2)
        self.assertEqual(self.ask("explain", first, second, "request")["count"], 2)

    def test_warns_when_few_are_slow(self):
        kinds = [warning["kind"] for warning in self.explain(locking, count=400)["warnings"]]
        self.assertEqual(kinds, ["few_slow_spans"])
        self.assertEqual(self.explain(locking, count=401)["warnings"], [])

    def test_a_span_that_hangs_is_told_of_first(self):
        hang = dict(ph="B", name="request", pid=1, tid=2, ts=0)
        path = self.write("t.json", [*requests(locking), hang])
        self.assertGreater(self.ask("explain", path, "request")["oldest_open_ns"], 9.9e9)
        self.assertIn("had been open", self.etch("explain", path, "request").stdout.split("\n")[1])

    def test_equal_spans_have_nothing_to_explain(self):
        answer = self.explain(lambda start, *_: [span("request", start, 5)])
        self.assertEqual((answer["extra_ns"], answer["causes"]), (0, []))

    def test_says_why_a_name_has_no_spans(self):
        path = self.write("t.json", [span("request", 0, 5), dict(ph="B", name="main", ts=9)])
        for words, reason in (
            (["reqest"], "did you mean 'request'"),
            (["main"], "ever ended"),
            (["request", "--thread=2"], "among those selected"),
        ):
            self.assertIn(reason, self.etch("explain", path, *words, status=2).stderr)
