"""Which row each tab gets next. Rows drawn at random take turns with rows chosen by the model."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TypeAlias

import numpy as np

from sugar_cli.study.labelling.sheets.keys import Draw

IsOpen: TypeAlias = Callable[[int], bool]  # whether a row has no label and was not skipped

_HELD_SECONDS = 150  # a tab in the background may call only once a minute


@dataclass(frozen=True)
class Turn:
    row: int
    draw: Draw


@dataclass
class _Tab:
    turn: Turn | None = None
    seen: float = field(default_factory=time.monotonic)


class Turns:
    """The random rows follow one order of the whole table, on which nothing else depends.

    Each is therefore drawn evenly from the rows that are still open, however often the `listed`
    rows are replaced. If there is a `random_share`, it takes the place of strict turns.
    """

    def __init__(self, rows: int, random: np.random.Generator) -> None:
        self.listed: list[int] = []
        self.random_share: float | None = None
        self._order, self._random = random.permutation(rows).tolist(), random
        self._tabs: dict[str, _Tab] = {}
        self._from_the_end = False

    def keep_alive(self, tab: str) -> None:
        self._tabs.setdefault(tab, _Tab()).seen = time.monotonic()

    def held(self, tab: str) -> Turn | None:
        return self._tabs.setdefault(tab, _Tab()).turn

    def hold(self, tab: str, turn: Turn | None) -> None:
        self._tabs[tab] = _Tab(turn)

    def avoid_other_server(self) -> None:
        """Another server lists the same rows, so this one now takes them from the other end."""
        self._from_the_end = True

    def next(self, tab: str, is_open: IsOpen) -> Turn | None:
        """The tab's row, if that is still open, or else a new one."""
        if (last := self.held(tab)) and is_open(last.row):
            return last
        recent = time.monotonic() - _HELD_SECONDS
        taken = {each.turn.row for each in self._tabs.values() if each.turn and each.seen > recent}

        def is_free(row: int) -> bool:
            return is_open(row) and row not in taken

        in_turn = reversed(self.listed) if self._from_the_end else self.listed
        listed = (Turn(row, Draw.CHOSEN) for row in in_turn if is_free(row))
        is_listed_next = not last or last.draw is Draw.RANDOM
        if self.random_share is not None:
            is_listed_next = self._random.random() >= self.random_share
        # At the very end, the only rows left may be those of a tab that has been closed.
        left = (each.turn for each in self._tabs.values() if each.turn and is_open(each.turn.row))
        turn = next(chain(listed if is_listed_next else (), self._drawn(is_free), left), None)
        self.hold(tab, turn)
        return turn

    def upcoming(self, count: int, is_open: IsOpen) -> list[int]:
        """The next random rows."""
        return [turn.row for turn in islice(self._drawn(is_open), count)]

    def _drawn(self, is_open: IsOpen) -> Iterator[Turn]:
        return (Turn(row, Draw.RANDOM) for row in self._order if is_open(row))
