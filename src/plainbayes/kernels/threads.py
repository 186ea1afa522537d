"""The thread pool, and the split of rows into blocks."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# Work under this many simple operations ends before a second thread has woken.
_SMALLEST_BLOCK = 1 << 18


def thread_count() -> int:
    """The cores this process may use, capped by OMP_NUM_THREADS, which joblib's workers set."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cap = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cores, int(cap)) if cap.isdecimal() and int(cap) else cores


def split_rows(n_rows: int, work: int, most: int = 64) -> list[tuple[int, int]]:
    """Even (start, stop) blocks for `work` simple operations in all.

    The split ignores the number of threads, so sums round the same way on every machine.
    """
    n_blocks = max(1, min(work // _SMALLEST_BLOCK, most, n_rows))
    n_blocks = 1 << (n_blocks.bit_length() - 1)  # a power of two shares out evenly
    return [(n_rows * block // n_blocks, n_rows * (block + 1) // n_blocks) for block in range(n_blocks)]


def run_tasks(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """`work` on every task, in threads, with the results in order. The earliest task's error is raised.

    The caller works too and never waits for a thread that has not started, so calls may nest or overlap.
    """
    n_threads = min(len(tasks), thread_count()) if len(tasks) > 1 else 1
    if n_threads == 1:
        return [work(task) for task in tasks]
    waiting = list(reversed(range(len(tasks))))
    results: dict[int, Result] = {}
    errors: dict[int, Exception] = {}

    def drain() -> None:
        while not errors:
            try:
                index = waiting.pop()
            except IndexError:
                return
            try:
                results[index] = work(tasks[index])
            except Exception as error:
                errors[index] = error

    helpers = []
    try:
        with suppress(RuntimeError):  # no thread can start, as at interpreter exit: work alone
            for _ in range(n_threads - 1):
                helpers.append(_pool.submit(drain))
        drain()
    finally:
        waiting.clear()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(tasks))]


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(os.cpu_count() or 1, thread_name_prefix="plainbayes")


_pool: ThreadPoolExecutor
_start_pool()
if hasattr(os, "register_at_fork"):  # a forked child inherits the pool without its threads
    os.register_at_fork(after_in_child=_start_pool)
