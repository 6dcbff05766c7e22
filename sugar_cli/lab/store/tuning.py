"""tuning.json: the results whose settings were not selected on their own data.

A run writes it beside trials.csv, so that a report can say so under the table.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from sugar_cli.core.dataset import Origin
from sugar_cli.lab.store.declaration import read_keys, write_keys

FILE_NAME = "tuning.json"


class SelectedOn(BaseModel):
    """The data on which a search chose the settings."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    dataset: str
    origin: Origin

    def __str__(self) -> str:
        return f"{self.dataset} ({self.origin})"


class TuningCaveat(BaseModel):
    """One method on one data set. `method` is an entry's name, or `name/variant`.

    Its settings are those selected on `borrowed_from`. If that is None, they are untuned.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    profile: str
    method: str
    dataset: str
    borrowed_from: SelectedOn | None = None


def write_caveats(experiment_folder: Path, caveats: Iterable[TuningCaveat]) -> None:
    """With no caveats, there is no file."""
    listed = [caveat.model_dump() for caveat in caveats]
    write_keys(experiment_folder / FILE_NAME, {"gaps": listed} if listed else None)


def read_caveats(experiment_folder: Path, profile: str) -> list[TuningCaveat]:
    caveats = read_keys(
        experiment_folder / FILE_NAME,
        lambda keys: [TuningCaveat.model_validate(caveat) for caveat in keys["gaps"]],
    )
    return [caveat for caveat in caveats or () if caveat.profile == profile]


def describe_caveats(caveats: Iterable[TuningCaveat]) -> list[str]:
    """One sentence for the untuned results, and one for each source of borrowed settings."""
    by_source: dict[SelectedOn | None, list[tuple[str, str]]] = defaultdict(list)
    for caveat in caveats:
        by_source[caveat.borrowed_from].append((caveat.method, caveat.dataset))
    return [
        f"Settings selected on {source} were borrowed for {list_methods(found)}."
        if source
        else f"Settings are untuned for {list_methods(found)}."
        for source, found in by_source.items()
    ]


def list_methods(methods_and_datasets: Iterable[tuple[str, str]]) -> str:
    """Such as "nnet, rbm on convex, mnist-rot; gsm on convex"."""
    methods_on: dict[str, set[str]] = defaultdict(set)
    for method, dataset in methods_and_datasets:
        methods_on[dataset].add(method)
    datasets_of: dict[str, list[str]] = defaultdict(list)
    for dataset, methods in methods_on.items():
        datasets_of[", ".join(sorted(methods))].append(dataset)
    return "; ".join(f"{methods} on {', '.join(names)}" for methods, names in datasets_of.items())
