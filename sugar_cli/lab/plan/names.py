"""Checking that every name in a spec means something, in all of its profiles."""

from collections.abc import Iterable

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.lab.data.catalogue import CATALOGUE
from sugar_cli.lab.plan.pipelines import PipelineFactory
from sugar_cli.lab.plan.spec import MethodScope, Scope, SpecPart, parts_of
from sugar_cli.lab.plan.spec_file import SpecFile
from sugar_cli.lab.protocol.settings import PROTOCOL_SETTINGS
from sugar_cli.lab.protocol.source import DataSource
from sugar_cli.lab.store.declaration import TableDeclaration
from sugar_cli.lab.store.trials_csv import COLUMNS, METRIC, setting_column


def load_methods(file: SpecFile) -> list[PipelineFactory]:
    """A pipeline factory for each entry. This runs the code of a user's method."""
    found: dict[str, PipelineFactory] = {}
    for index, entry in enumerate(file.spec.methods):
        if entry.method not in found:
            written_in = file.base if file.base and file.is_inherited(index) else file
            try:
                found[entry.method] = PipelineFactory(entry.method, written_in.path.parent)
            except SugarError as error:
                raise file.mistake(f"{file.entry_place(index)}.method", str(error)) from error
    return [found[entry.method] for entry in file.spec.methods]


def check_names(file: SpecFile, factories: list[PipelineFactory]) -> None:
    spec = file.spec
    labels = {entry.label for entry in spec.methods}
    if taken := sorted(spec.data.keys() & CATALOGUE.keys()):
        raise file.mistake(f"data.{taken[0]}", "a built-in data set has this name. Choose another.")
    _check_scope(file, spec, "", factories)
    for index, (entry, factory) in enumerate(zip(spec.methods, factories, strict=True)):
        _check_scope(file, entry, f"{file.entry_place(index)}.", [factory])
        if entry.selection_from:
            _check_entry(
                file, f"{file.entry_place(index)}.selection_from", entry.selection_from, labels
            )
    if spec.table:
        _check_table(file, spec.table, factories)
    for name, profile in spec.profiles.items():
        if name.endswith("-modified"):
            raise file.mistake(f"profiles.{name}", "`-modified` is the mark of --set. Rename it.")
        _check_scope(file, profile, f"profiles.{name}.", factories)
        for key, scope in profile.methods.items():
            place = f"profiles.{name}.methods.{key}"
            _check_entry(file, place, key, labels | {entry.shown_name for entry in spec.methods})
            covered = [
                factory
                for entry, factory in zip(spec.methods, factories, strict=True)
                if key in (entry.shown_name, entry.label)
            ]
            _check_scope(file, scope, f"{place}.", covered)


def setting_names(factories: Iterable[PipelineFactory]) -> set[str]:
    return {name for factory in factories for name in factory.setting_names}


def _check_entry(file: SpecFile, place: str, label: str, known: set[str]) -> None:
    if label not in known:
        raise file.mistake(place, f"no entry is called '{label}'. {suggestion(label, known)}")


def _check_table(file: SpecFile, table: TableDeclaration, factories: list[PipelineFactory]) -> None:
    if table.baseline:
        known = {name for entry in file.spec.methods for name in (entry.label, entry.shown_name)}
        _check_entry(file, "table.baseline", table.baseline, known)
    columns = {*COLUMNS, *map(setting_column, setting_names(factories))}
    for key, names in ("rows", table.rows), ("columns", table.columns):
        for name in names:
            if name not in columns and not name.startswith(METRIC):
                cause = f"trials.csv will have no column '{name}'. {suggestion(name, columns)}"
                raise file.mistake(f"table.{key}", cause)


def _check_scope(
    file: SpecFile, scope: Scope | MethodScope, start: str, factories: list[PipelineFactory]
) -> None:
    for key in ("datasets", "per_dataset"):
        for dataset in getattr(scope, key) or ():
            try:
                DataSource.check_name(dataset, file.spec.data)
            except SugarError as error:
                raise file.mistake(start + key, str(error)) from error
    for _, place, part in parts_of(scope, start):
        _check_part(file, part, place, factories)
    for origin, part in getattr(scope, "per_origin", {}).items():
        _check_part(file, part, f"{start}per_origin.{origin}.", factories)


def _check_part(
    file: SpecFile, part: SpecPart, place: str, factories: list[PipelineFactory]
) -> None:
    def require(key: str, names: Iterable[str], known: set[str], owner: str) -> None:
        if unknown := sorted(set(names) - known):
            cause = f"{owner} such setting. {suggestion(unknown[0], known)}"
            raise file.mistake(f"{place}{key}.{unknown[0]}", cause)

    owner = "the method has no" if len(factories) == 1 else "no method has any"
    require("settings", part.settings, setting_names(factories), owner)
    require("sweep", part.sweep, setting_names(factories), owner)
    if both := sorted(part.settings.keys() & part.sweep.keys()):
        raise file.mistake(f"{place}sweep.{both[0]}", "it is in `settings` too. Keep one.")
    for number, search_round in enumerate(getattr(part, "search", None) or ()):
        key = f"search[{number}].{search_round.kind}"
        if protocol := sorted(search_round.names & PROTOCOL_SETTINGS):
            raise file.mistake(f"{place}{key}.{protocol[0]}", "it can be swept, but not searched.")
        for factory in factories:
            require(key, search_round.names, factory.setting_names, "the method has no")
