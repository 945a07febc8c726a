"""Timing, each measurement in a process of its own that can be stopped."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

GAINTREE = [sys.executable, "-m", "gaintree"]


def best_time(work, seconds=2.0, most=200):
    """Return the least time of as many runs as fit in `seconds`, and the last result."""
    times = []
    while not times or (sum(times) < seconds and len(times) < most):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def command_time(*command, seconds=3, folder=None, **environment):
    """Return the least time of a whole process, whose output is thrown away."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
    run = partial(subprocess.run, command, cwd=folder, env=os.environ | environment, **quiet)
    return best_time(run, seconds)[0]


def _resident_bytes(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def peak_bytes(work):
    """Return the most memory that `work` adds to the process, and its result."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _resident_bytes("VmRSS")
    result = work()
    return _resident_bytes("VmHWM") - before, result


def apart(work, cap):
    """Return `work()` from a forked process, or None if that takes over `cap` seconds or fails."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def run():
        os.setsid()
        sender.send(work())

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(cap) else None
    except EOFError:
        return None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # with any R or Java that it started
        process.join()


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size / 10 and (unit == "ms" or seconds >= 0.1):
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.0f} µs"


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def versus(label, ours, other, name):
    return [
        label,
        duration(ours),
        f"{name}: {duration(other)}",
        f"{other / ours:.3g}× as fast" if other >= ours else f"{ours / other:.3g}× as long",
    ]
