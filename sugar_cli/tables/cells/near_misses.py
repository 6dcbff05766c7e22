"""Telling that cells which cannot be read as numbers or dates were probably meant as such."""

import re
from collections import Counter
from dataclasses import dataclass

from sugar_cli.core.arrays import Integers

_LONGEST = 70
_FEW_SHAPES = 8
_WORD = r"[^\W\d_][^\s\d!-@]*"
_YEAR = r"(?:19|20)\d\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?<![^\W_])(?:{_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\d\d?[-/. ]{_YEAR}|\d\d?/\d\d?/\d\d"
    rf"|\d\d?\W{{1,2}}(?:{_WORD}\W{{1,2}}){{1,3}}{_YEAR}|{_WORD}\.? \d\d?, {_YEAR}"
    rf"|\d\d?[- ]{_MONTH}|{_MONTH}[- ]\d\d?|{_YEAR}[- ]?[qw]\d\d?|q\d[- ]{_YEAR}|\d\d?:\d\d"
    rf"|{_YEAR}[年년] ?\d\d?)(?!\d)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+(?:[.,' ]\d{3}(?!\d))*(?:[.,]\d+)?")
_AFTER_A_WORD = re.compile(r"\d[.,]\d|^[^\W\d]{1,2}\.? [1-9]")  # unlike "Client 17", a name
# Once each number is a 0: "<0", "0 ft 0 in", "0-0" and "approx. 0", but not "C0" or "0-0-0".
_SHAPE = re.compile(
    r"(?P<word>[^\W\d]{1,12}\W{1,3})?[^\w#]{0,3}0(?![. ]0)[^\d@]{0,20}(0[^\d@]{0,12})?|0 0/0"
)


@dataclass(frozen=True)
class NearMiss:
    kind: str
    example: str
    advice: str


def near_miss(cells: list[str], counts: Integers) -> NearMiss | None:
    """`cells` are distinct, and stand for `counts` rows each."""
    rows = {c: int(n) for c, n in zip(cells, counts, strict=True) if len(c) <= _LONGEST}
    enough = counts.sum() / 2
    dates = [cell for cell in rows if _DATE.search(cell) and len(re.findall(_WORD, cell)) <= 5]
    if sum(map(rows.__getitem__, dates)) >= enough:
        example = max(dates, key=lambda cell: len(re.findall(_WORD, cell)))
        return NearMiss("dates", example, "write them like 2024-01-31 09:30, and nothing else")

    shapes: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for cell, count in rows.items():
        shape = _NUMBER.sub("0", cell)
        examples.setdefault(shape, cell)
        found = _SHAPE.fullmatch(shape)
        if found and (not found["word"] or _AFTER_A_WORD.search(cell)):
            shapes[shape] += count
    usual = shapes.most_common(_FEW_SHAPES)
    if sum(count for _, count in usual) < enough:
        return None
    odd = [shape for shape in (*dict(usual), *examples) if shape not in ("0", "-0")]
    example = examples[odd[0]] if odd else cells[0]
    return NearMiss("numbers", example, "write one number in each cell, all in the same unit")
