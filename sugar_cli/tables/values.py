"""A table's rows once they are read: a kind for each column, and a value for each cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sugar_cli.core.arrays import Floats, Integers

Kind: TypeAlias = Literal["number", "boolean", "date", "category", "text", "picture"]

LARGEST_VALUE = 1e30  # float32 holds it, and float64 its square
_BLOCK_CELLS = 1 << 20

# Chinese, Japanese and Thai put no spaces between words.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Put between the letters of other such scripts. To `words_of` it is a space.
WORD_BREAK = "\x1f"
_WORD = re.compile(f"[{UNSPACED}]|(?:[^\\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])+|[^\\w\\s!-~]")


@dataclass(frozen=True)
class UsualRange:
    """Where a column's values lay in training, too coarsely to give any of them away."""

    low: float
    high: float
    small: float  # few values but 0 were nearer to 0 than this


@dataclass(frozen=True)
class Encoder:
    """A pretrained encoder: a name on the Hugging Face hub and a commit, or a folder and a hash."""

    name: str
    revision: str


@dataclass(frozen=True)
class Column:
    """What a model remembers of a column. Older models lack the later fields.

    `revision` names the rules that its cells are read by. A stored model keeps its own, so that
    it predicts as it did. Revision 1 converts times to UTC, and takes a category as Arrow spells
    it, where 2 keeps the local hour and knows 4.0012e+12 for a code and #REF! for a gap.
    """

    name: str
    kind: Kind = "number"
    unit: str = ""  # typed beside each number, as in $5, 5% or 5 kg
    day_first: bool | None = None  # for dates that were written like 31/01/2024 or 01/31/2024
    revision: int = 1
    decimal_mark: Literal[".", ","] | None = None  # if the numbers were typed with one
    percent_as_fraction: bool = False  # whether a bare 0.05 is 5%, as a workbook stores it
    duration: Literal["h:mm", "m:ss"] | None = None  # what 12:30 is, in times without dates
    in_utc: bool | None = None  # for times that named their zone
    usual: UsualRange | None = None
    encoder: Encoder | None = None  # set only in rows to train on, by `with_encoders`

    @property
    def has_words(self) -> bool:
        return self.kind in ("category", "text", "picture")


@dataclass(frozen=True)
class Values:
    """Rows that are indexed like a matrix's. Each matrix has its columns in the table's order.

    `numbers` holds numbers, booleans as 0 or 1, and dates as seconds since 1970, with NaN for a
    gap. `words` holds categories and free text in lower case, with "" for a gap. Free text may
    have a `WORD_BREAK`, which is no part of what was written. `written` holds the same cells as
    they are in the table, without the spaces around them. Read it as `raw`. For a picture,
    both have its full path.
    """

    columns: tuple[Column, ...]
    numbers: Floats
    words: NDArray[np.object_]
    written: NDArray[np.object_] | None = None  # None if `words` is all that is known

    @property
    def raw(self) -> NDArray[np.object_]:
        return self.words if self.written is None else self.written

    @classmethod
    def of(cls, x: "Values | Floats") -> "Values":
        """`x` itself, or a plain matrix as columns of numbers that are named 1, 2, 3 and so on."""
        if isinstance(x, Values):
            return x
        columns = tuple(Column(str(place + 1)) for place in range(x.shape[1]))
        return cls(columns, x, np.empty((len(x), 0), object))

    @classmethod
    def joined(cls, parts: Sequence["Values"]) -> "Values":
        if len(parts) == 1:
            return parts[0]
        numbers = np.concatenate([part.numbers for part in parts])
        words = np.concatenate([part.words for part in parts])
        return cls(parts[0].columns, numbers, words, np.concatenate([part.raw for part in parts]))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Any) -> "Values":
        return Values(self.columns, self.numbers[rows], self.words[rows], self.raw[rows])

    def of_columns(self, places: Sequence[int]) -> "Values":
        """All the rows, with only the columns at these places, which must be in rising order."""
        if len(places) == len(self.columns):
            return self
        columns = tuple(self.columns[place] for place in places)
        numbers: list[int] = []
        words: list[int] = []
        for place, column in zip(places, columns, strict=True):
            (words if column.has_words else numbers).append(self._matrix_places[place])
        texts = _columns_of(self.words, words), _columns_of(self.raw, words)
        return Values(columns, _columns_of(self.numbers, numbers), *texts)

    def with_column_from(self, place: int, rows: Integers) -> "Values":
        """A copy in which the column at `place` has the cells of these `rows`."""
        copy = Values(self.columns, self.numbers.copy(), self.words.copy(), self.raw.copy())
        index = self._matrix_places[place]
        for matrix in (copy.words, copy.raw) if self.columns[place].has_words else (copy.numbers,):
            matrix[:, index] = matrix[rows, index]
        return copy

    @cached_property
    def _matrix_places(self) -> list[int]:
        """Each column's place in `numbers` or in `words`."""
        counts = count(), count()
        return [next(counts[column.has_words]) for column in self.columns]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.columns)

    @property
    def number_columns(self) -> list[Column]:
        return [column for column in self.columns if not column.has_words]

    @property
    def word_columns(self) -> list[Column]:
        return [column for column in self.columns if column.has_words]

    def is_plain(self) -> bool:
        """Whether there are only numbers and booleans, with no gap."""
        kinds = {column.kind for column in self.columns}
        return kinds <= {"number", "boolean"} and not np.isnan(self.numbers).any()

    def gap_counts(self) -> dict[str, int]:
        """The number of gaps in each column that has any."""
        counts = [*np.isnan(self.numbers).sum(axis=0), *(self.words == "").sum(axis=0)]
        found = dict(zip([*self.number_columns, *self.word_columns], counts, strict=True))
        return {column.name: int(found[column]) for column in self.columns if found[column]}

    def rows_differ(self) -> bool:
        first = self.numbers[:1]
        same = (self.numbers == first) | (np.isnan(self.numbers) & np.isnan(first))
        return not same.all() or bool((self.words != self.words[:1]).any())


def _columns_of(matrix: NDArray[Any], places: list[int]) -> NDArray[Any]:
    """Adjacent columns are not copied."""
    if places and places[-1] - places[0] == len(places) - 1:
        return matrix[:, places[0] : places[-1] + 1]
    return matrix[:, places]


def sorted_columns(x: Floats) -> Iterator[Floats]:
    """Yield each column's values in rising order, without its gaps."""
    size = max(16, _BLOCK_CELLS // max(1, len(x)))
    for start in range(0, x.shape[1], size):
        columns = np.array(x[:, start : start + size].T, np.float64, order="C")
        columns.sort(axis=1)
        yield from (values[: values.searchsorted(np.nan)] for values in columns)


def words_of(text: str) -> list[str]:
    """The words of free text. An emoji is a word, and so is each character of Chinese."""
    return _WORD.findall(text)
