"""Logs CPython's collections for `etch record --gc`, as src/format/gc_capture.h describes.

The lines are those of gc.DEBUG_STATS. That flag itself is not used: it writes to the program's
standard error, and counts every object in the heap at each collection.
"""

import atexit
import gc
import os
import sys
import time

EPOCH_NS = 10**18
LOG_FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_CLOEXEC


class CollectionLog:
    def __init__(self, recording: str) -> None:
        self.recording = recording
        self.start_ns = 0
        # The program may replace these, as freezegun and gevent do.
        self.clock = time.monotonic_ns
        self.open, self.write, self.close = os.open, os.write, os.close
        self.access, self.getpid = os.access, os.getpid

    def append(self, text: str) -> None:
        """The log is opened each time, since a kept descriptor might become the program's."""
        if not self.access(self.recording, 0):
            return
        try:
            log = self.open(f"{self.recording}-python-{self.getpid()}.log", LOG_FLAGS, 0o600)
            try:
                self.write(log, text.encode())
            finally:
                self.close(log)
        except OSError:
            pass  # a full disk must not fail the program

    def note_alive(self) -> None:
        self.append(f"alive {EPOCH_NS + self.clock()}\n")

    def note_collection(self, phase: str, facts: "dict[str, int]") -> None:
        now_ns = EPOCH_NS + self.clock()
        if phase == "start":
            self.start_ns = now_ns
            return
        uncollectable = facts["uncollectable"]
        self.append(
            f"{self.start_ns} gc: collecting generation {facts['generation']}...\n"
            f"{now_ns} gc: done, {facts['collected'] + uncollectable} unreachable, "
            f"{uncollectable} uncollectable, {(now_ns - self.start_ns) / 1e9:.9f}s elapsed\n"
        )


def start_log() -> None:
    recording = os.environ.get("ETCH_GC_LOGS")
    if recording and hasattr(gc, "callbacks") and hasattr(time, "monotonic_ns"):
        log = CollectionLog(recording)
        log.note_alive()
        atexit.register(log.note_alive)
        os.register_at_fork(after_in_child=log.note_alive)
        gc.callbacks.append(log.note_collection)


def load_hidden_sitecustomize() -> None:
    """Steps off the path, and runs the module of this name that would have run otherwise."""
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


start_log()
load_hidden_sitecustomize()
