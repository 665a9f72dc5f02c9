"""Reads traces of format version 1. make_traces.c says what they hold."""

import json
from pathlib import Path

from harness import EtchTest

TRACES = Path(__file__).resolve().parent / "version_1"
FLOOD_COUNT = 5000
SPANS = (
    "select name, ts - (select min(ts) from slice), dur, thread_dur, depth from slice order by 2, 5"
)


def trace(name):
    return TRACES / f"{name}.etch.zst"


def pick(result, *keys):
    return [result[key] for key in keys]


class VersionOneTest(EtchTest):
    def rows(self, name, query):
        return self.ask("sql", trace(name), query)["rows"]

    def events(self, name):
        done = self.etch("convert", trace(name), "-o", "-", "--format", "json", "--strict")
        return {(e["ph"], e["name"]): e for e in json.loads(done.stdout)["traceEvents"]}

    def steps(self, name):
        query = (
            "select extract_arg(arg_set_id, 'debug.i') from slice where name = 'step' order by ts"
        )
        return [row[0] for row in self.rows(name, query)]

    def test_every_time_is_as_version_1_read_it(self):
        self.assertEqual(self.rows("clean", SPANS), json.loads((TRACES / "clean.json").read_text()))

    def test_every_kind_of_record_is_counted(self):
        keys = "clean", "spans", "incomplete", "instants", "counter_samples", "links", "objects"
        for name, expected in [
            ("clean", [True, 13, 2, 4, 2, 1, 1]),
            ("crashed", [False, 12, 3, 4, 2, 1, 1]),
        ]:
            with self.subTest(name):
                info = self.ask("info", trace(name), "--strict")
                self.assertEqual(pick(info, *keys), expected)
                names = [track["name"] for track in info["threads"] + info["fibers"]]
                self.assertEqual(names, ["main", "helper", "coroutine"])

    def test_values_keep_their_types(self):
        events = self.events("clean")
        self.assertEqual(
            events["X", "typed"]["args"],
            {
                "bool": True,
                "int": -7,
                "uint": 2**64 - 1,
                "double": 2.5,
                "pointer": "0x1234",
                "string": "café",
                "part": "abc",
                "u128": f"{1:016x}{2:016x}",
                "late": 1,
                "null": None,
            },
        )
        self.assertRegex(events["i", "cut"]["args"]["text"], "^x{4096,}[^x]")
        self.assertEqual(events["X", "second"]["args"], {"at_end": 2})
        self.assertEqual(events["X", "call.sub"]["args"], {"key": "value"})
        self.assertEqual(events["b", "in flight"]["args"], {"status": 200})
        snapshot = events["O", "PictureLayer"]["args"]["snapshot"]
        self.assertEqual(snapshot, {"base_type": "Layer", "width": 640})

    def test_counters_links_and_collections(self):
        counters = "select name, unit, value from counter c join counter_track t on t.id = track_id"
        self.assertCountEqual(
            self.rows("clean", counters), [["heap", "bytes", 4096], ["load", None, 0.25]]
        )
        links = """select cause.name, effect.name from flow, slice cause, slice effect
                   where cause.id = slice_out and effect.id = slice_in"""
        self.assertEqual(self.rows("clean", links), [["cause", "effect"]])
        (cycle,) = self.ask("gc", trace("clean"))["cycles"]
        self.assertEqual(
            pick(cycle, "kind", "cause", "forced", "freed_bytes", "heap_after_bytes"),
            ["young", "asked", True, 2000, 1000],
        )

    def test_a_crash_leaves_its_span_open_and_what_follows_it_readable(self):
        main = self.ask("info", trace("crashed"))["threads"][0]
        self.assertEqual([span["name"] for span in main["open_spans"]], ["outer"])
        joined = self.write("joined", trace("crashed").read_bytes() + trace("clean").read_bytes())
        self.assertEqual(pick(self.counts(joined), "outer", "typed"), [1, 2])

    def test_a_wrapped_ring_has_the_newest_and_the_span_around_them(self):
        overwritten = self.ask("info", trace("wrapped"))["overwritten"]
        self.assertGreater(overwritten, 0)
        self.assertEqual(self.steps("wrapped"), list(range(overwritten, FLOOD_COUNT)))
        self.assertEqual(self.counts(trace("wrapped"))["outer"], 1)

    def test_a_full_stream_has_the_oldest(self):
        dropped = self.ask("info", trace("full"))["dropped"]
        self.assertGreater(dropped, 0)
        self.assertEqual(self.steps("full"), list(range(FLOOD_COUNT - dropped)))
