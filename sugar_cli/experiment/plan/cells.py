"""From a spec and a profile to cells. A cell is one reported number, with its search and seeds."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from pydantic import ValidationError

from sugar_cli.core.dataset import Origin
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.experiment.plan.errors import SettingError
from sugar_cli.experiment.plan.recipes import Cookbook
from sugar_cli.experiment.plan.search import Round, Values, combinations
from sugar_cli.experiment.plan.spec import (
    MethodEntry,
    MethodPart,
    MethodScope,
    OriginPart,
    Profile,
    Scope,
    SpecFile,
    SpecPart,
    parts_of,
)
from sugar_cli.experiment.plan.trials import Recipe
from sugar_cli.experiment.protocol.datasets import DataSource, Protocol
from sugar_cli.store.history import ProfileRun
from sugar_cli.store.plain_yaml import explain
from sugar_cli.store.selection import place_of
from sugar_cli.store.trials_csv import as_text

MAX_TRIALS = 100_000
SEARCH, PAPER = "search", "paper"


@dataclass(eq=False)
class Cell:
    """Settings apply in this order: `shared`, the choice of `source`, `own`, this cell's stored
    choice, `overlay`, `point`, and a search's candidate. `places` says where each was written.
    A cell has a `misfit` if a value of --set does not suit it, and then cannot be run.
    """

    file: SpecFile
    entry: MethodEntry
    cookbook: Cookbook
    dataset: str
    searches: bool
    tunable: bool = True  # false where `per_origin` rules out a search
    seeds: list[int] = field(default_factory=lambda: [0])
    shared: Values = field(default_factory=dict)
    own: Values = field(default_factory=dict)
    overlay: Values = field(default_factory=dict)
    point: Values = field(default_factory=dict)
    rounds: list[Round] = field(default_factory=list)
    places: dict[str, str] = field(default_factory=dict)
    source: "Cell | None" = None
    misfit: SugarError | None = None

    @cached_property
    def given(self) -> Values:
        return self.shared | self.own | self.overlay | self.point

    @property
    def searched(self) -> set[str]:
        return {name for part in self.rounds for name in part.names}

    @property
    def chosen(self) -> set[str]:
        """The settings whose values a search decides, this cell's or its source's."""
        taken = self.source.chosen - self.own.keys() if self.source else set()
        fixed = self.overlay.keys() | self.point.keys()
        return (taken - fixed) | (self.searched if self.searches else self.searched - fixed)

    @property
    def place(self) -> tuple[str, str, str]:
        return place_of(self.entry.label, self.dataset, self.point)

    def __str__(self) -> str:
        return f"{self.entry.label} on {self.dataset} {show_values(self.point)}".strip()

    def resolve(self, settings: Values, place: str = "") -> tuple[Recipe, Protocol]:
        """`place` is where to look for a setting that is not as the spec gives it."""
        try:
            recipe, protocol = self.cookbook.resolve(settings)
            if misfit := protocol.misfit(self.dataset):
                raise SettingError(*misfit)
            return recipe, protocol
        except SettingError as error:
            name = error.name
            if name in self.given and repr(self.given[name]) == repr(settings.get(name)):
                place = self.places[name]
            place = f"{place}{name}" if name else str(self)
            raise self.file.mistake(place, str(error)) from error

    def lies_at(self, point: Values) -> bool:
        return all(
            name in self.given and self.given[name] == value for name, value in point.items()
        )


def show_values(values: Values) -> str:
    return " ".join(f"{name}={as_text(value) or 'null'}" for name, value in values.items())


class Planner:
    """Expands one run of a spec, refusing any value that is out of range."""

    def __init__(
        self,
        file: SpecFile,
        cookbooks: list[Cookbook],
        run: ProfileRun,
        origin_of: Callable[[str], Origin | None],
    ) -> None:
        self.file, self.cookbooks, self.run = file, cookbooks, run
        self._origin_of = origin_of
        spec = file.spec
        known = {PAPER, SEARCH, *spec.profiles}
        if run.profile not in known:
            hint = suggestion(run.profile, known)
            raise file.mistake("profiles", f"there is no profile '{run.profile}'. {hint}")
        self.profile = spec.profiles.get(run.profile, Profile())
        self.searches = run.profile == SEARCH or not spec.profiles
        self.changes = _as_scope(run.changes, spec.data)
        self._trials = 0
        self._made: dict[tuple[int, str], list[Cell]] = {}

    def cells(self) -> list[Cell]:
        """Data set by data set, so that few sets are in memory at once."""
        listed = [self._datasets(index) for index in range(len(self.cookbooks))]
        cells = [
            cell
            for dataset in dict.fromkeys(name for names in listed for name in names)
            for index, names in enumerate(listed)
            if dataset in names
            for cell in self._cells(index, dataset)
        ]
        seen = set()
        for cell in cells:
            if cell.place in seen:
                cause = f"{cell} is there twice. Give one entry a `name` or a `variant`."
                raise self.file.mistake("methods", cause)
            seen.add(cell.place)
        for cell in cells:
            try:
                _check_values(cell)
            except SugarError as error:
                if not self.run.changes:
                    raise
                cell.misfit = error  # --only may leave this cell out
        return cells

    def _profile_parts(self, entry: MethodEntry) -> Iterator[tuple[MethodScope, str]]:
        for key in dict.fromkeys((entry.shown_name, entry.label)):
            if key in self.profile.methods:
                yield self.profile.methods[key], f"profiles.{self.run.profile}.methods.{key}."

    def _datasets(self, index: int) -> list[str]:
        """A list for all methods replaces the spec's, and only narrows a method's own."""
        spec = self.file.spec
        entry = spec.methods[index]
        own, names = entry.datasets is not None, spec.datasets
        if own:
            names = entry.datasets
        elif names is None and spec.data:
            names = list(spec.data)
        parts = [part for part, _ in self._profile_parts(entry)]
        scopes: list[Scope | MethodScope] = [self.profile, *parts, self.changes]
        for scope in scopes:
            if scope.datasets is not None:
                if own and isinstance(scope, Scope):
                    names = [name for name in names or () if name in scope.datasets]
                else:
                    names, own = scope.datasets, isinstance(scope, MethodScope)
        if names is None:
            raise self.file.mistake("datasets", "this key is required, here or in each method.")
        return names

    def _cells(self, index: int, dataset: str, takers: tuple[int, ...] = ()) -> list[Cell]:
        if (index, dataset) not in self._made:
            template, sweep = self._merge(index, dataset)
            searched = sum(part.size for part in template.rounds)
            each = len(template.seeds) + max(0, searched - 1)
            self._trials += each * math.prod(map(len, sweep.values()))
            if self._trials > MAX_TRIALS:
                cause = f"its sweeps, searches and seeds pass the limit of {MAX_TRIALS:,} trials."
                raise self.file.mistake(f"methods[{index}]", cause)
            cells = [replace(template, point=point) for point in combinations(sweep)]
            if template.entry.selection_from:
                self._link(cells, index, (*takers, index))
            self._made[index, dataset] = cells
        return self._made[index, dataset]

    def _merge(self, index: int, dataset: str) -> tuple[Cell, dict[str, list]]:
        """Lay the parts of the spec over one another. The last to fix or sweep a setting wins."""
        spec, cookbook = self.file.spec, self.cookbooks[index]
        cell = Cell(self.file, spec.methods[index], cookbook, dataset, self.searches)
        sweep: dict[str, list] = {}
        for part, place, values in self._parts(cell, f"methods[{index}]."):
            cell.seeds = part.seeds or cell.seeds
            for name in part.settings.keys() & cookbook.setting_names:
                values[name] = part.settings[name]
                cell.places[name] = place if part is self.changes else f"{place}settings."
                sweep.pop(name, None)
            for name in part.sweep.keys() & cookbook.setting_names:
                sweep[name], cell.places[name] = part.sweep[name], f"{place}sweep."
            if isinstance(part, MethodPart) and part.search is not None:
                cell.rounds, cell.places[""] = part.search, f"{place}search"
                cell.searches |= values is cell.overlay
            if isinstance(part, OriginPart) and part.tune is not None:
                cell.tunable = part.tune
        cell.searches &= cell.tunable
        pinned = self.changes.settings.keys()
        cell.rounds = [kept for part in cell.rounds if (kept := part.without(pinned))]
        if cell.searches and (both := sorted(cell.searched & sweep.keys())):
            raise self.file.mistake(cell.places[""], f"'{both[0]}' is both swept and searched.")
        return cell, sweep

    def _parts(self, cell: Cell, entry_place: str) -> Iterator[tuple[SpecPart, str, Values]]:
        """Each part that covers the cell, in order, with its place and where its settings go."""

        def covering(scope: Scope | MethodScope, start: str, values: Values) -> Iterator:
            for dataset, place, part in parts_of(scope, start):
                if dataset in (None, cell.dataset):
                    yield part, place, values

        spec, entry = self.file.spec, cell.entry
        yield from covering(spec, "", cell.shared)
        yield from covering(entry, entry_place, cell.own)
        for per_origin, start in (spec.per_origin, ""), (entry.per_origin, entry_place):
            if per_origin and (origin := self._origin_of(cell.dataset)) in per_origin:
                yield per_origin[origin], f"{start}per_origin.{origin}.", cell.own
        yield from covering(self.profile, f"profiles.{self.run.profile}.", cell.overlay)
        for scope, place in self._profile_parts(entry):
            yield from covering(scope, place, cell.overlay)
        yield from covering(self.changes, "--set ", cell.overlay)

    def _link(self, cells: list[Cell], index: int, takers: tuple[int, ...]) -> None:
        label, dataset = cells[0].entry.selection_from, cells[0].dataset
        place = f"methods[{index}].selection_from"
        named = [i for i, entry in enumerate(self.file.spec.methods) if entry.label == label]
        # The source need not run in this profile: its stored choice is enough.
        named = [i for i in named if dataset in self._datasets(i)] or named
        if set(named) & set(takers):
            raise self.file.mistake(place, f"'{label}' leads back to this entry.")
        offered = [cell for i in named for cell in self._cells(i, dataset, takers)]
        for cell in cells:
            cell.source = next((other for other in offered if cell.lies_at(other.point)), None)
            if not cell.source:
                axes = ", ".join(offered[0].point)
                cause = f"{label} selects for each value of {axes}, and {cell} has none of them."
                raise self.file.mistake(place, cause)


def _check_values(cell: Cell) -> None:
    settings = cell.given
    # A required setting may get its only values from the search.
    for part in reversed(cell.rounds):
        settings = next(part.examples()) | settings
    for number, part in enumerate(cell.rounds):
        for example in part.examples():
            cell.resolve(settings | example, f"{cell.places['']}[{number}].{part.kind}.")
        settings = settings | example
    if not cell.rounds:
        cell.resolve(settings)


def _as_scope(changes: Values, own_data: Collection[str]) -> Scope:
    """`--set` changes settings, and also `seeds` and `datasets`."""
    settings = dict(changes)
    lists = {name: settings.pop(name) for name in ("seeds", "datasets") if name in settings}
    try:
        scope = Scope.model_validate(lists | {"settings": settings})
    except ValidationError as error:
        raise SugarError("--set {}: {}".format(*explain(error))) from error
    for name in scope.datasets or ():
        DataSource.check_name(name, own_data)
    return scope
