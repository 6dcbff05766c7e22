"""Numbers as people write them: with either decimal mark, thousands separators or a unit."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.tables.cells.units import Amounts
from sugar_cli.tables.cells.words import is_short, matches, with_ascii_digits
from sugar_cli.tables.files.source import Cells

_SPACES = " \u00a0\u2009\u202f"
_SEPARATORS = {".": f"[,'\u2019{_SPACES}]", ",": f"[.'\u2019{_SPACES}]"}  # by the decimal mark
_LAKHS = r"|[1-9]\d?(,\d\d)+,\d{3}(\.\d+)?"  # 12,34,567, as in India
_FORMS = {
    mark: rf"[-+]?((\d+([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
    rf"|[1-9]\d{{0,2}}({separator}\d{{3}})+([{mark}]\d+)?{_LAKHS if mark == '.' else ''})"
    for mark, separator in _SEPARATORS.items()
}
EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"  # 1,234 and 1.234
INFINITE = r"(?i)[-+]?inf(inity)?"


def stored(cells: Cells) -> Floats:
    """Numbers that the file stores as such. A duration is in seconds."""
    if pa.types.is_duration(cells.type):
        return cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def plain(text: Cells, gaps: Booleans) -> Floats | None:
    """The numbers, if every cell but the gaps is written as a program would write it."""
    text = pc.if_else(gaps, None, text) if gaps.any() else text
    try:
        stored(text[:50])  # Arrow is slow to fail on a long column
        return stored(text)
    except pa.ArrowInvalid:
        return None


def tidied(text: Cells) -> Cells:
    """With ASCII digits, and 5,00 for the 5,- of a price tag."""
    return pc.replace_substring_regex(
        with_ascii_digits(text), r"(\d[.,])[-\x{2013}\x{2014}]{1,2}(\D*)$", r"\100\2"
    )


def bare(text: Cells, unit: str) -> Cells:
    """Without `unit`, and with a plain minus for −5, (5) and 5-. Other cells stay as they are."""
    if unit:  # the commonest forms take a quicker way
        escaped = "".join(rf"\x{{{ord(letter):x}}}" for letter in unit)
        simple = matches(text, rf"{escaped} ?\d[\d.,]*|-?\d[\d.,]* ?{escaped}")
        without = pc.utf8_trim(pc.replace_substring(text, unit, "", max_replacements=1), " ")
        text = pc.if_else(simple, without, text)
    dressed = is_short(text) & ~matches(text, r"-?[\d.,]*")
    if not dressed.any():
        return text
    cells = text.filter(dressed).cast(pa.large_string())
    amounts = Amounts(cells)
    fits = amounts.are_in("") | amounts.are_in(unit)
    numbers = pc.if_else(fits, amounts.numbers, cells).cast(text.type)
    return pc.replace_with_mask(text, pa.array(dressed), numbers)


def is_number(text: Cells) -> Booleans:
    """Which `bare` cells are numbers by one decimal mark or the other."""
    return matches(text, "|".join(f"({form})" for form in (*_FORMS.values(), INFINITE)))


def mark_votes(text: Cells) -> Counter[str]:
    """For each decimal mark, how many `bare` cells are numbers by that mark alone."""
    point, comma = (matches(text, form) for form in _FORMS.values())
    return +Counter({".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())})


def parsed(text: Cells, mark: str) -> Floats:
    """`bare` cells as numbers, with NaN for any that is not one by this decimal mark."""
    valid = matches(text, _FORMS[mark])
    grouped = pc.match_substring(text, "," if mark == "." else ".").to_numpy(zero_copy_only=False)
    if (grouped & valid).any():
        # A lone 3,141 among 2.718 and 1.5 is more likely a slip than three thousand.
        fractions = pc.match_substring(text, mark).to_numpy(zero_copy_only=False)
        if (fractions & valid).sum() > 2 * grouped.sum() and not (fractions & grouped).any():
            valid &= ~grouped
    digits = pc.replace_substring_regex(text, _SEPARATORS[mark], "")
    return stored(pc.if_else(valid, pc.replace_substring(digits, ",", "."), None))
