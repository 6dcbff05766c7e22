"""A user's table: choosing its columns, and reading it whole or a block at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.tables.arrays import ArraySource
from sugar_cli.tables.source import Block, Source, name_key, quoted
from sugar_cli.tables.text import TextSource

MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000


@dataclass(frozen=True)
class Columns:
    """What each column is for. Unless `named`, the features are known only by their order."""

    features: tuple[str, ...]
    named: bool
    label: str | None = None
    id: str | None = None


@dataclass(frozen=True)
class Table:
    """`texts` has the cells of the text columns, by their use: "label", "id" or another."""

    source: Source
    columns: Columns
    x: Floats
    texts: dict[str, list[str]]
    places: Integers

    def where(self, row: int) -> str:
        return f"{self.source.path}, {self.source.place} {self.places[row]}"

    def doubts(self) -> list[str]:
        """What may not have been meant as data. It is still taken as such."""
        x, doubts = self.x, list(self.source.remarks)
        if len(x) <= 5:
            return doubts
        if x[-1].any() and np.allclose(x[-1], x[:-1].sum(axis=0)):
            doubts.append(
                f"{self.where(-1)} is the sum of the rows above it. If it is a total, delete it."
            )
        # In a table that is sorted by class, a row's number gives its label away.
        for column in np.flatnonzero(x[-1] - x[0] == len(x) - 1):
            if (np.diff(x[:, column]) == 1).all():
                doubts.append(
                    f"The column {self.columns.features[column]!r} of {self.source.path} counts "
                    "the rows, and as a feature it can make the error look too low. Make it the "
                    "id, or delete it."
                )
        return doubts


def open_source(path: Path, expected: Collection[str]) -> Source:
    if not path.is_file():
        raise SugarError(
            f"{path} {'is not a regular file' if path.exists() else 'does not exist'}."
        )
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip"):
        raise SugarError(f"{path}: {suffix} files cannot be read. Use CSV, TSV, .npy or .npz.")
    source = ArraySource(path) if suffix in (".npy", ".npz") else TextSource(path, expected)
    if len(source.usual) > MAX_COLUMNS:
        raise SugarError(f"{path} has more columns than the limit of {MAX_COLUMNS:,}.")
    return source


def read_table(path: Path, like: Columns | None = None, **uses: str | None) -> Table:
    """`uses` name text columns, as in `label="kind"`. The features are the rest, or `like`'s."""
    wanted = {use: name for use, name in uses.items() if name is not None}
    source = open_source(path, [*wanted.values(), *(like.features if like and like.named else ())])
    texts = dict(zip(wanted, _require(source, list(wanted.values())), strict=True))
    if len(set(texts.values())) < len(texts):
        raise SugarError(f"The {' and the '.join(texts)} must be different columns of {path}.")
    if like:
        features = _match(source, like)[0]
        if set(features) & set(texts.values()):
            raise SugarError(f"{path} must have the columns of the training table, in order.")
    else:
        features = [column for column in source.usual if column not in texts.values()]
        _find(source, [source.names[column] for column in features])  # each name comes once
    if not features:
        raise SugarError(f"{path} has no column of numbers to learn from.")

    most = min(MAX_ROWS, MAX_CELLS // len(features))
    if source.count_rows(most) > most:
        raise SugarError(
            f"{path} has more than {most:,} rows. Training has a limit of {MAX_ROWS:,} rows and "
            f"{MAX_CELLS:,} values: train on a sample, and predict the rest."
        )
    blocks = list(_blocks(source, features, list(texts.values())))
    names = {use: source.names[column] for use, column in texts.items()}
    feature_names = tuple(source.names[column] for column in features)
    return Table(
        source,
        Columns(feature_names, source.named, names.get("label"), names.get("id")),
        np.concatenate([block.x for block in blocks]),
        {use: [cell for b in blocks for cell in b.texts[i]] for i, use in enumerate(texts)},
        np.concatenate([block.places for block in blocks]),
    )


class Stream:
    """A table of any length, with the features of `columns`. A block's one text is its ids."""

    def __init__(self, path: Path, columns: Columns) -> None:
        known = [*columns.features, columns.label, columns.id] if columns.named else []
        self._source = source = open_source(path, list(filter(None, known)))
        self._features, label, id_column = _match(source, columns)
        self._ids = [] if id_column is None else [id_column]
        self.id_name = columns.id if self._ids else None
        used = {*self._features, label, id_column}
        self.unused = [source.names[column] for column in source.usual if column not in used]

    def __iter__(self) -> Iterator[Block]:
        return _blocks(self._source, self._features, self._ids)


def _blocks(source: Source, features: list[int], texts: list[int]) -> Iterator[Block]:
    empty = True
    for block in source.blocks(features, texts):
        empty = False
        yield block
    if empty:
        raise SugarError(f"{source.path} has no rows of data.")


def _match(source: Source, columns: Columns) -> tuple[list[int], int | None, int | None]:
    """The features, label and id: by name where both sides have names, and otherwise by order."""
    texts = columns.label, columns.id
    if source.named and columns.named:
        label, id_column = _find(source, texts)
        return _require(source, columns.features), label, id_column

    # A number is a place in a matrix, which moves when a column before it is left out.
    numbered = [name for name in texts if name and name.isdecimal()]
    named = [name for name in texts if name and name not in numbered]
    places = dict(zip(named, _find(source, named), strict=True))
    others = [column for column in source.usual if column not in places.values()]
    # Only the count can tell what is left out: nothing, the label, or the id as well.
    for kept in [[]] if columns.named else [numbered, numbered[1:], []]:
        if len(others) == len(columns.features) + len(kept):
            order = sorted([*columns.features, *kept], key=int) if kept else columns.features
            found = dict(zip(order, others, strict=True))
            label, id_column = ((places | found).get(name or "") for name in texts)
            return [found[name] for name in columns.features], label, id_column
    raise SugarError(
        f"{source.path} has {len(others):,} columns, but the training table had "
        f"{len(columns.features):,} features. An array's columns are matched by their order."
    )


def _require(source: Source, names: Sequence[str]) -> list[int]:
    found = _find(source, names)
    if missing := [name for name, column in zip(names, found, strict=True) if column is None]:
        present = quoted([name for name in source.names if name], most=20)
        if not source.named:
            vectors = quoted(source.names[len(source.usual) :]) or "none"
            present = f"numbered 1 to {len(source.usual)}; arrays with a value a row: {vectors}"
        raise SugarError(
            f"{source.path} has no column {quoted(missing)}. Its columns are {present}."
        )
    return [column for column in found if column is not None]


def _find(source: Source, names: Sequence[str | None]) -> list[int | None]:
    places = defaultdict(list)
    for column, name in enumerate(source.names):
        if name:
            places[name_key(name)].append(column)
    matches = [places[name_key(name or "")] for name in names]
    for first, second, *_ in (match for match in matches if len(match) > 1):
        raise SugarError(
            f"{source.path}: columns {first + 1} and {second + 1} are both named "
            f"{source.names[first]!r:.60} (letter case and spacing do not count). Rename one."
        )
    return [match[0] if match else None for match in matches]
