"""Sessions that a program starts itself."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

from . import _children, _core

_FILTER_RULE = 'a filter is a list of terms such as "io,gc*,-gc.verbose"'
_RULES = {
    "categories": _FILTER_RULE,
    "cpu_time": _FILTER_RULE,
    "max_bytes": "a ring needs at least 256K, and a stream 32K",
    "trigger": 'a trigger is a span\'s name and a time, such as "request:50ms"',
}
_CAUSES = {
    errno.EBUSY: "8 sessions are running already, or the file is a live trace",
    errno.EEXIST: "something that is not a trace is there, and it was left alone",
}


@contextmanager
def _explaining_errors(path: str | None, **options: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        suspects = [f"{key}={value!r}: {_RULES[key]}" for key, value in options.items() if value]
        if error.errno == errno.EINVAL and suspects:
            raise ValueError("; or ".join(suspects)) from None
        raise OSError(error.errno, _CAUSES.get(error.errno, error.strerror), path) from None


class Session:
    """Records to a trace from now until stop(), the end of a `with` block, or the program's exit.

    path          the file, in which %p is the pid; None keeps a ring in memory, for snapshot()
    categories    a filter, such as "io,gc*"
    ring          keep only the newest max_bytes
    max_bytes     a number, or a size such as "64M"
    cpu_time      a filter of the categories whose spans also get CPU time
    trigger       "request:50ms" saves a snapshot when such a span lasts longer
    min_duration  "100us" leaves out shorter spans
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None,
        *,
        categories: str | None = None,
        ring: bool = False,
        max_bytes: int | str = 0,
        cpu_time: str | None = None,
        trigger: str | None = None,
        min_duration: str | None = None,
    ) -> None:
        path = None if path is None else os.fsdecode(path)
        texts = {"categories": categories, "cpu_time": cpu_time, "trigger": trigger}
        for key, text in {**texts, "min_duration": min_duration}.items():
            if not isinstance(text, str | None):
                raise TypeError(f"{key} must be a str, not {type(text).__name__}")
        if not path and not ring:
            raise ValueError("a session needs a path, unless it is a ring")
        size = _core.parse_bytes(str(max_bytes)) if max_bytes else 0
        least_ns = _core.parse_duration(min_duration) if min_duration else 0

        with _explaining_errors(path, max_bytes=max_bytes, **texts):
            self._handle: _core._SessionHandle | None = _core.start(
                os.fsencode(path or ""), categories, ring, size, cpu_time, trigger, least_ns
            )
        self._options = dict(texts, ring=ring, max_bytes=size, min_duration=min_duration)
        if path:
            _children.share_session(self, path, self._options)

    def _running_handle(self) -> _core._SessionHandle:
        if self._handle is None:
            raise ValueError("the session has stopped")
        return self._handle

    def set_categories(self, categories: str) -> None:
        """Replace the filter."""
        with _explaining_errors(None, categories=categories):
            _core.set_categories(self._running_handle(), categories)
        self._options["categories"] = categories

    def snapshot(self, path: str | os.PathLike[str]) -> None:
        """Copy what the session holds to a new trace. Recording goes on."""
        with _explaining_errors(os.fsdecode(path)):
            _core.snapshot(self._running_handle(), os.fsencode(path))

    def stop(self) -> None:
        """Finish the trace. A second call does nothing."""
        handle, self._handle = self._handle, None
        if handle is not None:
            _children.unshare_session(self)
            _core.stop(handle)

    def __enter__(self) -> Session:
        self._running_handle()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
