"""Cells as text: the spellings of a gap, of true and false, and of one category."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.tables.cells import scripts
from sugar_cli.tables.files.source import Cells
from sugar_cli.tables.values import Column

GAPS = frozenset({"", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "?", "#n/a", "#na", "\\n"})
# These are gaps among numbers, dates and booleans. Among categories they are values of their own.
_MORE_GAPS = {"none", "missing", "unknown", "-", "--", "\u2013", "\u2014", ".", "..", "-nan"}
_SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
# A spreadsheet's error in any language: #SPILL!, #¡VALOR!, #ДЕЛ/0! or #Н/Д. Without such
# punctuation it could be a hashtag or a colour, so the few that have none are listed.
_ERROR = (
    r"#[¡¿]?\p{Lu}[\p{Lu}\pM_./ -]*(/0)?[!?]|#\p{Lu}+[/.]\p{Lu}+\.?"
    r"|#(NV|YOK|BRAK|HIÁNYZIK|GETTING_DATA)"
)
_ZERO_DATES = {"0000-00-00", "0000-00-00 00:00:00"}
_ANY_GAP = pa.array(
    sorted(GAPS | _MORE_GAPS | _SPREADSHEET_ERRORS | _ZERO_DATES), pa.large_string()
)

# The last two pairs are Excel's, in German and French.
TRUTH_WORDS = [("false", "true"), ("no", "yes"), ("falsch", "wahr"), ("faux", "vrai")]
TRUTH_LETTERS = [("f", "t"), ("n", "y")]
TRUTH_DIGITS = [("0", "1"), ("0.0", "1.0"), ("0,0", "1,0")]
_TRUTHS = pa.array(np.ravel(TRUTH_WORDS + TRUTH_LETTERS + TRUTH_DIGITS).tolist(), pa.large_string())
_MARKS = str.maketrans("٫٬٪．，－／：", ".,%.,-/:")
_LONG_CODE = r"-?\d([.,]\d{1,20})?[eE]\+[012]?\d"  # as R and Arrow write a whole float
_ASCII_WORDS = "[!-~]+( [!-~]+)*"  # of such a cell, `_key` changes only a gap, a number or the case
_PLAIN_NUMBER = re.compile(r"(-?)0*(\d+)(?:[.,](\d*?)0*)?")


def matches(text: Cells, pattern: str) -> Booleans:
    return pc.match_substring_regex(text, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def is_short(text: Cells) -> Booleans:
    """Which cells could be a number or a date. A pattern that counts is slow to compile."""
    return pc.binary_length(text).to_numpy() <= 120


def is_ascii(text: Cells) -> bool:
    return pc.all(pc.string_is_ascii(text), min_count=0).as_py()


def is_gap(text: Cells) -> Booleans:
    """Which cells are gaps, in a column of numbers, dates or booleans."""
    listed = pc.is_in(pc.ascii_lower(text), _ANY_GAP).to_numpy(zero_copy_only=False)
    return listed | _is_error(text)


def _is_error(text: Cells) -> Booleans:
    errors = pc.starts_with(text, "#").to_numpy(zero_copy_only=False)
    if errors.any():
        errors[errors] = matches(text.filter(errors), _ERROR)
    return errors


def rewritten(text: Cells, chosen: Booleans, rewrite: Callable[[str], str]) -> Cells:
    """With the `chosen` cells rewritten, by one call for each distinct one."""
    if not chosen.any():
        return text
    coded = text.filter(chosen).dictionary_encode()
    new = pa.array(map(rewrite, coded.dictionary.to_pylist()), text.type)
    return pc.replace_with_mask(text, pa.array(chosen), new.take(coded.indices))


def with_ascii_digits(text: Cells) -> Cells:
    """For digits and their marks in Arabic, Devanagari, full width and so on."""

    def rewrite(cell: str) -> str:
        return "".join(str(unicodedata.decimal(sign, sign)) for sign in cell).translate(_MARKS)

    if is_ascii(text):
        return text
    return rewritten(text, is_short(text) & matches(text, r".*[^\P{Nd}0-9].*"), rewrite)


def truths(text: Cells) -> Floats:
    """1 for true, 0 for false, and NaN for any other cell."""
    places = pc.index_in(pc.ascii_lower(text), _TRUTHS).cast(pa.float64())
    return places.to_numpy(zero_copy_only=False) % 2


def keys_and_cells(text: Cells, column: Column) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
    """The key of each cell, and the cell itself. Equal strings are held only once.

    Cells that differ only in letter case or spacing have one key, and that of a gap is "".
    """
    coded = text.dictionary_encode()
    written = cells = coded.dictionary
    if column.revision > 1:
        cells = rewritten(cells, _is_error(cells), lambda error: "")
        cells = rewritten(cells, matches(cells, _LONG_CODE), _in_full)
    raw, lower = written.to_numpy(zero_copy_only=False), pc.ascii_lower(cells)
    odd = ~matches(cells, _ASCII_WORDS) | matches(cells, r"-?[\d.,]+")
    odd |= pc.is_in(lower, _ANY_GAP).to_numpy(zero_copy_only=False)
    lowered = pc.not_equal(lower, written).to_numpy(zero_copy_only=False) & ~odd
    keys = raw.copy()
    keys[lowered] = lower.filter(lowered).to_numpy(zero_copy_only=False)
    others = [_key(cell) for cell in cells.filter(odd).to_pylist()]
    if column.revision > 1 and column.kind == "text":
        others = scripts.with_word_breaks(others)
    keys[odd] = [cell if key == cell else key for key, cell in zip(others, raw[odd], strict=True)]
    rows = coded.indices.to_numpy()
    return keys[rows], raw[rows]


def _in_full(code: str) -> str:
    return f"{Decimal(code.replace(',', '.')):f}"


def _key(cell: str) -> str:
    key = " ".join(unicodedata.normalize("NFKC", cell).casefold().replace("\u2019", "'").split())
    # One program writes the code 7 as 7.0, and another keeps the zeros of 007.
    if len(key) < 40 and (number := _PLAIN_NUMBER.fullmatch(key)):
        return number[1] + number[2] + (f".{number[3]}" if number[3] else "")
    return "" if key in GAPS else key
