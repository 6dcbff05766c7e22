"""Running tasks on an existing Dask cluster, whose workers need no disk in common.

When a worker reports that it lacks a data set, we send it, and the worker keeps it until the run
ends. Dask's own `scatter` would lose the set with the worker that held it, and may drop and
resend copies.
"""

import asyncio
import logging
import pickle
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import sugar_cli
from sugar_cli.core.errors import SugarError
from sugar_cli.lab.execute.task import Task, TaskResult, failure, run_task
from sugar_cli.lab.plan.errors import describe
from sugar_cli.lab.progress import notify
from sugar_cli.lab.protocol.base import Protocol
from sugar_cli.lab.protocol.source import DataSource

try:
    import distributed
except ImportError:
    raise SugarError("--scheduler needs Dask: pip install 'dask[distributed]'") from None

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.02
_RECOUNT_SECONDS = 1
_WORKERS_DIED = (
    "Every worker that ran it died. The usual cause is lack of memory: see the workers' logs, "
    "and raise their --memory-limit."
)

# These two are used on the workers. A process runs one stage at a time, because stages would
# otherwise share its BLAS settings, global random state, imports, folder and CPU clock.
_received: dict[str, dict[str, Protocol]] = {}  # by client, then by content
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class _DataNeeded:
    worker: str


def _run_on_worker(client: str, task: Task) -> TaskResult | _DataNeeded:
    if not (protocol := _received.get(client, {}).get(task.data_hash)):
        return _DataNeeded(distributed.get_worker().address)
    with _one_at_a_time:
        return run_task(task, protocol)


def _has(client: str, data_hash: str) -> bool:
    return data_hash in _received.get(client, {})


def _receive(client: str, protocol: Protocol) -> None:
    _received.setdefault(client, {})[protocol.data.content_hash] = protocol
    log = logging.getLogger("distributed.worker")
    log.info("sugar received the data set %s", protocol.data.name)


def _forget(client: str) -> None:
    _received.pop(client, None)


def _if_same_version(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """A function that makes the call on a worker, or else returns that worker's version.

    A nested function is pickled with its code, so it runs even where sugar is not installed.
    """
    version, message = sugar_cli.__version__, pickle.dumps(partial(function, *arguments))

    def guarded() -> Any:
        try:
            from sugar_cli import __version__ as found
        except ImportError:
            return "no sugar"
        return pickle.loads(message)() if found == version else f"sugar {found}"

    return guarded


def _require_same_version(answer: Any, worker: str) -> None:
    if isinstance(answer, str):
        raise SugarError(
            f"{worker} has {answer}, and this is sugar {sugar_cli.__version__}. "
            "Install the same version on every worker."
        )


def _connect(address: str) -> Any:
    """Check what answers at the address, as `Client` hangs or crashes if it is no scheduler."""

    async def identity() -> str:
        security = distributed.Security().get_connection_args("client")
        async with distributed.rpc(address, connection_args=security) as other:
            return (await other.identity())["type"]

    try:
        if asyncio.run(asyncio.wait_for(identity(), _CONNECT_SECONDS)) != "Scheduler":
            raise ValueError("a worker is there")
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except TimeoutError:
        cause = f"no answer in {_CONNECT_SECONDS} s"
    except (OSError, ValueError, ImportError) as error:
        cause = str(error)
    except Exception:  # another protocol's bytes can raise anything, even MemoryError
        cause = "something else answers there"
    raise SugarError(
        f"Cannot reach a Dask scheduler at '{address}' ({cause}). "
        "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
    )


class ClusterExecutor:
    """Workers may join and leave. With none, the run waits, as it must for a batch queue."""

    def __init__(self, source: DataSource, address: str, jobs: int | None) -> None:
        self._source, self._address, self._jobs = source, address, jobs
        self._in_flight: dict[Any, Task] = {}
        self._workers: dict[str, int] | None = None
        self._next_count = 0.0
        # Its tracebacks would bury the one line that says what happened.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        self._client = _connect(address)
        try:
            with self._connected():
                answers = self._client.run(_if_same_version(int), on_error="ignore")
                for worker, answer in answers.items():
                    _require_same_version(answer, f"The worker {worker}")
                self._count_workers()
        except BaseException:
            self.close()
            raise

    def slots(self) -> int:
        return self._jobs or max(1, len(self._workers or ()))

    def submit(self, task: Task, worker: str | None = None) -> None:
        placement = {"workers": [worker], "allow_other_workers": True} if worker else {}
        call = _if_same_version(_run_on_worker, self._client.id, task)
        with self._connected(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a parent's weights
            future = self._client.submit(call, key=f"sugar-{uuid.uuid4().hex}", **placement)
        self._in_flight[future] = task

    def finished(self, timeout: float) -> list[TaskResult]:
        deadline = time.monotonic() + timeout
        while not any(future.done() for future in self._in_flight) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        with self._connected():
            if time.monotonic() >= self._next_count:
                self._count_workers()
            # One at a time, so that an error here cannot lose a result already in hand.
            future = next((future for future in self._in_flight if future.done()), None)
            return self._collect(future) if future else []

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_if_same_version(_forget, self._client.id), on_error="ignore")
        self._client.close()

    def _collect(self, future: Any) -> list[TaskResult]:
        if future.cancelled():
            raise ConnectionError("its tasks were cancelled")
        try:
            answer = future.result(timeout=_CONNECT_SECONDS)
        except TimeoutError:
            return []  # the result went with its worker, and Dask is computing it again
        except distributed.KilledWorker:
            answer = failure(self._in_flight[future].key, _WORKERS_DIED)
        except (OSError, CancelledError):
            raise
        except Exception as error:
            answer = failure(self._in_flight[future].key, describe(error))
        task = self._in_flight.pop(future)
        _require_same_version(answer, "A worker")
        if not isinstance(answer, _DataNeeded):
            return [answer]
        protocol = self._source.load(task.dataset)
        if protocol.data.content_hash != task.data_hash:
            return [failure(task.key, f"The data set {task.dataset} was replaced during the run.")]
        self._send(protocol, answer.worker)
        self.submit(task, answer.worker)
        return []

    def _send(self, protocol: Protocol, worker: str) -> None:
        """If the worker has just died, the one that takes over its task will ask for the set."""
        ask = partial(self._client.run, workers=[worker], on_error="ignore")
        # Two tasks may have reported the same missing set before we sent it.
        if ask(_has, self._client.id, protocol.data.content_hash) == {worker: False}:
            ask(_receive, self._client.id, protocol)

    def _count_workers(self) -> None:
        before, self._workers = self._workers, self._client.nthreads()
        self._next_count = time.monotonic() + _RECOUNT_SECONDS
        if not self._workers and before != {}:
            notify(f"Waiting for workers to join {self._address}.")
        if not before and any(threads > 1 for threads in self._workers.values()):
            notify("A worker runs one stage at a time: start them with --nworkers N --nthreads 1.")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError("the connection closed")
            yield
        except (OSError, CancelledError) as error:
            raise SugarError(
                f"Lost the Dask scheduler at {self._address} ({error}). "
                "Finished trials are kept, and the same command carries on."
            ) from error
