"""What categories and free text share: a list of terms, and a flag for each term that a row has."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.features.reader import LEAST_ROWS, Reader

SHARED_FEATURES = 64
MAX_TERMS = 10_000
GAP = ""


@dataclass(frozen=True)
class Vocabulary(Reader):
    """The terms of one column, the most frequent first.

    The first `own` terms have a feature each (one-hot encoding). Each later term is hashed to two
    of `shared` features, which bounds the width. A term that is not listed adds nothing.
    """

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
    def of(cls, rows_with: Mapping[str, int], most_own: int) -> Self:
        """`rows_with` counts the rows that have each term."""
        common = [term for term, rows in rows_with.items() if rows >= LEAST_ROWS or term == GAP]
        terms = sorted(common, key=lambda term: (-rows_with[term], term))[:MAX_TERMS]
        own = min(len(terms), most_own)
        return cls(tuple(terms), own, SHARED_FEATURES if terms[own:] else 0)

    @cached_property
    def places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}

    @cached_property
    def _features(self) -> Integers:
        """The two features of each term. Unlike `hash`, a CRC is the same in every process."""
        hashes = np.array([zlib.crc32(term.encode()) for term in self.terms[self.own :]], np.int64)
        hashed = np.column_stack((hashes, hashes >> 16)) % max(1, self.shared)
        return np.concatenate((np.arange(self.own).repeat(2).reshape(-1, 2), self.own + hashed))

    def flags(self, row_count: int, rows: Integers, terms: Integers, hashed: float) -> Floats:
        """The features, if row `rows[i]` has the term at the place `terms[i]`, or −1 if unlisted.

        A shared feature has the value `hashed`, and the others have 1.
        """
        width, listed = self.own + self.shared, np.flatnonzero(terms >= 0)
        starts, terms = rows[listed] * width, terms[listed]
        x = np.zeros(row_count * width, np.float32)
        amounts = (self.weight * np.where(terms < self.own, 1, hashed)).astype(np.float32)
        for features in self._features.T:
            x[starts + features[terms]] = amounts
        return x.reshape(row_count, width)
