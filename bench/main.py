"""Runs the parts of the benchmark that were asked for. bench/run builds them first."""

import os
import sys
import tempfile
from pathlib import Path

import context
import gc_logs
import languages
import reading
import recording
import stacks
import top
from harness import Bench

PARTS = {
    "recording": recording.recording,
    "names": recording.names,
    "context": context.context,
    "tails": recording.tails,
    "sizes": recording.sizes,
    "demo": recording.demo,
    "stacks": stacks.stacks,
    "python": languages.python,
    "rust": languages.rust,
    "reading": reading.reading,
    "gc-logs": gc_logs.gc_logs,
    "top": top.top,
    "scaling": reading.scaling,
    "large": reading.large,
    "full": reading.full,
}


def main() -> None:
    build, *wanted = sys.argv[1:]
    for name in wanted:
        if name not in PARTS:
            sys.exit(f"bench/run: there is no part {name}; there are {', '.join(PARTS)}")
    for variable in [name for name in os.environ if name.startswith("ETCH_")]:
        del os.environ[variable]
    with tempfile.TemporaryDirectory(prefix="etch-bench-") as folder:
        for name in wanted or PARTS:
            PARTS[name](Bench(Path(build).resolve(), Path(folder)))
    if not wanted or {"recording", "tails", "full"} & set(wanted):
        print("\nEvery event that was timed was found in its trace, or counted as overwritten.")


if __name__ == "__main__":
    main()
