"""What each column of a training table is for, and finding those columns in another table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.files.source import Source, name_key, quoted
from sugar_cli.tables.values import Column


@dataclass(frozen=True)
class Columns:
    """Unless `named`, the features are known only by their order."""

    features: tuple[Column, ...]
    named: bool
    label: str | None = None
    id: str | None = None
    left_out: tuple[str, ...] = ()

    @property
    def feature_names(self) -> list[str]:
        return [column.name for column in self.features]


def match(source: Source, columns: Columns) -> tuple[list[int], int | None, int | None]:
    """The features, label and id: by name where both sides have names, and otherwise by order."""
    texts, features = (columns.label, columns.id), columns.feature_names
    if source.named and columns.named:
        label, id_column = find(source, texts)
        return require(source, features), label, id_column

    # A number is a place in a matrix, which moves when a column before it is left out.
    numbered = [name for name in texts if name and name.isdecimal()]
    named = [name for name in texts if name and name not in numbered]
    places = dict(zip(named, find(source, named), strict=True))
    others = [column for column in source.usual if column not in places.values()]
    if len(others) < len(features):
        others += [column for column in source.index if column not in places.values()]
    # Only the count can tell what is absent: nothing, the label, or the id as well.
    choices = [numbered, numbered[1:], []]
    choices = [[*kept, *columns.left_out] for kept in choices] + [[]]
    for kept in [[]] if columns.named else choices:
        if len(others) == len(features) + len(kept):
            order = sorted([*features, *kept], key=int) if kept else features
            found = dict(zip(order, others, strict=True))
            label, id_column = ((places | found).get(name or "") for name in texts)
            return [found[name] for name in features], label, id_column
    raise SugarError(
        f"{source.title} has {len(others):,} columns, but the training table had "
        f"{len(features):,} features. An array's columns are matched by their order."
    )


def require(source: Source, names: Sequence[str]) -> list[int]:
    found = find(source, names)
    if missing := [name for name, column in zip(names, found, strict=True) if column is None]:
        present = quoted([name for name in source.names if name], most=20)
        if not source.named:
            vectors = quoted(source.names[len(source.usual) :]) or "none"
            present = f"numbered 1 to {len(source.usual)}; arrays with a value a row: {vectors}"
        raise SugarError(
            f"{source.title} has no column {quoted(missing)}. Its columns are {present}."
        )
    return [column for column in found if column is not None]


def find(source: Source, names: Sequence[str | None]) -> list[int | None]:
    places = defaultdict(list)
    for column, name in enumerate(source.names):
        if name:
            places[name_key(name)].append(column)
    matches = [places[name_key(name or "")] for name in names]
    if twice := [found for found in matches if len(found) > 1]:
        first, second, *_ = twice[0]
        raise SugarError(
            f"{source.title}: columns {first + 1} and {second + 1} are both named "
            f"{in_quotes(source.names[first])} (letter case and spacing do not count). Rename one."
        )
    return [found[0] if found else None for found in matches]
