"""Running tasks in worker processes on this machine.

Each worker has its own pipe to the main process. A process pool would be shorter, but there the
death of one worker fails every task that is running.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Final

import psutil

from sugar_cli.lab.execute.task import Task, TaskResult, failure, run_task
from sugar_cli.lab.plan.errors import MEMORY_ADVICE, describe
from sugar_cli.lab.progress import notify
from sugar_cli.lab.protocol.source import DataSource

_THREAD_COUNTS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"),
)
# Without it a starting worker would import a signal.py or random.py from the working folder.
# Once started, the worker takes over the main process's `sys.path`.
_SAFE_PATH = "PYTHONSAFEPATH"
_START_METHOD: Final = "spawn"  # the only one that every platform has
_EXIT_SECONDS = 5
_SIGKILL = 9  # Windows has no name for it


class _Worker:
    def __init__(self, source: DataSource) -> None:
        self.task: Task | None = None
        context = multiprocessing.get_context(_START_METHOD)
        self.pipe, theirs = context.Pipe()
        arguments = theirs, source, os.environ.get(_SAFE_PATH)
        self.process = context.Process(target=_serve, args=arguments)
        with _inherited_by_a_worker():
            self.process.start()
        theirs.close()

    def ask_to_stop(self) -> None:
        """An idle worker then exits normally, so that libraries remove their temporary files."""
        if self.task:
            self._kill()
        self.pipe.close()

    def wait_until_stopped(self, seconds: float) -> None:
        """Kill the worker if it is still there after `seconds`."""
        self.process.join(max(0, seconds))
        self._kill()
        self.process.join()

    def _kill(self) -> None:
        if self.process.is_alive():
            _kill_children(self.process.pid)
            self.process.kill()


class LocalExecutor:
    """Starts workers as they are needed, so a run with nothing to do starts none."""

    def __init__(self, source: DataSource, jobs: int) -> None:
        self._source, self._jobs = source, jobs
        self._workers: list[_Worker] = []
        self._retried: set[str] = set()

    def slots(self) -> int:
        return self._jobs

    def submit(self, task: Task) -> None:
        worker = next((worker for worker in self._workers if not worker.task), None)
        if not worker:
            worker = _Worker(self._source)
            self._workers.append(worker)
        worker.task = task
        with suppress(OSError):  # the worker has died, which `finished` will notice
            worker.pipe.send(task)

    def finished(self, timeout: float) -> list[TaskResult]:
        busy = {worker: worker.task for worker in self._workers if worker.task}
        wait([worker.pipe for worker in busy], timeout)
        results = []
        for worker, task in busy.items():
            try:
                if worker.pipe.poll():
                    results.append(worker.pipe.recv())
                    worker.task = None
                elif not worker.process.is_alive():  # its own children keep the pipe open
                    raise EOFError
            except (EOFError, OSError):
                results += self._replace(worker, task)
        return results

    def close(self) -> None:
        for worker in self._workers:
            worker.ask_to_stop()
        deadline = time.monotonic() + _EXIT_SECONDS
        while self._workers:
            self._workers[-1].wait_until_stopped(deadline - time.monotonic())
            self._workers.pop()

    def _replace(self, worker: _Worker, task: Task) -> list[TaskResult]:
        """Give the task to a second worker. If that dies too, the task is the likely cause."""
        worker.wait_until_stopped(_EXIT_SECONDS)
        worker.pipe.close()
        self._workers.remove(worker)
        how, why = _cause_of_death(worker.process.exitcode or 0)
        if task.key in self._retried:
            return [failure(task.key, f"Its worker died twice ({how}). {why}")]
        notify(f"A worker died on {task.dataset} ({how}). Another worker will try its work again.")
        self._retried.add(task.key)
        self.submit(task)
        return []


def _cause_of_death(exit_code: int) -> tuple[str, str]:
    """How the process ended, and the usual reason for that."""
    if exit_code >= 0:
        return f"exit status {exit_code}", "The method's code or a library ended the process."
    how = f"signal {-exit_code}, {signal.strsignal(-exit_code)}"
    if -exit_code == _SIGKILL:
        return how, f"The system kills a process like this when memory runs out. {MEMORY_ADVICE}"
    return how, "Compiled code crashed, or another program stopped the process."


@contextmanager
def _inherited_by_a_worker() -> Iterator[None]:
    """A worker uses one thread. It ignores Ctrl-C, because the main process then stops it."""
    changes = dict.fromkeys((*_THREAD_COUNTS, _SAFE_PATH), "1")
    before = {name: os.environ.get(name) for name in changes}
    _set_environment(changes)
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        _set_environment(before)


def _set_environment(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _serve(pipe: Connection, source: DataSource, safe_path: str | None) -> None:
    """The life of a worker: perform tasks until the main process closes the pipe."""
    gc.freeze()  # the libraries stay loaded, so no collection need look at them again
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows this is not inherited
    _set_environment({_SAFE_PATH: safe_path})  # a script that a method starts needs its folder
    threading.Thread(target=_exit_with_main_process, daemon=True).start()
    # What a user's method prints, from Python or compiled code, is progress and not a result.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_load_and_run(pipe.recv(), source))
    _kill_children(os.getpid())  # Python would wait for joblib's idle workers


def _load_and_run(task: Task, source: DataSource) -> TaskResult:
    try:
        protocol = source.load(task.dataset)
    except Exception as error:
        return failure(task.key, describe(error))
    return run_task(task, protocol)


def _exit_with_main_process() -> None:
    """Even a main process that is killed leaves no worker behind."""
    main_process = multiprocessing.parent_process()
    assert main_process
    main_process.join()
    _kill_children(os.getpid())
    os._exit(1)


def _kill_children(pid: int | None) -> None:
    """Kill the processes that a method started, except for joblib's resource tracker.

    When the worker is gone, the tracker removes its files from /dev/shm and then exits.
    """
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                if "resource_tracker" not in " ".join(child.cmdline()):
                    child.kill()
