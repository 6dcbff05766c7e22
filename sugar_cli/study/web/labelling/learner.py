"""Keeping the model's guesses, and the rows that it chooses, up with the answers."""

from collections.abc import Callable
from typing import Any

from sugar_cli.study.labelling.sheets.keys import Draw
from sugar_cli.study.web.labelling.background import Background
from sugar_cli.study.web.labelling.book import Book
from sugar_cli.study.web.labelling.guessing import Guesses
from sugar_cli.study.web.labelling.turns import Turn, Turns
from sugar_cli.study.web.labelling.worker import Tell

_LISTED, _UPCOMING = 24, 500


class Learner(Background):
    """`learned` is the revision of the answers that the guesses come from."""

    niceness = 5

    def __init__(
        self, make: Callable[[Tell], Any], warn: Callable[[str], None], book: Book, turns: Turns
    ) -> None:
        super().__init__(make)
        self.learned = -1
        self.standing: str | None = None  # how much of the class to find has been found
        self._warn, self._book, self._turns = warn, book, turns
        self._guesses: Guesses = {}

    def guesses(self, turn: Turn) -> list[dict[str, Any]]:
        """A random row has none: a person who saw a guess would lean to it."""
        found = [] if turn.draw is Draw.RANDOM else self._guesses.get(turn.row, [])
        classes = self._book.class_names()
        return [{"name": name, "probability": p} for name, p in found if name in classes]

    def work(self) -> None:
        book, turns = self._book, self._turns
        with book.lock:
            revision, skipped = book.log.revision, book.replay.skipped
            upcoming, listed = turns.upcoming(_UPCOMING, book.is_open), self._still_listed()
        self._guesses |= self.ask("learn", listed, upcoming, skipped)
        self.learned = revision
        for remark in self.ask("remarks"):
            self._warn(remark)
        with book.lock:
            # A new answer is learned first, unless the list has grown stale.
            if book.log.revision != revision and len(self._still_listed()) > _LISTED * 2 / 3:
                return
        chosen, guesses = self.ask("choose", _LISTED, skipped)
        with book.lock:
            self._guesses |= guesses
            turns.listed = chosen

    def _still_listed(self) -> list[int]:
        return [turn.row for turn in self._turns.listed if self._book.is_open(turn.row)]
