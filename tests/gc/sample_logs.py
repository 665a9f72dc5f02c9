"""A small GC log of each runtime, as a list of lines. `step` makes one program's differ."""

from harness import EtchTest

CYCLES = 12
MS = 1000000


def pause_ms(n, step=1):
    return n * step % 7 + 1


def jvm(step=1, first=0):
    lines = [] if first else ["[0.005s][info][gc] Using G1"]
    for n in range(first, first + CYCLES):
        at, title = f"[{n * 2 + 1}.{step:03}s][info]", "Pause Young (Normal) (G1 Evacuation Pause)"
        lines.append(f"{at}[gc,start] GC({n}) {title}")
        lines.append(f"{at}[gc,heap ] GC({n}) Eden regions: 40->0(32)")
        lines.append(f"{at}[gc      ] GC({n}) {title} 40M->9M(64M) {pause_ms(n, step)}.000ms")
    return lines


def java8(step=1, first=0):
    lines = []
    for n in range(first, first + CYCLES):
        at, secs = f"{n * 2 + 1}.{step:03}: ", f"0.00{pause_ms(n, step)}0000 secs]"
        lines.append(f"{at}[GC (Allocation Failure) {at}[ParNew")
        lines.append(f"- age   1:     66399{n} bytes,     663992 total")
        lines.append(
            f": 170{n}K->20K(19648K), {secs} 174{n}K->170K(63360K), {secs} "
            "[Times: user=0.01 sys=0.00, real=0.01 secs]"
        )
    return lines


def go(step=1, first=0):
    return [
        f"gc {n + 1} @{n * 2 + 1}.{step:03}s 3%: {pause_ms(n, step)}.0+30+0 ms clock, "
        "0.50+0/2.5/0+0 ms cpu, 22->25->12 MB, 24 MB goal, 0 MB stacks, 0 MB globals, 2 P"
        for n in range(first, first + CYCLES)
    ]


def node(step=1, first=0):
    return [
        f"[1:0x358b70d0] {n * 2000 + 1000 + step:8} ms: Scavenge 22.8 (51.8) -> 18.5 (54.0) MB, "
        f"{pause_ms(n, step)}.00 / 0.00 ms  (average mu = 0.993, current mu = 0.990) task;"
        for n in range(first, first + CYCLES)
    ]


def cpython(step=1, first=0):
    lines = []
    for n in range(first, first + CYCLES):
        lines.append("gc: collecting generation 0...")
        lines.append(f"gc: objects in each generation: 70{n} 0 4730")
        lines.append(
            f"gc: done, {n} unreachable, 0 uncollectable, 0.00{pause_ms(n, step)}0s elapsed"
        )
    return lines


LOGS = {"jvm": jvm, "java8": java8, "go": go, "node": node, "cpython": cpython}


def paused_ns(step=1, first=0):
    return sum(pause_ms(n, step) for n in range(first, first + CYCLES)) * MS


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


class LogTest(EtchTest):
    def report(self, content, *options):
        content = text_of(content) if isinstance(content, list) else content
        return self.ask("gc", self.write("gc.log", content), *options)

    def collector(self, content, *options):
        (collector,) = self.report(content, *options)["collectors"]
        return collector

    def kinds(self, report):
        """Of warning, but for the one that every log without a clock gets."""
        return [w["kind"] for w in report["warnings"] if w["kind"] != "gc_untimed"]

    def assert_has(self, found, **expected):
        self.assertEqual({key: found[key] for key in expected}, expected)
