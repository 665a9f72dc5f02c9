"""Has CPython's collections recorded, once."""

import gc
import os

from . import _core


def watch_collections() -> None:
    """Under `etch record --gc`, the sitecustomize module that it adds already logs them."""
    modules = [getattr(callback, "__module__", None) for callback in gc.callbacks]
    if not (os.environ.get("ETCH_GC_LOGS") and "sitecustomize" in modules):
        _core.watch_collections()
