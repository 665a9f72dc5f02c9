"""What --stacks and --auto cost."""

import os

from harness import Bench, against, print_table
from turns import added_percents

TARGET_PERCENT = 3
SHAPES = [
    ("compute", "computing, 10 frames deep"),
    ("deep", "computing, 200 frames deep"),
    ("switching", "two threads that exchange messages"),
]


def preloading(bench: Bench, *names: str) -> dict[str, str]:
    """The variables that etch record sets."""
    libraries = [next(bench.build.glob(f"lib*/**/libetch-{name}.so")) for name in names]
    return {
        "LD_PRELOAD": ":".join(map(str, libraries)),
        "ETCH_STACKS": "1",
        "ETCH_OUTPUT": "sampled.%p.etch",
    }


def stacks(bench: Bench) -> None:
    # On one CPU, threads wake each other at the same cost in every run.
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cpus)})
    rows = []
    sampling = preloading(bench, "stacks")
    setups = [{**sampling, "ETCH_STACKS": "0"}, sampling, preloading(bench, "stacks", "auto")]
    for shape, label in SHAPES:
        sampled, automatic = added_percents(bench, [bench.program("bench_sampled"), shape], setups)
        rows.append([label, f"{sampled:.1f}", against(sampled, TARGET_PERCENT), f"{automatic:.1f}"])
    os.sched_setaffinity(0, cpus)
    idle = bench.figures("bench_sampled", "idle", **sampling)
    idle_percent = 100 * idle["cpu_seconds"] / idle["seconds"]
    rows.append(["1,000 idle threads, of one core", f"{idle_percent:.1f}", "", ""])
    bench.remove("sampled.*.etch")
    print_table("CPU time added, in percent", ["", "--stacks", "target", "--auto"], rows)
