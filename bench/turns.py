"""Compares programs whose costs differ by less than a machine's speed drifts."""

import os
import signal
import statistics
import subprocess
import sys
import time

from harness import Bench, Word

ROUNDS = 3
TURN_SECONDS = 0.05
Variables = dict[str, str]


def cpu_seconds_in_turns(bench: Bench, argv: list[Word], setups: list[Variables]) -> list[float]:
    """Runs a program once for each setup, in short turns. It prints its CPU time first."""
    processes = []
    for variables in setups:
        process = subprocess.Popen(
            [str(word) for word in argv],
            cwd=bench.folder,
            env={**os.environ, **variables},
            stdout=subprocess.PIPE,
        )
        process.send_signal(signal.SIGSTOP)
        processes.append(process)
    while running := [process for process in processes if process.poll() is None]:
        for process in running:
            process.send_signal(signal.SIGCONT)
            time.sleep(TURN_SECONDS)
            process.send_signal(signal.SIGSTOP)
    if any(process.returncode != 0 for process in processes):
        sys.exit(f"bench: {argv} failed")
    return [float(process.communicate()[0].split()[1]) for process in processes]


def added_percents(bench: Bench, argv: list[Word], setups: list[Variables]) -> list[float]:
    """The CPU time that each setup after the first adds to the first's."""
    rounds = [cpu_seconds_in_turns(bench, argv, setups) for _ in range(ROUNDS)]
    return [
        statistics.median(100 * (seconds[i] / seconds[0] - 1) for seconds in rounds)
        for i in range(1, len(setups))
    ]
