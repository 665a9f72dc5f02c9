"""What etch top takes from a machine while it watches a full ring."""

import os
import pty
import select
import subprocess
import time
from pathlib import Path

from harness import Bench, against, print_table

SPANS_A_MILLISECOND = (5, 200, 10_000)
SETTLING_SECONDS = 3
WATCHED_SECONDS = 12
# Output that comes after a silence this long is another frame.
SILENCE_SECONDS = 0.3
TARGET_PERCENT = 5


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def count_frames(terminal: int, seconds: float) -> int:
    end = time.monotonic() + seconds
    frames, last_output = 0, 0.0
    while (left := end - time.monotonic()) > 0:
        if select.select([terminal], [], [], left)[0]:
            os.read(terminal, 1 << 16)
            frames += time.monotonic() - last_output > SILENCE_SECONDS
            last_output = time.monotonic()
    return frames


def watch(bench: Bench, pid: int) -> tuple[float, int]:
    """The share of a core in percent, and the number of frames."""
    terminal, screen = pty.openpty()
    with subprocess.Popen(
        [bench.program("etch"), "top", str(pid)],
        stdin=screen,
        stdout=screen,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "TERM": "xterm"},
    ) as viewer:
        count_frames(terminal, SETTLING_SECONDS)
        before = cpu_seconds(viewer.pid)
        frames = count_frames(terminal, WATCHED_SECONDS)
        used = cpu_seconds(viewer.pid) - before
        viewer.kill()
    os.close(terminal)
    os.close(screen)
    return 100 * used / WATCHED_SECONDS, frames


def top(bench: Bench) -> None:
    rows = []
    for rate in SPANS_A_MILLISECOND:
        with subprocess.Popen(
            [bench.program("bench_paced"), str(rate)],
            cwd=bench.folder,
            env={**os.environ, "ETCH_OUTPUT": "paced.etch", "ETCH_MODE": "ring"},
            stdout=subprocess.PIPE,
        ) as subject:
            try:
                assert subject.stdout and subject.stdout.readline() == b"full\n"
                percent, frames = watch(bench, subject.pid)
            finally:
                subject.kill()
        bench.remove("paced*.etch")
        cells = [f"{percent:.1f}", against(percent, TARGET_PERCENT), str(frames)]
        rows.append([f"{1000 * rate:,}", *cells])
    print_table(
        "etch top on a full ring of 32 MiB",
        ["spans a second", "% of a core", "target", f"frames in {WATCHED_SECONDS} s"],
        rows,
    )
