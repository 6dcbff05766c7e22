"""Running a few long tasks in forked processes, with the results and errors of a plain loop.

A training on a small table spends much of its time in Python, where threads only take turns. A fork
has its own interpreter, yet starts with the libraries loaded and shares the table. Forking is safe
only on Linux, and with no other thread, so everywhere else the tasks run in threads.
"""

import mmap
import multiprocessing
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeAlias

from sugar_cli.core.errors import SugarError
from sugar_cli.core.parallel import Report, Result, threads, together

Task: TypeAlias = Callable[[Report], Any]
_Outcomes: TypeAlias = dict[int, Any]  # by the task's place: its result, or its error

_WAKE_SECONDS = 0.1


def can_fork() -> bool:
    """Another thread might hold a lock, which in the fork nothing would ever release."""
    alone = len(sys._current_frames()) == 1
    return sys.platform == "linux" and alone and not multiprocessing.current_process().daemon


def apart(
    tasks: Sequence[Callable[[Report], Result]], jobs: int, progress: Report = lambda done: None
) -> list[Result]:
    """As `together` on `jobs` cores, for tasks of about one size that change nothing outside them.

    Every process takes as many tasks. Those that are left over then share all cores, in threads.
    """
    count = min(jobs, len(tasks))
    forked = len(tasks) - len(tasks) % count if count > 1 and can_fork() else 0
    part = forked / max(1, len(tasks))
    results = []
    if forked:
        results = _in_processes(tasks[:forked], count, jobs // count, lambda d: progress(part * d))
    with threads(jobs):
        return results + together(tasks[forked:], lambda done: progress(part + (1 - part) * done))


def _in_processes(tasks: Sequence[Task], count: int, cores: int, progress: Report) -> list[Any]:
    """This process is the first of `count`, and each has `cores`."""
    fractions = memoryview(mmap.mmap(-1, 8 * len(tasks))).cast("d")  # shared with the forks

    def show() -> None:
        progress(sum(fractions) / len(tasks))

    def share(first: int, after_report: Callable[[], None]) -> _Outcomes:
        def report(place: int, done: float) -> None:
            fractions[place] = done
            after_report()

        outcomes: _Outcomes = {}
        with threads(cores):
            for place in range(first, len(tasks), count):
                try:
                    [outcomes[place]] = together([tasks[place]], partial(report, place))
                except Exception as error:
                    return outcomes | {place: error}
        return outcomes

    forks: list[_Fork] = []
    try:
        for first in range(1, count):
            forks.append(_Fork(partial(share, first)))
        outcomes = share(0, show)
        for place in range(len(tasks)):
            if place not in outcomes:
                outcomes |= forks[place - 1].outcomes(show)
            if isinstance(outcomes[place], Exception):
                raise outcomes[place]
        show()
        return [outcomes[place] for place in range(len(tasks))]
    finally:
        for fork in forks:
            fork.stop()


class _Fork:
    def __init__(self, work: Callable[[Callable[[], None]], _Outcomes]) -> None:
        context = multiprocessing.get_context("fork")
        self._pipe, theirs = context.Pipe(duplex=False)
        arguments = work, theirs, os.getpid()
        self._process = context.Process(target=self._serve, args=arguments, daemon=True)
        # The fork keeps Ctrl-C blocked for good, as this process then stops it.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            # Python warns of the idle threads of BLAS and Arrow, which both prepare for a fork.
            with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def outcomes(self, while_waiting: Callable[[], None]) -> _Outcomes:
        while not self._pipe.poll(_WAKE_SECONDS):
            while_waiting()
        try:
            return self._pipe.recv()
        except (EOFError, OSError):
            raise SugarError(
                "A training process ended early, perhaps because memory ran out. Try --jobs 1."
            ) from None

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _serve(
        self, work: Callable[[Callable[[], None]], _Outcomes], pipe: Connection, parent: int
    ) -> None:
        def end_if_orphaned() -> None:
            if os.getppid() != parent:
                os._exit(1)

        self._pipe.close()
        outcomes = work(end_if_orphaned)
        for error in outcomes.values():
            if isinstance(error, Exception) and not isinstance(error, SugarError):
                error.add_note("".join(traceback.format_exception(error)))  # a pickle drops it
        with suppress(BrokenPipeError):
            pipe.send(outcomes)
