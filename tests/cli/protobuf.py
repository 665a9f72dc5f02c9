"""Writes and reads Perfetto's protobuf messages, with no help from the code under test.

A message is a dict from field names to values, and a list is a repeated field.
"""

import struct

# Each field is its number, or its number and a type: a message, or a format of `struct`.
SCHEMA = {
    "Trace": {"packet": (1, "Packet")},
    "Packet": {
        "ftrace": (1, "Bundle"),
        "process_tree": (2, "Tree"),
        "clock_snapshot": (6, "Snapshot"),
        "timestamp": 8,
        "sequence": 10,
        "event": (11, "Event"),
        "interned": (12, "Interned"),
        "flags": 13,
        "trace_stats": 35,
        "previous_dropped": 42,
        "thread_descriptor": (44, "Thread"),
        "zlib_packets": 50,
        "streaming_profile": (54, "StreamingProfile"),
        "heap_graph": 56,
        "clock": 58,
        "defaults": (59, "Defaults"),
        "track": (60, "Track"),
        "symbols": (61, "Symbols"),
        "perf_sample": (66, "PerfSample"),
        "first_on_sequence": 87,
        "task_state": (117, "TaskState"),
        "stack_sample": (135, "StackSample"),
    },
    "Snapshot": {"clocks": (1, "Clock"), "primary": 2},
    "Clock": {"id": 1, "timestamp": 2, "is_incremental": 3, "unit_ns": 4},
    "Defaults": {
        "event": (11, "Event"),
        "perf": (12, "PerfDefaults"),
        "clock": 58,
        "stack_sample": (100, "SampleDefaults"),
    },
    "Interned": {
        "categories": (1, "Entry"),
        "names": (2, "Entry"),
        "keys": (3, "Entry"),
        "locations": (4, "Location"),
        "functions": (5, "Entry"),
        "frames": (6, "Frame"),
        "stacks": (7, "Stack"),
        "module_paths": (17, "Entry"),
        "files": (18, "Entry"),
        "mappings": (19, "Mapping"),
        "strings": (29, "Entry"),
    },
    "Entry": {"iid": 1, "text": 2},
    "Location": {"iid": 1, "file": 2, "function": 3, "line": 4},
    "Track": {
        "uuid": 1,
        "name": 2,
        "process": (3, "Process"),
        "thread": (4, "Thread"),
        "parent": 5,
        "counter": (8, "Counter"),
        "state": 18,
    },
    "Process": {"pid": 1, "name": 6, "label": 8},
    "Thread": {"pid": 1, "tid": 2, "name": 5, "reference_us": 6},
    "Counter": {
        "type": 1,
        "category": 2,
        "unit": 3,
        "multiplier": 4,
        "is_incremental": 5,
        "unit_name": 6,
    },
    "Event": {
        "delta_us": 1,
        "category_iid": 3,
        "values": (4, "Value"),
        "task": (5, "Task"),
        "legacy": (6, "Legacy"),
        "type": 9,
        "name_iid": 10,
        "track": 11,
        "extra_value": 12,
        "category": 22,
        "name": 23,
        "counter_value": 30,
        "extra_track": 31,
        "old_flow": 36,
        "counter_double": (44, "<d"),
        "flow": (47, "<Q"),
        "last_flow": (48, "<Q"),
        "from_the_future": 9999,
    },
    "Task": {"posted_from_iid": 1},
    "Legacy": {
        "phase": 2,
        "duration_us": 3,
        "cpu_us": 4,
        "id": 6,
        "scope": 7,
        "local_id": 10,
        "global_id": 11,
        "bind_to_enclosing": 12,
        "instant_scope": 14,
    },
    "Value": {
        "key_iid": 1,
        "bool": 2,
        "uint": 3,
        "int": 4,
        "double": (5, "<d"),
        "string": 6,
        "pointer": 7,
        "nested": (8, "Nested"),
        "json": 9,
        "key": 10,
        "members": (11, "Value"),
        "items": (12, "Value"),
        "string_iid": 17,
    },
    "Nested": {"type": 1, "keys": 2, "members": (3, "Nested"), "items": (4, "Nested"), "int": 5},
    "Tree": {"processes": (1, "TreeProcess"), "threads": (2, "TreeThread")},
    "TreeProcess": {"pid": 1, "command": 3},
    "TreeThread": {"tid": 1, "name": 2, "pid": 3},
    "Bundle": {
        "cpu": 1,
        "events": (2, "Ftrace"),
        "lost": 3,
        "compact": (4, "Compact"),
        "clock": 5,
        "own_time": 6,
        "boot_time": 7,
        "previous_end": 10,
    },
    "Ftrace": {
        "time": 1,
        "tid": 2,
        "print": (3, "Print"),
        "switch": (4, "Switch"),
        "cpu_idle": 13,
        "blocked_reason": (18, "BlockedReason"),
        "waking": (20, "Waking"),
    },
    "Print": {"text": 2},
    "Switch": {"old_name": 1, "old_tid": 2, "old_state": 4, "new_name": 5, "new_tid": 6},
    "BlockedReason": {"tid": 1, "is_io": 3},
    "Waking": {"tid": 2},
    "Compact": {
        "switch_times": 1,
        "switch_states": 2,
        "switch_tids": 3,
        "names": 5,
        "switch_names": 6,
        "waking_times": 7,
        "waking_tids": 8,
    },
    "TaskState": {"cpu": 1, "name": 2, "tid": 3, "state": 4},
    "Frame": {"iid": 1, "function": 2, "mapping": 3, "address": 4, "file": 5, "line": 6, "kind": 8},
    "Stack": {"iid": 1, "frames": 2},
    "Mapping": {"iid": 1, "path": 7},
    "Symbols": {"path": 1, "addresses": (3, "Symbol")},
    "Symbol": {"address": 1, "lines": (2, "Line")},
    "Line": {"function": 1, "file": 2, "line": 3},
    "PerfDefaults": {"timebase": (1, "PerfTimebase")},
    "PerfTimebase": {"period": 1, "frequency": 2, "counter": 4},
    "PerfSample": {"pid": 2, "tid": 3, "stack": 4, "lost": 17},
    "StreamingProfile": {"stacks": 1, "deltas_us": 2},
    "SampleDefaults": {"source": 1, "timebase": (2, "Timebase")},
    "Timebase": {"name": 2, "unit": 3},
    "StackSample": {
        "task": (1, "SampledTask"),
        "execution": (3, "Execution"),
        "inline_stack": (5, "InlineStack"),
        "stack": 6,
        "timebase": (9, "Timebase"),
        "weight": 11,
    },
    "SampledTask": {"pid": 2, "tid": 3},
    "Execution": {"mode": 3},
    "InlineStack": {"lines": (1, "Line")},
}

BEGIN, END, INSTANT, COUNTER, STATE = 1, 2, 3, 4, 5
STATE_CLEARED, NEEDS_STATE = 1, 2


def varint(number, least_bytes=1):
    number %= 1 << 64
    digits = []
    while number or len(digits) < least_bytes:
        digits.append(number & 0x7F)
        number >>= 7
    return bytes([digit | 0x80 for digit in digits[:-1]] + digits[-1:])


def fields_of(kind):
    return {name: f if isinstance(f, tuple) else (f, None) for name, f in SCHEMA[kind].items()}


def encode(kind, message, length_bytes=1):
    """Perfetto's own writer pads lengths to 4 bytes. Bytes in place of a message go as they are."""
    fields = fields_of(kind)
    parts = []
    for name, given in message.items():
        number, form = fields[name]
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, dict):
                value = encode(form, value, length_bytes)
            if isinstance(value, (str, bytes)):
                data = value.encode() if isinstance(value, str) else value
                parts += [varint(number << 3 | 2), varint(len(data), length_bytes), data]
            elif form:
                parts += [varint(number << 3 | 1), struct.pack(form, value)]
            else:
                parts += [varint(number << 3), varint(value)]
    return b"".join(parts)


def encode_packets(packets, length_bytes=1):
    return encode("Trace", {"packet": [{"sequence": 2, **p} for p in packets]}, length_bytes)


def read_varint(data, at):
    number = shift = 0
    while data[at] & 0x80:
        number |= (data[at] & 0x7F) << shift
        shift += 7
        at += 1
    return number | data[at] << shift, at + 1


def decode(kind, data):
    """Every field comes as a list. One that the schema lacks is a KeyError."""
    fields = {number: (name, form) for name, (number, form) in fields_of(kind).items()}
    message = {}
    at = 0
    while at < len(data):
        tag, at = read_varint(data, at)
        name, form = fields[tag >> 3]
        if tag & 7 == 1:
            value, at = struct.unpack_from(form, data, at)[0], at + 8
        else:
            value, at = read_varint(data, at)
        if tag & 7 == 2:
            value, at = data[at : at + value], at + value
            value = decode(form, value) if form else value.decode()
        message.setdefault(name, []).append(value)
    return message
