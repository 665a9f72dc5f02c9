"""Builds the packets of small Perfetto traces, and reads them with etch."""

from harness import EtchTest
from protobuf import BEGIN, END, encode_packets

PROCESS, THREAD, WORKER = 10, 11, 12
REALTIME, MONOTONIC, BOOTTIME = 1, 3, 6
TRACKS = [
    {"track": {"uuid": PROCESS, "process": {"pid": 5, "name": "app"}}},
    {"track": {"uuid": THREAD, "thread": {"pid": 5, "tid": 6, "name": "main"}}},
    {"track": {"uuid": WORKER, "thread": {"pid": 5, "tid": 7}}},
]
SLICES = "SELECT name, ts, dur FROM slice"


def event(kind, time, packet=(), **fields):
    return {"timestamp": time, "event": {"type": kind, "track": THREAD, **fields}, **dict(packet)}


def span(name, start, end, **fields):
    return [event(BEGIN, start, name=name, **fields), event(END, end, **fields)]


def legacy(phase, time, name, track=THREAD, values=(), **fields):
    inner = {"track": track, "name": name, "values": list(values)}
    return {"timestamp": time, "event": {**inner, "legacy": {"phase": ord(phase), **fields}}}


def snapshot(*clocks, **fields):
    readings = [c if isinstance(c, dict) else {"id": c[0], "timestamp": c[1]} for c in clocks]
    return {"clock_snapshot": {"clocks": readings, **fields}}


def names(**texts):
    return {"names": [{"iid": iid, "text": text} for text, iid in texts.items()]}


class ReadingTest(EtchTest):
    def rows(self, trace, query=SLICES, warnings=()):
        """`trace` is bytes, or packets that follow the usual tracks."""
        self.write(
            "t.pftrace", trace if isinstance(trace, bytes) else encode_packets(TRACKS + trace)
        )
        result = self.ask("sql", "t.pftrace", query)
        self.assertEqual([w["kind"] for w in result["warnings"]], list(warnings), result)
        return result["rows"]
