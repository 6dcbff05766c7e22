"""The figures of a `Summary` that a user may quote, as plain data. Each is a fraction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sugar_cli.core.wording import in_quotes
from sugar_cli.study.assess.estimates import Errors
from sugar_cli.study.assess.folds import Together
from sugar_cli.study.assess.intervals import Rate


@dataclass(frozen=True)
class ErrorRate(Rate):
    """The share of wrong predictions, as estimated from so many held-out `rows`."""

    rows: int


@dataclass(frozen=True)
class Recall(Rate):
    """The share of a class's rows that the model finds. It `found` so many of its held-out `rows`.

    The estimate weighs those rows, so it need not be their plain ratio.
    """

    found: int
    rows: int


@dataclass(frozen=True)
class Scope:
    """The rows that the error is for. `str()` names them.

    They are the table's `unlabelled` rows, or else new rows. `group` and `time` name the columns by
    which whole groups and later rows were held out. `together` lists what no fold split.
    """

    unlabelled: int
    group: str | None
    time: str | None
    together: tuple[Together, ...]

    def __str__(self) -> str:
        new_group = f" with a new {in_quotes(self.group)}" if self.group else ""
        if self.time:
            return f"rows{new_group} that come later by {in_quotes(self.time)}"
        if self.group:
            return f"rows{new_group}"
        if self.unlabelled:
            return f"the {self.unlabelled:,} unlabelled row{'s' * (self.unlabelled > 1)}"
        return "new rows like the labelled ones" + ", but not their copies" * bool(self.together)


def recalls(errors: Errors, classes: Sequence[str]) -> dict[str, Recall]:
    """The class that is found least often comes first. A class's only label says nothing."""
    held_out, found = errors.held_out, {}
    for kind, name in enumerate(classes):
        rows = held_out.labels == kind
        if rows.sum() > 1 and (rate := errors.right_among(rows)):
            counts = int((rows & ~held_out.wrong).sum()), int(rows.sum())
            found[name] = Recall(rate.estimate, rate.low, rate.high, *counts)
    return dict(sorted(found.items(), key=lambda item: (item[1].estimate, -item[1].rows)))


def named_confusion(errors: Errors, classes: Sequence[str]) -> dict[str, dict[str, float]]:
    """By class and then by prediction, without the empty cells."""
    return {
        name: {classes[kind]: float(shares[kind]) for kind in np.flatnonzero(shares).tolist()}
        for name, shares in zip(classes, errors.confusion, strict=True)
        if shares.any()
    }
