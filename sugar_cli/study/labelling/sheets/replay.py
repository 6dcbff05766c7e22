"""The steps of a log, and the labels that they lead to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sugar_cli.core.arrays import Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.study.labelling.sheets.by_cells import row_number
from sugar_cli.study.labelling.sheets.keys import Draw, Key, label_prints
from sugar_cli.study.labelling.sheets.log import STEP, Action
from sugar_cli.study.labelling.sheets.respelling import speller
from sugar_cli.study.labelling.sheets.sheet import Sheet
from sugar_cli.tables.class_names import usual_spellings, visible_form


@dataclass(frozen=True)
class Step:
    """`rows` has its row, or all the copies of its row. It is empty if there is none."""

    number: int
    action: Action
    label: str = ""
    rows: Sequence[int] = ()
    key: Key | None = None


def steps_of(log: Sheet, rows: Mapping[int, Integers]) -> list[Step]:
    """In order, even if the log has been sorted. `rows` go by the places of the lines."""
    steps, number = [], 0
    for line in log.lines:
        assert line.action
        if line.step or not line.action.has_row:  # a line that was added by hand needs no number
            number = row_number(line.step)
        if number < 0:
            raise SugarError(f"{log.source.where(line.place)} has lost its {STEP}. Restore it.")
        found = rows[line.place].tolist() if line.place in rows else []
        steps.append(Step(number, line.action, line.label, found, line.key))
    return sorted(steps, key=lambda step: step.number)


class Replay:
    """What holds after the steps that were not undone, starting from the `labels` of each row.

    `answers` has the row, label and key of each change. `classes` are in the order in which they
    came, and `renamed` says what has become of each earlier name. `draws` and `latest` have, for
    each row that has a step, how it was first drawn and its last step. `row_of` goes by step.
    """

    def __init__(self, labels: Sequence[str], steps: Iterable[Step] = ()) -> None:
        usual, steps = usual_spellings(labels), list(steps)
        self.labels = list(map(usual.__getitem__, labels))
        self.classes = sorted(set(usual.values()) - {""})
        self.renamed: dict[str, str] = {}
        self.answers: list[tuple[int, str, Key | None]] = []
        self.draws: dict[int, Draw] = {}
        self.latest: dict[int, Step] = {}
        self.row_of: dict[int, int] = {}
        undone = {int(step.action.target) for step in steps if step.action.verb == "undo"}
        for step in steps:
            if step.number not in undone:
                self.take(step)

    @property
    def skipped(self) -> list[int]:
        steps = self.latest.items()
        return [row for row, step in steps if step.action.verb == "skip" and not self.labels[row]]

    def take(self, step: Step) -> None:
        """Any step but an undo, which needs a new replay."""
        if step.action.verb == "rename" and step.label:
            self._rename(visible_form(step.action.target), step.label)
        if not step.rows:
            return
        row = self.row_of[step.number] = self._among_copies(step)
        self.draws.setdefault(row, step.key.draw if step.key else Draw.CHOSEN)
        self.latest[row] = step
        if step.action.verb != "skip":
            self.labels[row] = self._as_class(step.label) if step.action.verb == "label" else ""
            self.answers.append((row, self.labels[row], step.key))

    def _as_class(self, label: str) -> str:
        if label not in self.classes:
            label = speller(self.classes)(label)
        if label not in self.classes:
            self.classes.append(label)
        return label

    def _rename(self, old: str, new: str) -> None:
        """If `new` is a class already, the two are merged."""
        names = [name for name in self.classes if visible_form(name) == old]
        others = [name for name in self.classes if name not in names]
        new = speller(others)(new)
        in_place = (new if name in names else name for name in self.classes)
        self.classes = others if new in others else list(dict.fromkeys(in_place))
        earlier = [name for name, now in self.renamed.items() if visible_form(now) == old]
        self.renamed = {old: new} | self.renamed | dict.fromkeys(earlier, new)
        for row in [row for row, label in enumerate(self.labels) if label in names]:
            self.labels[row] = new
            self.answers.append((row, new, None))

    def _among_copies(self, step: Step) -> int:
        """The copy that has the label which the page showed, and if possible has not moved."""
        key = step.key
        if len(step.rows) == 1:
            return step.rows[0]
        names = list({self.labels[row] for row in step.rows})
        prints = dict(zip(names, label_prints(names), strict=True))

        def cost(row: int) -> tuple[bool, ...]:
            label = self.labels[row]
            as_shown = prints[label] == key.label if key else not label
            return not as_shown, not as_shown and label != step.label, not key or row != key.row

        return min(step.rows, key=cost)
