"""The bytes of an .etch file, as docs/file-format.md lays them out, for tests that change them."""

import struct
from collections import namedtuple

BLOCK = 8192
BLOCK_HEADER = 96
NAMES_STATE = 6
FIRST_TICKS_OFFSET = 40
SEAL_OFFSET = 56
FLAGS_OFFSET = 88
IS_ASIDE = 1
CHECK_OFFSET = 124
FIRST_SHORT_CODE = 1 << 10
ADVANCE = FIRST_SHORT_CODE + 1
COUNTER, TIME = 6, 16

Record = namedtuple("Record", "code ticks offset")


def checksum(content):
    value = 2166136261
    for byte in content:
        value = (value ^ byte) * 16777619 % 2**32
    return value


def set_header_bytes(trace, offset, content):
    trace[offset : offset + len(content)] = content
    struct.pack_into("<I", trace, CHECK_OFFSET, checksum(trace[:CHECK_OFFSET]))


def name_pages(trace):
    return [at for at in range(BLOCK, len(trace), BLOCK) if trace[at] & 7 == NAMES_STATE]


def chunks(trace):
    """The offsets of those that hold events."""
    return [
        at
        for at in range(BLOCK, len(trace), BLOCK)
        if trace[at] & 7 < NAMES_STATE and not trace[at + FLAGS_OFFSET] & IS_ASIDE
    ]


def unseal(trace, chunk):
    struct.pack_into("<Q", trace, chunk + SEAL_OFFSET, 0)


def records(trace, chunk):
    (used,) = struct.unpack_from("<H", trace, chunk + 8)
    offset = chunk + BLOCK_HEADER
    found = []
    while offset < chunk + used:
        (head,) = struct.unpack_from("<I", trace, offset)
        found.append(Record(head >> 18, head % 2**18, offset))
        offset += 4
        if head >> 18 < FIRST_SHORT_CODE:
            offset += 4 + struct.unpack_from("<I", trace, offset)[0] % 1024 * 8
    return found
