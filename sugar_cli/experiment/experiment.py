"""One spec's run: what it was asked for, what its folder holds, and keeping that folder current."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from sugar_cli.core.errors import DataMissingError, SugarError
from sugar_cli.experiment.cells import Cell, Planner
from sugar_cli.experiment.course import (
    Course,
    Lookup,
    StoredChoices,
    advance_from_start,
    start_courses,
)
from sugar_cli.experiment.datasets import DataSource
from sugar_cli.experiment.forecast import Forecast, forecast
from sugar_cli.experiment.names import check_names, load_methods
from sugar_cli.experiment.outputs import skipped_rows, trial_rows, updated_choices
from sugar_cli.experiment.progress import Progress, notify
from sugar_cli.experiment.scheduler import Ledger, Scheduler
from sugar_cli.experiment.spec import SpecFile
from sugar_cli.experiment.task import Executor
from sugar_cli.experiment.trials import Trial
from sugar_cli.store import selection
from sugar_cli.store.declaration import write_declaration
from sugar_cli.store.history import Run, read_history, write_history
from sugar_cli.store.records import Record, Records
from sugar_cli.store.stages import StageCache
from sugar_cli.store.trials_csv import Row, write_trials

_LOCKS = ".locks"
_REWRITE_SHARE = 0.05  # of the run's time, at most, goes into rewriting trials.csv


class Experiment:
    """Making one checks the spec, and touches neither the data nor the results."""

    def __init__(self, file: SpecFile, run: Run, source: DataSource, out: Path) -> None:
        self.file, self.run, self.source, self.out = file, run, source, out
        self.name, self.folder = file.name, out / file.name
        self.cookbooks = load_methods(file)
        check_names(file, self.cookbooks)
        planner = Planner(file, self.cookbooks, run)
        self.cells = planner.cells()
        for profile in file.spec.profiles.keys() - {run.profile}:
            Planner(file, self.cookbooks, Run(profile=profile)).cells()  # for its mistakes
        self.selects = planner.searches and not run.changes
        self.asked: dict[Cell, list[int]] = {cell: cell.seeds for cell in self.cells}
        self.missing: list[str] = []
        self.courses: list[Course] = []
        self.ledger = Ledger(Records(self.folder, notify))
        self.stages = StageCache(out, notify)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system frees the lock when the process ends, however it ends."""
        (self.out / _LOCKS).mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.out / _LOCKS / f"{self.name}.lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise SugarError(
                f"Another `sugar run` is working in {self.folder}. "
                "Wait for it, or give this one another --out."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def prepare(self) -> list[Forecast]:
        """Read the data's headers and the stored results, and say what is amiss with them."""
        self.history = read_history(self.folder, notify)
        self._shipped = selection.read_choices(self.file.shipped_selection)
        self._choices = selection.read_choices(self.folder / selection.FILE_NAME)
        wanted = {cell.dataset for cell in self.asked}
        for name in dict.fromkeys([*(cell.dataset for cell in self.cells), *self.history.datasets]):
            try:
                self.history.datasets[name] = self.source.summary(name)
            except DataMissingError as error:
                if name in wanted:
                    self._skip(name, error)
        self._warn_of_selection()
        return self._forecast()

    def execute(self, executor: Executor) -> None:
        forecasts = self.prepare()
        for name in dict.fromkeys(part.course.cell.dataset for part in forecasts if part.left):
            try:
                self.source.verify(name)
            except DataMissingError as error:
                self._skip(name, error)
        self.ledger.records.remove_partials()
        self.history.add(self.run)
        write_history(self.folder, self.history)
        write_declaration(self.folder, self.file.spec.table)

        self.courses = self._courses(self.cells, self.ledger.done)
        self._other_cells = dict(self._plan_other_runs())
        self._stale, self._next_rewrite = True, 0.0
        self._other_rows: dict[str, list[Row]] = {}
        progress = Progress(self.name, [f for f in forecasts if f.course.cell in self.asked])

        def on_record(course: Course, trial: Trial, record: Record) -> None:
            progress.trial_finished(course, trial, record)
            self._stale = True

        def on_wake() -> None:
            progress.refresh()
            if self._stale and (start := time.monotonic()) >= self._next_rewrite:
                self._rewrite()
                self._next_rewrite = start + (time.monotonic() - start) / _REWRITE_SHARE

        scheduler = Scheduler(
            self.ledger, self.stages, executor, progress.stage_finished, on_record
        )
        try:
            scheduler.run(self.courses, on_wake)
        except BaseException:
            executor.close()
            with suppress(SugarError):  # on a full disk, the first error is the one to show
                self._rewrite()
            raise
        finally:
            progress.close()
        self._other_rows.clear()  # other profiles may share the new records
        self._rewrite()

    def _skip(self, dataset: str, error: DataMissingError) -> None:
        notify(f"{self.name}: skipping {dataset}. {error}")
        self.missing.append(dataset)
        self.history.datasets.setdefault(dataset, None)
        self.asked = {cell: seeds for cell, seeds in self.asked.items() if cell.dataset != dataset}

    def _stored_choices(self) -> StoredChoices:
        return StoredChoices([*self._shipped, *self._choices])

    def _courses(self, cells: list[Cell], asked_lookup: Lookup) -> list[Course]:
        lookup: Callable[[bool], Lookup] = {
            True: asked_lookup,
            False: self.ledger.stored,
        }.__getitem__
        return start_courses(
            cells, self.history.datasets, self._stored_choices(), lookup, self.asked
        )

    def _forecast(self) -> list[Forecast]:
        undone = set()

        def pretend(trial: Trial) -> Record:
            if record := self.ledger.done(trial) or self.ledger.records.from_neighbour(trial.id):
                return record
            undone.add(trial.id)
            return trial.record(status="ok", valid_error=100)  # so that its search can be followed

        courses = self._courses(self.cells, pretend)
        advance_from_start(courses)
        return forecast((course for course in courses if course.seeds), undone, self.stages)

    def _warn_of_selection(self) -> None:
        stored = self._stored_choices()
        notes: dict[str, dict[str, dict[str, None]]] = {}
        for cell in _with_sources(self.asked):
            if not cell.rounds or (cell.searches and cell in self.asked):
                continue
            choice, data = stored.find(cell), self.history.datasets[cell.dataset]
            if not choice or cell.searched - choice.settings.keys():
                note = "no selection yet (--profile search makes one), so settings are untuned for"
            elif data and choice.data_origin != data.origin:
                note = f"the data is {data.origin}, but was {choice.data_origin} in the search for"
            else:
                continue
            notes.setdefault(note, {}).setdefault(cell.dataset, {})[cell.entry.label] = None
        for note, datasets in notes.items():
            listed = "; ".join(f"{', '.join(found)} on {name}" for name, found in datasets.items())
            notify(f"{self.name}: {note} {listed}.")
        if self.run.changes and any(cell.searches and cell.rounds for cell in self.asked):
            notify(f"{self.name}: a search changed by --set leaves {selection.FILE_NAME} as it is.")

    def _plan_other_runs(self) -> Iterator[tuple[str, list[Cell]]]:
        for run in self.history.runs:
            if run.label != self.run.label:
                try:
                    yield run.label, Planner(self.file, self.cookbooks, run).cells()
                except SugarError as error:
                    if run.profile in ("paper", "search", *self.file.spec.profiles):
                        notify(f"{self.name}: trials.csv leaves out {run.label}. {error}")

    def _rewrite(self) -> None:
        if self.selects:
            everything = len(self.asked) == len(self.cells)
            choices = updated_choices(self._choices, self.cells, self.courses, prune=everything)
            if choices != self._choices:
                selection.write_choices(self.folder / selection.FILE_NAME, choices)
                self._choices = choices
                self._other_rows.clear()
        for label, cells in self._other_cells.items():
            if label not in self._other_rows:
                self._other_rows[label] = self._replay(cells, label)
        rows = self._other_rows | {
            self.run.label: self._rows(self.cells, self.courses, self.run.label)
        }
        write_trials(self.folder, [r for run in self.history.runs for r in rows.get(run.label, ())])
        self._stale = False

    def _replay(self, cells: list[Cell], label: str) -> list[Row]:
        courses = self._courses(cells, self.ledger.stored)
        with suppress(SugarError):  # a stored choice that is out of range: its own run says so
            advance_from_start(courses)
        return self._rows(cells, courses, label)

    def _rows(self, cells: list[Cell], courses: list[Course], label: str) -> list[Row]:
        never_found = {name for name, data in self.history.datasets.items() if not data}
        skipped = skipped_rows((cell for cell in cells if cell.dataset in never_found), label)
        return [*trial_rows(courses, self.ledger.records, label), *skipped]


def _with_sources(cells: dict[Cell, list[int]]) -> Iterator[Cell]:
    for cell in cells:
        link: Cell | None = cell
        while link:
            yield link
            link = link.source
