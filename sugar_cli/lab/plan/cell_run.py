"""The trials of one cell, in order: the rounds of its search, and then its seeds.

Which trials come next depends only on the records of the earlier ones. So the same code serves a
run, as trials finish, and a replay of stored records, which gives the rows of trials.csv. A trial
that the spec, the data or the maths no longer lead to therefore has no row.
"""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean
from typing import TypeAlias

from sugar_cli.lab.plan.cells import Cell
from sugar_cli.lab.plan.search import Values
from sugar_cli.lab.plan.trials import Trial, labelling_rounds
from sugar_cli.lab.plan.tuned_settings import TunedSettingsLookup, inherited_settings
from sugar_cli.lab.store.history import DataSummary
from sugar_cli.lab.store.records import Record
from sugar_cli.lab.store.selection import Choice

Lookup: TypeAlias = Callable[[Trial], Record | None]
_ERROR = attrgetter("error")


@dataclass(frozen=True)
class _Candidate:
    values: Values
    error: float


class CellRun:
    """A cell as it is being run, on the `seeds` asked for. With no seeds, it is only replayed."""

    def __init__(
        self,
        cell: Cell,
        data: DataSummary,
        stored: TunedSettingsLookup,
        lookup: Lookup,
        seeds: list[int],
    ) -> None:
        self.cell, self.data, self.seeds = cell, data, seeds
        self.source: CellRun | None = None
        self.dependents: list[CellRun] = []  # those that have this one as their source
        self.trials: dict[str, Trial] = {}
        self.reported: list[Trial] = []  # the selected setting, on each seed
        self.choice: Choice | None = None  # only if its own search made one
        self.selection: Values | None = None  # with its source's, once it is known
        self.finished = False
        self._stored, self._lookup = stored, lookup
        self._batches = self._plan_batches()
        self._awaited: list[Trial] = []

    def advance(self) -> list[Trial]:
        """Go as far as the records allow, and return the trials that it now waits for."""
        if self.source and self.source.selection_pending and not self.source.finished:
            return []
        while not self.finished:
            if missing := [trial for trial in self._awaited if not self._has(trial)]:
                return missing
            self._awaited = next(self._batches, [])
            self.finished = not self._awaited
        return []

    @property
    def selection_pending(self) -> bool:
        """Whether this run is to make the cell's selection, and has not made it."""
        return bool(self.seeds) and self.selection is None

    def asked(self) -> list[Trial]:
        """The trials so far that this run is to do. A search always takes the seeds it needs."""
        cell, seeds = self.cell, set(self.seeds)
        if seeds and cell.searches and cell.rounds:
            seeds.update(cell.seeds if cell.finalists > 1 else cell.seeds[:1])
        return [trial for trial in self.trials.values() if trial.seed in seeds]

    def _has(self, trial: Trial) -> bool:
        """A candidate needs only its scores. A reported trial needs its arrays too."""
        record = self._lookup(trial)
        return record is not None and (record.is_whole or not self.reported)

    def _plan_batches(self) -> Iterator[list[Trial]]:
        """Yield batches of trials. Each must have its records before the next is asked for."""
        cell, source = self.cell, self.source
        if source and source.selection_pending:
            return  # none of its candidates gave a result
        offered = source.selection if source else None
        if offered is None and cell.source:
            offered = self._stored.selection(cell.source)
        chosen = inherited_settings(cell, offered or {})
        if not cell.searches:
            chosen |= self._stored.settings(cell)
        settings = cell.shared | cell.own | chosen | cell.overrides | cell.point
        if cell.searches and cell.rounds:
            best = yield from self._search(settings)
            if math.isinf(best.error):
                return
            # A round that did not improve on the one before chose the values that it started from.
            # They are None if the method chooses them to suit a table.
            resolved = self._trial(settings | best.values, cell.seeds[0]).pipeline.settings
            values = {n: best.values.get(n, resolved.get(n)) for n in sorted(cell.searched)}
            self.choice = Choice(
                method=cell.entry.label,
                dataset=cell.dataset,
                at=cell.point,
                data_origin=self.data.origin,
                valid_error=best.error,
                settings=values,
            )
            chosen, settings = chosen | values, settings | values
        self.selection = chosen
        self.reported = [self._trial(settings, seed) for seed in cell.seeds]
        yield [trial for trial in self.reported if trial.seed in (self.seeds or cell.seeds)]

    def _search(self, settings: Values) -> Generator[list[Trial], None, _Candidate]:
        """Each round starts from the best so far. A tie goes to the candidate that came first."""
        seed, best = self.cell.seeds[0], _Candidate({}, math.inf)
        tried: dict[str, _Candidate] = {}  # by trial, since rounds may repeat a candidate
        for place, search_round in enumerate(self.cell.rounds):
            start, proposals = best.values, search_round.proposals(seed, place)
            candidates = next(proposals)
            while candidates:
                trials = [self._trial(settings | start | values, seed) for values in candidates]
                yield trials
                errors = [self._valid_error(trial) for trial in trials]
                for trial, values, error in zip(trials, candidates, errors, strict=True):
                    if error < math.inf:
                        tried.setdefault(trial.id, _Candidate(start | values, error))
                best = min(tried.values(), key=_ERROR, default=best)
                try:
                    candidates = proposals.send(errors)
                except StopIteration:
                    candidates = []
        finalists = sorted(tried.values(), key=_ERROR)[: self.cell.finalists]
        return (yield from self._final(settings, finalists)) if len(finalists) > 1 else best

    def _final(
        self, settings: Values, finalists: list[_Candidate]
    ) -> Generator[list[Trial], None, _Candidate]:
        """The finalist with the lowest mean error over the cell's seeds."""
        trials = [
            [self._trial(settings | finalist.values, seed) for seed in self.cell.seeds]
            for finalist in finalists
        ]
        yield [trial for own in trials for trial in own]
        # Rounded, so that the last digits of a sum break no tie.
        means = [round(fmean(map(self._valid_error, own)), 9) for own in trials]
        if math.isinf(min(means)):
            return finalists[0]
        return _Candidate(finalists[means.index(min(means))].values, min(means))

    def _valid_error(self, trial: Trial) -> float:
        record = self._lookup(trial)
        return math.inf if record is None or record.valid_error is None else record.valid_error

    def _trial(self, settings: Values, seed: int) -> Trial:
        pipeline, protocol = self.cell.resolve(settings, f"the selection for {self.cell}: ")
        counts = protocol.counts(self.data)
        rounds = labelling_rounds(protocol, counts["labels"])
        trial = Trial(pipeline, self.cell.dataset, self.data, counts, seed, rounds)
        return self.trials.setdefault(trial.id, trial)


def advance_all(cell_runs: Iterable[CellRun]) -> Iterator[tuple[CellRun, list[Trial]]]:
    """Advance each cell run, and after it those that take its selection."""
    for cell_run in cell_runs:
        yield cell_run, cell_run.advance()
        yield from advance_all(cell_run.dependents)


def advance_from_start(cell_runs: list[CellRun]) -> list[tuple[CellRun, list[Trial]]]:
    return list(advance_all(cell_run for cell_run in cell_runs if not cell_run.source))
