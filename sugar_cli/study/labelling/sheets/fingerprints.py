"""Fingerprints of names, cells and rows.

Stored sheets hold them, so nothing here may change, nor depend on how cells are parsed. They
ignore only spacing, Unicode form, the spelling of a plain number, the letter case of true and
false, and a time of midnight. `likeness` allows for more, and is free to change.
"""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sugar_cli.tables.files.source import Cells

Prints: TypeAlias = NDArray[np.uint64]

# Codes such as 007, and whole numbers too long for a float, are text.
_NUMBER = r"^-?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?$"
_DROPPED_BITS = 12  # about 12 digits remain, so that it does no harm if a spreadsheet keeps 15


def of_text(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def of_name(name: str) -> int:
    return of_text(_tidy(name).casefold())


def of_names(names: Iterable[str]) -> int:
    """It has 32 bits, and a name is added or taken away by XOR."""
    found = 0
    for name in names:
        found ^= of_name(name) >> 32
    return found


def of_cells(text: Cells) -> Prints:
    is_number = pc.match_substring_regex(text, _NUMBER)
    values = text.filter(is_number).cast(pa.float64()).to_numpy() + 0.0  # −0 becomes 0
    bits, half = values.view(np.uint64), np.uint64(1 << (_DROPPED_BITS - 1))
    rounded = (bits + half) >> np.uint64(_DROPPED_BITS) << np.uint64(_DROPPED_BITS)
    found, numbers = np.empty(len(text), np.uint64), is_number.to_numpy(zero_copy_only=False)
    found[numbers] = _mixed(np.where(values == np.floor(values), bits, rounded))
    words = text.filter(pc.invert(is_number)).to_pylist()
    found[~numbers] = np.array([of_text(_plain(word)) for word in words], np.uint64)
    return found


def of_strings(cells: Sequence[str]) -> Prints:
    return of_cells(pa.array(cells, pa.large_string()))


def in_column(name: str, cells: Prints) -> Prints:
    """What each cell adds to its row's fingerprint. That is a sum, so the order plays no part."""
    return _mixed(cells ^ np.uint64(of_name(name)))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _plain(cell: str) -> str:
    text = _tidy(cell)
    if text.lower() in ("true", "false"):
        return text.lower()
    day, time = text[:10], text[10:]
    is_midnight = time.startswith((" 00:00:00", "T00:00:00")) and not time[9:].strip(".0")
    return day if is_midnight else text


def _mixed(bits: Prints) -> Prints:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
