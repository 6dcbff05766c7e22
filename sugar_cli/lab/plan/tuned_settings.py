"""Finding the settings that earlier searches chose for a cell."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from sugar_cli.lab.plan.cells import Cell
from sugar_cli.lab.plan.search import Values
from sugar_cli.lab.store.history import DataSummary
from sugar_cli.lab.store.selection import Choice

# These sets cannot be rebuilt, so no shipped search has seen them. Like them, mnist-back-rand has
# 10,000 training rows and a background that fills the image. On their stand-ins, it is also the
# nearest set in mean pixel value and in the rows' squared length, on which rates depend.
_MOST_SIMILAR = {
    "rectangles-images": "mnist-back-rand",
    "mnist-back-image": "mnist-back-rand",
    "mnist-rot-back-image": "mnist-back-rand",
}


class TunedSettingsLookup:
    """The choices in selection files. `datasets` describes the data that is at hand now."""

    def __init__(
        self, choices: Iterable[Choice], datasets: Mapping[str, DataSummary | None]
    ) -> None:
        self._datasets = datasets
        self._latest_first: dict[tuple[str, str], list[Choice]] = defaultdict(list)
        for choice in choices:
            self._latest_first[choice.method, choice.dataset].insert(0, choice)

    def find(self, cell: Cell) -> Choice | None:
        """The latest choice made on the cell's own data, or else one to borrow.

        Any set borrows from a version of itself that has another origin. Failing that, an
        original set borrows from the most similar set.
        """
        data = self._datasets.get(cell.dataset)
        origin = data.origin if data else None
        fitting = self._fitting(cell, cell.dataset)
        if not fitting and origin == "original" and cell.dataset in _MOST_SIMILAR:
            fitting = self._fitting(cell, _MOST_SIMILAR[cell.dataset])
        return max(
            fitting, key=lambda choice: (choice.data_origin == origin, len(choice.at)), default=None
        )

    def is_borrowed(self, cell: Cell, choice: Choice) -> bool:
        data = self._datasets.get(cell.dataset)
        other_origin = data is not None and data.origin != choice.data_origin
        return other_origin or choice.dataset != cell.dataset

    def settings(self, cell: Cell) -> Values:
        """What was chosen for the settings that the spec still searches."""
        choice = self.find(cell) if cell.rounds else None
        searched = cell.searched
        return {n: v for n, v in choice.settings.items() if n in searched} if choice else {}

    def selection(self, cell: Cell) -> Values:
        """The cell's own chosen settings, together with those that it takes from its source."""
        from_source = inherited_settings(cell, self.selection(cell.source)) if cell.source else {}
        return from_source | self.settings(cell)

    def _fitting(self, cell: Cell, dataset: str) -> list[Choice]:
        known = self._latest_first[cell.entry.label, dataset]
        return [choice for choice in known if cell.matches(choice.at)]


def inherited_settings(cell: Cell, offered: Values) -> Values:
    """What a cell takes of another's selection. Its own settings and swept values come first."""
    names = cell.factory.setting_names - cell.own.keys() - cell.point.keys()
    return {name: value for name, value in offered.items() if name in names}
