"""Features for a column of categories or of free text."""

import zlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sugar_cli.core.arrays import Floats
from sugar_cli.tables.values import words_of

OWN_FEATURES = {"category": 100, "text": 200}
SHARED_FEATURES = 64
MAX_TERMS = 10_000
_MOST_TEXTS = 100_000  # to count terms in
_TEXT_LENGTH = 2.0  # the usual Euclidean length of a text's features


@dataclass(frozen=True)
class Vocabulary:
    """The terms of one column, the most frequent first. A gap is the term "".

    A category is one term. A text's terms are its words and its pairs of adjacent words. The
    first `own` terms have a feature each (one-hot encoding). Each later term is hashed to two of
    `shared` features, which bounds the width. A term that is not listed adds nothing.
    """

    kind: Literal["category", "text"]
    terms: tuple[str, ...]
    own: int
    shared: int
    weight: float = 1.0

    def __post_init__(self) -> None:
        hashed = len(self.terms) - self.own
        fits = self.own >= 0 and hashed >= 0 and bool(hashed) == bool(self.shared)
        if not (fits and 0 <= self.shared <= MAX_TERMS and 0 < self.weight <= 1):
            raise ValueError("the vocabulary does not fit its terms")  # as in a damaged model file

    @classmethod
    def learn(cls, cells: NDArray[np.object_], is_text: bool) -> "Vocabulary":
        if not is_text:
            return cls._of("category", Counter(cells.tolist()), 1.0)
        sample = cells[:: 1 + len(cells) // _MOST_TEXTS]
        counts = Counter(term for cell in sample for term in _terms(cell))
        # A word of one text cannot link it to another, and a word of all tells none apart.
        useful = Counter({term: n for term, n in counts.items() if 1 < n < len(sample)})
        usual = sum(n for _, n in useful.most_common(OWN_FEATURES["text"])) / len(sample)
        return cls._of("text", useful, min(1.0, _TEXT_LENGTH / max(1.0, usual) ** 0.5))

    @classmethod
    def _of(
        cls, kind: Literal["category", "text"], counts: Counter[str], weight: float
    ) -> "Vocabulary":
        terms = sorted(counts, key=lambda term: (-counts[term], term))[:MAX_TERMS]
        own = min(len(terms), OWN_FEATURES[kind])
        return cls(kind, tuple(terms), own, SHARED_FEATURES if terms[own:] else 0, weight)

    @property
    def width(self) -> int:
        return self.own + self.shared

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms)}

    @cached_property
    def _features(self) -> NDArray[np.int64]:
        """The two features of each term. Unlike `hash`, a CRC is the same in every process."""
        hashes = np.array([zlib.crc32(term.encode()) for term in self.terms[self.own :]], np.int64)
        hashed = np.column_stack((hashes, hashes >> 16)) % max(1, self.shared)
        return np.concatenate((np.arange(self.own).repeat(2).reshape(-1, 2), self.own + hashed))

    def __call__(self, cells: NDArray[np.object_]) -> Floats:
        known = self._numbers
        if self.kind == "category":
            terms = np.array([known.get(cell, -1) for cell in cells.tolist()], np.int64)
            rows = np.flatnonzero(terms >= 0)
            terms = terms[rows]
        else:
            found = [[known[t] for t in _terms(cell) if t in known] for cell in cells.tolist()]
            rows = np.repeat(np.arange(len(cells)), list(map(len, found)))
            terms = np.array([term for row in found for term in row], np.int64)
        # In a text, the many rare terms are not to drown out the common ones.
        hashed = 0.5**0.5 if self.kind == "category" else 0.25
        x = np.zeros((len(cells), self.width), np.float32)
        amounts = self.weight * np.where(terms < self.own, 1, hashed)
        x[rows[:, None], self._features[terms]] = amounts[:, None]
        return x

    def unknown(self, cells: NDArray[np.object_]) -> set[str]:
        """The categories among `cells` that are not listed. A text is expected to be new."""
        found = set(cells.tolist())
        return (found if self.kind == "category" else found & {""}) - self._numbers.keys()


def _terms(text: str) -> set[str]:
    words = words_of(text)
    return {*words, *map(" ".join, pairwise(words))} if text else {""}
