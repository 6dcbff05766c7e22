"""Running tasks in worker processes on this machine.

Each worker has a pipe of its own. In a pool, one death would fail every task in flight.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait

import psutil

from sugar_cli.core.errors import SugarError
from sugar_cli.experiment.execute.task import Done, Task, describe, failure, perform
from sugar_cli.experiment.protocol.datasets import DataSource

_THREAD_COUNTS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"),
)


@contextmanager
def _inheritance() -> Iterator[None]:
    """A worker gets one thread, and leaves Ctrl-C, which reaches them all, to the client."""
    environment = dict(os.environ)
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        for name in set(_THREAD_COUNTS) - environment.keys():
            del os.environ[name]
        os.environ.update(environment)


class _Worker:
    def __init__(self, source: DataSource) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, source))
        with _inheritance():
            self.process.start()
        theirs.close()

    def stop(self) -> None:
        if self.process.is_alive():
            _kill_children(self.process.pid)
            self.process.kill()
        self.process.join()
        self.pipe.close()


class LocalExecutor:
    """Starts workers as they are needed, so a run with nothing to do starts none."""

    def __init__(self, source: DataSource, jobs: int) -> None:
        self._source, self._jobs = source, jobs
        self._workers: dict[_Worker, Task | None] = {}
        self._retried: set[str] = set()

    def slots(self) -> int:
        return self._jobs

    def submit(self, task: Task) -> None:
        idle = (worker for worker, busy in self._workers.items() if not busy)
        worker = next(idle, None) or _Worker(self._source)
        self._workers[worker] = task
        with suppress(OSError):  # it has died, which `finished` will find
            worker.pipe.send(task)

    def finished(self, timeout: float) -> list[Done]:
        busy = {worker: task for worker, task in self._workers.items() if task}
        wait([worker.pipe for worker in busy], timeout)
        results = []
        for worker, task in busy.items():
            try:
                if worker.pipe.poll():
                    results.append(worker.pipe.recv())
                    self._workers[worker] = None
                elif not worker.process.is_alive():  # its own children keep the pipe open
                    raise EOFError
            except (EOFError, OSError):
                results += self._replace(worker, task)
        return results

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[0].stop()

    def _replace(self, worker: _Worker, task: Task) -> list[Done]:
        """A task gets a second worker. If that dies too, the task is the likely cause."""
        worker.process.join(1)
        worker.stop()
        del self._workers[worker]
        if task.key not in self._retried:
            self._retried.add(task.key)
            self.submit(task)
            return []
        code = worker.process.exitcode or 0
        cause = f"signal {-code}, perhaps for lack of memory" if code < 0 else f"status {code}"
        return [failure(task.key, f"Its worker died twice ({cause}).")]


def _serve(pipe: Connection, source: DataSource) -> None:
    threading.Thread(target=_leave_with_client, daemon=True).start()
    os.dup2(2, 1)  # what a user's method prints is progress, not a result
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_perform_here(pipe.recv(), source))


def _perform_here(task: Task, source: DataSource) -> Done:
    try:
        dataset = source.load(task.dataset)
    except (SugarError, OSError) as error:
        return failure(task.key, describe(error))
    return perform(task, dataset)


def _leave_with_client() -> None:
    """Even a client that is killed outright leaves no worker behind."""
    client = multiprocessing.parent_process()
    assert client
    client.join()
    _kill_children(os.getpid())
    os._exit(1)


def _kill_children(pid: int | None) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
