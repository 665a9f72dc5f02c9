"""Finds which `with` blocks of a function have an await or a yield inside them."""

import dis
import inspect
from itertools import pairwise
from types import CodeType

# As in extension/suspension.c.
BLOCK_AWAITS = 1
BLOCK_YIELDS = 2
BLOCK_IS_ELSEWHERE = 4

_CAN_SUSPEND = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_ASYNC_ENTER_METHODS = ("__aenter__", "enter_async_context")


class _Handlers:
    """The exception table. A `with` block is the code that its exit handler covers."""

    def __init__(self, bytecode: dis.Bytecode) -> None:
        self._innermost = {
            offset: entry.target
            for entry in bytecode.exception_entries  # type: ignore[attr-defined]
            for offset in range(entry.start, entry.end, 2)
        }

    def around(self, offset: int) -> list[int]:
        """The offsets of the handlers that cover an instruction, innermost first."""
        handlers: list[int] = []
        while offset in self._innermost and self._innermost[offset] not in handlers:
            offset = self._innermost[offset]
            handlers.append(offset)
        return handlers


def _suspension(code: CodeType, resume: dis.Instruction) -> int:
    """The argument of RESUME tells what came before it: the start, yield, yield from or await."""
    after = (resume.arg or 0) & 3
    if after == 0:
        return 0
    return (
        BLOCK_AWAITS
        if after == 3 or code.co_flags & inspect.CO_ITERABLE_COROUTINE
        else BLOCK_YIELDS
    )


def suspensions(code: CodeType) -> bytes:
    """For each offset in the code, the BLOCK_ flags of a span that is entered from there."""
    bytecode = dis.Bytecode(code)
    handlers = _Handlers(bytecode)
    steps = list(pairwise(bytecode))
    blocks = {first.offset: 0 for first, second in steps if second.opname == "WITH_EXCEPT_START"}

    anywhere = 0
    for _, instruction in steps:
        if instruction.opname == "RESUME":
            flags = _suspension(code, instruction)
            anywhere |= flags
            for handler in blocks.keys() & handlers.around(instruction.offset):
                blocks[handler] |= flags

    # A span that no `with` of this function enters may stay open to its end, or for its caller.
    if not code.co_flags & _CAN_SUSPEND or code.co_name in _ASYNC_ENTER_METHODS:
        anywhere |= BLOCK_IS_ELSEWHERE
    table = bytearray([anywhere]) * len(code.co_code)
    for first, second in steps:
        inside = handlers.around(second.offset)
        if inside and inside[0] in blocks and inside[0] not in handlers.around(first.offset):
            length = second.offset - first.offset
            table[first.offset : second.offset] = [blocks[inside[0]]] * length
    return bytes(table)
