"""An experiment's folder: its lock, what it holds, and keeping the derived files current."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from operator import itemgetter
from pathlib import Path

import filelock

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.csv_rows import skipped_rows, trial_rows
from sugar_cli.lab.execute.scheduler import TrialLog
from sugar_cli.lab.plan.cell_run import CellRun, Lookup, advance_from_start
from sugar_cli.lab.plan.cells import Cell
from sugar_cli.lab.plan.spec_file import SpecFile
from sugar_cli.lab.plan.tuned_settings import TunedSettingsLookup
from sugar_cli.lab.progress import notify
from sugar_cli.lab.store import selection
from sugar_cli.lab.store.history import ProfileRun, read_history
from sugar_cli.lab.store.records import Records
from sugar_cli.lab.store.reference import reference_folder
from sugar_cli.lab.store.trials_csv import Row, write_trials
from sugar_cli.lab.store.tuning import TuningCaveat, write_caveats
from sugar_cli.lab.tuning import find_caveat

_LOCKS = ".locks"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs out of an experiment's folder. The lock ends with the process."""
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
    """The results folder of one spec. Making one only reads.

    `cells_of` gives the cells that a profile of the spec has now.
    """

    def __init__(
        self, path: Path, file: SpecFile, cells_of: Callable[[ProfileRun], list[Cell]]
    ) -> None:
        self.path, self._cells_of = path, cells_of
        self.history = read_history(path, notify)
        self.reference = reference_folder() / file.base.name if file.base else None
        self.trial_log = TrialLog(Records(path, notify, self.reference))
        selections = [file.selection_path]
        if file.base:
            own_search = path.with_name(file.base.name) / selection.FILE_NAME
            selections = [file.base.selection_path, own_search, *selections]
        self._given_choices = [c for each in selections for c in selection.read_choices(each)]
        self._choices = selection.read_choices(path / selection.FILE_NAME)
        self._replayed: dict[str, list[Row]] = {}

    def tuned_settings(self) -> TunedSettingsLookup:
        return TunedSettingsLookup([*self._given_choices, *self._choices], self.history.datasets)

    def cell_runs(
        self, cells: list[Cell], asked: Mapping[Cell, list[int]], lookup: Lookup
    ) -> list[CellRun]:
        """A run for each cell whose data is known. Those not `asked` for are only replayed."""
        stored, cell_runs = self.tuned_settings(), {}
        for cell in cells:
            if (data := self.history.datasets.get(cell.dataset)) and not cell.override_error:
                seen = lookup if cell in asked else self.trial_log.stored
                cell_runs[cell] = CellRun(cell, data, stored, seen, asked.get(cell, []))
        for cell, cell_run in cell_runs.items():
            if cell.source in cell_runs:
                cell_run.source = cell_runs[cell.source]
                cell_run.source.dependents.append(cell_run)
        return list(cell_runs.values())

    def write_choices(self, cells: list[Cell], cell_runs: list[CellRun], prune: bool) -> None:
        """Update selected.yaml. `prune` drops the choices that belong to no cell of the spec."""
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
        """Rewrite trials.csv and tuning.json, for every profile that was ever run.

        The rows of the other profiles are worked out once. `afresh` works them out again, as
        those profiles may share records that the current run has made.
        """
        rows: list[Row] = []
        for run in self.history.runs:
            if run.label == current.label:
                rows += self._rows(run, cell_runs)
                continue
            if afresh or run.label not in self._replayed:
                others = self.cell_runs(self._cells_of(run), {}, self.trial_log.stored)
                with suppress(SugarError):  # a stored choice is out of range: its own run says so
                    advance_from_start(others)
                self._replayed[run.label] = self._rows(run, others)
            rows += self._replayed[run.label]
        write_trials(self.path, rows)
        write_caveats(self.path, self._caveats(rows))

    def _caveats(self, rows: list[Row]) -> list[TuningCaveat]:
        """The tuning caveats of the cells that have a result among the `rows`."""
        naming = itemgetter("profile", "dataset", "method", "variant")
        reported = {naming(row.fixed) for row in rows if row.fixed["selected"]}
        stored = self.tuned_settings()
        caveats = (
            find_caveat(cell, stored, run.label)
            for run in self.history.runs
            for cell in self._cells_of(run)
            if (run.label, cell.dataset, cell.entry.shown_name, cell.entry.variant) in reported
        )
        return list(dict.fromkeys(filter(None, caveats)))

    def _rows(self, run: ProfileRun, cell_runs: list[CellRun]) -> list[Row]:
        never_found = {name for name, data in self.history.datasets.items() if not data}
        skipped = (cell for cell in self._cells_of(run) if cell.dataset in never_found)
        return [
            *trial_rows(cell_runs, self.trial_log.records, run.label),
            *skipped_rows(skipped, run.label),
        ]
