"""Times LTTng-UST in a snapshot session, which is its ring, under a daemon of our own."""

import shutil
import subprocess
import time

from harness import Bench, Figures

PATIENCE_S = 10


def measure(bench: Bench) -> Figures:
    """Empty where LTTng is not installed."""
    if not bench.program("bench_lttng").exists() or not shutil.which("lttng-sessiond"):
        return {}
    home = {"LTTNG_HOME": str(bench.folder)}
    client = ["env", f"LTTNG_HOME={bench.folder}", "lttng", "--no-sessiond"]
    with subprocess.Popen([*client[:2], "lttng-sessiond", "--no-kernel", "--quiet"]) as daemon:
        try:
            deadline = time.monotonic() + PATIENCE_S
            while subprocess.run([*client, "list"], capture_output=True, check=False).returncode:
                if time.monotonic() > deadline:
                    return {}
                time.sleep(0.1)
            bench.run(*client, "create", "etch-bench", "--snapshot", "--output", bench.folder)
            points = "bench:begin,bench:end,bench:integers,bench:string"
            bench.run(*client, "enable-event", "--userspace", points)
            bench.run(*client, "start")
            return bench.figures("bench_lttng", **home)
        finally:
            subprocess.run([*client, "destroy", "etch-bench"], capture_output=True, check=False)
            daemon.terminate()
