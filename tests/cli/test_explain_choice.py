"""Which spans etch explain takes as slow, and what it says of their shape."""

import random
import re

from harness import EtchTest, span


def request(index, took, child="work", **values):
    start = index * 10_000
    return [span("request", start, took + 2), span(child, start + 1, took, **values)]


def mixed(index):
    """One in a hundred runs a routine query of 2 ms, and one of all waits 9 ms for a lock."""
    if index == 500:
        return request(index, 9000, "lock", tenant="blue", rows=1)
    if index % 100 == 7:
        return request(index, 2000, "query", tenant="red", rows=5000 + index)
    return request(index, 100, tenant="green", rows=index % 10)


class ChoiceTest(EtchTest):
    def trace(self, one, count=1000):
        return self.write("t.json", [event for index in range(count) for event in one(index)])

    def test_each_option_chooses_the_slow_spans(self):
        path = self.trace(mixed)
        for options, slow_count, cause in (
            ([], 10, "query"),
            (["--above", "5ms"], 1, "lock"),
            (["--above", "1ms"], 11, "query"),
            (["--worst", "1"], 1, "lock"),
            (["--slowest", "0.1%"], 1, "lock"),
            (["--slowest", "5%"], 50, "query"),
            (["--where", "tenant=blue"], 1, "lock"),
            (["--where", "tenant = red"], 10, "query"),
            (["--where", "rows >= 5507"], 5, "query"),
            (["--where", "rows<=1", "--worst", "1"], 1, "lock"),
        ):
            with self.subTest(options):
                answer = self.ask("explain", path, "request", *options)
                self.assertEqual(
                    (answer["slow_count"], answer["causes"][0]["name"]), (slow_count, cause)
                )

    def test_the_key_that_chose_them_is_not_listed_as_marking_them(self):
        answer = self.ask("explain", self.trace(mixed), "request", "--where", "tenant=red")
        self.assertNotIn("tenant", [value["key"] for value in answer["args"]])

    def test_a_choice_that_nothing_meets_says_so(self):
        path = self.trace(mixed)
        shown = self.etch("explain", path, "request", "--above=1s", "--where=rows>=3").stdout
        self.assertIn("None of them is above 1.00 s and has rows >= 3", shown)

    def test_a_bad_choice_is_refused(self):
        path = self.trace(mixed, count=3)
        for options, reason in (
            (["--slowest", "5"], "such as 5%"),
            (["--slowest", "101%"], "up to 100%"),
            (["--worst", "0"], "at least 1"),
            (["--worst", "2", "--above", "1ms"], "give one"),
            (["--where", "tenant"], "KEY=VALUE"),
            (["--where", "=blue"], "KEY=VALUE"),
            (["--where", "rows>3"], "KEY>=NUMBER"),
            (["--where", "rows!=3"], "KEY=VALUE"),
            (["--where", "rows>=many"], "needs a number"),
        ):
            with self.subTest(options):
                done = self.etch("explain", path, "request", *options, status=2)
                self.assertIn(reason, done.stderr)

    def test_with_no_tail_there_are_no_shares(self):
        def one(index):
            """Both children vary widely, and their sum hardly at all."""
            start, first = index * 10_000, 900 if index % 100 == 7 else 100
            return [
                span("request", start, 1000 + (first > 100)),
                span("parse", start, first),
                span("render", start + first, 1000 - first),
            ]

        path = self.trace(one)
        answer = self.ask("explain", path, "request")
        self.assertFalse(answer["has_tail"])
        self.assertEqual({cause["share"] for cause in answer["causes"]}, {None})
        shown = self.etch("explain", path, "request").stdout
        self.assertIn("no tail to speak of", shown)
        self.assertNotIn("share", shown)

    def test_two_humps_are_told_and_the_median_is_a_time_that_a_span_took(self):
        chance = random.Random(1)

        def one(index):
            is_miss = index % 10 < 3
            took = chance.randint(4000, 5000) if is_miss else chance.randint(90, 110)
            return request(index, took, "fetch" if is_miss else "work")

        path = self.trace(one)
        answer = self.ask("explain", path, "request")
        self.assertLessEqual(answer["median_ns"], 112_000)
        self.assertEqual([round(hump["share"], 2) for hump in answer["humps"]], [0.7, 0.3])

        advice = re.search(
            r"two humps.*--above (\S+)", self.etch("explain", path, "request").stdout
        )
        between = self.ask("explain", path, "request", "--above", advice[1])
        self.assertEqual((between["slow_count"], between["causes"][0]["name"]), (300, "fetch"))

    def test_one_wide_hump_is_not_two(self):
        for seed in range(5):
            chance = random.Random(seed)
            tooks = [1 + int(chance.lognormvariate(4, 1)) for _ in range(1000)]
            path = self.trace(lambda index, tooks=tooks: request(index, tooks[index]))
            self.assertEqual(self.ask("explain", path, "request")["humps"], [])
