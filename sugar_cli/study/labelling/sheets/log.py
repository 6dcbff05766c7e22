"""A log of answers: the sheet that `sugar label` writes, with a line for each step of the work.

Lines are only ever added. Each is one line of text, so a kill can tear only the last.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
        whole, _, last = content.rpartition(b"\n")
        header = content.partition(b"\n")[0].decode("utf-8-sig")
        self.separator, [names, *_] = separated([header], COLUMNS)
        # An editor may save a whole line without its end. Only the last cell, the time, can be cut.
        cells = csv.reader([last.decode(errors="replace").strip("\0\r")], delimiter=self.separator)
        is_torn = bool(whole) and len(next(cells, [])) < len(names)
        self.size = len(whole) + 1 if is_torn else len(content)
        self.ends_its_line = content[self.size - 1 : self.size] == b"\n"
        self.path, self._text = path, content[: self.size].decode("utf-8-sig")
        sample = [row for row, _ in zip(self._rows(len(names)), range(SAMPLE_LINES), strict=False)]
        self.find_header([[cell.strip() for cell in row] for row in sample], Hints(COLUMNS))

    def _rows(self, width: int) -> Iterator[Row]:
        return records(self.path, io.StringIO(self._text, newline=""), self.separator, width)

    def rows(self) -> Iterator[Row]:
        return self._rows(len(self.names))

    def parts(self, columns: Sequence[int]) -> Iterator[Part]:
        return Grid.parts(self, columns)

    def has_row_names(self, header: Row, below: list[Row], hints: Hints) -> bool:
        return False


def open_log(path: Path) -> LogSource | None:
    """None if the file is not a log in UTF-8. A log in another form is read like any sheet."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        header = file.readline(_MOST_HEADER_BYTES)
        if b"\0" in header or not all(name.encode() in header for name in COLUMNS):
            return None
        try:
            return LogSource(path, header + file.read())
        except (UnicodeError, csv.Error):
            return None
