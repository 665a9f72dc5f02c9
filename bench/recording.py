"""What recording costs, in time and in bytes."""

import re
import statistics
import tempfile
from pathlib import Path

import lttng
import tracy
from harness import Bench, Figures, against, print_table

SOURCE = Path(__file__).resolve().parents[1]
SUSTAINED_SPANS = 20_000_000
RUNS = 7
DEMO_PAIRS = 21
DEMO_JOBS = 5000
SITES = 100

# A name, a label and a target. Where Tracy has the same trace point, its cost is the target.
TRACE_POINTS: list[tuple[str, str, float | None]] = [
    ("off", "trace point that is off", None),
    ("trace_event_off", "the same, by TRACE_EVENT", None),
    ("span", "span", None),
    ("two_threads", "span, two threads at once", None),
    ("by_hand", "span by ETCH_BEGIN and ETCH_END", None),
    ("integers", "span with two integers", None),
    ("three_values", "span with three integers", None),
    ("string", "span with a 32-byte string", None),
    ("measured_string", "the same, as a C string to measure", None),
    ("instant", "instant", None),
    ("counter", "counter", None),
    ("next", "ETCH_NEXT", None),
    ("async", "async span", 2.8),
    ("run_time_name", "span with an interned name", None),
    ("one_off_name", "span with a one-off name", 5),
    ("left_out", "span left out as too short", None),
]
# A label, the sessions, the trace point, the variables and a target.
SETUPS: list[tuple[str, int, str, dict[str, str], float | None]] = [
    ("async span, with an unrelated trigger", 1, "async", {"BENCH_TRIGGER": "other:1s"}, 2.8),
    ("span, 2 sessions", 2, "span", {}, 3.0),
    ("span, 8 sessions", 8, "span", {}, 6),
    ("span, on CLOCK_MONOTONIC", 1, "span", {"ETCH_CLOCK": "monotonic"}, None),
]


def combined(runs: list[Figures]) -> Figures:
    """The median of each figure, but the least of a best. On a shared machine, one run can fall
    wholly within a stretch in which a neighbour takes half of the core."""
    values = {name: sorted(run[name] for run in runs) for name in runs[0]}
    return {name: each[0 if name.endswith("_best") else RUNS // 2] for name, each in values.items()}


def cost_cells(figures: Figures, name: str) -> list[str]:
    return [f"{figures[key]:.2f}" if key in figures else "" for key in (name, f"{name}_best")]


def trace_points(bench: Bench) -> None:
    turns = [
        (bench.figures("bench_trace_points", 1), tracy.measure(bench, "points"))
        for _ in range(RUNS)
    ]
    figures, of_tracy = (combined(list(runs)) for runs in zip(*turns, strict=True))
    bench.confirm_nothing_dropped("0.etch", figures["events"])
    of_lttng = lttng.measure(bench)
    rows = [
        [
            label,
            *cost_cells(figures, name),
            against(figures[name], target or of_tracy.get(name)),
            *cost_cells(of_tracy, name),
            cost_cells(of_lttng, name)[0],
        ]
        for name, label, target in TRACE_POINTS
    ]
    for label, sessions, name, variables, target in SETUPS:
        other = combined(
            [bench.figures("bench_trace_points", sessions, name, **variables) for _ in range(RUNS)]
        )
        for session in range(sessions):
            bench.confirm_nothing_dropped(f"{session}.etch", other["events"])
        rows.append([label, *cost_cells(other, name), against(other[name], target), "", "", ""])
    bench.remove("*.etch")
    print_table(
        f"Trace points, in reads of the counter (one takes {figures['read_ns']:.1f} ns)",
        ["", "median", "best", "target", "Tracy", "best", "LTTng-UST"],
        rows,
    )


def sustained_row(label: str, runs: list[Figures], target: float | None) -> list[str]:
    costs = sorted(run["span"] for run in runs)
    median = costs[RUNS // 2]
    return [label, f"{median:.2f}", f"{costs[0]:.2f}", against(median, target)]


def sustained(bench: Bench) -> None:
    rows = []
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        places = {"on disk": bench, "on tmpfs": Bench(bench.build, Path(memory))}
        for mode, target in [("ring", 2.2), ("stream", 2.6)]:
            for place, where in places.items():
                runs = [
                    where.figures("bench_sustained", mode, SUSTAINED_SPANS) for _ in range(RUNS)
                ]
                where.confirm_nothing_dropped("sustained.etch", runs[-1]["events"])
                where.remove("sustained.etch")
                rows.append(sustained_row(f"{mode} {place}", runs, target))
    runs = [tracy.measure(bench, "sustained", SUSTAINED_SPANS) for _ in range(RUNS)]
    if all(runs):
        rows.append(sustained_row("Tracy's client alone", runs, None))
    print_table(
        f"CPU time of all threads for each of {SUSTAINED_SPANS:,} spans, in reads of the counter",
        ["", "median", "best", "target"],
        rows,
    )


def recording(bench: Bench) -> None:
    trace_points(bench)
    sustained(bench)


def names(bench: Bench) -> None:
    rows = []
    for count in (1000, 100_000, 1_000_000):
        figures = combined(
            [bench.figures("bench_names", count, ETCH_OUTPUT="names.etch") for _ in range(RUNS)]
        )
        bench.remove("names*.etch")
        cells = [f"{figures['intern_ns']:,.0f}", f"{figures['span']:.2f}"]
        rows.append([f"{count:,}", *cells, f"{figures['child_ns'] / 1000:,.0f}"])
    print_table(
        "Many interned names",
        ["names", "intern and use one, ns", "another span, reads", "a child's first span, µs"],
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
    span_bytes = bench.size("sustained.etch") / spans
    rows = [
        ["a span", f"{span_bytes:.2f}", against(span_bytes, 8.5)],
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
