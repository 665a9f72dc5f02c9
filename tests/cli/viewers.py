"""What Perfetto makes of a file that etch wrote.

The two models follow the rules of its trace processor, v58, and fail where it would report an error
or repair something. `real_view` asks the program itself.
"""

import json
import subprocess
from dataclasses import dataclass, field
from decimal import Decimal

from protobuf import BEGIN, END, INSTANT, STATE_CLEARED, decode

MAX_DEPTH = 512
TASK_STATES = {2: "R", 3: "Running", 4: "S", 5: "D"}


@dataclass
class View:
    slices: list = field(default_factory=list)  # [name, ts, dur, parent's name]
    flows: list = field(default_factory=list)  # [name, name]
    states: list = field(default_factory=list)  # [tid, ts, dur, state]
    samples: list = field(default_factory=list)  # [tid, ts, innermost function]


class Timeline:
    """A track is a stack. A slice stays on it until a later event of that track finds it over."""

    def __init__(self):
        self.view = View()
        self.stacks = {}
        self.flow_starts = {}

    def stack_at(self, track, ts, dur):
        stack = self.stacks.setdefault(track, [])
        while stack and stack[-1][2] >= 0:
            _, top_ts, top_dur, _ = stack[-1]
            if top_ts + top_dur > ts or (top_ts == ts and top_dur == dur == 0):
                break
            stack.pop()
        return stack

    def start(self, track, name, ts, dur=-1):
        assert ts >= 0, f"{name} has a negative time"
        stack = self.stack_at(track, ts, dur)
        assert len(stack) < MAX_DEPTH, f"{name} is too deep"
        for _, outer_ts, outer_dur, _ in stack:
            assert outer_dur < 0 or ts + dur <= outer_ts + outer_dur, f"{name} overlaps"
        stack.append([name, ts, dur, stack[-1][0] if stack else None])
        self.view.slices.append(stack[-1])

    def end(self, track, ts):
        begun = self.stack_at(track, ts, -1).pop()
        assert begun[2] < 0, f"an end meets {begun[0]}, which is whole"
        begun[2] = ts - begun[1]

    def link(self, track, flow_id, may_start, may_finish):
        name = self.stacks[track][-1][0]
        if flow_id in self.flow_starts:
            assert may_finish, "a flow starts twice"
            self.view.flows.append([self.flow_starts.pop(flow_id), name])
        else:
            assert may_start, "a flow finishes before it starts"
            self.flow_starts[flow_id] = name


def one(message, name, absent=None):
    return message.get(name, [absent])[0]


class ProtobufModel(Timeline):
    def __init__(self, data):
        super().__init__()
        self.tracks = {}
        self.interned = {}
        self.events = []
        self.running = {}  # by CPU
        self.open_states = {}  # by tid
        packets = decode("Trace", data)["packet"]
        assert one(packets[0], "flags") & STATE_CLEARED
        for packet in packets:
            self.define(packet)
        for packet in sorted(packets, key=lambda packet: one(packet, "timestamp", 0)):
            self.play(packet, one(packet, "timestamp"))

    def define(self, packet):
        assert one(packet, "sequence") > 1, "sequence 1 is the tracing service's"
        assert one(packet, "timestamp", 0) < 2**63, "a time is negative"
        for kind, entries in one(packet, "interned", {}).items():
            for entry in entries:
                assert one(entry, "iid") > 0
                self.interned[kind, one(entry, "iid")] = entry
        for track in packet.get("track", []):
            assert one(track, "uuid") not in self.tracks
            assert "parent" not in track or one(track, "parent") in self.tracks
            self.tracks[one(track, "uuid")] = track
        for event in packet.get("event", []):
            assert "track" not in event or one(event, "track") in self.tracks
            iid = one(event, "name_iid")
            event["name"] = one(self.interned["names", iid], "text") if iid else one(event, "name")
            self.check_values(event.get("values", []))
            self.events.append({**event, "time": one(packet, "timestamp")})

    def check_values(self, values):
        for value in values:
            assert one(value, "json") != "null", "null as JSON text crashes Perfetto"
            self.check_values(value.get("members", []) + value.get("items", []))

    def play(self, packet, ts):
        for event in packet.get("event", []):
            self.play_event(event, ts)
        for task in packet.get("task_state", []):
            self.play_task_state(one(task, "tid"), one(task, "cpu"), one(task, "state"), ts)
        for sample in packet.get("stack_sample", []):
            innermost = self.interned["stacks", one(sample, "stack")]["frames"][-1]
            function = self.interned[
                "functions", one(self.interned["frames", innermost], "function")
            ]
            self.view.samples.append([one(one(sample, "task"), "tid"), ts, one(function, "text")])

    def play_event(self, event, ts):
        track, kind = one(event, "track"), one(event, "type")
        legacy = one(event, "legacy", {})
        if chr(one(legacy, "phase", 0)) in "ben":
            kind = {"b": BEGIN, "e": END, "n": INSTANT}[chr(one(legacy, "phase"))]
            pid = one(one(self.tracks[track], "thread"), "pid") if "local_id" in legacy else None
            number = one(legacy, "local_id", one(legacy, "global_id"))
            track = (pid, number, one(event, "category_iid"), one(legacy, "scope"))
        if kind == END:
            self.end(track, ts)
        elif kind in (BEGIN, INSTANT):
            self.start(track, event["name"], ts, -1 if kind == BEGIN else 0)
            for flow_id in event.get("flow", []):
                self.link(track, flow_id, may_start=True, may_finish=True)
            for flow_id in event.get("last_flow", []):
                self.link(track, flow_id, may_start=False, may_finish=True)

    def close_state(self, tid, ts):
        if state := self.open_states.pop(tid, None):
            state[2] = ts - state[1]

    def play_task_state(self, tid, cpu, state, ts):
        if TASK_STATES[state] == "Running":
            assert tid == 0 or tid not in self.running.values(), "a thread runs twice"
            self.close_state(self.running.get(cpu), ts)
            self.running[cpu] = tid
        elif self.running.get(cpu) == tid:
            del self.running[cpu]
        self.close_state(tid, ts)
        if tid != 0:
            self.open_states[tid] = [tid, ts, -1, TASK_STATES[state]]
            self.view.states.append(self.open_states[tid])


def nanoseconds(microseconds):
    return int(microseconds * 1000)


class JsonModel(Timeline):
    def __init__(self, data):
        super().__init__()
        self.functions = {}  # by profile and node
        self.latest_us = {}  # by profile
        self.events = json.loads(data, parse_float=Decimal)["traceEvents"]
        for event in self.events:
            if event["ph"] == "P":
                self.play_profile(event, event["args"]["data"])
            elif event["name"].endswith("_sort_index"):
                assert not isinstance(event["args"]["sort_index"], str), "a sort index is quoted"
        for event in sorted((e for e in self.events if e["ph"] != "M"), key=self.order):
            self.play(event, event["ph"], nanoseconds(event["ts"]))

    @staticmethod
    def order(event):
        """At one time: the ends, then whole slices from the longest, then the rest."""
        return event["ts"], event["ph"] != "E", -event["dur"] if event["ph"] == "X" else 0

    def play(self, event, phase, ts):
        assert ts >= 0, "a time is negative"
        track = (event["pid"], event.get("tid"))
        if phase in "ben":
            is_local = "local" in event.get("id2", {})
            track = (
                is_local and event["pid"],
                event["cat"],
                str(event.get("id2", event.get("id"))),
            )
        if phase in "Bb":
            self.start(track, event["name"], ts)
        elif phase in "Ee":
            self.end(track, ts)
        elif phase in "Xin":
            self.start(track, event["name"], ts, nanoseconds(event["dur"]) if phase == "X" else 0)
        elif phase in "sf":
            self.link(track, (event["id"], event["cat"], event["name"]), phase == "s", phase == "f")
        elif phase == "T":
            self.view.states.append([event["tid"], ts, nanoseconds(event["dur"]), event["name"]])
        elif phase == "C":
            assert None not in event["args"].values(), "a counter is null"

    def play_profile(self, event, data):
        profile = event["id"]
        if "startTime" in data:
            self.latest_us[profile] = data["startTime"]
            return
        for node in data["cpuProfile"]["nodes"]:
            self.functions[profile, node["id"]] = node["callFrame"]["functionName"]
        for node, delta in zip(data["cpuProfile"]["samples"], data["timeDeltas"], strict=True):
            assert isinstance(delta, int), "Perfetto takes whole microseconds"
            self.latest_us[profile] += delta
            ts = nanoseconds(self.latest_us[profile])
            self.view.samples.append([event["tid"], ts, self.functions[profile, node]])


def model_view(path):
    return (JsonModel if path.suffix == ".json" else ProtobufModel)(path.read_bytes()).view


QUERIES = {
    "slices": ("s.name, s.ts, s.dur, p.name", "slice s LEFT JOIN slice p ON p.id = s.parent_id"),
    "flows": (
        "a.name, b.name",
        "flow JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in",
    ),
    "states": (
        "tid, ts, dur, state",
        "thread_state JOIN thread USING (utid) WHERE tid > 0 AND state IS NOT NULL",
    ),
    "samples": (
        "tid, s.ts, f.name",
        """stack_sample s
        JOIN stack_sample_task_context t ON t.id = task_context_id JOIN thread USING (utid)
        JOIN stack_profile_callsite c ON c.id = callsite_id
        JOIN stack_profile_frame f ON f.id = frame_id""",
    ),
    "errors": ("name, value", "stats WHERE value > 0 AND severity != 'info'"),
}


def real_view(shell, path):
    """The rows come as JSON in hex, since the shell escapes nothing in its CSV."""
    script = ";".join(
        f"SELECT hex(json_group_array(json_array({columns}))) FROM {source}"
        for columns, source in QUERIES.values()
    )
    done = subprocess.run([shell, path, "-Q", script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    answers = [part.split()[-1].strip('"') for part in done.stdout.split("\n\n")]
    rows = {
        name: json.loads(bytes.fromhex(text)) for name, text in zip(QUERIES, answers, strict=True)
    }
    errors = rows.pop("errors")
    assert not errors, errors
    return View(**rows)
