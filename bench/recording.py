"""What recording costs, in time and in bytes."""

import re
import statistics
import tempfile
from pathlib import Path

import lttng
from harness import Bench, Figures, Word, against, print_table

SOURCE = Path(__file__).resolve().parents[1]
SUSTAINED_SPANS = 20_000_000
RUNS = 7
DEMO_PAIRS = 21
DEMO_JOBS = 5000
SITES = 100

TRACE_POINTS: list[tuple[str, str, float | None]] = [
    ("off", "trace point that is off", 0.05),
    ("span", "span", 2.15),
    ("two_threads", "span, two threads at once", None),
    ("by_hand", "span by ETCH_BEGIN and ETCH_END", 2.15),
    ("integers", "span with two integers", 2.2),
    ("string", "span with a 32-byte string", 2.6),
    ("measured_string", "the same, as a C string to measure", None),
    ("instant", "instant", 1.15),
    ("counter", "counter", 1.15),
    ("next", "ETCH_NEXT", 1.15),
    ("async", "async span", None),
    ("run_time_name", "span with an interned name", None),
    ("one_off_name", "span with a one-off name", None),
]


def over_runs(bench: Bench, program: str, *argv: Word, **variables: str) -> Figures:
    """The median of each figure, but the least of a best. On a shared machine, one run can fall
    wholly within a stretch in which a neighbour takes half of the core."""
    runs = [bench.figures(program, *argv, **variables) for _ in range(RUNS)]
    values = {name: sorted(run[name] for run in runs) for name in runs[0]}
    return {name: each[0 if name.endswith("_best") else RUNS // 2] for name, each in values.items()}


def trace_points(bench: Bench) -> None:
    figures = over_runs(bench, "bench_trace_points", 1)
    bench.confirm_nothing_dropped("0.etch", figures["events"])
    unclocked = over_runs(bench, "bench_without_clock", 1)
    peer = lttng.measure(bench)
    rows = [
        [
            label,
            f"{figures[name]:.2f}",
            f"{figures[name + '_best']:.2f}",
            against(figures[name], target),
            "" if name in ("async", "one_off_name") else f"{unclocked[name]:.2f}",
            f"{peer[name]:.2f}" if name in peer else "",
        ]
        for name, label, target in TRACE_POINTS
    ]
    setups: list[tuple[str, int, dict[str, str]]] = [
        ("span, 2 sessions", 2, {}),
        ("span, 8 sessions", 8, {}),
        ("span, on CLOCK_MONOTONIC", 1, {"ETCH_CLOCK": "monotonic"}),
    ]
    for label, sessions, variables in setups:
        other = over_runs(bench, "bench_trace_points", sessions, "span", **variables)
        for session in range(sessions):
            bench.confirm_nothing_dropped(f"{session}.etch", other["events"])
        rows.append([label, f"{other['span']:.2f}", f"{other['span_best']:.2f}", "", "", ""])
    bench.remove("*.etch")
    print_table(
        f"Trace points, in reads of the counter (one takes {figures['read_ns']:.1f} ns)",
        ["", "median", "best", "target", "no clock", "LTTng-UST" if peer else ""],
        rows,
    )


def sustained_costs(bench: Bench, mode: str) -> list[float]:
    runs = [bench.figures("bench_sustained", mode, SUSTAINED_SPANS) for _ in range(RUNS)]
    bench.confirm_nothing_dropped("sustained.etch", runs[-1]["events"])
    bench.remove("sustained.etch")
    return sorted(run["span"] for run in runs)


def recording(bench: Bench) -> None:
    trace_points(bench)
    rows = []
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        for mode, target in [("ring", 2.4), ("stream", 3.0)]:
            for place, where in [
                ("on disk", bench),
                ("on tmpfs", Bench(bench.build, Path(memory))),
            ]:
                costs = sustained_costs(where, mode)
                median = costs[RUNS // 2]
                cells = [f"{median:.2f}", f"{costs[0]:.2f}", against(median, target)]
                rows.append([f"{mode} {place}", *cells])
    print_table(
        f"CPU time of all threads for each of {SUSTAINED_SPANS:,} spans, in reads of the counter",
        ["", "median", "best", "target"],
        rows,
    )


def tails(bench: Bench) -> None:
    rows = []
    for mode in ("ring", "stream"):
        figures = bench.figures("bench_latency", ETCH_OUTPUT="t.etch", ETCH_MODE=mode)
        bench.confirm_nothing_dropped("t.etch", figures["events"])
        bench.remove("t.etch")
        cells = [figures[name] for name in ("p999", "worst", "worst_empty", "cold", "first")]
        rows.append([mode, *(f"{cell:,.0f}" for cell in cells)])
    print_table(
        "Single spans, in reads of the counter",
        ["", "p99.9", "worst", "worst with no span", "cold caches", "process's first"],
        rows,
    )


def site_bytes(bench: Bench, statement: str) -> list[float]:
    """The code and the data that each of many uses of a statement adds."""
    totals = []
    for body in ("", statement):
        functions = [f"void f{i}(int i) {{ {body} work(i); work({i}); }}" for i in range(SITES)]
        source = "\n".join(["#include <etch/etch.h>", "void work(int);", *functions, ""])
        (bench.folder / "sites.c").write_text(source)
        bench.run("cc", "-O2", "-fno-align-functions", f"-I{SOURCE}/include", "-c", "sites.c")
        sections = re.findall(r"^(\S+) +(\d+)", bench.run("size", "-A", "sites.o"), re.MULTILINE)
        totals.append(
            [
                sum(int(size) for name, size in sections if name.startswith(prefixes))
                for prefixes in ((".text",), (".data", ".rodata"))
            ]
        )
    return [(after - before) / SITES for before, after in zip(*totals, strict=True)]


def sizes(bench: Bench) -> None:
    spans = bench.figures("bench_sustained", "stream", 2_000_000)["events"]
    bench.run("zstd", "--quiet", "sustained.etch")
    rows = [
        ["a span", f"{bench.size('sustained.etch') / spans:.1f}", ""],
        ["a span, after zstd", f"{bench.size('sustained.etch.zst') / spans:.1f}", ""],
    ]
    for label, statement in [
        ("a span", 'ETCH_SCOPE("app", "name");'),
        ("a span with two integers", 'ETCH_SCOPE("app", "name", "i", i, "j", i + 1);'),
        ("an instant", 'ETCH_INSTANT("app", "name");'),
    ]:
        code, data = site_bytes(bench, statement)
        rows.append([f"call site of {label}: code", f"{code:.0f}", against(code, 100)])
        rows.append([f"call site of {label}: data", f"{data:.0f}", ""])
    bench.run("strip", "-o", "libetch.so", bench.build / "lib/libetch.so")
    library = bench.size("libetch.so")
    rows.append(["libetch.so, stripped", f"{library:,}", against(library, 100_000)])
    bench.remove("sustained.*", "sites.*", "libetch.so")
    print_table("Sizes", ["", "bytes", "target"], rows)


def jobs_a_second(bench: Bench, **variables: str) -> float:
    printed = bench.run(bench.program("example_server"), DEMO_JOBS, **variables)
    return float(printed.split(": ")[-1].split()[0].replace(",", ""))


def demo(bench: Bench) -> None:
    slowdowns = []
    for pair in range(DEMO_PAIRS):
        rates = {}
        for output in ("", "demo.etch") if pair % 2 else ("demo.etch", ""):
            rates[output] = jobs_a_second(bench, ETCH_OUTPUT=output)
        slowdowns.append(100 * (rates[""] / rates["demo.etch"] - 1))
    info = bench.info("demo.etch")
    bench.remove("demo.etch")
    mean = statistics.mean(slowdowns)
    margin = 2 * statistics.stdev(slowdowns) / DEMO_PAIRS**0.5
    rate = info["spans"] / info["duration_ns"] * 1e9
    print_table(
        f"The demo's server with tracing on, over {DEMO_PAIRS} pairs of runs",
        ["", "", "target"],
        [
            ["slowdown, %", f"{mean:.1f} ± {margin:.1f}", against(mean, 1)],
            ["spans a second", f"{rate:,.0f}", ""],
            ["dropped", str(info["dropped"]), against(info["dropped"], 0)],
        ],
    )
