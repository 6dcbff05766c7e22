"""How the names of classes are spelled: the Unicode forms of one name, and slips in typing it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

# Superscripts, subscripts and fractions are left alone, since 10² is not 102.
_MEANINGFUL = "<super>", "<sub>", "<fraction>"
_LETTERS = re.compile(r"[^\W\d_]+")
_NUMERAL = re.compile(r"[ivx]+|(.)\1*")  # such as the III of a stage, or the AAA of a rating
_SHORTEST_WORD = 3


def visible_form(name: str) -> str:
    """One form for names that differ only in Unicode's composition, widths and kinds of space."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", "".join(map(_plain, name)))
    return " ".join(name.split())


def _plain(character: str) -> str:
    if unicodedata.category(character) == "Cf":  # zero-width spaces, marks of direction
        return ""
    if unicodedata.decomposition(character).startswith(_MEANINGFUL):
        return character
    return unicodedata.normalize("NFKD", character)


def usual_spellings(cells: Iterable[str]) -> dict[str, str]:
    """For each cell, the most common one with the same `visible_form`, or "" if none is visible."""
    counts = Counter(cells)
    forms, usual = {cell: visible_form(cell) for cell in counts}, {"": ""}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell != forms[cell], cell)):
        usual.setdefault(forms[cell], cell)
    return {cell: usual[form] for cell, form in forms.items()}


def slips(counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Each class that is one slip away from a much commoner one, and the commonest such class."""
    forms = {name: visible_form(name) for name in counts}
    commonest = sorted(counts, key=lambda name: -counts[name])
    for name, count in counts.items():
        # In a large table the same slip is made often, but so is a real class with few rows.
        least = count * (5 if count <= 2 else 20)
        for other in commonest:
            if counts[other] < least:
                break
            if _is_slip(forms[name], forms[other]):
                yield name, other
                break


def _is_slip(typed: str, meant: str) -> bool:
    """Whether one character of a word is added, lost, changed, or swapped with the next.

    A digit, a lone letter or a numeral is how classes are told apart, so it is no slip.
    """
    one, other = typed.lower(), meant.lower()
    if one == other or abs(len(one) - len(other)) > 1:
        return False
    at = next(at for at in range(len(one) + 1) if one[at : at + 1] != other[at : at + 1])
    a, b = one[at:], other[at:]
    if a[1:] == b or a == b[1:]:
        changed = max(a, b, key=len)[0]
    elif a[1:] == b[1:] or (a[2:] == b[2:] and a[:2] == b[1::-1]):
        changed = a[0] + b[0]
    else:
        return False
    is_letter_of_series = meant[at - 1 : at].islower() and meant[at:].isupper()  # as in typeA
    if any(map(str.isdigit, changed)) or (is_letter_of_series and len(b) == 1):
        return False
    words = (word[0] for word in _LETTERS.finditer(other) if word.start() <= at <= word.end())
    return any(len(word) >= _SHORTEST_WORD and not _NUMERAL.fullmatch(word) for word in words)
