"""Weka's ARFF files, dense or sparse, which may be gzipped."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.files.grid import blocks_of
from sugar_cli.tables.files.java_dates import DateFormat
from sugar_cli.tables.files.layout import Line, Row
from sugar_cli.tables.files.lines import count_lines, encoding_of, text_lines
from sugar_cli.tables.files.source import Block, Declared, Source

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|[%{{}}]|[^\s,%{{}}]+")
_CELL = re.compile(rf"(?:^|,)\s*+((?:\d+\s+)?(?:{_QUOTED})|[^,]*)")
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*(\d+\.?\d*(?:[eE][-+]?\d+)?|\.\d+)\s*\}$")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS: dict[str, Declared] = {
    "{": "category",
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "string": "string",
    "date": "date",
}
_FIRST_DAY = "1970-01-01T00:00:00"  # Weka counts time from here
_DOUBTFUL_YEAR = "2040"  # from here on, two digits are likelier to be a birth in the last century


class ArffSource(Source):
    def __init__(self, path: Path, encoding: str | None) -> None:
        super().__init__(path)
        self.path, self.names, self.declared = path, [], {}
        self._encoding = encoding_of(path, encoding, self.remark)
        self._zeros: Row = []  # what a sparse row means by leaving a cell out
        self._formats: dict[int, DateFormat] = {}
        for line, text in self._text():
            self._header_lines = line
            if text.lower().startswith("@data"):
                break
            if text and not text.lower().startswith("@relation"):
                self._declare(text)
        if not self.names:
            raise SugarError(f"{path} has no @attribute line, so it is not an ARFF file.")
        self.usual = list(range(len(self.names)))

    def _text(self) -> Iterator[tuple[int, str]]:
        return enumerate(map(_without_comment, text_lines(self.path, self._encoding)), 1)

    def _declare(self, text: str) -> None:
        found = _ATTRIBUTE.fullmatch(text)
        if not found or found[2].lower().startswith("relational"):
            raise SugarError(
                f"{self.where(self._header_lines)} should be @data, or an @attribute that is "
                f"numeric, nominal, a string or a date. It is {in_quotes(text)}."
            )
        place, stated, zero = len(self.names), found[2], "0"
        self.names.append(_unquoted(found[1]))
        kind = next((_KINDS[word] for word in _KINDS if stated.lower().startswith(word)), None)
        if kind == "category":
            values = stated[1:].rstrip("}")
            zero = (_cells(values) if "," in values else _TOKEN.findall(values) or [""])[0]
        elif kind == "date":
            zero = _FIRST_DAY
            if pattern := re.match(r"\s+(.+)", stated[len("date") :]):
                kind = self._declare_format(place, _unquoted(pattern[1]))
        self._zeros.append(zero)
        if kind:
            self.declared[place] = kind

    def _declare_format(self, place: int, pattern: str) -> Declared | None:
        with suppress(ValueError):
            self._formats[place] = DateFormat(pattern)
            return "date"
        self.remark(
            f"{self.where(self._header_lines)}: the date format {in_quotes(pattern)} is not "
            "understood, so the column is read as it would be in a CSV file."
        )
        return None

    def count_rows(self, most: int) -> int:
        return count_lines(self.path, self._header_lines, " \r\n", most, self._encoding)

    def blocks(self, features: Sequence[int], others: Sequence[int] = ()) -> Iterator[Block]:
        dates = [p for p in features if p in self._formats and self.wanted.get(p, "date") == "date"]
        return blocks_of(self._lines(dates), len(self.names), [*features, *others])

    def _lines(self, dates: list[int]) -> Iterator[Line]:
        for line, text in islice(self._text(), self._header_lines, None):
            if not text:
                continue
            if text.endswith("}"):
                text = self._without_weight(text)
            cells = self._sparse(line, text) if text.startswith("{") else self._dense(line, text)
            cells = ["" if cell == "?" else _unquoted(cell) for cell in cells]
            for place in dates:
                cells[place] = cells[place] and self._iso(line, place, cells[place].strip())
            yield line, cells

    def _without_weight(self, text: str) -> str:
        if not (weight := _WEIGHT.search(text)):
            return text
        if float(weight[1]) != 1:
            self.remark(
                f"{self.title} gives its rows weights. They are not used: each counts once."
            )
        return text[: weight.start()].rstrip().removesuffix(",").rstrip()

    def _dense(self, line: int, text: str) -> Row:
        """Weka also separates values by spaces. Other programs leave them unquoted in a value."""
        cells, width = _cells(text), len(self.names)
        if len(cells) >= width and not any(cells[width:]):
            return cells[:width]
        if len(tokens := _TOKEN.findall(text)) == width:
            return tokens
        raise SugarError(
            f"{self.where(line)} has {len(cells if cells[1:] else tokens):,} values, but the file "
            f"declares {width:,} attributes."
        )

    def _sparse(self, line: int, text: str) -> Row:
        cells, text = self._zeros.copy(), text[1:].rstrip("}")
        tokens = _TOKEN.findall(text)
        if len(tokens) % 2 == 0 and all(map(str.isdecimal, tokens[::2])):
            entries = list(map(" ".join, zip(tokens[::2], tokens[1::2], strict=True)))
        else:
            entries = _cells(text)
        for entry in filter(None, entries):
            found = re.fullmatch(r"(\d{1,9})\s+(.+)", entry)
            if not found or int(found[1]) >= len(cells):
                raise SugarError(
                    f"{self.where(line)}: {in_quotes(entry)} is not an attribute's number "
                    "and a value."
                )
            cells[int(found[1])] = found[2]
        return cells

    def _iso(self, line: int, place: int, cell: str) -> str:
        form, name = self._formats[place], self.names[place]
        try:
            iso = form.iso(cell)
        except (ValueError, OverflowError):
            if _ISO_DATE.match(cell) or not any(map(str.isdigit, cell)):  # such as NA
                return cell
            raise SugarError(
                f"{self.where(line)}, column {in_quotes(name)}: {in_quotes(cell)} is not a date "
                f"in the declared format {in_quotes(form.pattern)}."
            ) from None
        if form.short_year and iso >= _DOUBTFUL_YEAR and iso[:4] not in cell:
            self.remark(
                f"The column {in_quotes(name)} has years of two digits, which are read as 1969 to "
                "2068. If some are earlier, write the years with four digits."
            )
        return iso


def _without_comment(text: str) -> str:
    if "%" in text:
        starts = (token.start() for token in _TOKEN.finditer(text) if token[0] == "%")
        text = text[: next(starts, None)]
    return text.strip()


def _cells(text: str) -> Row:
    if "'" in text or '"' in text:
        return [cell.strip() for cell in _CELL.findall(text)]
    return [cell.strip() for cell in text.split("," if "," in text else "\t")]


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])
