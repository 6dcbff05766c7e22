"""Work that is done again whenever it is asked for, while the server goes on answering."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from sugar_cli.core.errors import SugarError
from sugar_cli.study.web.labelling.worker import Tell, Worker


class Background(ABC):
    """`problem` is why the last round failed. `activity` is the progress of any slow part of it."""

    niceness: int

    def __init__(self, make: Callable[[Tell], Any]) -> None:
        self.problem: str | None = None
        self.activity: dict[str, Any] | None = None
        self._wanted, self._is_closed = threading.Event(), False
        self._worker = Worker(make, self._show, self.niceness)

    @abstractmethod
    def work(self) -> None:
        """One round, which waits for the worker."""

    def start(self) -> None:
        self._worker.start()
        threading.Thread(target=self._run, daemon=True).start()

    def wake(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        self._is_closed = True
        self._wanted.set()
        self._worker.close()

    def ask(self, method: str, *arguments: Any) -> Any:
        try:
            return self._worker.ask(method, *arguments)
        finally:
            self.activity = None

    def _show(self, title: str, done: float) -> None:
        self.activity = {"title": title, "done": done} if done < 1 else None

    def _run(self) -> None:
        while self._wanted.wait() and not self._is_closed:
            self._wanted.clear()
            try:
                self.work()
                self.problem = None
            except SugarError as error:
                self.problem = None if self._is_closed else str(error)
