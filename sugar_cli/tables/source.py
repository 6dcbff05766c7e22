"""What a user's file looks like once opened, whatever its format."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sugar_cli.core.arrays import Floats, Integers

BLOCK_CELLS = 1_000_000


@dataclass(frozen=True)
class Block:
    """Rows `x`, in float64, and a list of cells for each text column that was asked for."""

    x: Floats
    texts: list[list[str]]
    places: Integers  # the line of each row, or in an array its number from 1


class Source(ABC):
    """A file's columns. Those in `usual` are features unless they are given another use."""

    path: Path
    names: list[str]
    usual: list[int]
    named: bool  # False if the usual columns only have numbers for names
    place: str  # the word for a row's position in a message
    remarks: tuple[str, ...] = ()

    @abstractmethod
    def count_rows(self, most: int) -> int:
        """Quickly, and perhaps stopping anywhere past `most`."""

    @abstractmethod
    def blocks(self, features: Sequence[int], texts: Sequence[int]) -> Iterator[Block]:
        """Every row, a few at a time. A feature that is not a finite number is a `SugarError`."""


def name_key(name: str) -> str:
    """Names that differ only in spacing or letter case are the same name."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def quoted(names: Sequence[str], most: int = 8) -> str:
    """For a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"{name!r:.60}" for name in names[:most]) + more
