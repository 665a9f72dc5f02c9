"""Tracing that is cheap enough to leave on, and that survives a crash.

    with etch.span("load", path=path):
        ...

Run the program under `etch record`, or start a Session. The `etch` command reads the trace.
"""

from . import _bytecode, _children, _collector, _core, _decorator, _functions, _tasks
from ._core import (
    Span,
    __version__,
    allow_attach,
    annotate,
    counter,
    define_counter,
    enabled,
    instant,
    link_in,
    link_out,
    span,
)
from ._session import Session

__all__ = [
    "Session",
    "Span",
    "__version__",
    "allow_attach",
    "annotate",
    "counter",
    "define_counter",
    "enabled",
    "instant",
    "link_in",
    "link_out",
    "span",
]

_core.set_helpers(
    _tasks.current_task,
    _decorator.decorate,
    _functions.function_name,
    _bytecode.suspensions,
    _tasks.thread_name,
)
_collector.watch_collections()
_children.stop_sessions_when_workers_end()
