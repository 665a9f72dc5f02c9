"""How fast `etch gc` reads a GC log of 1 GB or a million cycles, and in how much memory."""

from collections.abc import Callable
from pathlib import Path

from harness import Bench, print_table

LOG_BYTES = 1_000_000_000
MOST_CYCLES = 1_000_000
TARGET_MB_PER_S = 200
CYCLES_A_BATCH = 1000

G1_LINES = [
    ("gc,start", "GC({n}) Pause Young (Normal) (G1 Evacuation Pause)"),
    ("gc,task", "GC({n}) Using 8 workers of 8 for evacuation"),
    ("gc,phases", "GC({n})   Pre Evacuate Collection Set: 0.1ms"),
    ("gc,phases", "GC({n})   Merge Heap Roots: 0.1ms"),
    ("gc,phases", "GC({n})   Evacuate Collection Set: {ms}.0ms"),
    ("gc,phases", "GC({n})   Post Evacuate Collection Set: 0.1ms"),
    ("gc,phases", "GC({n})   Other: 0.1ms"),
    ("gc,heap", "GC({n}) Eden regions: 40->0(32)"),
    ("gc,heap", "GC({n}) Survivor regions: 1->6(6)"),
    ("gc,heap", "GC({n}) Old regions: 2->2"),
    ("gc,heap", "GC({n}) Archive regions: 2->2"),
    ("gc,heap", "GC({n}) Humongous regions: 0->0"),
    (
        "gc,metaspace",
        "GC({n}) Metaspace: 79K(320K)->79K(320K) NonClass: 74K(192K)->74K(192K) "
        "Class: 4K(128K)->4K(128K)",
    ),
    ("gc", "GC({n}) Pause Young (Normal) (G1 Evacuation Pause) 42M->7M(69M) {ms}.448ms"),
    ("gc,cpu", "GC({n}) User=0.01s Sys=0.00s Real=0.01s"),
    (
        "safepoint",
        'Safepoint "G1CollectForAllocation", Time since last: 737263054 ns, Reaching safepoint: '
        "6489 ns, Cleanup: 8896 ns, At safepoint: {ms}502641 ns, Total: {ms}518026 ns",
    ),
]
G1 = "".join(f"[{{s}}s][info][{tags:15}] {text}\n" for tags, text in G1_LINES)
G1_BRIEF = "[{s}s][info][gc] " + G1_LINES[13][1] + "\n"
JAVA_8 = (
    "{s}: [GC (Allocation Failure) {s}: [ParNew\n"
    "Desired survivor size 8716288 bytes, new threshold 6 (max 6)\n"
    "- age   1:     663992 bytes,     663992 total\n"
    ": 140622K->3617K(153344K), 0.00{ms}2020 secs] 2039047K->1902202K(2080128K), "
    "0.00{ms}4970 secs] [Times: user=0.01 sys=0.00, real=0.01 secs]\n"
    "{s}: Total time for which application threads were stopped: 0.00{ms}8000 seconds, "
    "Stopping threads took: 0.0000310 seconds\n"
)
GO = (
    "gc {n} @{s}s 3%: 0.25+{ms}.7+0.012 ms clock, 0.50+0.25/2.5/0+0.024 ms cpu, 22->25->12 MB, "
    "24 MB goal, 0 MB stacks, 0 MB globals, 2 P\n"
)
NODE = (
    "[7402:0x358b70d0] {n}00 ms: Scavenge 22.8 (51.8) -> 18.5 (54.0) MB, pooled: 0.0 MB, "
    "{ms}.96 / 0.00 ms  (average mu = 0.993, current mu = 0.990) allocation failure; \n"
)
REQUEST = '2026-03-14T09:26:00.589Z INFO [http-4] GET /orders/{n} 200 {ms} ms "curl/8.5"\n'


def in_container(template: str) -> str:
    """As Docker's json-file driver saves it."""
    lines = template.replace('"', '\\"').splitlines()
    record = '{{{{"log":"{}\\n","stream":"stdout","time":"2026-03-14T09:26:00.589Z"}}}}\n'
    return "".join(record.format(line) for line in lines)


LOGS = {
    "G1, -Xlog:gc*,safepoint": G1,
    "the same, in Docker's JSON": in_container(G1),
    "G1, -Xlog:gc, among 20 times as many other lines": G1_BRIEF + REQUEST * 20,
    "G1, -Xlog:gc alone": G1_BRIEF,
    "Java 8, CMS": JAVA_8,
    "Go": GO,
    "Node": NODE,
}


def write_log(path: Path, cycle: Callable[..., str]) -> int:
    """Ten cycles a second. Returns how many there are."""
    count = 0
    with path.open("w") as log:
        while log.tell() < LOG_BYTES and count < MOST_CYCLES:
            numbers = range(count + 1, count + CYCLES_A_BATCH + 1)
            log.write("".join(cycle(n=n, s=f"{n / 10:.3f}", ms=n % 7 + 1) for n in numbers))
            count += CYCLES_A_BATCH
    return count


def gc_logs(bench: Bench) -> None:
    rows = []
    for label, template in LOGS.items():
        cycles = write_log(bench.folder / "gc.log", template.format)
        if f" {cycles:,} cycles" not in bench.etch("gc", "gc.log"):
            raise SystemExit(f"bench: {label}: etch gc did not find all {cycles:,} cycles")
        usage = bench.time(bench.program("etch"), "gc", "gc.log", runs=2)
        speed = bench.size("gc.log") / 1e6 / usage.seconds
        rows.append(
            [
                label,
                f"{bench.size('gc.log') / 1e6:,.0f}",
                f"{cycles:,}",
                f"{usage.cpu_seconds:.1f}",
                f"{speed:.0f}",
                f"{'' if speed >= TARGET_MB_PER_S else 'MISSED '}{TARGET_MB_PER_S}",
                f"{usage.peak_bytes / 1e6:,.0f}",
                f"{usage.peak_bytes / cycles:,.0f}",
            ]
        )
    bench.remove("gc.log")
    headings = [
        "",
        "file, MB",
        "cycles",
        "CPU seconds",
        "MB/s",
        "target",
        "memory, MB",
        "bytes a cycle",
    ]
    print_table("etch gc on a large log", headings, rows)
