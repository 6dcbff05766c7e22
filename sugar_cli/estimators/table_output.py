"""What `sugar predict` and `sugar encode` write: CSV, a block of rows at a time."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import SimpleNamespace

from sugar_cli.core.arrays import Floats
from sugar_cli.core.spreadsheet import guard
from sugar_cli.estimators.model_file import TableModel
from sugar_cli.methods.nn.batches import blocks
from sugar_cli.tables.reader import Stream


def is_output_name(name: str) -> bool:
    return bool(re.fullmatch(r"prediction|probability_.+|feature_\d+", name.strip().lower()))


def predictions(saved: TableModel, table: Stream) -> Iterator[bytes]:
    classes = [guard(name) for name in saved.classes]

    def cells(x: Floats) -> Iterator[list[str]]:
        probabilities = saved.model.probabilities(x)
        for best, numbers in zip(probabilities.argmax(axis=1), _text(probabilities), strict=True):
            yield [classes[best], *numbers]

    return _csv(table, ["prediction", *(f"probability_{name}" for name in saved.classes)], cells)


def features(saved: TableModel, table: Stream) -> Iterator[bytes]:
    names = [f"feature_{unit + 1}" for unit in range(saved.model.code_size)]
    return _csv(table, names, lambda x: _text(saved.model.encode(x)))


def _csv(
    table: Stream, names: list[str], cells: Callable[[Floats], Iterable[list[str]]]
) -> Iterator[bytes]:
    yield _lines([[guard(table.id_name), *names] if table.id_name else names])
    for block in table:
        for part in blocks(len(block.x)):
            rows = cells(block.x[part])
            if table.id_name:
                ids = block.texts[0][part]
                rows = ([guard(name), *row] for name, row in zip(ids, rows, strict=True))
            yield _lines(rows)


def _text(numbers: Floats) -> Iterator[list[str]]:
    pattern = " ".join(["%.7g"] * numbers.shape[1])  # one call a row is far faster than one a cell
    return ((pattern % tuple(row)).split() for row in numbers.tolist())


def _lines(rows: Iterable[Sequence[str]]) -> bytes:
    lines: list[str] = []
    # Told to end lines with LF, csv would leave a cell with a CR in it unquoted.
    csv.writer(SimpleNamespace(write=lines.append)).writerows(rows)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines).encode()
