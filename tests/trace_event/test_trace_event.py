"""What the TRACE_EVENT macros leave in a trace."""

import json
import unittest

from harness import BUILD, EtchTest

LATE = {"y": 8}
LATE_TWO = {"y": 8, "z": 9}


class CTest(EtchTest):
    name = "trace_event_c"

    def record(self, **variables):
        self.output = self.program(self.name, ETCH_OUTPUT="t.etch", **variables).stdout
        done = self.etch("convert", "t.etch", "-o", "-", "--format", "json", "--strict")
        self.events = json.loads(done.stdout)["traceEvents"]

    def found(self, category):
        """{name: values} of the category's events, with those of a begin and its end joined."""
        found = {}
        for event in self.events:
            if event.get("cat") == category:
                found.setdefault(event["name"], {}).update(event.get("args", {}))
        return found

    def test_spans(self):
        self.record()
        self.assertEqual(
            self.found("spans"),
            {
                "scope0": {},
                "scope1": {"a": 1},
                "scope2": {"a": -2.5, "b": "text"},
                "scope3": {"a": 1, "b": 2, "c": 3},
                "hand0": {},
                "hand1": {"a": 1, **LATE},
                "hand2": {"a": 1, "b": 2, **LATE_TWO},
                "hand3": LATE,
            },
        )
        self.assertEqual(
            self.found("async"),
            {"async0": {}, "async1": {"a": 1, **LATE_TWO}, "async2": {"a": 1, "b": 2, **LATE}},
        )
        self.assertEqual(self.ask("info", "t.etch")["incomplete"], 0)

    def test_names_and_keys_may_be_made_at_run_time(self):
        self.record()
        made = {name: {name: name} for name in ["made 0", "made 1"]}
        self.assertEqual(self.found("names"), {"first": {}, "second": {}, **made})
        (function,) = self.found("function")
        self.assertIn("use_names", function)

    def test_instants_and_steps(self):
        self.record()
        values = [{}, {"a": 1}, {"a": 1, "b": 2}]
        expected = {f"{style}{i}": values[i] for style in ["scoped", "old"] for i in range(3)}
        self.assertEqual(self.found("instants"), {"plain": {"a": 1}, **expected})
        self.assertEqual(
            self.found("steps"),
            {"into": {"id": 1, "step": "connect"}, "past": {"id": 1, "step": "send", "a": 1}},
        )

    def test_counters_and_objects(self):
        self.record()
        samples = {e["name"]: list(e["args"].values()) for e in self.events if e["ph"] == "C"}
        self.assertEqual(
            samples,
            {
                "plain": [0.5],
                "one": [-1],
                "two.a": [2],
                "two.b": [3.5],
                "each.0xab": [4],
                "made.0x0.a": [5],
                "made.0x0.b": [6],
            },
        )
        phases = [event["ph"] for event in self.events if event["name"] == "Layer"]
        self.assertEqual([phase for phase in phases if phase.isupper()], ["N", "O", "D"])

    def test_nothing_is_evaluated_while_a_category_is_off(self):
        self.record()
        self.assertEqual(self.output, "slow 0, spans 1, evaluations 0\n")
        self.record(ETCH_CATEGORIES="disabled-by-default-slow,-spans")
        self.assertEqual(self.output, "slow 1, spans 0, evaluations 2\n")
        self.assertEqual(self.found("disabled-by-default-slow"), {"evaluated": {"a": "evaluated"}})
        self.assertEqual(self.found("spans"), {})

    def test_it_compiles_away(self):
        done = self.program(self.name + "_disabled", ETCH_OUTPUT="t.etch")
        self.assertEqual(done.stdout, "slow 0, spans 0, evaluations 0\n")
        self.assertEqual(list(self.folder.iterdir()), [])


@unittest.skipUnless((BUILD / "bin/trace_event_cc").exists(), "a cross build has no C++")
class CxxTest(CTest):
    name = "trace_event_cc"

    def test_constants_templates_and_temporaries(self):
        self.record()
        found = [(e["name"], e["args"]["value"]) for e in self.events if e.get("cat") == "cxx"]
        self.assertEqual(
            found, [("constant", 7), ("constant", "text"), ("n" * 40 + "ame", "v" * 40)]
        )
