"""Programs that know nothing of etch: `unmodified.py NAME` runs one."""

import asyncio
import json
import multiprocessing
import sys
import threading
import time


def leaf():
    pass


def fail():
    raise KeyError


def numbers():
    for number in range(3):
        leaf()
        yield number


def calls():
    try:
        fail()
    except KeyError:
        json.dumps(list(numbers()))
    thread = threading.Thread(target=leaf, name="helper")
    thread.start()
    thread.join()


async def query():
    await asyncio.sleep(0.01)
    leaf()


async def request():
    await query()
    await query()


async def serve():
    requests = [asyncio.create_task(request()) for _ in range(51)]
    await asyncio.sleep(0)
    requests[0].cancel()
    await asyncio.wait(requests)


def tasks():
    asyncio.run(serve())


def tasks_on_uvloop():
    import uvloop

    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        runner.run(serve())


def slow():
    time.sleep(0.3)


def mostly_quick():
    for _ in range(10_000):
        leaf()
    slow()


class Table:
    def __getitem__(self, key):
        return key


def hot_loop():
    table = Table()
    for key in range(1000):
        leaf()
        assert table[key] == key


def descend(depth):
    return depth and descend(depth - 1) + 1


def deep_recursion():
    sys.setrecursionlimit(200_000)
    print(descend(100_000))
    leaf()


def workers():
    worker = multiprocessing.get_context(sys.argv[2]).Process(target=leaf)
    worker.start()
    worker.join()


def describe():
    print(json.dumps([__name__, __file__, sys.argv, sys.path[0]]))
    sys.exit(3)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
