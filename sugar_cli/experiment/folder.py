"""An experiment's folder: its lock, what it holds, and keeping the derived files current."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from sugar_cli.core.errors import SugarError
from sugar_cli.experiment.execute.scheduler import Ledger
from sugar_cli.experiment.plan.cell_run import CellRun, Lookup, advance_from_start
from sugar_cli.experiment.plan.cells import Cell
from sugar_cli.experiment.plan.choices import StoredChoices
from sugar_cli.experiment.progress import notify
from sugar_cli.experiment.rows import skipped_rows, trial_rows
from sugar_cli.store import selection
from sugar_cli.store.history import ProfileRun, read_history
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

    def __init__(
        self, path: Path, shipped: Path, cells_of: Callable[[ProfileRun], list[Cell]]
    ) -> None:
        self.path, self._cells_of = path, cells_of
        self.history = read_history(path, notify)
        self.ledger = Ledger(Records(path, notify))
        self._shipped = selection.read_choices(shipped)
        self._choices = selection.read_choices(path / selection.FILE_NAME)
        self._replayed: dict[str, list[Row]] = {}

    def stored_choices(self) -> StoredChoices:
        return StoredChoices([*self._shipped, *self._choices])

    def cell_runs(
        self, cells: list[Cell], asked: Mapping[Cell, list[int]], lookup: Lookup
    ) -> list[CellRun]:
        """Of the cells whose data is known. Those not `asked` for see only the stored records."""
        stored, cell_runs = self.stored_choices(), {}
        for cell in cells:
            if (data := self.history.datasets.get(cell.dataset)) and not cell.misfit:
                seen = lookup if cell in asked else self.ledger.stored
                cell_runs[cell] = CellRun(cell, data, stored, seen, asked.get(cell, []))
        for cell, cell_run in cell_runs.items():
            if cell.source in cell_runs:
                cell_run.source = cell_runs[cell.source]
                cell_run.source.takers.append(cell_run)
        return list(cell_runs.values())

    def write_choices(self, cells: list[Cell], cell_runs: list[CellRun], prune: bool) -> None:
        """In the spec's order. `prune` drops the choices that belong to no cell of the spec."""
        known = {choice.place: choice for choice in self._choices}
        for cell_run in cell_runs:
            if cell_run.seeds and cell_run.choice:
                known[cell_run.cell.place] = cell_run.choice
            elif cell_run.seeds and cell_run.finished and cell_run.cell.searches:
                known.pop(cell_run.cell.place, None)
        choices = [known.pop(cell.place) for cell in cells if cell.place in known]
        choices += [] if prune else known.values()
        if choices != self._choices:
            selection.write_choices(self.path / selection.FILE_NAME, choices)
            self._choices = choices
            self._replayed.clear()

    def write_trials(self, current: ProfileRun, cell_runs: list[CellRun], afresh: bool) -> None:
        """Other runs are replayed, and only `afresh` again, as they may share new records."""
        rows: list[Row] = []
        for run in self.history.runs:
            if run.label == current.label:
                rows += self._rows(run, cell_runs)
                continue
            if afresh or run.label not in self._replayed:
                others = self.cell_runs(self._cells_of(run), {}, self.ledger.stored)
                with suppress(SugarError):  # a stored choice is out of range: its own run says so
                    advance_from_start(others)
                self._replayed[run.label] = self._rows(run, others)
            rows += self._replayed[run.label]
        write_trials(self.path, rows)

    def _rows(self, run: ProfileRun, cell_runs: list[CellRun]) -> list[Row]:
        never_found = {name for name, data in self.history.datasets.items() if not data}
        skipped = (cell for cell in self._cells_of(run) if cell.dataset in never_found)
        return [
            *trial_rows(cell_runs, self.ledger.records, run.label),
            *skipped_rows(skipped, run.label),
        ]
