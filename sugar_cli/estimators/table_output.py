"""What `sugar predict` and `sugar encode` write: CSV, a block of rows at a time."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import TypeAlias

from sugar_cli.core.arrays import Floats
from sugar_cli.core.spreadsheet import guard
from sugar_cli.estimators.model_file import TableModel
from sugar_cli.methods.nn.batches import blocks
from sugar_cli.tables.encoding import Novelties
from sugar_cli.tables.files.source import quoted
from sugar_cli.tables.reader import Stream
from sugar_cli.tables.values import Values

Warn: TypeAlias = Callable[[str], None]


def is_output_name(name: str) -> bool:
    return bool(re.fullmatch(r"prediction|probability_.+|feature_\d+", name.strip().lower()))


def predictions(saved: TableModel, table: Stream, warn: Warn) -> Iterator[bytes]:
    classes = [guard(name) for name in saved.classes]

    def cells(x: Values) -> Iterator[list[str]]:
        probabilities = saved.model.probabilities(x)
        for best, numbers in zip(probabilities.argmax(axis=1), _text(probabilities), strict=True):
            yield [classes[best], *numbers]

    names = ["prediction", *(f"probability_{name}" for name in saved.classes)]
    return _csv(saved, table, names, cells, warn)


def features(saved: TableModel, table: Stream, warn: Warn) -> Iterator[bytes]:
    names = [f"feature_{unit + 1}" for unit in range(saved.model.code_size)]
    return _csv(saved, table, names, lambda x: _text(saved.model.encode(x)), warn)


def _csv(
    saved: TableModel,
    table: Stream,
    names: list[str],
    cells: Callable[[Values], Iterable[list[str]]],
    warn: Warn,
) -> Iterator[bytes]:
    if table.unused:
        warn(f"Columns that the model was not trained on are ignored: {quoted(table.unused)}.")
    yield csv_lines([[guard(table.id_name), *names] if table.id_name else names])
    novelties = Novelties(saved.model.encoding)
    for x, ids in table:
        novelties.add(x)
        for part in blocks(len(x)):
            rows = cells(x[part])
            if table.id_name:
                rows = ([guard(name), *row] for name, row in zip(ids[part], rows, strict=True))
            yield csv_lines(rows)
    for warning in filter(None, [*table.source.remarks, novelties.warning()]):
        warn(warning)


def _text(numbers: Floats) -> Iterator[list[str]]:
    pattern = " ".join(["%.7g"] * numbers.shape[1])  # one call a row is far faster than one a cell
    return ((pattern % tuple(row)).split() for row in numbers.tolist())


def csv_lines(rows: Iterable[Sequence[str]]) -> bytes:
    lines: list[str] = []
    # Told to end lines with LF, csv would leave a cell with a CR in it unquoted.
    csv.writer(SimpleNamespace(write=lines.append)).writerows(rows)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines).encode()
