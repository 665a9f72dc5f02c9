"""What it costs to record why threads wait."""

import statistics

from harness import Bench, Word, against, print_table
from turns import added_percents

PAIRS = 7
OFF = {"ETCH_OUTPUT": "gaps.%p.etch", "ETCH_CONTEXT": "0"}
ON = {"ETCH_OUTPUT": "gaps.%p.etch"}
# The shortest gaps that can get a reading, and that always get one.
GAPS_US = [320, 750]


def added_to_plain_span(bench: Bench) -> float:
    """Of the best bursts, since the difference is far smaller than a neighbour's effect."""
    best = {"0": float("inf"), "1": float("inf")}
    for _ in range(PAIRS):
        for setting, least in best.items():
            figures = bench.figures("bench_trace_points", 1, "span", ETCH_CONTEXT=setting)
            best[setting] = min(least, figures["span_best"])
    return 100 * (best["1"] / best["0"] - 1)


def percent_of_core(bench: Bench, shape: str, number: int, variables: dict[str, str]) -> float:
    runs = [bench.figures("bench_gaps", shape, number, **variables) for _ in range(3)]
    return statistics.median(100 * run["cpu_seconds"] / run["seconds"] for run in runs)


def context(bench: Bench) -> None:
    rows: list[tuple[str, float, float]] = [("a plain span", added_to_plain_span(bench), 1)]
    for gap_us in GAPS_US:
        argv: list[Word] = [bench.program("bench_gaps"), "compute", gap_us]
        (added,) = added_percents(bench, argv, [OFF, ON])
        rows.append((f"spans of {gap_us} µs that compute", added, 3))
    off, on = (percent_of_core(bench, "sleep", GAPS_US[-1], setup) for setup in (OFF, ON))
    rows.append((f"spans of {GAPS_US[-1]} µs that sleep, of one core", on - off, 3))
    rows.append(("1,000 idle threads, of one core", percent_of_core(bench, "idle", 1000, ON), 0.3))
    bench.remove("*.etch")
    print_table(
        "CPU time that context adds, in percent",
        ["", "", "target"],
        [[label, f"{percent:.2f}", against(percent, target)] for label, percent, target in rows],
    )
