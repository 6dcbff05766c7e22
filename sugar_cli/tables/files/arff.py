"""Weka's ARFF files, dense or sparse, which may be gzipped."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.files.grid import blocks_of
from sugar_cli.tables.files.layout import Line, Row
from sugar_cli.tables.files.source import Block, Source
from sugar_cli.tables.files.text import count_lines, text_lines

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*+((?:\d+\s+)?(?:{_QUOTED})|[^,%]*)\s*(?:%.*)?")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class ArffSource(Source):
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        super().__init__(path)
        self.path, self._encoding, self.names = path, encoding, []
        self._zeros: Row = []  # what a sparse row means by leaving a cell out
        declared: dict[int, Literal["number", "category"]] = {}
        for self._header_lines, text in enumerate(map(str.strip, text_lines(path, encoding)), 1):
            if text.lower().startswith("@data"):
                break
            if text and not text.lower().startswith(("%", "@relation")):
                name, kind = self._attribute(text)
                if kind.startswith("{"):
                    declared[len(self.names)] = "category"
                elif kind.lower().startswith(("numeric", "real", "integer")):
                    declared[len(self.names)] = "number"
                self.names.append(name)
                self._zeros.append(_split(kind[1:].rstrip("}"))[0] if kind[0] == "{" else "0")
        if not self.names:
            raise SugarError(f"{path} has no @attribute line, so it is not an ARFF file.")
        self.usual, self.declared = list(range(len(self.names))), declared

    def _attribute(self, text: str) -> tuple[str, str]:
        found = _ATTRIBUTE.fullmatch(text)
        if not found or found[2].lower().startswith("relational"):
            raise SugarError(
                f"{self.where(self._header_lines)} should be @data, or an @attribute that is "
                f"numeric, nominal, a string or a date. It is {in_quotes(text)}."
            )
        return _unquoted(found[1]), found[2]

    def count_rows(self, most: int) -> int:
        return count_lines(self.path, self._header_lines, " \r\n", most, self._encoding)

    def blocks(self, features: Sequence[int], others: Sequence[int] = ()) -> Iterator[Block]:
        return blocks_of(self._lines(), len(self.names), [*features, *others])

    def _lines(self) -> Iterator[Line]:
        lines = enumerate(map(str.strip, text_lines(self.path, self._encoding)), 1)
        for line, text in islice(lines, self._header_lines, None):
            if not text or text.startswith("%"):
                continue
            cells = self._sparse(line, text) if text.startswith("{") else _split(text)
            if len(cells) < len(self.names) or any(cells[len(self.names) :]):
                raise SugarError(
                    f"{self.where(line)} has {len(cells):,} values, but the file declares "
                    f"{len(self.names):,} attributes."
                )
            yield (
                line,
                ["" if cell == "?" else _unquoted(cell) for cell in cells[: len(self.names)]],
            )

    def _sparse(self, line: int, text: str) -> Row:
        cells = self._zeros.copy()
        for entry in filter(None, _split(text[1:].rstrip("}"))):
            found = re.fullmatch(r"(\d{1,9})\s+(.+)", entry)
            if not found or int(found[1]) >= len(cells):
                raise SugarError(
                    f"{self.where(line)}: {in_quotes(entry)} is not an attribute's number "
                    "and a value."
                )
            cells[int(found[1])] = found[2]
        return cells


def _split(text: str) -> Row:
    if re.search("['\"%]", text):
        return [cell.strip() for cell in _CELL.findall(text)]
    return [cell.strip() for cell in text.split("," if "," in text else "\t")]


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])
