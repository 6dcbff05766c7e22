"""Expanding a spec, in one profile, into its cells."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from pydantic import ValidationError

from sugar_cli.core.dataset import Origin
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.lab.plan.cells import Cell
from sugar_cli.lab.plan.pipelines import PipelineFactory
from sugar_cli.lab.plan.search import Values, combinations
from sugar_cli.lab.plan.spec import (
    MethodEntry,
    MethodPart,
    MethodScope,
    OriginPart,
    Profile,
    Scope,
    SpecPart,
    parts_of,
)
from sugar_cli.lab.plan.spec_file import Addition, SpecFile
from sugar_cli.lab.protocol.settings import PROTOCOL_SETTINGS
from sugar_cli.lab.protocol.source import DataSource
from sugar_cli.lab.store.history import ProfileRun
from sugar_cli.lab.store.plain_yaml import explain
from sugar_cli.methods.registry import PRESETS

MAX_TRIALS = 100_000
SEARCH, PAPER = "search", "paper"


class Planner:
    """Plans one profile of a spec, and refuses any value that is out of range.

    `factories` has one item for each entry. `origin_of` gives None for data that was never found.
    """

    def __init__(
        self,
        file: SpecFile,
        factories: list[PipelineFactory],
        run: ProfileRun,
        origin_of: Callable[[str], Origin | None],
    ) -> None:
        self.file, self.factories, self.run = file, factories, run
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

    @property
    def stores_selection(self) -> bool:
        """Only a search at full size and without --set is worth keeping."""
        searches_additions = bool(self.file.additions) and self.run.profile == PAPER
        return (self.searches or searches_additions) and not self.run.changes

    def cells(self) -> list[Cell]:
        """The cells come data set by data set, so that few sets are in memory at once."""
        listed = [self._datasets(index) for index in range(len(self.factories))]
        found: dict[tuple[str, str, str], Cell] = {}
        for dataset in dict.fromkeys(name for names in listed for name in names):
            for index, names in enumerate(listed):
                for cell in self._cells(index, dataset) if dataset in names else ():
                    # An added entry that is repeated for several peers may come to one cell.
                    if found.setdefault(cell.place, cell).entry_place != cell.entry_place:
                        cause = f"{cell} is there twice. Give one entry a `name` or a `variant`."
                        raise self.file.mistake("methods", cause)
        for cell in found.values():
            try:
                _check_values(cell)
            except SugarError as error:
                if not self.run.changes:
                    raise
                cell.override_error = error  # --only may leave this cell out
        return list(found.values())

    def _profile_scopes(self, entry: MethodEntry) -> Iterator[tuple[MethodScope, str]]:
        for key in dict.fromkeys((entry.shown_name, entry.label)):
            if key in self.profile.methods:
                yield self.profile.methods[key], f"profiles.{self.run.profile}.methods.{key}."

    def _datasets(self, index: int) -> list[str]:
        """A list for all methods replaces the spec's list, but only narrows a method's own."""
        spec = self.file.spec
        entry = spec.methods[index]
        own, names = entry.datasets is not None, spec.datasets
        if own:
            names = entry.datasets
        elif names is None and spec.data:
            names = list(spec.data)
        for_entry = [scope for scope, _ in self._profile_scopes(entry)]
        scopes: list[Scope | MethodScope] = [self.profile, *for_entry, self.changes]
        for scope in scopes:
            if scope.datasets is not None:
                if own and isinstance(scope, Scope):
                    names = [name for name in names or () if name in scope.datasets]
                else:
                    names, own = scope.datasets, isinstance(scope, MethodScope)
        if names is None:
            raise self.file.mistake("datasets", "this key is required, here or in each method.")
        return names

    def _cells(self, index: int, dataset: str, dependents: tuple[int, ...] = ()) -> list[Cell]:
        """`dependents` are the entries whose `selection_from` has led here."""
        if (index, dataset) not in self._made:
            template, sweep = self._merge(index, dataset)
            searched = sum(search_round.size for search_round in template.rounds)
            finalists = max(1, min(searched, template.finalists))
            each = finalists * len(template.seeds) + max(0, searched - finalists)
            self._trials += each * math.prod(map(len, sweep.values()))
            if self._trials > MAX_TRIALS:
                cause = f"its sweeps, searches and seeds pass the limit of {MAX_TRIALS:,} trials."
                raise self.file.mistake(template.entry_place, cause)
            cells = [replace(template, point=point) for point in combinations(sweep)]
            if template.entry.selection_from:
                self._link_to_sources(cells, (*dependents, index))
            self._made[index, dataset] = cells
        return self._made[index, dataset]

    def _merge(self, index: int, dataset: str) -> tuple[Cell, dict[str, list]]:
        """Apply the parts of the spec in turn. The last one to fix or sweep a setting wins."""
        file, factory = self.file, self.factories[index]
        addition = file.additions.get(index)
        searches = self.searches or addition is not None
        cell = Cell(
            file, file.spec.methods[index], file.entry_place(index), factory, dataset, searches
        )
        cell.inherited = file.is_inherited(index)
        sweep: dict[str, list] = {}
        for part, place, values in self._parts(cell, addition):
            cell.seeds = part.seeds or cell.seeds
            cell.finalists = part.finalists or cell.finalists
            for name in part.settings.keys() & factory.setting_names:
                values[name] = part.settings[name]
                cell.places[name] = place if part is self.changes else f"{place}settings."
                sweep.pop(name, None)
            for name in part.sweep.keys() & factory.setting_names:
                sweep[name], cell.places[name] = part.sweep[name], f"{place}sweep."
            if isinstance(part, MethodPart) and part.search is not None:
                cell.search_removed = not part.search and (cell.search_removed or bool(cell.rounds))
                cell.rounds, cell.places[""] = part.search, f"{place}search"
                cell.searches |= values is cell.overrides
            if isinstance(part, OriginPart) and part.tune is not None:
                cell.tunable = part.tune
        cell.searches &= cell.tunable
        pinned = self.changes.settings.keys()
        cell.rounds = [kept for each in cell.rounds if (kept := each.without(pinned))]
        if cell.searches and (both := sorted(cell.searched & sweep.keys())):
            raise file.mistake(cell.places[""], f"'{both[0]}' is both swept and searched.")
        return cell, sweep

    def _parts(self, cell: Cell, addition: Addition | None) -> list[tuple[SpecPart, str, Values]]:
        """Each part that covers the cell, in order, with its place and where its settings go."""
        parts: list[tuple[SpecPart, str, Values]] = []

        def add(
            scope: Scope | MethodScope, start: str, values: Values, protocol_only: bool = False
        ) -> None:
            for dataset, place, part in parts_of(scope, start):
                if dataset in (None, cell.dataset):
                    parts.append((_protocol_of(part) if protocol_only else part, place, values))

        spec, entry, entry_start = self.file.spec, cell.entry, f"{cell.entry_place}."
        shared_start = f"{self.file.base.name}'s " if self.file.base else ""
        # A user's class may have an `alpha` or a `gamma` that means something else than ours.
        foreign = addition is not None and entry.method not in PRESETS
        add(spec, shared_start, cell.shared, protocol_only=foreign)
        if addition:
            add(addition.peer, shared_start, cell.shared, protocol_only=True)
        add(entry, entry_start, cell.own)
        for per_origin, start in (spec.per_origin, shared_start), (entry.per_origin, entry_start):
            if per_origin and (origin := self._origin_of(cell.dataset)) in per_origin:
                parts.append((per_origin[origin], f"{start}per_origin.{origin}.", cell.own))
        profile_start = f"{shared_start}profiles.{self.run.profile}."
        add(self.profile, profile_start, cell.overrides, protocol_only=foreign)
        for scope, start in self._profile_scopes(addition.peer) if addition else ():
            add(scope, shared_start + start, cell.overrides, protocol_only=True)
        for scope, start in self._profile_scopes(entry):
            add(scope, start, cell.overrides)
        add(self.changes, "--set ", cell.overrides)
        return parts

    def _link_to_sources(self, cells: list[Cell], dependents: tuple[int, ...]) -> None:
        label, dataset = cells[0].entry.selection_from, cells[0].dataset
        place = f"{cells[0].entry_place}.selection_from"
        named = [i for i, entry in enumerate(self.file.spec.methods) if entry.label == label]
        # The source need not run in this profile: its stored choice is enough.
        named = [i for i in named if dataset in self._datasets(i)] or named
        if set(named) & set(dependents):
            raise self.file.mistake(place, f"'{label}' leads back to this entry.")
        offered = [cell for i in named for cell in self._cells(i, dataset, dependents)]
        for cell in cells:
            cell.source = next((other for other in offered if cell.matches(other.point)), None)
            if not cell.source:
                axes = ", ".join(offered[0].point)
                cause = f"{label} selects for each value of {axes}, and {cell} has none of them."
                raise self.file.mistake(place, cause)


def _protocol_of(part: SpecPart) -> SpecPart:
    """The seeds and protocol settings of a part, which any method can take."""
    return SpecPart(
        seeds=part.seeds,
        finalists=part.finalists,
        settings={name: part.settings[name] for name in part.settings.keys() & PROTOCOL_SETTINGS},
        sweep={name: part.sweep[name] for name in part.sweep.keys() & PROTOCOL_SETTINGS},
    )


def _check_values(cell: Cell) -> None:
    settings = cell.given
    # A required setting may get its only values from the search.
    for search_round in reversed(cell.rounds):
        settings = next(search_round.examples()) | settings
    for number, search_round in enumerate(cell.rounds):
        for example in search_round.examples():
            cell.resolve(settings | example, f"{cell.places['']}[{number}].{search_round.kind}.")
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
