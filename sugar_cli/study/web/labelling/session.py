"""What the page can ask of the server. Each method returns a reply that is ready for JSON."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from sugar_cli.core.errors import SugarError
from sugar_cli.study.labelling.sheets.keys import Draw
from sugar_cli.study.labelling.sheets.log_file import LogFile
from sugar_cli.study.web.labelling.assessor import Assessor
from sugar_cli.study.web.labelling.book import Book
from sugar_cli.study.web.labelling.finish import finish_facts
from sugar_cli.study.web.labelling.learner import Learner
from sugar_cli.study.web.labelling.live_study import LiveStudy, Task, open_in_worker
from sugar_cli.study.web.labelling.review import Review
from sugar_cli.study.web.labelling.rows import RowViews
from sugar_cli.study.web.labelling.turns import Turn, Turns
from sugar_cli.tables.class_list import unlisted

Reply: TypeAlias = dict[str, Any]


class Session:
    """`fit_command` has the words of the `sugar fit` that reads the same table and answers."""

    def __init__(self, task: Task, fit_command: Sequence[str], warn: Callable[[str], None]) -> None:
        self._warn, self._serials = cache(warn), count()  # each warning is given once
        self._notices: list[str] = []
        study = LiveStudy(task, self._warn)
        labels, self._label = study.first_labels, study.contents.table.columns.label
        self._title, self._rows = Path(task.data).absolute().name, len(labels.cells)
        log = LogFile(task.log, study.contents, labels.cells, self._notice)
        to_find = unlisted(labels.listed, [task.find] if task.find else [])
        self.book = Book(log, {**labels.listed, **dict.fromkeys(to_find, "")}, labels.marks)
        self.views = RowViews(study.contents)
        self._turns = Turns(self._rows, np.random.default_rng())
        make = partial(open_in_worker, task, study.fingerprint)
        self._learner = Learner(make, self._warn, self.book, self._turns, task.find)
        self.assessor = Assessor(make, self.book, labels.origins.count("table"))
        self._review = Review(self.book, self.views, labels.origins, self.assessor)
        self._finish = finish_facts(task, fit_command)
        self._seen_revision = -1

    def start(self) -> None:
        self._learner.start()
        self.assessor.start()
        self._wake()

    def close(self) -> None:
        self._learner.close()
        self.assessor.close()

    def state(self, tab: str, wants_figures: bool = False) -> Reply:
        with self.book.reading():
            return self._reply(tab, wants_figures)

    def next(self, tab: str) -> Reply:
        with self.book.reading():
            return self._reply(tab, next=self._next(tab))

    def row(self, tab: str, row: int) -> Reply:
        with self.book.reading():
            return self._reply(tab, row=self.views.whole(self._checked(row)))

    def answer(self, tab: str, row: int, label: str | None, review: bool = False) -> Reply:
        with self.book.writing():
            before = self.book.replay.labels[self._checked(row)]
            step = self.book.label(row, label, None if review else self._draw(tab, row))
            saved: Reply = {"step": step.number, "label": step.label}
            if review:
                return self._reply(tab, **saved, item=self._review.item(row))
            if before:
                self._turns.avoid_other_server()
            replaced = before if before != step.label else ""
            return self._reply(tab, **saved, replaced=replaced, next=self._next(tab))

    def skip(self, tab: str, row: int) -> Reply:
        with self.book.writing():
            step = self.book.skip(self._checked(row), self._draw(tab, row))
            self._learner.wake()  # its list is shorter now
            return self._reply(tab, step=step.number, next=self._next(tab))

    def rename(self, tab: str, old: str, label: str) -> Reply:
        with self.book.writing():
            step = self.book.rename(old, label)
            return self._reply(tab, step=step.number, label=step.label)

    def undo(self, tab: str, step: int) -> Reply:
        """A row that is open again comes back, as it was drawn."""
        with self.book.writing():
            row, undone = self.book.replay.row_of.get(step), self.book.undo(step)
            if row is not None and undone and undone.key and self.book.is_open(row):
                self._turns.hold(tab, Turn(row, undone.key.draw))
            return self._reply(tab, label=undone and undone.label, next=self._next(tab))

    def review(self, tab: str, text: str, label: str, show: str, count: int) -> Reply:
        with self.book.reading():
            return self._reply(tab, True, **self._review.listed(text, label, show, count))

    def progress(self, tab: str) -> Reply:
        with self.book.reading():
            return self._reply(tab, True, **self.assessor.progress(), found=self._learner.found)

    def finish(self, tab: str) -> Reply:
        with self.book.reading():
            return self._reply(tab, True, **self._finish, accepted=self.assessor.accepted)

    def rows_to_come(self) -> list[int]:
        """Those that are likely to be shown next."""
        with self.book.lock:
            listed = list(filter(self.book.is_open, self._turns.listed))
            return [*self._turns.upcoming(2, self.book.is_open), *listed[:2]]

    def _checked(self, row: int) -> int:
        if not 0 <= row < self._rows:
            raise SugarError(f"The table has no row {row + 1:,}.")
        return row

    def _draw(self, tab: str, row: int) -> Draw | None:
        turn = self._turns.held(tab)
        return turn.draw if turn and turn.row == row else None

    def _next(self, tab: str) -> Reply | None:
        if not (turn := self._turns.next(tab, self.book.is_open)):
            return None
        drawn = {"random": turn.draw is Draw.RANDOM, "guesses": self._learner.guesses(turn)}
        return self.views.whole(turn.row) | drawn

    def _notice(self, text: str) -> None:
        if text not in self._notices:
            self._notices.append(text)
            self._warn(text)

    def _wake(self, wants_figures: bool = False) -> None:
        if self._seen_revision != (revision := self.book.log.revision):
            self._seen_revision = revision
            self._learner.wake()
        if self._learner.learned >= 0 or self._learner.problem:  # or both would embed the rows
            self.assessor.wake_if_due(wants_figures)

    def _reply(self, tab: str, wants_figures: bool = False, **reply: Any) -> Reply:
        self._turns.keep_alive(tab)
        self._wake(wants_figures)
        classes, jobs = self.book.classes(), (self._learner, self.assessor)
        problems = {job.problem for job in jobs if job.problem}
        for problem in problems:
            self._warn(problem)
        is_starting = self._learner.learned < 0 and not self._learner.problem
        starting = {"title": "Preparing the model", "done": None} if is_starting else None
        state = {
            "serial": next(self._serials),
            "title": self._title,
            "label": self._label,
            "rows": self._rows,
            "labelled": sum(each["count"] for each in classes),
            "skipped": len(self.book.replay.skipped),
            "classes": classes,
            "revision": self.book.log.revision,
            "learned": self._learner.learned,
            "figures_current": self.assessor.is_current,
            "standing": self._learner.found or self.assessor.standing,
            "activity": self._learner.activity or self.assessor.activity or starting,
            "notices": [*self._notices, *problems],
        }
        return reply | {"state": state}
