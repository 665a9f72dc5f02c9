"""Programs that use the Python binding: `spans.py NAME` runs one, recording to t.etch."""

import asyncio
import contextlib
import gc
import multiprocessing
import os
import sys
import threading
import time
from pathlib import Path

import etch


class Unprintable:
    def __str__(self):
        raise RuntimeError("no text")


def values():
    with etch.span("first", yes=True, small=-3, large=2**63, id=2**64 + 1, real=1.5, text="é<"):
        with etch.span("inner", category="io"):
            etch.annotate(rows=1)
            etch.annotate(rows=2)
    file = os.fsdecode(b"a\xff")
    with etch.span("second", path=Path("/a"), file=file, odd=Unprintable(), raw=b"b") as second:
        with etch.span("nested"):
            second.annotate(huge=2**128)
    with contextlib.suppress(KeyError), etch.span("failing"):
        raise KeyError
    etch.instant("mark", at=1)
    etch.counter("level", 3)
    etch.counter("level", 0.5)


def many_names():
    for number in range(9000):
        with etch.span(f"name {number}"):
            pass


def threads():
    def work(link):
        for _ in range(100):
            with etch.span("outer"):
                etch.link_in(link)
                with etch.span("inner"):
                    time.sleep(0)

    with etch.span("submit", category="queue"):
        link = etch.link_out()
    workers = [threading.Thread(target=work, args=[link], name=f"worker {n}") for n in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


@etch.span
def parse():
    pass


@etch.span("query")
async def query():
    await asyncio.sleep(0.01)
    parse()


async def request():
    with etch.span("request"):
        await query()
        await query()


async def gather_requests():
    await asyncio.gather(*(request() for _ in range(200)))


def tasks():
    asyncio.run(gather_requests())
    asyncio.run(gather_requests())


def eager_tasks():
    async def main():
        asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
        with etch.span("main"):
            await gather_requests()
            parse()

    asyncio.run(main())


def slow_reply():
    async def main():
        for number in range(20):
            with etch.span("request"):
                await asyncio.sleep(1 if number == 0 else 0)

    asyncio.run(main())


def cancelled_tasks():
    async def wait():
        with etch.span("waiting"):
            try:
                await asyncio.Event().wait()
            finally:
                with etch.span("cleanup"):
                    await asyncio.sleep(0)

    async def main():
        waiting = [asyncio.create_task(wait()) for _ in range(10)]
        await asyncio.sleep(0)
        for task in waiting:
            task.cancel()
        await asyncio.wait(waiting)

    asyncio.run(main())


def abandoned_task():
    async def wait():
        with etch.span("abandoned"):
            await asyncio.get_running_loop().create_future()

    async def main():
        asyncio.get_running_loop().set_exception_handler(lambda *_: None)
        asyncio.create_task(wait())
        await asyncio.sleep(0)
        with etch.span("survivor"):
            gc.collect()
            await asyncio.sleep(0)
            parse()

    asyncio.run(main())


def another_event_loop():
    class Pause:
        def __await__(self):
            yield

    async def job():
        with etch.span("job"):
            await Pause()
            with etch.span("step"):
                await Pause()
                etch.annotate(stage="late")

    jobs = [job() for _ in range(20)]
    for _ in range(3):
        for coroutine in jobs:
            with contextlib.suppress(StopIteration):
                coroutine.send(None)


def generators():
    def rows():
        with etch.span("scan"):
            for number in range(3):
                try:
                    with etch.span("fetch"):
                        etch.annotate(fetched=True)
                    etch.annotate(scanned=True)
                finally:
                    yield number

    with etch.span("join"):
        unfinished = rows()
        next(unfinished)
        for _ in zip(rows(), rows(), strict=True):
            parse()
            etch.annotate(joined=True)
    unfinished.close()


def context_managers():
    @contextlib.contextmanager
    def timed(name):
        with etch.span(name):
            yield

    @contextlib.asynccontextmanager
    async def transaction():
        with etch.span("transaction"):
            yield

    def rows():
        with timed("scan"):
            yield

    async def update():
        async with transaction():
            with timed("update"):
                await query()

    async def main():
        await asyncio.gather(update(), update())

    with timed("outer"):
        for _ in rows():
            parse()
    asyncio.run(main())


def decorated_generators():
    @etch.span
    def echo():
        return (yield 1)

    @etch.span("stream")
    async def stream():
        try:
            yield (yield 1)
        except KeyError:
            yield "caught"

    async def main():
        items = stream()
        print(await anext(items), await items.asend(2), await items.athrow(KeyError()))
        await items.aclose()

    def relay():
        print((yield from echo()))

    relaying = relay()
    next(relaying)
    with contextlib.suppress(StopIteration):
        relaying.send("sent")
    asyncio.run(main())


def greenlets():
    from greenlet import getcurrent, greenlet

    def serve():
        with etch.span("request"):
            getcurrent().parent.switch()
            parse()

    with etch.span("main"):
        requests = [greenlet(serve) for _ in range(20)]
        for request in requests * 2:
            request.switch()
            parse()


def collections():
    kept = [[number] for number in range(300_000)]
    for number in range(300):
        with etch.span("request"):
            if number % 100 == 0:
                gc.collect()
    del kept


def square(number):
    with etch.span("square"):
        return number * number


def workers():
    pool = multiprocessing.get_context(sys.argv[2]).Pool(2)
    with etch.span("map"):
        pool.map(square, range(20))
    pool.close()
    pool.join()


if __name__ == "__main__":
    with etch.Session("t.etch"):
        globals()[sys.argv[1]]()
