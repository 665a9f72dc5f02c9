"""What reading costs, against md5sum of the same file, and how it grows."""

import math

from harness import Bench, Word, against, print_table

JSON_BYTES = 280_000_000
PLAIN_SPANS = 20_000_000
FULL_STREAM_SPANS = 264_000_000
JOIN = "select p.name, count(*) from slice c join slice p on c.parent_id = p.id group by 1"

SUBCOMMANDS: dict[str, list[Word]] = {
    "summary": ["summary", "w.etch"],
    "gc": ["gc", "w.etch"],
    "explain": ["explain", "w.etch", "request"],
    "sql, a self-join": ["sql", "w.etch", JOIN],
    "convert to .json": ["convert", "w.etch", "-o", "out.json"],
    "convert to .pftrace": ["convert", "w.etch", "-o", "out.pftrace"],
    "convert to .etch": ["convert", "w.etch", "-o", "out.etch"],
    "report": ["report", "w.etch", "-o", "out.html"],
}


def record_workload(bench: Bench, spans: int) -> None:
    bench.run(bench.program("bench_workload"), spans, ETCH_OUTPUT="w.etch")


def row_of(bench: Bench, label: str, target: float | None, *argv: Word, runs: int = 3) -> list[str]:
    """The last argument is the file."""
    name = str(argv[-1])
    usage = bench.time(*argv, runs=runs)
    ratio = usage.seconds / bench.time("md5sum", name, runs=runs).seconds
    return [
        label,
        f"{bench.size(name) / 1e6:,.0f}",
        f"{usage.seconds:.2f}",
        f"{ratio:.2f}",
        against(ratio, target),
        f"{usage.peak_bytes / 1e6:,.0f}",
    ]


HEADINGS = ["", "file, MB", "seconds", "md5sums", "target", "memory, MB"]


def reading(bench: Bench) -> None:
    sample_spans = 100_000
    record_workload(bench, sample_spans)
    bench.etch("convert", "w.etch", "-o", "w.json")
    record_workload(bench, sample_spans * JSON_BYTES // bench.size("w.json"))
    bench.etch("convert", "w.etch", "-o", "w.json")
    bench.etch("convert", "w.etch", "-o", "w.pftrace")
    bench.figures("bench_sustained", "stream", PLAIN_SPANS)

    summary: list[Word] = [bench.program("etch"), "summary"]
    rows = [
        row_of(bench, f".etch, {PLAIN_SPANS:,} plain spans", 2, *summary, "sustained.etch"),
        row_of(bench, ".etch, a server's spans", None, *summary, "w.etch"),
        row_of(bench, "the same as Perfetto protobuf", 4, *summary, "w.pftrace"),
        row_of(bench, "the same as Chrome JSON", 1.3, *summary, "w.json"),
    ]
    simdjson = bench.program("bench_simdjson")
    if simdjson.exists():
        rows.append(row_of(bench, "a simdjson scan of that", None, simdjson, "w.json"))
    bench.remove("w.*", "sustained.etch")
    print_table("etch summary, against md5sum of the same file", HEADINGS, rows)


def scaling(bench: Bench) -> None:
    sizes = (1_000_000, 10_000_000)
    rows = {label: [label] for label in SUBCOMMANDS}
    seconds: dict[str, list[float]] = {label: [] for label in SUBCOMMANDS}
    for spans in sizes:
        record_workload(bench, spans)
        for label, argv in SUBCOMMANDS.items():
            usage = bench.time(bench.program("etch"), *argv, runs=2)
            bench.remove("out.*")
            seconds[label].append(usage.seconds)
            rows[label] += [f"{usage.seconds:.2f}", f"{usage.peak_bytes / 1e6:,.0f}"]
    bench.remove("w.etch")
    allowed = sizes[1] * math.log(sizes[1]) / (sizes[0] * math.log(sizes[0]))
    print_table(
        f"Subcommands at 1 and 10 million spans (n log n grows {allowed:.1f} times)",
        ["", "1M: seconds", "MB", "10M: seconds", "MB", "growth"],
        [[*row, f"{seconds[label][1] / seconds[label][0]:.1f}"] for label, row in rows.items()],
    )


def full(bench: Bench) -> None:
    events = bench.figures("bench_sustained", "stream", FULL_STREAM_SPANS)["events"]
    bench.confirm_nothing_dropped("sustained.etch", events)
    label = f"{FULL_STREAM_SPANS:,} plain spans"
    row = row_of(bench, label, 2, bench.program("etch"), "summary", "sustained.etch", runs=1)
    bench.remove("sustained.etch")
    print_table("etch summary of a full stream", HEADINGS, [row])
