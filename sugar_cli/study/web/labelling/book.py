"""The answers so far, and the changes that the page may make to them."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.study.labelling.sheets.keys import Draw
from sugar_cli.study.labelling.sheets.likeness import as_shown
from sugar_cli.study.labelling.sheets.log import Action
from sugar_cli.study.labelling.sheets.log_file import LogFile
from sugar_cli.study.labelling.sheets.replay import Replay, Step
from sugar_cli.study.labelling.sheets.respelling import speller
from sugar_cli.tables.class_list import in_listed_order, with_new_names
from sugar_cli.tables.labels import MAX_CLASSES, without_marks

_LONGEST_NAME = 200


class Book:
    """`listed` are the classes of `--classes`, with descriptions. The `marks` mean no label.

    Threads share it, so all else is used within `reading` or `writing`.
    """

    def __init__(self, log: LogFile, listed: Mapping[str, str], marks: Sequence[str]) -> None:
        self.log, self._listed, self._marks = log, listed, marks
        self.lock, self._counted = threading.RLock(), -1

    @property
    def replay(self) -> Replay:
        return self.log.replay

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self.lock:
            self.log.refresh()
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.lock, self.log.locked():
            yield

    def is_open(self, row: int) -> bool:
        step = self.replay.latest.get(row)
        return not self.replay.labels[row] and not (step and step.action.verb == "skip")

    def class_names(self) -> dict[str, str]:
        """With their descriptions. A new class comes last, so that the others keep their keys."""
        listed = with_new_names(self._listed, self.replay.renamed)
        return in_listed_order(listed, self.replay.classes)

    def present_name(self, name: str) -> str:
        """What the class is called now that was meant by `name` at the start."""
        renamed = with_new_names({name: ""}, self.replay.renamed)
        return next(iter(in_listed_order(renamed, list(self.class_names()))))

    def classes(self) -> list[dict[str, Any]]:
        """With their counts, which take a while on a long table and so are kept."""
        if self._counted != self.log.revision:
            self._counted, self._counts = self.log.revision, Counter(self.replay.labels)
        return [
            {"name": name, "description": description, "count": self._counts[name]}
            for name, description in self.class_names().items()
        ]

    def label(self, row: int, typed: str | None, draw: Draw | None) -> Step:
        """None removes the label. Unless the row has just been drawn, it keeps its first draw."""
        if not draw:
            first = self.replay.draws.get(row, Draw.CHOSEN)
            draw = Draw.RECHECK if self.replay.labels[row] else first
        if typed is None:
            return self.log.add(Action("remove"), "", row, draw)
        name = self._as_class(typed, list(self.class_names()))
        return self.log.add(Action("label"), name, row, draw)

    def skip(self, row: int, draw: Draw | None) -> Step:
        return self.log.add(Action("skip"), "", row, draw or Draw.CHOSEN)

    def rename(self, old: str, typed: str) -> Step:
        if old not in (names := self.class_names()):
            raise SugarError(f"There is no longer a class {in_quotes(old)}.")
        new = self._as_class(typed, [name for name in names if name != old])
        return self.log.add(Action("rename", old), new)

    def undo(self, number: int) -> Step | None:
        """The step that was undone. It is None if the file has been replaced by one without it."""
        step = next((step for step in self.log.steps if step.number == number), None)
        if step:
            self.log.add(Action("undo", str(number)))
        return step

    def _as_class(self, typed: str, known: list[str]) -> str:
        if typed in known:
            return typed
        name = speller(known)(" ".join(as_shown(typed).split()))
        if not without_marks([name], self._marks)[0]:
            raise SugarError(
                f"{in_quotes(typed)} means that a row has no label, so it is no class."
            )
        if name not in known and len(name) > _LONGEST_NAME:
            raise SugarError(f"The name of a class has a limit of {_LONGEST_NAME} characters.")
        if name not in known and len(known) >= MAX_CLASSES:
            raise SugarError(f"There is a limit of {MAX_CLASSES:,} classes.")
        return name
