"""etch convert to pprof's profiles and to OTLP's JSON lines."""

import gzip
import json
import os

from harness import EtchTest, span

ODD_NAME = 'a "b" <c>(d)\\\n\u00e9'
TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736"


def event(ph, name, ts, tid=1, **more):
    return dict(ph=ph, cat="app", name=name, pid=1, tid=tid, ts=ts, **more)


def link(number, source, target):
    """Each end is a (ts, tid)."""
    return [event("s", "go", *source, id=number), event("f", "go", *target, id=number, bp="e")]


def take_varint(data):
    value = shift = 0
    for byte in data:
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return value
    return None


def fields(message):
    """{number: [value]} of a protobuf message of varints and bytes."""
    data, found = iter(message), {}
    while (tag := take_varint(data)) is not None:
        value = take_varint(data)
        if tag & 7 == 2:
            value = bytes(next(data) for _ in range(value))
        found.setdefault(tag >> 3, []).append(value)
    return found


class Pprof(EtchTest):
    def profile(self, events):
        """The default sample type, and {type: {(outermost, ..., innermost): value}}."""
        self.etch("convert", self.write("t.json", events), "-o", "t.pprof")
        content = (self.folder / "t.pprof").read_bytes()
        profile = fields(gzip.decompress(content))
        strings = [text.decode() for text in profile[6]]
        functions = {f[1][0]: strings[f[2][0]] for f in map(fields, profile.get(5, []))}
        names = {p[1][0]: functions[fields(p[4][0])[1][0]] for p in map(fields, profile.get(4, []))}
        types = {strings[fields(kind)[1][0]]: {} for kind in profile[1]}
        for sample in map(fields, profile.get(2, [])):
            stack = tuple(names[location] for location in reversed(sample[1]))
            for values, value in zip(types.values(), sample[2], strict=True):
                if value:
                    values[stack] = values.get(stack, 0) + value
        return strings[profile[14][0]], types

    def test_each_path_has_its_self_time(self):
        default, types = self.profile(
            [
                span("outer", 0, 10),
                span(ODD_NAME, 1, 3),
                span(ODD_NAME, 5, 1),
                span("outer", 0, 2, tid=2),
                event("b", "job", 0, id=1),
                event("e", "job", 50, id=1),
                event("B", "open", 60),
            ]
        )
        self.assertEqual(default, "span_time")
        self.assertEqual(types["span_time"], {("outer",): 8000, ("outer", ODD_NAME): 4000})
        self.assertEqual(types["async_time"], {("job",): 50000})
        self.assertEqual(types["spans"], {("outer",): 2, ("outer", ODD_NAME): 2, ("job",): 1})

    def test_a_window_is_the_profiles_duration(self):
        trace = self.write("t.json", [span("long", 0, 1000)])
        for window, expected_ns in (("--from=100us --to=300us", 200_000), ("--last=50us", 50_000)):
            self.etch("convert", trace, *window.split(), "-o", "t.pprof")
            profile = fields(gzip.decompress((self.folder / "t.pprof").read_bytes()))
            self.assertEqual(profile[10], [expected_ns])

    def test_an_empty_trace_is_an_empty_profile(self):
        self.assertEqual(self.profile([]), ("span_time", dict(span_time={})))


class Otlp(EtchTest):
    def lines(self, events):
        os.utime(self.write("t.json", events), (1_700_000_000, 1_700_000_000))
        return self.etch("convert", "t.json", "--format=otlp", "-o", "-").stdout.splitlines()

    def all_spans(self, events):
        return [
            span
            for line in self.lines(events)
            for resource in json.loads(line)["resourceSpans"]
            for span in resource["scopeSpans"][0]["spans"]
        ]

    def spans(self, events):
        return {span["name"]: span for span in self.all_spans(events)}

    def assert_child(self, child, parent):
        self.assertEqual(
            (child["traceId"], child["parentSpanId"]), (parent["traceId"], parent["spanId"])
        )

    def test_nesting_and_a_lone_cause_become_parents(self):
        events = [span("call", 0, 100), span("send", 1, 5), span("serve", 20, 30, tid=2)]
        events += [span("other", 200, 1), *link(1, (2, 1), (21, 2)), *link(2, (40, 2), (90, 1))]
        spans = self.spans(events)
        self.assert_child(spans["send"], spans["call"])
        self.assert_child(spans["serve"], spans["send"])
        self.assertNotIn("parentSpanId", spans["call"])
        self.assertEqual(
            [to["spanId"] for to in spans["call"]["links"]], [spans["serve"]["spanId"]]
        )
        self.assertNotEqual(spans["other"]["traceId"], spans["call"]["traceId"])

    def test_a_batch_links_to_all_its_causes(self):
        events = [span("a", 0, 5), span("b", 10, 5), span("batch", 20, 30, tid=2)]
        spans = self.spans([*events, *link(1, (1, 1), (21, 2)), *link(2, (11, 1), (22, 2))])
        self.assertNotIn("parentSpanId", spans["batch"])
        self.assertEqual(
            spans["batch"]["links"],
            [{key: spans[name][key] for key in ("traceId", "spanId")} for name in "ab"],
        )

    def test_a_recorded_trace_id_is_kept(self):
        spans = self.spans(
            [
                span("loop", 0, 100),
                span("by_id", 1, 10, trace_id=TRACE_ID.upper()),
                span("inner", 2, 1),
                span("by_header", 20, 10, traceparent=f"00-{TRACE_ID}-00f067aa0ba902b7-01"),
                span("zero", 40, 1, trace_id="0" * 32),
                span("short", 50, 1, trace_id="4bf9"),
            ]
        )
        self.assertEqual(
            (spans["by_id"]["traceId"], spans["by_id"].get("parentSpanId")), (TRACE_ID, None)
        )
        self.assert_child(spans["inner"], spans["by_id"])
        self.assert_child(spans["by_header"], dict(traceId=TRACE_ID, spanId="00f067aa0ba902b7"))
        self.assert_child(spans["zero"], spans["loop"])
        self.assert_child(spans["short"], spans["loop"])

    def test_values_keep_their_types(self):
        values = {
            "s": ODD_NAME,
            "i": -7,
            "u": 2**63,
            "d": 0.5,
            "o": dict(k=[True, None]),
            "thread.id": "mine",
        }
        attributes = self.spans([span(ODD_NAME, 0, 1, **values)])[ODD_NAME]["attributes"]
        array = dict(arrayValue=dict(values=[dict(boolValue=True), {}]))
        self.assertEqual(
            [(a["key"], a["value"]) for a in attributes],
            [
                ("s", dict(stringValue=ODD_NAME)),
                ("i", dict(intValue="-7")),
                ("u", dict(stringValue=str(2**63))),
                ("d", dict(doubleValue=0.5)),
                ("o", dict(kvlistValue=dict(values=[dict(key="k", value=array)]))),
                ("thread.id", dict(stringValue="mine")),
                ("etch.category", dict(stringValue="app")),
            ],
        )

    def test_a_repeated_key_is_written_once(self):
        text = json.dumps([span("a", 0, 1, k=1, other=2)]).replace("other", "k")
        keys = [attribute["key"] for attribute in self.spans(text)["a"]["attributes"]]
        self.assertEqual(keys.count("k"), 1)

    def test_an_open_span_is_marked_and_ends_with_the_trace(self):
        hung = self.spans([event("B", "hung", 0), event("i", "tick", 7)])["hung"]
        self.assertIn(dict(key="etch.incomplete", value=dict(boolValue=True)), hung["attributes"])
        self.assertEqual(
            (hung["startTimeUnixNano"], hung["endTimeUnixNano"], hung["events"][0]["name"]),
            ("1699999999999993000", "1700000000000000000", "tick"),
        )

    def test_lines_stay_short_and_nothing_is_lost(self):
        events = [span("main", 0, 10000), *(event("i", "tick", i) for i in range(1, 5000))]
        self.assertLess(max(map(len, self.lines(events))), 300_000)
        spans = self.all_spans(events)
        self.assertEqual(len(spans) + sum(len(s.get("events", [])) for s in spans), 5000)
        self.assertEqual(len({s["spanId"] for s in spans}), len(spans))
        self.assertEqual(spans, self.all_spans(events))
