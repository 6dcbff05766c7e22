"""A cell's way from its first search round to its last seed, driven by records alone.

A run follows it as trials finish. Replaying it over the stored records gives the rows of
trials.csv, so a trial that the spec, the data or the maths no longer lead to has no row.
"""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from sugar_cli.experiment.plan.cells import Cell
from sugar_cli.experiment.plan.choices import StoredChoices, taken
from sugar_cli.experiment.plan.search import Values
from sugar_cli.experiment.plan.trials import Trial
from sugar_cli.store.history import DataSummary
from sugar_cli.store.records import Record
from sugar_cli.store.selection import Choice

Lookup: TypeAlias = Callable[[Trial], Record | None]


@dataclass(frozen=True)
class _Candidate:
    values: Values
    error: float


class CellRun:
    """`seeds` are those that this run was asked for. With none, the cell is only replayed."""

    def __init__(
        self, cell: Cell, data: DataSummary, stored: StoredChoices, lookup: Lookup, seeds: list[int]
    ) -> None:
        self.cell, self.data, self.seeds = cell, data, seeds
        self.source: CellRun | None = None
        self.takers: list[CellRun] = []
        self.trials: dict[str, Trial] = {}
        self.reported: list[Trial] = []  # the selected setting, on each seed
        self.choice: Choice | None = None  # only if its own search made one
        self.passed_on: Values | None = None
        self.finished = False
        self._stored, self._lookup = stored, lookup
        self._steps = self._follow()
        self._awaited: list[Trial] = []

    def advance(self) -> list[Trial]:
        """Go as far as the records allow, and return the trials that stand in the way."""
        while not self.finished:
            if missing := [trial for trial in self._awaited if not self._lookup(trial)]:
                return missing
            if (batch := next(self._steps, None)) is None:
                self.finished = True
            elif not batch:
                break
            else:
                self._awaited = batch
        return []

    def asked(self) -> list[Trial]:
        """The trials so far that this run is to do. A search always takes the first seed."""
        seeds = {
            *self.seeds,
            *(self.cell.seeds[:1] if self.cell.searches and self.cell.rounds else ()),
        }
        return [trial for trial in self.trials.values() if self.seeds and trial.seed in seeds]

    def _follow(self) -> Iterator[list[Trial]]:
        """Yields the trials to wait for, or no trials to wait for the source."""
        cell, offered = self.cell, None
        if cell.source:
            source = self.source
            while source and source.seeds and source.passed_on is None:
                if source.finished:
                    return  # none of its candidates gave a result
                yield []
            offered = source.passed_on if source else None
            if offered is None:
                offered = self._stored.passed_on(cell.source)
        chosen = taken(cell, offered or {})
        if not cell.searches:
            chosen |= self._stored.settings(cell)
        settings = cell.shared | cell.own | chosen | cell.overlay | cell.point
        if cell.searches and cell.rounds:
            best = yield from self._search(settings)
            if math.isinf(best.error):
                return
            # A round that did not improve on the one before chose the values that it started from.
            resolved = self._trial(settings | best.values, cell.seeds[0]).recipe.settings
            values = {name: best.values.get(name, resolved[name]) for name in sorted(cell.searched)}
            self.choice = Choice(
                method=cell.entry.label,
                dataset=cell.dataset,
                at=cell.point,
                data_origin=self.data.origin,
                valid_error=best.error,
                settings=values,
            )
            chosen, settings = chosen | values, settings | values
        self.passed_on = chosen
        self.reported = [self._trial(settings, seed) for seed in cell.seeds]
        yield [trial for trial in self.reported if trial.seed in (self.seeds or cell.seeds)]

    def _search(self, settings: Values) -> Generator[list[Trial], None, _Candidate]:
        """Each round starts from the best so far. A tie goes to the candidate that came first."""
        seed, best = self.cell.seeds[0], _Candidate({}, math.inf)
        for place, part in enumerate(self.cell.rounds):
            start, proposals = best.values, part.proposals(seed, place)
            candidates = next(proposals)
            while candidates:
                trials = [self._trial(settings | start | values, seed) for values in candidates]
                yield trials
                errors = [self._valid_error(trial) for trial in trials]
                for values, error in zip(candidates, errors, strict=True):
                    if error < best.error:
                        best = _Candidate(start | values, error)
                try:
                    candidates = proposals.send(errors)
                except StopIteration:
                    candidates = []
        return best

    def _valid_error(self, trial: Trial) -> float:
        record = self._lookup(trial)
        return math.inf if record is None or record.valid_error is None else record.valid_error

    def _trial(self, settings: Values, seed: int) -> Trial:
        recipe, protocol = self.cell.resolve(settings, f"the selection for {self.cell}: ")
        trial = Trial(recipe, self.cell.dataset, self.data, protocol.counts(self.data), seed)
        return self.trials.setdefault(trial.id, trial)


def advance_all(cell_runs: Iterable[CellRun]) -> Iterator[tuple[CellRun, list[Trial]]]:
    """Advance each cell run, and after it those that take its choice."""
    for cell_run in cell_runs:
        yield cell_run, cell_run.advance()
        yield from advance_all(cell_run.takers)


def advance_from_start(cell_runs: list[CellRun]) -> list[tuple[CellRun, list[Trial]]]:
    return list(advance_all(cell_run for cell_run in cell_runs if not cell_run.source))
