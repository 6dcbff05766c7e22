"""Cells as text: the spellings of a gap, of true and false, and of one category."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.tables.files.source import Cells

GAPS = frozenset({"", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "?", "#n/a", "#na", "\\n"})
# These are gaps among numbers, dates and booleans. Among categories they are values of their own.
_MORE_GAPS = {"none", "missing", "unknown", "-", "--", "\u2013", "\u2014", ".", "..", "-nan"}
_SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
_ZERO_DATES = {"0000-00-00", "0000-00-00 00:00:00"}
_ANY_GAP = pa.array(
    sorted(GAPS | _MORE_GAPS | _SPREADSHEET_ERRORS | _ZERO_DATES), pa.large_string()
)

# The last two pairs are Excel's, in German and French.
TRUTH_WORDS = [("false", "true"), ("no", "yes"), ("falsch", "wahr"), ("faux", "vrai")]
TRUTH_LETTERS = [("f", "t"), ("n", "y")]
TRUTH_DIGITS = [("0", "1"), ("0.0", "1.0"), ("0,0", "1,0")]
_TRUTHS = pa.array(np.ravel(TRUTH_WORDS + TRUTH_LETTERS + TRUTH_DIGITS).tolist(), pa.large_string())
_PLAIN_NUMBER = re.compile(r"(-?)0*(\d+)(?:[.,](\d*?)0*)?")


def matches(text: Cells, pattern: str) -> Booleans:
    return pc.match_substring_regex(text, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def is_gap(text: Cells) -> Booleans:
    """Which cells are gaps, in a column of numbers, dates or booleans."""
    return pc.is_in(pc.ascii_lower(text), _ANY_GAP).to_numpy(zero_copy_only=False)


def truths(text: Cells) -> Floats:
    """1 for true, 0 for false, and NaN for any other cell."""
    places = pc.index_in(pc.ascii_lower(text), _TRUTHS).cast(pa.float64())
    return places.to_numpy(zero_copy_only=False) % 2


def category_keys(text: Cells) -> NDArray[np.object_]:
    """One spelling for all cells that differ only in letter case or spacing, and "" for a gap."""
    coded = text.dictionary_encode()
    keys = np.array([_key(cell) for cell in coded.dictionary.to_pylist()], object)
    return keys[coded.indices.to_numpy()]


def _key(cell: str) -> str:
    key = " ".join(unicodedata.normalize("NFKC", cell).casefold().replace("\u2019", "'").split())
    # One program writes the code 7 as 7.0, and another keeps the zeros of 007.
    if len(key) < 40 and (number := _PLAIN_NUMBER.fullmatch(key)):
        return number[1] + number[2] + (f".{number[3]}" if number[3] else "")
    return "" if key in GAPS else key
