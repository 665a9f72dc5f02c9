"""Turns function tracing on, and names the spans that it records."""

from __future__ import annotations

import os
import sys
from types import CodeType
from typing import Any

from . import _core

_PACKAGE_FOLDER = os.path.dirname(__file__) + os.sep
_STANDARD_LIBRARY = (os.path.dirname(os.__file__) + os.sep, "<")  # Frozen or generated code too.
# These frames are around a step of a task, and so belong neither to it nor to its thread.
_TASK_STEPS = ("asyncio.events.Handle._run", "asyncio.tasks.Task.__")

is_tracing = False


def full_name(module: object, name: str) -> str:
    """The program's own script has no prefix, under either name that it runs by."""
    is_script = module in ("__main__", "__mp_main__") or not isinstance(module, str)
    return name if is_script else f"{module}.{name}"


def _is_library(file: str) -> bool:
    return (
        file.startswith(_STANDARD_LIBRARY) or "/site-packages/" in file or "/dist-packages/" in file
    )


def function_name(code: CodeType, module_globals: dict[str, Any] | None) -> _core._Name | None:
    """None for a function that is not traced."""
    name = full_name((module_globals or {}).get("__name__"), code.co_qualname)
    if code.co_filename.startswith(_PACKAGE_FOLDER) or name.startswith(_TASK_STEPS):
        return None
    category = "python.library" if _is_library(code.co_filename) else "python"
    text = name.encode(errors="backslashreplace").decode().replace("\0", "")
    return _core.name_at(category, text, code.co_filename, code.co_firstlineno)


def start_tracing() -> None:
    """From now on each call is a span, on every thread."""
    global is_tracing
    is_tracing = True
    if sys.version_info >= (3, 12):
        monitoring, events = sys.monitoring, sys.monitoring.events
        callbacks = {
            events.PY_START: _core.on_enter,
            events.PY_RESUME: _core.on_enter,
            events.PY_THROW: _core.on_enter,
            events.PY_YIELD: _core.on_yield,
            events.PY_RETURN: _core.on_return,
            events.PY_UNWIND: _core.on_return,
        }
        # Not the profiler's id, so that the program can still use cProfile.
        tool = next(tool for tool in (4, 3, 2) if monitoring.get_tool(tool) is None)
        monitoring.use_tool_id(tool, "etch")
        for event, callback in callbacks.items():
            monitoring.register_callback(tool, event, callback)
        monitoring.set_events(tool, sum(callbacks))
    else:
        _core.hook_evaluation()
