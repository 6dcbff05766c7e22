import threading
import time
import warnings
from functools import partial

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from sugar_cli.core.parallel import each, threads, together, without_sklearn_warnings

PATIENCE = 30  # seconds, after which a task that waits for another one fails


def endless(report):
    for _ in range(1000 * PATIENCE):
        report(0.5)
        time.sleep(0.001)
    pytest.exit("a task was never stopped")


@pytest.mark.parametrize("count", [1, 2, 5])
def test_nested_tasks_keep_their_order_and_use_no_more_cores_than_given(count):
    running, most = set(), []

    def product(a, b):
        running.add((a, b))
        time.sleep(0.001)
        most.append(len(running))
        running.remove((a, b))
        return a * b

    with threads(count):
        table = each(lambda a: each(partial(product, a), range(6)), range(4))
    assert table == [[a * b for b in range(6)] for a in range(4)]
    assert max(most) <= count


def test_a_core_with_no_task_left_helps_with_those_inside_another():
    both, started = threading.Barrier(2, timeout=PATIENCE), threading.Event()

    def outer(report):
        started.set()
        return sorted(each(lambda _: both.wait(), range(2)))

    with threads(2):
        assert together([lambda report: started.wait(PATIENCE), outer]) == [True, [0, 1]]


def test_progress_counts_each_task_by_its_size():
    seen = []
    together([lambda report: report(0.5)] * 2, seen.append, sizes=(1, 3))
    assert sorted(set(seen)) == [0, 0.125, 0.25, 0.625, 1]


def test_the_error_is_that_of_the_first_task_even_if_a_later_one_fails_sooner():
    failed = threading.Event()

    def first(report):
        failed.wait(PATIENCE)
        report(0.5)
        raise ValueError("first")

    def second(report):
        failed.set()
        raise ValueError("second")

    with threads(3):
        with pytest.raises(ValueError, match="first"):
            together([first, second, endless])
        assert each(abs, [-1, -2]) == [1, 2]


def test_an_interruption_stops_nested_tasks_and_leaves_no_thread():
    started, before = threading.Event(), threading.active_count()

    def interrupted(report):
        started.wait(PATIENCE)
        raise KeyboardInterrupt

    def other(report):
        started.set()
        together([endless, endless], report)

    with pytest.raises(KeyboardInterrupt), threads(3):
        together([interrupted, other])
    assert threading.active_count() == before


def test_warnings_of_tasks_are_shown_and_the_filters_are_left_as_they_were():
    both = threading.Barrier(2, timeout=PATIENCE)

    def task(name):
        with without_sklearn_warnings():
            both.wait()
            warnings.warn(name, stacklevel=1)
        warnings.warn_explicit("no convergence", UserWarning, "", 1, "sklearn.linear_model")

    with warnings.catch_warnings(record=True, action="always") as shown:
        before = list(warnings.filters)
        with threads(2):
            each(task, "ab")
        assert warnings.filters == before
    assert sorted(str(warning.message) for warning in shown) == ["a", "b"]


def test_blas_has_one_thread_in_every_task():
    with threadpool_limits(2), threads(2):
        pools = each(lambda _: threadpool_info(), range(2))
    assert {pool["num_threads"] for found in pools for pool in found} == {1}
