"""Running independent tasks at once, in threads, with the results and errors of a plain loop.

Threads share the table and need no start-up, and the heavy loops release the GIL. Tasks may nest,
as a committee's members do in a fold. They all draw on one set of cores, so a core that has no
fold left helps with the members of another. Outside `threads`, tasks run one after the other.
"""

import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Report: TypeAlias = Callable[[float], None]  # called with the fraction that is done

MOST_THREADS = 32  # OpenBLAS has buffers for only so many callers, and more would find no work
_NESTING = 3  # a thread that waits for its tasks gives up its core, so others must stand by
_WAKE_SECONDS = 0.1  # on Windows, Ctrl-C cannot interrupt a wait


@dataclass(frozen=True)
class _Team:
    size: int
    pool: ThreadPoolExecutor
    spare_cores: threading.Semaphore


_team: ContextVar[_Team | None] = ContextVar("team", default=None)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Let tasks use up to `count` cores. Within another such block, it changes nothing.

    BLAS gets one thread at any `count`, since its rounding depends on how it splits a product.
    """
    if _team.get():
        yield
        return
    count, one_blas_thread = min(count, MOST_THREADS), partial(_libraries().limit, limits=1)
    pool = ThreadPoolExecutor(_NESTING * count, "sugar", one_blas_thread)
    team = _Team(count, pool, threading.Semaphore(count - 1))
    # `catch_warnings` is not thread-safe: a task may restore the filters that another has left.
    # So the outermost filters must be as quiet as theirs, and are restored last.
    with one_blas_thread(), without_sklearn_warnings():
        token = _team.set(team)
        try:
            yield
        finally:
            _team.reset(token)
            team.spare_cores.release()
            pool.shutdown(cancel_futures=True)


def cores() -> int:
    """As many as `threads` allows, or outside it, as many as BLAS may use."""
    if team := _team.get():
        return team.size
    return max((library["num_threads"] for library in _libraries().info()), default=1)


@contextmanager
def without_sklearn_warnings() -> Iterator[None]:
    """Those on convergence and on small classes would be taken for warnings about the model."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"sklearn\.")
        yield


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def together(
    tasks: Sequence[Callable[[Report], Result]],
    progress: Report = lambda done: None,
    sizes: Sequence[float] | None = None,
) -> list[Result]:
    """The tasks' results, in order, or the error of the first task that has one.

    Each task reports its own progress, which counts by its size. After an error or Ctrl-C, a task
    is stopped at its next report.
    """
    batch, team = _Batch(tasks, progress, sizes or [1] * len(tasks)), _team.get()
    try:
        for _ in range(min(len(tasks), team.size if team else 1) - 1):
            assert team
            team.pool.submit(copy_context().run, _help, batch, team)
        batch.work()
        if team and not all(outcome.done() for outcome in batch.outcomes):
            team.spare_cores.release()
            while wait(batch.outcomes, _WAKE_SECONDS).not_done:
                pass
            team.spare_cores.acquire()
        return [outcome.result() for outcome in batch.outcomes]
    finally:
        batch.close()


def each(
    function: Callable[[Item], Result], items: Iterable[Item], progress: Report = lambda done: None
) -> list[Result]:
    """`function` of each item, for tasks that are too short to report their own progress."""
    items = list(items)
    if len(items) == 1:  # as in every step of a training, where a batch would cost too much
        result = function(items[0])
        progress(1)
        return [result]

    def task(item: Item, report: Report) -> Result:
        return function(item)

    return together([partial(task, item) for item in items], progress)


class _Stopped(Exception):
    """Ends a task whose result is no longer wanted."""


class _Batch:
    """Tasks that any number of threads take in order."""

    def __init__(
        self, tasks: Sequence[Callable[[Report], Any]], progress: Report, sizes: Sequence[float]
    ) -> None:
        self.outcomes: list[Future[Any]] = [Future() for _ in tasks]
        self._waiting = deque(zip(range(len(tasks)), tasks, self.outcomes, strict=True))
        self._wanted = len(tasks)  # the tasks from this place on are to stop
        self._progress, self._sizes, self._total = progress, sizes, sum(sizes)
        self._done, self._sum, self._lock = [0.0] * len(tasks), 0.0, threading.Lock()

    def work(self) -> None:
        with suppress(IndexError):  # none is left
            while True:
                self._run(*self._waiting.popleft())

    def close(self) -> None:
        """Stop what still runs, and drop the results, which a queued helper would keep alive."""
        self._wanted, self.outcomes = 0, []

    def _run(self, place: int, task: Callable[[Report], Any], outcome: Future[Any]) -> None:
        report = partial(self._report, place)
        try:
            report(0)
            result = task(report)
            report(1)
        except BaseException as error:
            with self._lock:
                self._wanted = min(self._wanted, place)
            outcome.set_exception(error)
            if not isinstance(error, Exception):  # Ctrl-C does not wait for the earlier tasks
                raise
        else:
            outcome.set_result(result)

    def _report(self, place: int, done: float) -> None:
        if place >= self._wanted:
            raise _Stopped
        with self._lock:
            self._sum += (done - self._done[place]) * self._sizes[place]
            self._done[place] = done
            self._progress(min(1, self._sum / self._total))


def _help(batch: _Batch, team: _Team) -> None:
    with team.spare_cores:
        batch.work()
