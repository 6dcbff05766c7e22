"""Keeping the cross-validated figures up with the answers, at a pace that spares the battery."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sugar_cli.core.errors import SugarError
from sugar_cli.study.assess.folds import LEAST_TO_SCORE
from sugar_cli.study.web.labelling.background import Background
from sugar_cli.study.web.labelling.book import Book
from sugar_cli.study.web.labelling.worker import Tell

_FEWEST_STEPS, _GROWTH = 10, 0.1  # between two assessments that nobody is waiting for
_SPACING, _MOST_EARLIER = 1.5, 6  # of the points that are worked out afterwards


class Assessor(Background):
    """`doubts` has the doubtful labels by their rows, the least probable first.

    `first_count` is the number of labels in the table itself, at which the history begins.
    """

    niceness = 15

    def __init__(self, make: Callable[[Tell], Any], book: Book, first_count: int) -> None:
        super().__init__(make)
        self.doubts: dict[int, dict[str, Any]] = {}
        self._book, self._first_count = book, first_count
        self._figures: dict[str, Any] | None = None
        self._asked = self._assessed = -_FEWEST_STEPS  # revisions of the answers
        self._history: dict[int, dict[str, float]] = {}  # the error, by the number of labels
        self._renamed: dict[str, str] = {}
        self._wants_history = False

    @property
    def is_current(self) -> bool:
        return self._assessed == self._book.log.revision

    @property
    def standing(self) -> str | None:
        if not (self._figures and (error := self._figures["error"])):
            return None
        size = f"{error['estimate']:.{int(0 < error['estimate'] < 5)}f}%"
        return f"The error is about {size}. {self._figures['verdict']['label_more']}"

    @property
    def accepted(self) -> float | None:
        return self._figures["accepted"] if self._figures and self.is_current else None

    def progress(self) -> dict[str, Any]:
        """Someone is looking, so the gaps in the history are filled too."""
        if not self._wants_history and self.is_current and self._gap():
            self._wants_history = True
            self.wake()
        history = [{"labels": n} | error for n, error in sorted(self._history.items()) if error]
        return {"figures": self._figures, "history": history, "least": LEAST_TO_SCORE}

    def wake_if_due(self, is_wanted: bool) -> None:
        labels, revision = self._figures["labels"] if self._figures else 0, self._book.log.revision
        if revision - self._asked >= (1 if is_wanted else max(_FEWEST_STEPS, _GROWTH * labels)):
            self._asked = revision
            self.wake()

    def work(self) -> None:
        if not self.is_current:
            self._assess()
        elif self._wants_history and (count := self._gap()):
            self._history |= {count: {}}  # so that it is not tried again
            with suppress(SugarError):  # the first labels may all be of one class
                self._history |= {count: self.ask("error_after", count) or {}}
        self._wants_history = False

    def _assess(self) -> None:
        book = self._book
        with book.lock:
            revision, renamed = book.log.revision, dict(book.replay.renamed)
            counts = [each["count"] for each in book.classes() if each["count"]]
        figures = None
        try:
            if len(counts) > 1 and sum(counts) >= LEAST_TO_SCORE:
                figures = self.ask("figures")
        finally:
            with book.lock:
                self.doubts = figures.pop("doubts") if figures else {}
                # After a merge, the earlier errors are those of another task.
                earlier = self._history.items() if figures and renamed == self._renamed else ()
                self._history = {n: error for n, error in earlier if n < sum(counts)}
                if figures and figures["error"]:
                    self._history[figures["labels"]] = figures["error"]
                self._figures, self._assessed, self._renamed = figures, revision, renamed

    def _gap(self) -> int | None:
        """The most labels for which the history lacks a point, since the first answer."""
        now = self._figures["labels"] if self._figures else 0
        for place in range(1, _MOST_EARLIER + 1):
            count = max(round(now / _SPACING**place), self._first_count, LEAST_TO_SCORE)
            near = (n for n in (*self._history, now) if max(n / count, count / n) < _SPACING**0.5)
            if count < now and not any(near):
                return count
        return None
