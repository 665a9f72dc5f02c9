"""Times Tracy's client, where the benchmark was built with ETCH_BENCH_TRACY."""

import socket

from harness import Bench, Figures, Word


def measure(bench: Bench, *argv: Word) -> Figures:
    """One run, on a free port of the loopback. Empty where Tracy was not built."""
    if not bench.program("bench_tracy").exists():
        return {}
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    return bench.figures("bench_tracy", *argv, TRACY_PORT=port, TRACY_ONLY_LOCALHOST="1")
