"""Tells the extension which thread is running, and which asyncio task or greenlet.

asyncio has no hook for the moments when a task starts and stops running, so once a task has a
span, Handle._run is wrapped. Every callback of the standard event loop goes through it.
"""

import sys
import threading
from typing import Any

from . import _core, _functions

_ATTRIBUTE = "_etch_task"
_WATCHED = "_etch_is_watched"
_is_watching_steps = False


def thread_name() -> bytes | None:
    # current_thread() would register a thread that is still starting as a foreign one.
    thread = threading._active.get(threading.get_ident())  # type: ignore[attr-defined]
    return None if thread is None else str(thread.name).encode(errors="backslashreplace")


def current_task() -> _core.Task | None:
    """None outside a task, and on an event loop whose steps cannot be watched."""
    greenlet = _current_greenlet()
    owner = _current_asyncio_task() or greenlet
    if owner is None:
        return None
    task: _core.Task = getattr(owner, _ATTRIBUTE, None) or _core.Task()
    task.is_in_greenlet |= greenlet is not None
    setattr(owner, _ATTRIBUTE, task)
    return task


def _current_asyncio_task() -> object:
    asyncio = sys.modules.get("asyncio")
    if asyncio is None or not hasattr(asyncio, "current_task"):  # It may be half imported.
        return None
    loop = asyncio._get_running_loop()
    if loop is None:
        return None
    if not isinstance(loop, asyncio.BaseEventLoop):
        # Function tracing sees the steps of any loop, as its coroutines resume and suspend.
        return asyncio.current_task(loop) if _functions.is_tracing else None
    task = asyncio.current_task(loop)
    if task is not None and not _is_watching_steps:
        _watch_steps(asyncio)
        loop.call_soon(int)  # Nothing watches this step end, so let the next begin at once.
    return task


def _current_greenlet() -> object:
    """None in a thread's main greenlet, which has the thread's own track."""
    module = sys.modules.get("greenlet")
    if module is None or not hasattr(module, "settrace"):
        return None
    greenlet = main = module.getcurrent()
    if greenlet.parent is None:
        return None
    while main.parent is not None:
        main = main.parent
    if _WATCHED not in vars(main):
        vars(main)[_WATCHED] = True
        _watch_switches(module)
    return greenlet


def _watch_switches(greenlet_module: Any) -> None:
    """It watches those of the calling thread."""

    def on_switch(event: str, greenlets: object) -> None:
        _core.run_task(current_task())
        if earlier_hook:
            earlier_hook(event, greenlets)

    earlier_hook = greenlet_module.settrace(on_switch)


def _watch_steps(asyncio: Any) -> None:
    global _is_watching_steps
    _is_watching_steps = True
    run_unwatched = asyncio.Handle._run
    task_types = (asyncio.tasks._CTask, asyncio.tasks._PyTask)
    run_task = _core.run_task

    def _run(handle: Any) -> None:
        owner = getattr(handle._callback, "__self__", None)
        run_task(getattr(owner, _ATTRIBUTE, None) if isinstance(owner, task_types) else None)
        try:
            run_unwatched(handle)
        finally:
            run_task(None)

    asyncio.Handle._run = _run
