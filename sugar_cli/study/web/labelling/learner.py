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
    """`learned` is the revision of the answers that the guesses come from.

    If there is a class to `find`, `found` says in words how much of it has been found.
    """

    niceness = 5

    def __init__(
        self,
        make: Callable[[Tell], Any],
        warn: Callable[[str], None],
        book: Book,
        turns: Turns,
        find: str | None,
    ) -> None:
        super().__init__(make)
        self.learned = -1
        self.found: str | None = None
        self._warn, self._book, self._turns, self._find = warn, book, turns, find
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
            upcoming, name = turns.upcoming(_UPCOMING, book.is_open), self._name_to_find()
        if name:
            self.found, turns.random_share, turns.listed = self.ask(
                "search", name, _LISTED, skipped
            )
        listed = self._still_listed()
        self._guesses |= self.ask("learn", listed, upcoming + listed, skipped)
        self.learned = revision
        for remark in self.ask("remarks"):
            self._warn(remark)
        # A new answer is learned first, unless the list has grown stale.
        is_fresh = len(self._still_listed()) > _LISTED * 2 / 3
        if not name and not (is_fresh and book.log.revision != revision):
            chosen = self.ask("choose", _LISTED, skipped)
            self._guesses |= chosen
            turns.listed = list(chosen)

    def _name_to_find(self) -> str | None:
        return self._find and self._book.present_name(self._find)

    def _still_listed(self) -> list[int]:
        with self._book.lock:
            return list(filter(self._book.is_open, self._turns.listed))
