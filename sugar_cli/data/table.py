"""A user's table: choosing its columns, and reading it whole or a block at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.data.table_arrays import ArraySource
from sugar_cli.data.table_source import Block, Source, name_key, quoted
from sugar_cli.data.table_text import TextSource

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
        features = _features_like(source, like)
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
        self._features = _features_like(source, columns)
        label, id_column = _find(source, [columns.label, columns.id])
        self._ids = [] if id_column is None or id_column in self._features else [id_column]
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


def _features_like(source: Source, columns: Columns) -> list[int]:
    """By name where both sides have names, and otherwise by order."""
    if source.named and columns.named:
        return _require(source, columns.features)
    texts = _find(source, [columns.label, columns.id])
    others = [column for column in source.usual if column not in texts]
    # In an array, the label's column may be there or not, and only the count can tell.
    for candidates in [others] if source.named else [others, source.usual]:
        if len(candidates) == len(columns.features):
            return candidates
    raise SugarError(
        f"{source.path} has {len(source.usual):,} columns, but the training table had "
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
