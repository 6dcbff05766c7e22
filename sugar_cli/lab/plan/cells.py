"""A cell is one reported number, with its settings, its search and its seeds."""

from dataclasses import dataclass, field
from functools import cached_property

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.data.catalogue import BenchmarkEntry
from sugar_cli.lab.data.uci_files import BENCHMARK_SETS
from sugar_cli.lab.plan.errors import SettingError
from sugar_cli.lab.plan.pipelines import PipelineFactory
from sugar_cli.lab.plan.search import Round, Values
from sugar_cli.lab.plan.spec import MethodEntry
from sugar_cli.lab.plan.spec_file import SpecFile
from sugar_cli.lab.plan.trials import Pipeline
from sugar_cli.lab.protocol.settings import ProtocolSettings
from sugar_cli.lab.store.selection import place_of
from sugar_cli.lab.store.trials_csv import as_text


@dataclass(eq=False)
class Cell:
    """One method entry on one data set, at one value of each swept setting (its `point`).

    Settings apply in this order: `shared`, the selection of `source`, `own`, this cell's stored
    selection, `overrides`, `point`, and a search's candidate.
    """

    file: SpecFile
    entry: MethodEntry
    entry_place: str  # how a message refers to the entry
    factory: PipelineFactory
    dataset: str
    searches: bool  # whether this run does the `rounds`, or applies a stored selection
    tunable: bool = True  # false where `per_origin` rules out a search
    search_removed: bool = False  # by `search: []`, where an earlier part of the spec has one
    inherited: bool = False  # from the experiment that the spec extends
    seeds: list[int] = field(default_factory=lambda: [0])
    shared: Values = field(default_factory=dict)  # from the top of the spec
    own: Values = field(default_factory=dict)  # from the entry and from `per_origin`
    overrides: Values = field(default_factory=dict)  # from the profile and from --set
    point: Values = field(default_factory=dict)
    rounds: list[Round] = field(default_factory=list)
    finalists: int = 1
    places: dict[str, str] = field(default_factory=dict)  # where each setting was written
    source: "Cell | None" = None  # the cell that `selection_from` names
    override_error: SugarError | None = None  # why a value of --set does not suit it

    @cached_property
    def given(self) -> Values:
        return self.shared | self.own | self.overrides | self.point

    @property
    def benchmark_table(self) -> BenchmarkEntry | None:
        return None if self.dataset in self.file.spec.data else BENCHMARK_SETS.get(self.dataset)

    @property
    def searched(self) -> set[str]:
        return {name for search_round in self.rounds for name in search_round.names}

    @property
    def chosen(self) -> set[str]:
        """The settings whose values a search decides, this cell's or its source's."""
        taken = self.source.chosen - self.own.keys() if self.source else set()
        fixed = self.overrides.keys() | self.point.keys()
        return (taken - fixed) | (self.searched if self.searches else self.searched - fixed)

    @property
    def place(self) -> tuple[str, str, str]:
        return place_of(self.entry.label, self.dataset, self.point)

    def __str__(self) -> str:
        return f"{self.entry.label} on {self.dataset} {show_values(self.point)}".strip()

    def resolve(self, settings: Values, place: str = "") -> tuple[Pipeline, ProtocolSettings]:
        """Check the settings. A message blames `place` for a value that the spec did not give."""
        try:
            table = self.file.spec.data.get(self.dataset) or self.benchmark_table
            pipeline, protocol = self.factory.resolve(settings, table)
            if problem := protocol.conflict(self.dataset):
                raise SettingError(*problem)
            return pipeline, protocol
        except SettingError as error:
            name = error.name
            if name in self.given and repr(self.given[name]) == repr(settings.get(name)):
                place = self.places[name]
            place = f"{place}{name}" if name else str(self)
            raise self.file.mistake(place, str(error)) from error

    def matches(self, point: Values) -> bool:
        return all(
            name in self.given and self.given[name] == value for name, value in point.items()
        )


def show_values(values: Values) -> str:
    return " ".join(f"{name}={as_text(value) or 'null'}" for name, value in values.items())
