"""A log of answers: the sheet that `sugar label` writes, with a line for each step of the work.

Lines are only ever added. Each is one line of text, so a kill can tear only the last.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, TypeAlias, cast

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.files.grid import Grid, Part
from sugar_cli.tables.files.layout import SAMPLE_LINES, Row
from sugar_cli.tables.files.source import Hints
from sugar_cli.tables.files.text import TextSource, records, separated

STEP, ACTION, TIME = COLUMNS = "answer_step", "answer_action", "answer_time"
Verb: TypeAlias = Literal["label", "skip", "remove", "undo", "rename"]

_ACTION = re.compile(r"(label|skip|remove)()|(undo) (\d{1,9})|(rename) (.+)", re.DOTALL)
_MOST_HEADER_BYTES = 2**22


@dataclass(frozen=True)
class Action:
    """`target` is the number of the step to undo, or the class to rename."""

    verb: Verb
    target: str = ""

    @property
    def has_row(self) -> bool:
        return not self.target

    def __str__(self) -> str:
        return f"{self.verb} {self.target}".strip()


def parse_action(cell: str, where: str) -> Action:
    """A line that was added by hand needs no action."""
    if not (found := _ACTION.fullmatch(cell or "label")):
        raise SugarError(
            f"{where}: there is no action {in_quotes(cell)}. Restore the cell or, if a newer "
            "release wrote it, upgrade sugar."
        )
    verb, target = (part for part in found.groups() if part is not None)
    return Action(cast(Verb, verb), target)


class LogSource(TextSource):
    """A log as it was at one moment. `size` is its length in bytes, without a torn last line."""

    def __init__(self, path: Path, content: bytes) -> None:
        Grid.__init__(self, path)
        lines = content.splitlines(keepends=True)
        self.separator, [names, *_] = separated([lines[0].decode("utf-8-sig")], COLUMNS)
        self.size, self.ends_its_line = len(content), content.endswith((b"\n", b"\r"))
        # An editor may save a whole line without its end. Only the last cell, the time, can be cut.
        last = lines[-1].decode(errors="replace").strip("\0")
        if not self.ends_its_line and _width(last, self.separator) < len(names):
            self.size, self.ends_its_line = self.size - len(lines[-1]), True
            self.remark(
                f"{self.where(len(lines))} was cut short, so it is left out: {in_quotes(last)}."
            )
        self.path, self._text = path, content[: self.size].decode("utf-8-sig")
        sample = islice(self._rows(len(names)), SAMPLE_LINES)
        self.find_header([[cell.strip() for cell in row] for row in sample], Hints(COLUMNS))

    def _rows(self, width: int) -> Iterator[Row]:
        return records(self.path, io.StringIO(self._text, newline=""), self.separator, width)

    def rows(self) -> Iterator[Row]:
        return self._rows(len(self.names))

    def parts(self, columns: Sequence[int]) -> Iterator[Part]:
        return Grid.parts(self, columns)

    def has_row_names(self, header: Row, below: list[Row], hints: Hints) -> bool:
        return False


def _width(line: str, separator: str) -> int:
    return len(next(csv.reader([line], delimiter=separator), []))


def open_log(path: Path) -> LogSource | None:
    """None if the file is not a log in UTF-8. A log in another form is read like any sheet."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        start = file.readline(_MOST_HEADER_BYTES)
        header = start.partition(b"\r")[0]
        if b"\0" in header or not all(name.encode() in header for name in COLUMNS):
            return None
        try:
            return LogSource(path, start + file.read())
        except (UnicodeError, csv.Error):
            return None
