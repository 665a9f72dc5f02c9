"""Keeps the workers of multiprocessing recorded, whichever way they are started.

libetch itself continues sessions in a forked child. A worker that is spawned, or that comes from
a fork server, starts its own when it is unpickled.
"""

import os
import sys
from collections.abc import Callable
from typing import Any

from . import _core, _functions

Options = dict[str, Any]

_shared: dict[object, tuple[str, Options]] = {}


class _Inheritance:
    """Sits in the settings that multiprocessing copies to each worker."""

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return _inherit, (list(_shared.values()), _functions.is_tracing)


def _inherit(sessions: list[tuple[str, Options]], traces_functions: bool) -> _Inheritance:
    from ._session import Session

    # A script that starts its session at the top level has just done so again, in this worker.
    running = {path for path, _ in _shared.values()}
    for path, options in sessions:
        try:
            if path not in running:
                Session(path, **options)
        except OSError as error:
            print(f"etch: {error}; not tracing this worker", file=sys.stderr)
    if traces_functions and not _functions.is_tracing:
        _functions.start_tracing()
    return _Inheritance()


def pass_on_to_workers() -> None:
    from multiprocessing import current_process

    current_process()._config["etch"] = _Inheritance()  # type: ignore[attr-defined]


def share_session(session: object, path: str, options: Options) -> None:
    path = os.path.abspath(path)
    _shared[session] = (path if "%p" in path else f"{path.removesuffix('.etch')}.%p.etch", options)
    pass_on_to_workers()


def unshare_session(session: object) -> None:
    _shared.pop(session, None)


def _stop_at_worker_exit(util: Any) -> None:
    util.Finalize(None, _core.stop_all, exitpriority=-sys.maxsize)


def _prepare_possible_worker() -> None:
    util = sys.modules.get("multiprocessing.util")
    if util is None or not hasattr(util, "Finalize"):
        return
    util.register_after_fork(util, _stop_at_worker_exit)
    if sys.modules["multiprocessing"].parent_process() is not None:
        _stop_at_worker_exit(util)


def stop_sessions_when_workers_end() -> None:
    """A worker ends with os._exit(), which would leave its trace looking like that of a crash."""
    _prepare_possible_worker()
    os.register_at_fork(after_in_child=_prepare_possible_worker)
