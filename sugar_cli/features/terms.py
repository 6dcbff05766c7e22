"""Columns of free text as TF-IDF of their words, pairs of words and runs of four characters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sugar_cli.core.arrays import FeatureKind, Floats, Integers, Rows
from sugar_cli.core.terms import with_terms
from sugar_cli.features.reader import LEAST_ROWS, Reader
from sugar_cli.features.scaling import ScalingName
from sugar_cli.features.words import Tokens, Words, tokenise
from sugar_cli.tables.values import Values

_RUN = 4  # characters, counting a space at each end of a word
_MOST_RUNS = 20_000
_MOST_TEXTS = 20_000  # to count terms in


@dataclass(frozen=True)
class Terms(Reader):
    """It adds no features, but gives the rows their sparse terms (see `core/terms.py`).

    `counts` says how many of the `rows` had each of the `words`, and then each of the `runs`. A
    term that comes t times in a text has the value (1 + ln t)(1 + ln((1 + rows) / (1 + count))).
    The words of a text are then scaled to the length √½, and so are its runs.
    """

    shares_columns = True
    gives_terms = True

    words: tuple[str, ...]
    runs: tuple[str, ...]
    counts: tuple[int, ...]
    rows: int

    def __post_init__(self) -> None:
        if len(self.counts) != len(self.words) + len(self.runs):
            raise ValueError("the counts do not fit the terms")  # as in a damaged model file

    @classmethod
    def takes(cls, column: Values) -> bool:
        return column.columns[0].kind == "text"

    @classmethod
    def learn(cls, cells: Values, scaling: ScalingName) -> Self:
        cells = cells[:: 1 + len(cells) // _MOST_TEXTS]
        words, texts = Words.learn(cells, scaling), cells.words[:, 0]
        tokens = tokenise(texts)
        every = sorted({run for word in tokens.distinct.to_pylist() for run in _runs_of(word)})
        rows_with = _rows_with(_run_counts(tokens, len(texts), _numbered(every)))
        kept = np.argsort(-rows_with, kind="stable")[:_MOST_RUNS]
        kept = kept[(rows_with[kept] >= LEAST_ROWS) & (rows_with[kept] < len(texts))]
        counts = [
            *_rows_with(_word_counts(words, texts, tokens)).tolist(),
            *rows_with[kept].tolist(),
        ]
        return cls(words.terms, tuple(every[place] for place in kept), tuple(counts), len(texts))

    @property
    def kinds(self) -> list[FeatureKind]:
        return []

    @property
    def term_count(self) -> int:
        return len(self.counts)

    def __call__(self, cells: Values) -> Floats:
        from scipy import sparse

        texts, (words, runs, rarity) = cells.words[:, 0], self._lookup
        tokens = tokenise(texts)
        counts = _word_counts(words, texts, tokens), _run_counts(tokens, len(texts), runs)
        terms = sparse.hstack(list(map(_weighted, counts, rarity)), format="csr")
        return with_terms(np.empty((len(texts), 0), np.float32), terms)

    @cached_property
    def _lookup(self) -> tuple[Words, dict[str, int], list[Floats]]:
        rarity = 1 + np.log((1 + self.rows) / (1 + np.array(self.counts)))
        words = Words(self.words, own=len(self.words), shared=0)
        return words, _numbered(self.runs), np.split(rarity, [len(self.words)])


def _runs_of(word: str) -> Iterator[str]:
    spaced = f" {word} "
    return (spaced[start : start + _RUN] for start in range(max(1, len(spaced) - _RUN + 1)))


def _numbered(terms: Sequence[str]) -> dict[str, int]:
    return {term: place for place, term in enumerate(terms)}


def _word_counts(words: Words, texts: np.ndarray, tokens: Tokens) -> Rows:
    return _counts(*words.occurrences(texts, tokens), (len(texts), len(words.terms)))


def _run_counts(tokens: Tokens, row_count: int, places: dict[str, int]) -> Rows:
    """Each distinct word is cut into runs only once."""
    names = tokens.distinct.to_pylist()
    runs = np.array([places.get(run, -1) for name in names for run in _runs_of(name)], np.int64)
    sizes = [max(1, len(name) + 3 - _RUN) for name in names]
    of_words = _counts(np.arange(len(names)).repeat(sizes), runs, (len(names), len(places)))
    return _counts(tokens.rows, tokens.words, (row_count, len(names))) @ of_words


def _counts(rows: Integers, columns: Integers, shape: tuple[int, int]) -> Rows:
    """How often each cell is named. A column of −1 names none."""
    from scipy import sparse

    named = columns >= 0
    cells = rows[named].astype(np.int32), columns[named].astype(np.int32)
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape)


def _rows_with(counts: Rows) -> Integers:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _weighted(counts: Rows, rarity: Floats) -> Rows:
    counts.sort_indices()  # or the order of a row's sums would depend on the other rows
    values = (1 + np.log(counts.data, dtype=np.float64)) * rarity[counts.indices]
    rows = np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))
    counts.data = (values / np.sqrt(2 * np.bincount(rows, values**2))[rows]).astype(np.float32)
    return counts
