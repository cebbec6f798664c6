"""Clocks and a memory gauge."""

import contextlib
import statistics
import subprocess
import sys
import threading
import time

import psutil


def timed(work, repeats=1):
    """The median wall time, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2], result


def in_turn(works, repeats):
    """Each work's median time. Taking turns lets a slow spell of the machine fall on all alike."""
    rounds = [[timed(work)[0] for work in works] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds)]


def python(*arguments):
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def _resident():
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


@contextlib.contextmanager
def memory():
    """Yields a list of readings, in bytes, of this process and its children together."""
    readings, done = [_resident()], threading.Event()

    def watch():
        while not done.wait(0.02):
            readings.append(_resident())

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield readings
    finally:
        done.set()
