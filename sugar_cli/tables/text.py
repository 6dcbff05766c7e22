"""CSV and TSV files. Lines are numbered as a spreadsheet numbers its rows."""

import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.tables import layout
from sugar_cli.tables.scaling import LARGEST_VALUE
from sugar_cli.tables.source import BLOCK_CELLS, Block, Source, name_key

_MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "-", "#n/a"}


def frames(path: Path, separator: str, width: int, skip: int, **options: Any) -> Iterator[Any]:
    """The lines after the first `skip`, a few at a time, with their numbers for an index."""
    try:
        with layout.open_text(path) as file:
            # pandas' own `skiprows` counts CR line ends and quotes in another way, and loses rows.
            list(islice(layout.records(file, separator), skip))
            reader = pd.read_csv(
                file,
                sep=separator,
                header=None,
                names=range(width),
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                chunksize=int(np.clip(BLOCK_CELLS // width, 500, 50_000)),
                low_memory=False,
                **options,
            )
            while (frame := _next_frame(reader)) is not None:
                yield frame.set_axis(frame.index + skip + 1)
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw", str(error)):
            raise _too_many_cells(path, skip + int(found[1])) from error
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise SugarError(
                f"{path}, line {skip + int(found[1]) + 1}: a quote is never closed."
            ) from error
        raise SugarError(f"{path} cannot be read as a table: {str(error).strip()}") from error


def _next_frame(reader: Any) -> Any:
    with warnings.catch_warnings():
        # pandas drops surplus cells from a block's first line. The spare column catches those.
        warnings.simplefilter("ignore", pd.errors.ParserWarning)
        return next(reader, None)


def _too_many_cells(path: Path, line: int) -> SugarError:
    return SugarError(
        f"{path}, line {line} has more cells than the header has names. Name every column, and "
        "put quotes around a cell that holds the separator."
    )


def text_cells(column: Any) -> list[str]:
    return [cell.strip() for cell in column.fillna("").tolist()]


class TextSource(Source):
    """`expected` are names that the header probably has, which helps to find it."""

    named = True
    place = "line"

    def __init__(self, path: Path, expected: Collection[str]) -> None:
        self.path = path
        self.separator, rows = layout.sample(path, expected)
        self.header_line = layout.header_place(rows, expected) + 1
        header, below = rows[self.header_line - 1], rows[self.header_line :]
        self.usual = [column for column, name in enumerate(header) if name]
        self.names = header[: self.usual[-1] + 1]
        self.width = max(map(len, [header, *below])) + 1  # one spare, to notice surplus cells
        self._check_header(expected)
        self.remarks = tuple(
            f"Column {column + 1} of {path} has no name, so it is left out."
            for column, name in enumerate(self.names)
            if not name and any(any(row[column : column + 1]) for row in below)
        )

    def _check_header(self, expected: Collection[str]) -> None:
        names = [self.names[column] for column in self.usual]
        keys = set(map(name_key, expected))
        if layout.has_word_of(names, keys) or layout.is_count(names):
            return
        if 2 * sum(layout.is_number(name) and name not in expected for name in names) > len(names):
            raise SugarError(
                f"{self.path}, line {self.header_line} has numbers where the names of the columns "
                "should be. Add a header line, with a word for each column."
            )

    def count_rows(self, most: int) -> int:
        with layout.open_text(self.path) as file:
            below = islice(file, self.header_line, None)
            filled = (line for line in below if line.strip(self.separator + " \r\n"))
            return sum(1 for _ in islice(filled, most + 1))

    def blocks(self, features: Sequence[int], texts: Sequence[int]) -> Iterator[Block]:
        mark = self._decimal_mark(features)
        others = sorted(set(range(self.width)) - set(features))
        kinds = dict.fromkeys(others, str)
        for frame in frames(
            self.path, self.separator, self.width, self.header_line, decimal=mark, dtype=kinds
        ):
            x, written = _numbers(frame[list(features)], mark)
            cells = {column: np.array(text_cells(frame[column]), object) for column in others}
            surplus = np.zeros(len(frame), bool)
            for column in others:
                self._check_quotes(frame[column], len(features))
                written |= cells[column] != ""
                surplus |= (cells[column] != "") & (column >= len(self.names))
            if surplus.any():
                raise _too_many_cells(self.path, frame.index[surplus.argmax()])
            wrong = ~(np.abs(x) <= LARGEST_VALUE) & written[:, None]
            if wrong.any():
                row, place = np.argwhere(wrong)[0]
                throughout = bool(wrong[written, place].all())
                raise self._not_a_number(frame.index[row], features[place], mark, throughout)
            if written.any():
                kept = [cells[column][written].tolist() for column in texts]
                yield Block(x[written], kept, frame.index.to_numpy()[written])

    def _check_quotes(self, column: Any, feature_count: int) -> None:
        """Two stray quotes, such as ditto marks, make one cell of all the rows between them."""
        for line, cell in zip(column.index, column.fillna("").tolist(), strict=True):
            if "\n" not in cell and "\r" not in cell:
                continue
            parts = re.split(f"[{self.separator}\r\n]", cell)
            numbers = sum(layout.is_number(part.strip()) for part in parts)
            if len(parts) > len(self.names) and numbers >= feature_count:
                raise SugarError(
                    f"{self.path}, line {line}: a quote is only closed on a later line, so that "
                    "rows become part of one cell. Remove it."
                )

    def _decimal_mark(self, features: Sequence[int]) -> str:
        # Between commas a decimal comma is rare, and not worth a walk through a file of integers.
        stop = layout.SAMPLE_LINES if self.separator == "," else None
        with layout.open_text(self.path) as file:
            lines = enumerate(layout.records(file, self.separator), 1)
            below = islice(lines, self.header_line, stop)
            return layout.decimal_mark(self.path, self.separator, below, features)

    def _not_a_number(self, line: int, column: int, mark: str, throughout: bool) -> SugarError:
        with layout.open_text(self.path) as file:  # for the cell as it was typed
            row = next(islice(layout.records(file, self.separator), line - 1, None), [])
        cell = "".join(row[column : column + 1])
        if cell.casefold() in _MISSING:
            cause = f"the value is missing{f' ({cell!r})' if cell else ''}. "
            cause += "Fill it in, or delete the row or the column."
        elif re.fullmatch(r"[-+]?(inf(inity)?|[\d.,]+e\+?\d+|\d{31,})", cell, re.IGNORECASE):
            cause = f"{cell!r:.60} is past the limit of ±{LARGEST_VALUE:g}. Correct it."
        elif re.fullmatch(r"[-+]?\d[\d.,'\s]*", cell) and not cell.isdecimal():
            cause = (
                f"{cell!r:.60} is not a number with the file's decimal mark, {mark!r}. "
                "Use one mark throughout, and no thousands separators."
            )
        else:
            cause = f"{cell!r:.60} is not a number. " + (
                "Write the column as numbers, delete it, or train with it as --label or --id."
                if throughout
                else "Correct it, or delete the row."
            )
        return SugarError(f"{self.path}, line {line}, column {self.names[column]!r:.60}: {cause}")


def _numbers(frame: Any, mark: str) -> tuple[Floats, Booleans]:
    """The cells, with NaN for any that is not a number, and which rows hold anything at all."""
    written = np.zeros(len(frame), bool)
    for column, kind in frame.dtypes.items():
        if kind.kind not in "fiu":  # some cell has stopped pandas: often only one of spaces
            cells = frame[column].astype("string").fillna("").str.strip()
            written |= (cells != "").to_numpy(bool)
            if mark == ",":
                cells = cells.str.translate(str.maketrans(",.", ".,"))
            frame = frame.copy(deep=False)
            frame[column] = pd.to_numeric(cells.astype(object), errors="coerce").astype(np.float64)
    x = frame.to_numpy(np.float64)
    return x, written | ~np.isnan(x).all(axis=1)
