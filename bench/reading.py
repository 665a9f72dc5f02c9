"""What reading costs, against md5sum of the same file, and how it grows."""

import math
import os
import subprocess
import sys
import time
from pathlib import Path

from harness import Bench, Usage, Word, against, print_table

JSON_BYTES = 280_000_000
PLAIN_SPANS = 20_000_000
LARGE_SPANS = 40_000_000
FULL_STREAM_SPANS = 540_000_000  # a little more than fit
JOIN = "select p.name, count(*) from slice c join slice p on c.parent_id = p.id group by 1"
PERCENTILES = "select name, count(*), percentile(dur, 99) from slice group by 1"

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

# For a file of plain spans, each with the most time that it may take, in times of summary.
WINDOW: list[Word] = ["--from", "300ms", "--to", "301ms"]
QUESTIONS: dict[str, tuple[list[Word], float | None]] = {
    "summary": (["summary"], None),
    "summary of 1 ms": (["summary", *WINDOW], 0.1),
    "convert 1 ms to .json": (["convert", *WINDOW, "-o", "out.json"], 0.1),
    "explain": (["explain", "span"], 3),
    "gc": (["gc"], None),
    "info": (["info"], None),
    "convert to .folded": (["convert", "-o", "out.folded"], None),
    "convert to .pftrace.zst": (["convert", "-o", "out.pftrace.zst"], None),
    "convert to .etch": (["convert", "-o", "out.etch"], None),
    "sql, percentiles": (["sql", PERCENTILES], None),
    "report": (["report", "-o", "out.html"], None),
    "diff with itself": (["diff", "sustained.etch"], None),
}
MOST_ANONYMOUS_MB = 1000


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
        f"{usage.cpu_seconds:.2f}",
        f"{usage.seconds:.2f}",
        f"{ratio:.2f}",
        against(ratio, target),
        f"{usage.peak_bytes / 1e6:,.0f}",
    ]


HEADINGS = ["", "file, MB", "CPU seconds", "seconds", "md5sums", "target", "memory, MB"]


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
            usage = bench.time(bench.program("etch"), *argv, runs=1)
            bench.remove("out.*")
            seconds[label].append(usage.cpu_seconds)
            rows[label] += [f"{usage.cpu_seconds:.2f}", f"{usage.peak_bytes / 1e6:,.0f}"]
    bench.remove("w.etch")
    allowed = sizes[1] * math.log(sizes[1]) / (sizes[0] * math.log(sizes[0]))
    print_table(
        f"Subcommands at 1 and 10 million spans (n log n grows {allowed:.1f} times)",
        ["", "1M: CPU seconds", "MB", "10M: CPU seconds", "MB", "growth"],
        [[*row, f"{seconds[label][1] / seconds[label][0]:.1f}"] for label, row in rows.items()],
    )


def anonymous_bytes(pid: int) -> int:
    """The memory that is not a mapped file. A process that has ended has none."""
    lines = Path(f"/proc/{pid}/status").read_text(encoding="utf-8").splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("RssAnon:"))


def time_and_watch(bench: Bench, argv: list[Word]) -> Usage:
    """With the peak of anonymous memory. What is quick is timed again, unwatched."""
    start = time.perf_counter()
    peak_bytes = 0
    words = [str(word) for word in argv]
    with subprocess.Popen(words, cwd=bench.folder, stdout=subprocess.DEVNULL) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak_bytes = max(peak_bytes, anonymous_bytes(process.pid))
            time.sleep(0.005)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode != 0:
        sys.exit(f"bench: {argv} exited with {process.returncode}")
    usage = Usage(time.perf_counter() - start, ended[2].ru_utime + ended[2].ru_stime, 0)
    usage = bench.time(*argv) if usage.seconds < 3 else usage
    return Usage(usage.seconds, usage.cpu_seconds, peak_bytes)


def ask_everything(bench: Bench, spans: int) -> None:
    bench.figures("bench_sustained", "stream", spans)
    rows = []
    summary_seconds = 0.0
    for label, (argv, target) in QUESTIONS.items():
        command = [bench.program("etch"), argv[0], "sustained.etch", *argv[1:]]
        usage = time_and_watch(bench, command)
        seconds, peak_bytes = usage.seconds, usage.peak_bytes
        bench.remove("out.*")
        summary_seconds = summary_seconds or seconds
        rows.append(
            [
                label,
                f"{seconds:.3f}",
                f"{usage.cpu_seconds:.3f}",
                f"{seconds / summary_seconds:.2f}",
                against(seconds / summary_seconds, target if spans >= LARGE_SPANS else None),
                f"{peak_bytes / 1e6:,.0f}",
                against(peak_bytes / 1e6, MOST_ANONYMOUS_MB),
            ]
        )
    title = f"{spans:,} plain spans, in {bench.size('sustained.etch') / 1e6:,.0f} MB"
    bench.remove("sustained.etch")
    headings = ["", "seconds", "CPU seconds", "summaries", "target", "anonymous MB", "target"]
    print_table(title, headings, rows)


def large(bench: Bench) -> None:
    for spans in (LARGE_SPANS // 10, LARGE_SPANS):
        ask_everything(bench, spans)


def full(bench: Bench) -> None:
    ask_everything(bench, FULL_STREAM_SPANS)
