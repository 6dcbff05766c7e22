"""The benchmark's results by part and label count, and the comparisons made from them.

Every figure is a mean over tables of a table's mean over seeds, so each table counts once. Two
methods are only ever compared on the trials that both have.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import TypeAlias

from sugar_cli.lab.data.uci import PARTS, TABLES
from sugar_cli.lab.report.results.intervals import Estimate, over_seeds
from sugar_cli.lab.report.results.runs import TRIALS_FILE, Run, load_run
from sugar_cli.lab.report.results.trials import TrialRow

EXPERIMENT, EXTRA_EXPERIMENT = "tables", "tables-extra"
BLEND, PLUS, LABELS_ONLY = "sugar-blend", "sugar-plus", "/labels-only"
LOGISTIC, FOREST = "logistic", "random-forest"
ERROR, BALANCED_ERROR = "test_error", "metric_balanced_error"
LOG_LOSS, CALIBRATION = "metric_log_loss", "metric_calibration_error"

TableAndSeed: TypeAlias = tuple[str, int]  # a table and a seed


@dataclass(frozen=True)
class Group:
    """The finished trials of one part at one label count, by entry.

    `places` has the tables and seeds on which the method under study was run, so that the others
    can be ranked beside it even if they have more. With no such method, it has those of any entry.
    """

    part: str
    labels: int
    trials: dict[str, dict[TableAndSeed, TrialRow]]
    places: frozenset[TableAndSeed]

    @property
    def tables(self) -> list[str]:
        return sorted({table for table, _ in self.places})

    def is_complete(self, entry: str) -> bool:
        return self.trials[entry].keys() == self.places

    def by_table(
        self, entry: str, column: str = ERROR, among: Collection[TableAndSeed] | None = None
    ) -> dict[str, float]:
        """Each table's mean. There are none if any trial lacks the column."""
        found = defaultdict(list)
        for place, trial in sorted(self.trials.get(entry, {}).items()):
            if among is None or place in among:
                if not isinstance(value := trial.get(column), int | float):
                    return {}
                found[place[0]].append(value)
        return {table: fmean(values) for table, values in found.items()}

    def mean(
        self, entry: str, column: str = ERROR, among: Collection[TableAndSeed] | None = None
    ) -> float | None:
        values = self.by_table(entry, column, among).values()
        return fmean(values) if values else None

    def shared(self, *entries: str) -> set[TableAndSeed]:
        return set.intersection(*(set(self.trials.get(entry, ())) for entry in entries))

    def differences(
        self, entry: str, baselines: Sequence[str], column: str = ERROR
    ) -> dict[str, float]:
        """For each table, the entry's mean minus the least of the baselines' means."""
        among = self.shared(entry, *baselines)
        own, *others = (self.by_table(each, column, among) for each in (entry, *baselines))
        if not all(others):
            return {}
        return {table: own[table] - min(other[table] for other in others) for table in own}

    def peers(self, entry: str) -> list[str]:
        """The peers that have all of the entry's trials."""
        among = self.shared(entry)
        return [
            peer
            for peer, trials in self.trials.items()
            if peer != entry and _is_peer(peer) and among <= trials.keys()
        ]

    def best_peer(self, entry: str, column: str = ERROR) -> str | None:
        """The peer with the least mean on the entry's trials."""
        among = self.shared(entry)
        means = {
            peer: mean
            for peer in self.peers(entry)
            if (mean := self.mean(peer, column, among)) is not None
        }
        return min(means, key=means.__getitem__, default=None)

    @cached_property
    def ranks(self) -> dict[str, float]:
        """The mean rank by error, from 1, of the complete entries. Ties share their ranks."""
        errors = {
            entry: [round(error, 9) for error in self.by_table(entry).values()]
            for entry in self.trials
            if self.is_complete(entry) and not entry.endswith(LABELS_ONLY)
        }
        by_table = list(zip(*errors.values(), strict=True))
        return {
            entry: fmean(
                sum(other < error for other in baselines) + (baselines.count(error) + 1) / 2
                for error, baselines in zip(own, by_table, strict=True)
            )
            for entry, own in errors.items()
        }


def over_tables(differences: dict[str, float]) -> Estimate | None:
    """The mean, with Student's interval: where it may lie on other tables of this sort."""
    return over_seeds(list(differences.values()))


def groups_by_part(run: Run) -> dict[str, list[Group]]:
    """Empty if the run has no scores of the benchmark, as a user's spec of this name may not."""
    if not any(trial.get(BALANCED_ERROR) is not None for trial in run.trials):
        return {}
    rows = defaultdict(list)
    for trial in run.trials:
        if trial.dataset in TABLES and trial.selected and trial.labels:
            rows[TABLES[trial.dataset].part, trial.labels].append(trial)
    found: dict[str, list[Group]] = {part: [] for part in PARTS}
    focus = focus_methods(run)[:1]
    for (part, labels), trials in sorted(rows.items()):
        own = [trial for trial in trials if trial.label in focus]
        places = frozenset((trial.dataset, trial.seed) for trial in own or trials)
        finished: dict[str, dict[TableAndSeed, TrialRow]] = defaultdict(dict)
        for trial in trials:
            if trial.is_reported and (place := (trial.dataset, trial.seed)) in places:
                finished[trial.label][place] = trial
        found[part].append(Group(part, labels, dict(finished), places))
    return {part: groups for part, groups in found.items() if groups}


def focus_methods(run: Run) -> list[str]:
    """The entries that the report is about: those that a spec adds, or else our default."""
    present = {trial.label for trial in run.trials if trial.is_reported}
    added = [entry for entry in run.added if entry in present and not entry.endswith(LABELS_ONLY)]
    return added or [entry for entry in (BLEND, PLUS) if entry in present][:1]


def with_extra_peers(run: Run) -> Run:
    """The run, plus the methods of `tables-extra` beside it, on the trials that the run has."""
    folder = run.folder.with_name(EXTRA_EXPERIMENT)
    extra = load_run(folder, run.profile) if (folder / TRIALS_FILE).exists() else None
    if not extra:
        return run
    entries = {trial.label for trial in run.trials}
    places = {(t.dataset, t.data_origin, t.labels, t.seed) for t in run.trials}
    more = [
        t
        for t in extra.trials
        if t.label not in entries and (t.dataset, t.data_origin, t.labels, t.seed) in places
    ]
    return replace(run, trials=run.trials + more)


def _is_peer(entry: str) -> bool:
    return entry.partition("/")[0] not in (BLEND, PLUS) and not entry.endswith(LABELS_ONLY)
