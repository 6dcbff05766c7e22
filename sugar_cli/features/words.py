"""Columns of free text, as the words and the pairs of adjacent words that each text has."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from sugar_cli.core.arrays import FeatureKind, Floats, Integers
from sugar_cli.features.reader import LEAST_ROWS
from sugar_cli.features.scaling import ScalingName
from sugar_cli.features.vocabulary import GAP, Vocabulary
from sugar_cli.tables.files.source import Cells
from sugar_cli.tables.values import Values, words_of

OWN_FEATURES = 200
_MOST_TEXTS = 100_000  # to count terms in
_TEXT_LENGTH = 2.0  # the usual Euclidean length of a text's features
_HASHED = 0.25  # the many rare terms are not to drown out the common ones
# A map of bytes that turns ASCII's punctuation into spaces.
_UNPUNCTUATED = bytes(
    32 if 32 < byte < 127 and not words_of(chr(byte)) else byte for byte in range(256)
)


class Tokens(NamedTuple):
    """For each word of each text in turn, its row and its place among the `distinct` words."""

    distinct: Cells
    rows: Integers
    words: Integers


@dataclass(frozen=True)
class Words(Vocabulary):
    """A term is a word, or two words with a space between them. A gap is one term."""

    @classmethod
    def takes(cls, column: Values) -> bool:
        return column.columns[0].kind == "text"

    @classmethod
    def learn(cls, cells: Values, scaling: ScalingName) -> Self:
        texts = cells.words[:: 1 + len(cells) // _MOST_TEXTS, 0]
        distinct, rows, words = tokenise(texts)
        names = distinct.to_pylist()
        pair_rows, pairs = _adjacent(rows, words, len(names))
        counts = {names[word]: count for word, count in _common(rows, words, len(texts))} | {
            f"{names[pair // len(names)]} {names[pair % len(names)]}": count
            for pair, count in _common(pair_rows, pairs, len(texts))
        }
        if gaps := int((texts == GAP).sum()):
            counts[GAP] = gaps
        found = cls.of(counts, OWN_FEATURES)
        usual = sum(counts[term] for term in found.terms[: found.own]) / len(texts)
        return replace(found, weight=min(1.0, _TEXT_LENGTH / max(1.0, usual) ** 0.5))

    @property
    def kinds(self) -> list[FeatureKind]:
        return ["word"] * (self.own + self.shared)

    @property
    def faint(self) -> list[range]:
        return [range(place, place + 1) for place in range(self.own + self.shared)]

    def __call__(self, cells: Values) -> Floats:
        texts = cells.words[:, 0]
        return self.flags(len(texts), *self.occurrences(texts, tokenise(texts)), _HASHED)

    def occurrences(self, texts: np.ndarray, tokens: Tokens) -> tuple[Integers, Integers]:
        """The row of each word, pair and gap of the texts, and its place in `terms`, or −1."""
        names, word_terms, known_pairs, pair_terms = self._lookup
        rows, words = tokens.rows, _places(tokens.distinct, names)[tokens.words]
        pair_rows, pairs = _adjacent(rows, words, len(word_terms))
        gaps = np.flatnonzero(texts == GAP)
        terms = (
            word_terms[words],
            pair_terms[_places(pairs, known_pairs)],
            np.full(len(gaps), self.places.get(GAP, -1)),
        )
        return np.concatenate((rows, pair_rows, gaps)), np.concatenate(terms)

    @cached_property
    def _lookup(self) -> tuple[Cells, Integers, Integers, Integers]:
        """The words of all terms, and the term of each; the pairs, and their terms.

        Both lists of terms end with −1, for all other words and pairs.
        """
        import pyarrow as pa

        split = [term.split(" ") for term in self.terms]
        names = list(dict.fromkeys(word for words in split for word in words))
        numbers, size = {name: i for i, name in enumerate(names)}, len(names) + 1
        pairs = {
            numbers[words[0]] * size + numbers[words[1]]: term
            for term, words in enumerate(split)
            if len(words) == 2
        }
        return (
            pa.array(names, pa.large_string()),
            np.array([*(self.places.get(name, -1) for name in names), -1]),
            np.array(list(pairs), np.int64),
            np.array([*pairs.values(), -1]),
        )

    def unknown(self, cells: Values) -> list[tuple[str, str]]:
        """A text is expected to be new, but a gap may not be."""
        new_gap = GAP not in self.places and (cells.words == GAP).any()
        return [(cells.columns[0].name, GAP)] if new_gap else []


def tokenise(texts: np.ndarray) -> Tokens:
    rows, words = _split(texts)
    coded = words.dictionary_encode()
    return Tokens(coded.dictionary, rows, coded.indices.to_numpy().astype(np.int64))


def _split(texts: np.ndarray) -> tuple[Integers, Cells]:
    """The row of each word of each text in turn, and the words.

    It finds the words of `words_of`, which only the texts that are not plain ASCII need to call.
    """
    import pyarrow as pa  # late, or every worker of an experiment loads Arrow
    import pyarrow.compute as pc

    cells = pa.array(texts, pa.large_string())
    letters = cells.buffers()[2].to_pybytes()
    if (np.frombuffer(letters, np.uint8) - 32 > 94).any():  # not all are printable ASCII
        spaced = [
            text if text.isascii() and text.isprintable() else " ".join(words_of(text))
            for text in texts.tolist()
        ]
        cells = pa.array(spaced, pa.large_string())
        letters = cells.buffers()[2].to_pybytes()
    buffers = [None, cells.buffers()[1], pa.py_buffer(letters.translate(_UNPUNCTUATED))]
    lists = pc.ascii_split_whitespace(pa.Array.from_buffers(cells.type, len(cells), buffers))
    rows, words = pc.list_parent_indices(lists).to_numpy(), lists.flatten()
    filled = pc.binary_length(words).to_numpy() > 0
    return (rows, words) if filled.all() else (rows[filled], words.filter(filled))


def _places(items: Cells | Integers, known: Cells | Integers) -> Integers:
    """The place of each item in `known`, or the length of `known` if it is not there."""
    import pyarrow as pa
    import pyarrow.compute as pc

    places = pc.index_in(items, pa.array(known)).fill_null(len(known))
    return places.to_numpy().astype(np.int64)


def _adjacent(rows: Integers, words: Integers, word_count: int) -> tuple[Integers, Integers]:
    """The row of each pair of adjacent words, and the pair as one number."""
    same = rows[1:] == rows[:-1]
    return rows[1:][same], (words[:-1] * word_count + words[1:])[same]


def _common(rows: Integers, terms: Integers, row_count: int) -> list[list[int]]:
    """Each term that enough rows have, with their number. A term of all rows tells none apart."""
    distinct, places = np.unique(terms, return_inverse=True)
    cells = np.sort(places * row_count + rows)
    counts = np.bincount(cells[np.diff(cells, prepend=-1) > 0] // row_count)
    return np.column_stack((distinct, counts))[
        (counts >= LEAST_ROWS) & (counts < row_count)
    ].tolist()
