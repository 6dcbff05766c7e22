"""The labels so far as a list: searched, filtered, and with the doubtful ones first."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sugar_cli.study.labelling.sheets.keys import Draw
from sugar_cli.study.web.labelling.assessor import Assessor
from sugar_cli.study.web.labelling.book import Book
from sugar_cli.study.web.labelling.rows import RowViews


class Review:
    """`origins` are those of the labels that the rows had before the page's answers."""

    def __init__(
        self, book: Book, views: RowViews, origins: Sequence[str | None], assessor: Assessor
    ) -> None:
        self._book, self._views, self._origins, self._assessor = book, views, origins, assessor

    def listed(self, text: str, label: str, show: str, count: int) -> dict[str, Any]:
        """After the doubtful labels come the latest answers, and then the table's own labels."""
        replay = self._book.replay
        doubtful = [row for row in self._assessor.doubts if self._doubt(row)]
        if show == "skipped":
            rows = replay.skipped[::-1]
        elif show == "doubtful":
            rows = doubtful
        else:
            latest = sorted(replay.latest, key=lambda row: -replay.latest[row].number)
            every = dict.fromkeys([*doubtful, *latest, *range(len(replay.labels))])
            rows = [row for row in every if replay.labels[row]]
        rows = self._with_words(text, [r for r in rows if label in ("", replay.labels[r])])
        return {
            "items": list(map(self.item, rows[:count])),
            "total": len(rows),
            "doubtful": len(set(doubtful).intersection(rows)),
            "checked": self._assessor.is_current,
        }

    def item(self, row: int) -> dict[str, Any]:
        replay = self._book.replay
        drawn = "random" if replay.draws.get(row) is Draw.RANDOM else "chosen"
        facts = {"label": replay.labels[row], "origin": self._origins[row] or drawn}
        return self._views.excerpt(row) | facts | {"doubt": self._doubt(row)}

    def _doubt(self, row: int) -> dict[str, Any] | None:
        """A label that someone has looked at again is no longer in doubt."""
        replay, doubt = self._book.replay, self._assessor.doubts.get(row)
        key = step.key if (step := replay.latest.get(row)) else None
        if not doubt or doubt["given"] != replay.labels[row] or (key and key.draw is Draw.RECHECK):
            return None
        return doubt if doubt["name"] in replay.classes else None

    def _with_words(self, text: str, rows: list[int]) -> list[int]:
        labels, columns = self._book.replay.labels, self._views.contents.columns.values()
        for word in text.split():
            in_cells = np.any([column.contains(word) for column in columns], axis=0)
            names = {name for name in set(labels) if word.casefold() in name.casefold()}
            rows = [row for row in rows if in_cells[row] or labels[row] in names]
        return rows
