"""What the Python and Rust bindings cost. Each is built as its users build it."""

import statistics
import sys
from pathlib import Path

from harness import Bench, Figures, Word, against, print_table

PROGRAMS = Path(__file__).resolve().parent / "bindings"
BINDINGS = PROGRAMS.parents[1] / "bindings"


def parse(output: str) -> Figures:
    words = output.split()
    return dict(zip(words[::2], map(float, words[1::2]), strict=True))


def python_spans(bench: Bench) -> None:
    cost = parse(bench.run(sys.executable, PROGRAMS / "python_spans.py", PYTHONPATH="packages"))
    rows = []
    for label, name, target in [
        ("an empty `with`", "empty_with", None),
        ("with contextlib.nullcontext()", "null_context", None),
        ("span", "span", 150),
        ("span that is off", "span_off", None),
        ("span with an integer and a string", "span_with_values", None),
        ("span in an asyncio task", "span_in_task", None),
        ("call of an empty, decorated function", "decorated_call", None),
    ]:
        extra = cost[name] - cost["empty_with"]
        rows.append([label, f"{cost[name]:.0f}", f"{extra:.0f}", against(extra, target)])
    print_table("Python, in ns", ["", "whole", "over an empty `with`", "target"], rows)


def python_functions(bench: Bench) -> None:
    tracers: dict[str, list[Word]] = {
        "untraced": [],
        "cProfile": ["-m", "cProfile", "-o", "calls.prof"],
        "python -m etch": ["-m", "etch", "-o", "calls.etch"],
        "the same, --min-duration 100us": [
            "-m",
            "etch",
            "-o",
            "calls.etch",
            "--min-duration=100us",
        ],
    }
    runs: dict[str, list[Figures]] = {label: [] for label in tracers}
    for _ in range(5):
        for label, options in tracers.items():
            argv = [sys.executable, *options, PROGRAMS / "python_calls.py"]
            runs[label].append(parse(bench.run(*argv, PYTHONPATH="packages")))
    call_ns = {label: statistics.median(run["call"] for run in runs[label]) for label in runs}
    rows = []
    for label in tracers:
        difflib_ms = statistics.median(run["difflib"] for run in runs[label]) / 1e6
        ratio = call_ns[label] / call_ns["cProfile"]
        target = against(ratio, 1 if "etch" in tracers[label] else None)
        rows.append([label, f"{call_ns[label]:.0f}", f"{ratio:.2f}", target, f"{difflib_ms:.0f}"])
    headings = ["", "a call, ns", "of cProfile's", "target", "difflib, ms"]
    print_table("Tracing Python's functions, in CPU time", headings, rows)


def python(bench: Bench) -> None:
    options = ["--no-build-isolation", "--no-index", "--no-deps", "--target", "packages"]
    bench.run(sys.executable, "-m", "pip", "install", *options, BINDINGS / "python")
    python_spans(bench)
    python_functions(bench)


def rust(bench: Bench) -> None:
    target = bench.build / "cargo"
    manifest = PROGRAMS / "Cargo.toml"
    bench.run("cargo", "build", "--release", "--manifest-path", manifest, "--target-dir", target)
    cost = parse(bench.run(target / "release/rust_spans"))
    rows = []
    for label, name in [
        ("trace point that is off", "off"),
        ("span", "span"),
        ("span with two integers", "integers"),
        ("span with a 32-byte string", "string"),
        ("instant", "instant"),
        ("async span", "async"),
    ]:
        in_rust, in_c = cost[name], cost[f"c_{name}"]
        ratio = in_rust / in_c
        rows.append([label, f"{in_rust:.1f}", f"{in_c:.1f}", f"{ratio:.2f}", against(ratio, 1.1)])
    rows.append(["a span of `tracing`, with no layer", f"{cost['registry']:.0f}", "", "", ""])
    rows.append(["the same with etch::Layer", f"{cost['layer']:.0f}", "", "", ""])
    print_table("Rust, in ns", ["", "Rust", "C", "ratio", "target"], rows)
