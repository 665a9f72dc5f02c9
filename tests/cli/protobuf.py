"""Writes and reads Perfetto's protobuf messages, with no help from the code under test.

A message is a dict from field names to values, and a list is a repeated field.
"""

import struct

# Each field is its number, or its number and a type: a message, or a format of `struct`.
SCHEMA = {
    "Trace": {"packet": (1, "Packet")},
    "Packet": {
        "ftrace_events": 1,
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
        "clock": 58,
        "defaults": (59, "Defaults"),
        "track": (60, "Track"),
        "first_on_sequence": 87,
    },
    "Snapshot": {"clocks": (1, "Clock"), "primary": 2},
    "Clock": {"id": 1, "timestamp": 2, "is_incremental": 3, "unit_ns": 4},
    "Defaults": {"event": (11, "Event"), "clock": 58},
    "Interned": {
        "categories": (1, "Entry"),
        "names": (2, "Entry"),
        "keys": (3, "Entry"),
        "locations": (4, "Location"),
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
    },
    "Process": {"pid": 1, "name": 6},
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
}

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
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
