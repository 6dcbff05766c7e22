"""Adding steps to a log of answers, which other processes may be adding to as well."""

import csv
import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import atomic_write
from sugar_cli.core.spreadsheet import guard, unguard
from sugar_cli.study.labelling.sheets import log
from sugar_cli.study.labelling.sheets.answers import read_steps
from sugar_cli.study.labelling.sheets.contents import Contents
from sugar_cli.study.labelling.sheets.keys import Draw, parse_key
from sugar_cli.study.labelling.sheets.log import Action, open_log
from sugar_cli.study.labelling.sheets.replay import Replay, Step
from sugar_cli.study.labelling.sheets.sheet import KEY, MAX_LINES, new_sheet, read_sheet
from sugar_cli.tables.files.source import name_key

_LOCK_SECONDS = 10


def is_free_for_log(path: Path) -> bool:
    """Whether answers can be added to the file without harm to anything in it."""
    return is_new(path) or open_log(path) is not None


def is_new(path: Path) -> bool:
    return not path.exists() or (path.is_file() and not path.stat().st_size)


class LogFile:
    """`labels` are the rows' before the log. The file is made when it gets its first step."""

    revision = 0  # it rises whenever the labels may have changed
    steps: list[Step]
    replay: Replay

    def __init__(
        self, path: Path, contents: Contents, labels: Sequence[str], warn: Callable[[str], None]
    ) -> None:
        self.path, self._contents, self._labels, self._warn = path, contents, labels, warn
        self._real = Path(os.path.realpath(path))
        self._lock = FileLock(self._real.with_name(f".{self._real.name}.lock"), _LOCK_SECONDS)
        names = list(self._cells(0, Draw.CHOSEN, "", {}))
        self._label = names[1]
        self._own_names = sorted(names, key=lambda name: name == log.TIME)  # the time comes last
        self._read()

    @property
    def last_number(self) -> int:
        return self.steps[-1].number if self.steps else 0

    def refresh(self) -> None:
        """Takes in whatever another program has done to the file."""
        if self._state() != self._as_read:
            self._read()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Within it, `replay` is up to date and `add` may be called."""
        try:
            with self._lock:
                self.refresh()
                yield
        except Timeout as error:
            raise SugarError(f"Another program is holding {self.path}.") from error
        except OSError as error:
            raise SugarError(f"Cannot write {self.path}: {error.strerror or error}.") from error

    def add(
        self, action: Action, label: str = "", row: int | None = None, draw: Draw = Draw.CHOSEN
    ) -> Step:
        """The step is on the disk when this returns. If it raises, the file is as it was."""
        if len(self.steps) >= MAX_LINES:
            raise SugarError(
                f"{self.path} has reached the limit of {MAX_LINES:,} lines. Start again with a "
                "second --answers after it, which names a new file."
            )
        number, now = self.last_number + 1, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        cells = {log.STEP: str(number), log.ACTION: str(action), log.TIME: now}
        step = Step(number, action, label)
        if row is not None:
            cells = self._cells(row, draw, self.replay.labels[row], cells)
            step = Step(number, action, label, [row], parse_key(cells[KEY], str(self.path)))
        by_key = {name_key(name): cell for name, cell in (cells | {self._label: label}).items()}
        self._append([by_key.get(name_key(name), "") for name in self._names])
        self.steps.append(step)
        self.revision += action.verb != "skip"
        if action.verb == "undo":
            self.replay = Replay(self._labels, self.steps)
        else:
            self.replay.take(step)
        return step

    def _cells(self, row: int, draw: Draw, shown: str, own: dict[str, str]) -> dict[str, str]:
        """The row's line on a sheet that shows the label `shown`, with the log's `own` cells."""
        notes = {name: [own.get(name, "")] for name in log.COLUMNS}
        return new_sheet(self._contents, np.array([row]), [draw], [shown], notes).to_pylist()[0]

    def _state(self) -> tuple[int, ...] | None:
        with suppress(FileNotFoundError):
            return (status := self._real.stat()).st_ino, status.st_size, status.st_mtime_ns
        return None

    def _read(self) -> None:
        state, steps = self._state(), []
        names, separator, size, ends_its_line = self._own_names, ",", 0, True
        if not is_new(self.path):
            if not (source := open_log(self.path)):
                raise SugarError(
                    f"{self.path} is not as `sugar label` writes its answers, so it is left alone. "
                    "If it was, save it as “CSV UTF-8”. Or name a new file with --answers."
                )
            names, separator = list(map(unguard, source.names)), source.separator
            size, ends_its_line = source.size, source.ends_its_line
            if name_key(self._label) not in map(name_key, names[:2]) or KEY not in names:
                raise SugarError(
                    f"{self.path} does not begin with answers for the column {self._label!r}, or "
                    f"has lost its {KEY}. Give --label as before, or a new file as --answers."
                )
            steps = read_steps(read_sheet(source, self._contents), self._contents, self._warn)
            for remark in source.remarks:
                self._warn(remark)
        self._names, self._separator = names, separator
        self._size, self._ends_its_line, self._as_read = size, ends_its_line, state
        self.steps, self.replay = steps, Replay(self._labels, steps)
        self.revision += 1

    def _line(self, cells: Sequence[str]) -> bytes:
        text = io.StringIO()
        on_one_line = (guard(" ".join(cell.splitlines())) for cell in cells)
        csv.writer(text, delimiter=self._separator, lineterminator="\n").writerow(on_one_line)
        return text.getvalue().encode()

    def _append(self, cells: Sequence[str]) -> None:
        if not self._size:
            with atomic_write(self._real) as header:  # without the mark, Excel garbles accents
                self._size = header.write("\ufeff".encode() + self._line(self._names))
        line = b"\n" * (not self._ends_its_line) + self._line(cells)
        with self._real.open("r+b", buffering=0) as file:
            file.truncate(file.seek(self._size))  # a torn line was never confirmed
            try:
                written = 0
                while written < len(line):
                    written += file.write(line[written:])
                os.fsync(file.fileno())
            except OSError:
                file.truncate(self._size)
                raise
        self._size, self._ends_its_line, self._as_read = self._size + written, True, self._state()
