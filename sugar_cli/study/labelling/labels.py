"""A table's labels so far, and where each came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.study.labelling.sheets.answers import Answer, answered
from sugar_cli.study.labelling.sheets.keys import Draw, label_prints
from sugar_cli.tables.class_list import with_labels
from sugar_cli.tables.class_names import usual_spellings
from sugar_cli.tables.labels import UNLABELLED, spelling, without_marks

Origin: TypeAlias = Literal["table", "random", "chosen"]


@dataclass(frozen=True)
class Labels:
    """`own` are the table's cells, which the `answers` overrule. The `marks` mean "no label".

    The `listed` classes, which have descriptions, are classes even if no label has shown them.
    """

    own: Sequence[str]
    marks: Sequence[str] = ()
    answers: Sequence[Answer] = ()
    listed: Mapping[str, str] = field(default_factory=dict)

    def with_answers(self, answers: Sequence[Answer]) -> "Labels":
        return replace(self, answers=[*self.answers, *answers])

    @cached_property
    def cells(self) -> list[str]:
        """Each row's label, or "". Names that differ only in their Unicode form are made one."""
        cells = without_marks(answered(self.own, self.answers), self.marks)
        return list(map(usual_spellings(cells).__getitem__, cells))

    @cached_property
    def descriptions(self) -> dict[str, str]:
        return with_labels(self.listed, set(self.cells) - {""})

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.descriptions)

    @property
    def numbers(self) -> Integers:
        """Each row's place among the `classes`, or `UNLABELLED`."""
        places = {name: place for place, name in enumerate(self.classes)}
        return np.array([places.get(cell, UNLABELLED) for cell in self.cells], np.int64)

    @cached_property
    def origins(self) -> list[Origin | None]:
        """How each row came to have a label, which correcting that label does not change.

        An answer counts as chosen unless its sheet says that the row was drawn at random.
        """
        origins: list[Origin | None] = ["table" if cell else None for cell in self.own]
        for answer in self.answers:
            if not origins[answer.row]:
                origins[answer.row] = "random" if answer.draw is Draw.RANDOM else "chosen"
        return [origin if cell else None for origin, cell in zip(origins, self.cells, strict=True)]

    @property
    def overruled_unseen(self) -> list[int]:
        """The rows whose label in the table is overruled by sheets that did not show that label."""
        keys = [(answer.row, answer.key) for answer in self.answers if self.own[answer.row]]
        prints = label_prints([self.own[row] for row, _ in keys])
        seen = {
            row for (row, key), own in zip(keys, prints, strict=True) if not key or key.label == own
        }
        unseen = sorted({row for row, _ in keys} - seen)
        return [row for row in unseen if spelling(self.cells[row]) != spelling(self.own[row])]
