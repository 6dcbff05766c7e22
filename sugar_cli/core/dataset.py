"""A data set: its rows, its splits and where it came from."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from sugar_cli.core.arrays import Floats, Integers

Origin: TypeAlias = Literal["original", "rebuilt", "stand-in", "user"]


@dataclass(frozen=True)
class Split:
    """Rows `x` (rows × features, float32) and their classes `y`, numbered from 0."""

    x: Floats
    y: Integers

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Integers) -> "Split":
        return Split(self.x[rows], self.y[rows])


@dataclass(frozen=True)
class Dataset:
    """`content_hash` covers every value of every split, so it can stand for them in a key.

    A transductive set has all of its rows in `train`. Its published split i labels the rows
    `labelled[i]`, and tests on the others.
    """

    name: str
    origin: Origin
    content_hash: str
    class_count: int
    train: Split
    valid: Split
    test: Split
    labelled: Integers | None = None
