"""What the Python binding costs. It prints lines of a name and a time in ns."""

import asyncio
import contextlib
import statistics
import time
from collections.abc import Callable

import etch

BURST = 10_000
BURSTS = 101


def empty_with() -> None:
    """The least that `with` can cost: an object that exists, whose C methods return at once."""
    nothing = etch.span("nothing", category="disabled-by-default-bench")
    for _ in range(BURST):
        with nothing:
            pass


def null_context() -> None:
    for _ in range(BURST):
        with contextlib.nullcontext():
            pass


def span() -> None:
    for _ in range(BURST):
        with etch.span("span"):
            pass


def span_off() -> None:
    for _ in range(BURST):
        with etch.span("span", category="disabled-by-default-bench"):
            pass


def span_with_values() -> None:
    for number in range(BURST):
        with etch.span("values", number=number, path="/index.html"):
            pass


async def spans_that_may_await(should_wait: bool) -> None:
    with etch.span("task"):
        for _ in range(BURST):
            with etch.span("span"):
                if should_wait:
                    await asyncio.sleep(0)


@etch.span
def decorated() -> None:
    pass


def decorated_call() -> None:
    for _ in range(BURST):
        decorated()


def main() -> None:
    with etch.Session("python.etch", ring=True), asyncio.Runner() as runner:

        def span_in_task() -> None:
            runner.run(spans_that_may_await(False))

        bursts: list[Callable[[], None]] = [empty_with, null_context, span, span_off]
        bursts += [span_with_values, span_in_task, decorated_call]
        times: dict[str, list[float]] = {burst.__name__: [] for burst in bursts}
        for _ in range(BURSTS):
            for burst in bursts:
                start_ns = time.thread_time_ns()
                burst()
                times[burst.__name__].append((time.thread_time_ns() - start_ns) / BURST)
    for name, samples in times.items():
        print(name, statistics.median(samples))


if __name__ == "__main__":
    main()
