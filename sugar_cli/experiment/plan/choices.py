"""Applying the choices of earlier searches, and saying where they are missing or doubtful."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress

from sugar_cli.core.errors import SugarError
from sugar_cli.experiment.plan.cells import Cell
from sugar_cli.experiment.plan.search import Values
from sugar_cli.store.history import DataSummary
from sugar_cli.store.selection import Choice
from sugar_cli.store.trials_csv import as_text


class StoredChoices:
    """Of two choices for one place, the later counts."""

    def __init__(self, choices: Iterable[Choice]) -> None:
        self._known: dict[tuple[str, str], list[Choice]] = defaultdict(list)
        for choice in choices:
            self._known[choice.method, choice.dataset].insert(0, choice)

    def find(self, cell: Cell) -> Choice | None:
        known = self._known[cell.entry.label, cell.dataset]
        fitting = (choice for choice in known if cell.lies_at(choice.at))
        return max(fitting, key=lambda choice: len(choice.at), default=None)

    def settings(self, cell: Cell) -> Values:
        """What was chosen for the settings that the spec still searches."""
        choice = self.find(cell) if cell.rounds else None
        searched = cell.searched
        return {n: v for n, v in choice.settings.items() if n in searched} if choice else {}

    def passed_on(self, cell: Cell) -> Values:
        inherited = taken(cell, self.passed_on(cell.source)) if cell.source else {}
        return inherited | self.settings(cell)


def taken(cell: Cell, offered: Values) -> Values:
    """An entry's own settings and swept axes outrank the choice that it takes from another."""
    names = cell.cookbook.setting_names - cell.own.keys() - cell.point.keys()
    return {name: value for name, value in offered.items() if name in names}


def remarks(
    asked: Set[Cell], stored: StoredChoices, datasets: Mapping[str, DataSummary | None]
) -> Iterator[str]:
    """One for each kind of doubt, listing the methods and data sets that it is about."""
    doubts: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for cell in _with_sources(asked):
        if not cell.rounds or (cell.searches and cell in asked):
            continue
        choice, data = stored.find(cell), datasets[cell.dataset]
        if not choice and not cell.tunable:
            continue
        if not choice or cell.searched - choice.settings.keys():
            doubt = "no selection yet (--profile search makes one), so settings are untuned for"
        elif data and choice.data_origin != data.origin:
            doubt = f"the data is {data.origin}, but was {choice.data_origin} in the search for"
        elif _outside_its_grids(cell, choice):
            doubt = "the selection is from other grids (--profile search renews it) for"
        else:
            continue
        doubts[doubt][cell.dataset].add(cell.entry.label)
    for doubt, found in doubts.items():
        alike = defaultdict(list)
        for dataset, labels in found.items():
            alike[", ".join(sorted(labels))].append(dataset)
        listed = (f"{methods} on {', '.join(names)}" for methods, names in alike.items())
        yield f"{doubt} {'; '.join(listed)}"


def _outside_its_grids(cell: Cell, choice: Choice) -> bool:
    """Whether a chosen value is neither a candidate nor the one that the search starts from."""
    drawn = {name for part in cell.rounds if not part.grid for name in part.names}
    taken_over = cell.source.chosen if cell.source else set()
    for name in cell.searched - drawn - taken_over:
        possible = [value for part in cell.rounds for value in part.grid.get(name, ())]
        if name not in cell.rounds[0].grid:
            others = {n: choice.settings[n] for n in cell.searched - {name}} | cell.point
            with suppress(SugarError):
                possible.append(cell.resolve(others | cell.shared | cell.own)[0].settings[name])
        if as_text(choice.settings[name]) not in map(as_text, possible):
            return True
    return False


def _with_sources(cells: Iterable[Cell]) -> Iterator[Cell]:
    for cell in cells:
        yield cell
        if cell.source:
            yield from _with_sources([cell.source])
