"""Runs and times the built programs, and prints tables."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Figures = dict[str, float]
Word = str | int | Path


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


@dataclass
class Bench:
    build: Path
    folder: Path

    def program(self, name: str) -> Path:
        return self.build / "bin" / name

    def run(self, *argv: Word, **variables: str) -> str:
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=self.folder,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            sys.exit(f"bench: {argv[0]} exited with {done.returncode}: {done.stderr}")
        return done.stdout

    def figures(self, name: str, *argv: Word, **variables: str) -> Figures:
        words = self.run(self.program(name), *argv, **variables).split()
        return dict(zip(words[::2], map(float, words[1::2]), strict=True))

    def etch(self, *argv: Word) -> str:
        return self.run(self.program("etch"), *argv)

    def info(self, trace: str) -> Any:
        return json.loads(self.etch("info", trace, "--json"))

    def size(self, name: str) -> int:
        return (self.folder / name).stat().st_size

    def remove(self, *patterns: str) -> None:
        for pattern in patterns:
            for path in self.folder.glob(pattern):
                path.unlink()

    def confirm_nothing_dropped(self, trace: str, emitted: float) -> None:
        info = self.info(trace)
        kinds = ("spans", "incomplete", "instants", "counter_samples", "overwritten", "too_short")
        found = sum(info[kind] for kind in kinds)
        if info["dropped"] or found != emitted:
            sys.exit(f"bench: {trace}: {found} of {emitted:.0f} events, {info['dropped']} dropped")

    def time_once(self, *argv: Word) -> Usage:
        start = time.perf_counter()
        with subprocess.Popen(
            [str(word) for word in argv], cwd=self.folder, stdout=subprocess.DEVNULL
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"bench: {argv} exited with {process.returncode}")
        seconds = time.perf_counter() - start
        return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)

    def time(self, *argv: Word, runs: int = 3) -> Usage:
        """The fastest of some runs."""
        return min((self.time_once(*argv) for _ in range(runs)), key=lambda usage: usage.seconds)


def print_table(title: str, headings: list[str], rows: list[list[str]]) -> None:
    widths = [max(len(row[i]) for row in [headings, *rows]) for i in range(len(headings))]
    print(f"\n{title}\n")
    for row in [headings, *rows]:
        cells = [cell.rjust(width) for cell, width in zip(row, widths, strict=True)]
        print("  " + "  ".join([row[0].ljust(widths[0]), *cells[1:]]).rstrip(), flush=True)


def against(value: float, target: float | None) -> str:
    """A cell that gives a target, and says if it was missed."""
    if target is None:
        return ""
    return f"{target:g}" if round(value, 2) <= target else f"MISSED {target:g}"
