"""What every suite measures with. A suite is a module with `main(only)`, which skips cases not named by `only`."""

import os
import platform
import statistics
import subprocess
import tempfile
import time
import tracemalloc
from importlib.metadata import version
from pathlib import Path

from plainbayes.kernels.threads import thread_count


def machine():
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "numpy", "numba", "polars"))
    return f"{platform.machine()}, {thread_count()} threads, Python {platform.python_version()}, {libraries}"


def public_data():
    """The folder of public data sets, or None."""
    folder = os.environ.get("PLAINBAYES_DATA")
    return Path(folder) if folder else None


def race(contenders, seconds=1.0, rounds=3):
    """The median seconds of each call in a dict, taking turns so that all meet the same noise.

    A first, untimed call warms each up. One that takes longer than `seconds` is timed on that call alone.
    """
    first = {name: _timed(call, 1) for name, call in contenders.items()}
    times = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, call in contenders.items():
            if first[name] < seconds or name.startswith("plainbayes"):  # our first call may have compiled
                # OpenBLAS's idle threads spin for a while after a product, on the next contender's cores.
                time.sleep(0.15 if max(first.values()) > 0.002 else 0)
                once = _timed(call, 1)
                repeats = int(seconds / (10 * rounds) / once)
                times[name].append(_timed(call, repeats) if repeats else once)
    return {name: statistics.median(times[name] or [first[name]]) for name in contenders}


def _timed(call, repeats):
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def peak_allocated(call):
    """The most bytes that a call holds at once through Python and NumPy, its result included."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def run_process(command, **environment):
    """The seconds and the peak resident bytes of a whole process, which must succeed."""
    import psutil

    with tempfile.TemporaryFile() as errors:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors, env=os.environ | environment
        )
        while process.poll() is None:
            try:
                peak = max(peak, process.memory_info().rss)
            except psutil.NoSuchProcess:
                break
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        errors.seek(0)
        assert process.wait() == 0, errors.read().decode()
    return seconds, peak


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(seconds):
    size, unit = (1, "s") if seconds >= 0.9995 else (1e-3, "ms") if seconds >= 0.9995e-3 else (1e-6, "µs")
    return f"{seconds / size:.3g} {unit}"


def ratio(theirs, ours):
    times = theirs / ours
    return f"{times:.1f}x" if times < 10 else f"{times:,.0f}x"


def megabytes(size):
    return f"{size / 1e6:,.0f} MB" if size >= 1e7 else f"{size / 1e6:.1f} MB"
