"""The learning curve of each way to choose labels, on each part of the tables and on MNIST."""

from collections import defaultdict
from dataclasses import dataclass

from sugar_cli.lab.data.uci import PARTS, TABLES
from sugar_cli.lab.report.benchmark.headline import run_note
from sugar_cli.lab.report.benchmark.scores import BLEND, Group, TableAndSeed, over_tables
from sugar_cli.lab.report.results.intervals import Estimate, difference
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.results.trials import TrialRow

EXPERIMENT = "suggest"
SUGGEST, RANDOM = "suggest", "random"
STRATEGIES = SUGGEST, RANDOM, "margin", "k-means"
MORE_RANDOM = "more random"


@dataclass(frozen=True)
class Curves:
    """A group for each label count, whose entries are the choosers.

    Where chance was also given more labels than `suggest`, `most_random` is that number, and every
    group has those trials as the entry `MORE_RANDOM`.
    """

    run: Run
    name: str
    groups: list[Group]
    most_random: int | None

    @property
    def is_part(self) -> bool:
        return self.name in PARTS

    @property
    def suggested(self) -> list[Group]:
        return [group for group in self.groups if SUGGEST in group.trials]

    @property
    def title(self) -> str:
        return f"the {self.name} tables" if self.is_part else self.name

    @property
    def size_note(self) -> str:
        """Empty unless the spec cut down a set that is not one of the tables."""
        trial = next(iter(self.groups[0].trials[SUGGEST].values()))
        rows = trial.get("train_rows")
        if self.is_part or not isinstance(rows, float):
            return ""
        return f"{self.name} is reduced to {rows:,.0f} training rows."

    def gap(self, group: Group, baseline: str) -> Estimate | None:
        """The error of `suggest` minus the rival's. On a part, its interval is over the tables."""
        if self.is_part:
            return over_tables(group.differences(SUGGEST, [baseline]))
        own, other = (ResultCell([*group.trials.get(e, {}).values()]) for e in (SUGGEST, baseline))
        return difference(self.run, [(own, other)])


def notes_on(found: list[Curves]) -> list[str]:
    """How the curves were run. What is true of them all is said once."""
    notes = {curves.title: run_note(curves.run, curves.groups) for curves in found}
    if len(shared := set(notes.values())) > 1:
        said = [f"On {title}: {note}" for title, note in notes.items()]
    else:
        said = list(shared)
    return said + [curves.size_note for curves in found if curves.size_note]


def learning_curves(run: Run) -> list[Curves]:
    """Only the tables and seeds on which `suggest` finished with every label count are used."""
    trials = defaultdict(list)
    for trial in run.trials:
        if trial.is_reported and trial.method == BLEND and trial.labels:
            name = TABLES[trial.dataset].part if trial.dataset in TABLES else trial.dataset
            trials[name].append(trial)
    names = sorted(trials, key=lambda name: PARTS.index(name) if name in PARTS else len(PARTS))
    return [curves for name in names if (curves := _curves(run, name, trials[name]))]


def _curves(run: Run, name: str, trials: list[TrialRow]) -> Curves | None:
    found: dict[int, dict[str, dict[TableAndSeed, TrialRow]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for trial in trials:
        strategy = str(trial.get("labels_chosen_by") or RANDOM)
        found[trial.labels or 0][strategy][trial.dataset, trial.seed] = trial
    own = {labels: set(entries[SUGGEST]) for labels, entries in found.items() if SUGGEST in entries}
    if not own or not (places := frozenset(set.intersection(*own.values()))):
        return None
    most = max(found)
    more = {MORE_RANDOM: found[most][RANDOM]} if most not in own else {}
    groups = []
    for labels in sorted(labels for labels in found if labels >= min(own)):
        entries = {
            entry: {place: of_entry[place] for place in places}
            for entry, of_entry in (found[labels] | more).items()
            if places <= of_entry.keys()
        }
        groups.append(Group(name, labels, entries, places))
    return Curves(run, name, groups, most if MORE_RANDOM in groups[0].trials else None)
