import time

import pytest

from plainbayes.kernels.threads import run_tasks, split_rows, thread_count


def test_blocks_cover_the_rows_once():
    blocks = split_rows(1003, 10**9)
    assert len(blocks) > 1
    assert [row for block in blocks for row in range(*block)] == list(range(1003))


def test_nested_calls_keep_their_order():
    results = run_tasks(lambda a: run_tasks(lambda b: (a, b), range(20)), range(20))
    assert results == [[(a, b) for b in range(20)] for a in range(20)]


def test_the_earliest_tasks_error_is_raised():
    def fail(task):
        time.sleep(0.05 * (task == 0))
        raise ValueError(task)

    with pytest.raises(ValueError, match=r"^0$"):
        run_tasks(fail, range(8))


def test_omp_num_threads_caps_the_pool(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert thread_count() == 1
