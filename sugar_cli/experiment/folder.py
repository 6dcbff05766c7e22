"""An experiment's folder: its lock, what it holds, and keeping the derived files current."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from sugar_cli.core.errors import SugarError
from sugar_cli.experiment.execute.scheduler import Ledger
from sugar_cli.experiment.plan.cells import Cell
from sugar_cli.experiment.plan.choices import StoredChoices
from sugar_cli.experiment.plan.course import Course, Lookup, advance_from_start
from sugar_cli.experiment.progress import notify
from sugar_cli.experiment.rows import skipped_rows, trial_rows
from sugar_cli.store import selection
from sugar_cli.store.history import Run, read_history
from sugar_cli.store.records import Records
from sugar_cli.store.trials_csv import Row, write_trials

_LOCKS = ".locks"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system frees the lock when the process ends, however it ends."""
    (path.parent / _LOCKS).mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path.parent / _LOCKS / f"{path.name}.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise SugarError(
            f"Another `sugar run` is working in {path}. "
            "Wait for it, or give this one another --out."
        ) from None
    try:
        yield
    finally:
        lock.release()


class Folder:
    """Making one only reads. `cells_of` expands a run of the spec as the spec is now."""

    def __init__(self, path: Path, shipped: Path, cells_of: Callable[[Run], list[Cell]]) -> None:
        self.path, self._cells_of = path, cells_of
        self.history = read_history(path, notify)
        self.ledger = Ledger(Records(path, notify))
        self._shipped = selection.read_choices(shipped)
        self._choices = selection.read_choices(path / selection.FILE_NAME)
        self._replayed: dict[str, list[Row]] = {}

    def stored_choices(self) -> StoredChoices:
        return StoredChoices([*self._shipped, *self._choices])

    def courses(
        self, cells: list[Cell], asked: Mapping[Cell, list[int]], lookup: Lookup
    ) -> list[Course]:
        """Of the cells whose data is known. Those not `asked` for see only the stored records."""
        stored, courses = self.stored_choices(), {}
        for cell in cells:
            if (data := self.history.datasets.get(cell.dataset)) and not cell.misfit:
                seen = lookup if cell in asked else self.ledger.stored
                courses[cell] = Course(cell, data, stored, seen, asked.get(cell, []))
        for cell, course in courses.items():
            if cell.source in courses:
                course.source = courses[cell.source]
                course.source.takers.append(course)
        return list(courses.values())

    def write_choices(self, cells: list[Cell], courses: list[Course], prune: bool) -> None:
        """In the spec's order. `prune` drops the choices that belong to no cell of the spec."""
        known = {choice.place: choice for choice in self._choices}
        for course in courses:
            if course.seeds and course.choice:
                known[course.cell.place] = course.choice
            elif course.seeds and course.finished:
                known.pop(course.cell.place, None)
        choices = [known.pop(cell.place) for cell in cells if cell.place in known]
        choices += [] if prune else known.values()
        if choices != self._choices:
            selection.write_choices(self.path / selection.FILE_NAME, choices)
            self._choices = choices
            self._replayed.clear()

    def write_trials(self, current: Run, courses: list[Course], afresh: bool) -> None:
        """Other runs are replayed, and only `afresh` again, as they may share new records."""
        rows: list[Row] = []
        for run in self.history.runs:
            if run.label == current.label:
                rows += self._rows(run, courses)
                continue
            if afresh or run.label not in self._replayed:
                others = self.courses(self._cells_of(run), {}, self.ledger.stored)
                with suppress(SugarError):  # a stored choice is out of range: its own run says so
                    advance_from_start(others)
                self._replayed[run.label] = self._rows(run, others)
            rows += self._replayed[run.label]
        write_trials(self.path, rows)

    def _rows(self, run: Run, courses: list[Course]) -> list[Row]:
        never_found = {name for name, data in self.history.datasets.items() if not data}
        skipped = (cell for cell in self._cells_of(run) if cell.dataset in never_found)
        return [
            *trial_rows(courses, self.ledger.records, run.label),
            *skipped_rows(skipped, run.label),
        ]
