"""Which labels each fold holds out, so that they stand for the rows that will be predicted."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.core.stratify import stratified_folds
from sugar_cli.model.examples import Examples, some_of
from sugar_cli.model.training import Training
from sugar_cli.study.assess.distances import joined, matched_groups
from sugar_cli.tables.values import Values

FOLDS = 5
LEAST_TO_SCORE = 20  # labels, or pairs
FOLD_STREAM = 5
_CHECKED_ROWS = 10_000
_COMMON_COPIES = 0.25  # of the unlabelled rows

Together: TypeAlias = Literal["copies", "groups", "neighbours"]


@dataclass(frozen=True)
class Structure:
    """What is known of each row besides its cells. None is nothing.

    Rows with one number in `groups` belong together. `times` only orders the rows. A `chosen` row
    has a label because a model picked it.
    """

    groups: Integers | None = None
    times: Floats | None = None
    chosen: Booleans | None = None
    group_column: str | None = None
    time_column: str | None = None


@dataclass(frozen=True)
class Fold:
    """Its model is tested on `rows`, and never sees the labels `hidden`, which include theirs."""

    rows: Integers
    hidden: Integers


@dataclass(frozen=True)
class Folds:
    """`each` is empty if there are too few labels to hold out.

    Labelled rows that have one number in `groups` may be wrong together. `together` says what the
    folds keep whole. A share `beyond` of the unlabelled rows is unlike any held-out row.
    """

    each: list[Fold]
    groups: Integers
    together: tuple[Together, ...] = ()
    beyond: float = 0


def checked_rows(examples: Examples, seed: int) -> Integers:
    """The unlabelled rows whose predictions are examined."""
    return some_of(examples.unlabelled, _CHECKED_ROWS, seed)


def plan_folds(training: Training, structure: Structure) -> Folds:
    """Up to five folds, none of which splits a group. With times, they hold the later labels."""
    examples, seed, times = training.examples, training.choices.seed, structure.times
    rows = examples.labelled
    labels, everywhere = examples.labels[rows], np.full(len(examples.labels), -1)
    if len(_with_company(examples)) < LEAST_TO_SCORE:
        return Folds([], everywhere)

    together: list[Together] = []
    groups = _copies(examples, seed)
    if _repeats(groups):
        together.append("copies")
    if structure.groups is not None and _repeats(structure.groups[rows]):
        together.append("groups")
        groups = joined(groups, structure.groups[rows])
    x, known = training.problem.x, training.problem.supervision.rows
    usual = np.ones(len(rows), bool) if structure.chosen is None else ~structure.chosen[rows]
    others = some_of(np.delete(np.arange(x.shape[0]), known), _CHECKED_ROWS, seed)
    beyond = 0.0
    if times is None:
        clusters, beyond = matched_groups(x[known], x[others], groups, usual, seed)
        if clusters is not None:
            together.append("neighbours")
            groups = clusters

    parts = group_folds(labels, groups, seed)
    if times is None:
        folds = [Fold(rows[part], rows[part]) for part in parts]
    else:
        later = _later_blocks(times[rows])
        if "groups" in together:  # a group may span all times, and so be in every block
            later = [np.intersect1d(np.concatenate(later), part) for part in parts]
        folds = [
            Fold(rows[part], rows[_not_before(part, times[rows], groups)])
            for part in later
            if len(part)
        ]
        if "groups" not in together:  # rows of one period tend to be wrong together
            groups = np.sort(times[rows]).searchsorted(times[rows]) * 4 * FOLDS // len(rows)
    folds = [fold for fold in folds if 0 < len(fold.rows) <= len(fold.hidden) < len(rows)]
    if sum(len(fold.rows) for fold in folds) < LEAST_TO_SCORE:
        folds = []
    everywhere[rows] = groups
    return Folds(folds, everywhere, tuple(together), beyond)


def group_folds(classes: Integers, groups: Integers, seed: int) -> list[Integers]:
    """The rows of five folds of whole groups, with about the same size and mix of classes."""
    _, first, groups, sizes = np.unique(groups, True, True, True)
    draws = np.random.default_rng([seed, FOLD_STREAM]).permutation(len(sizes)).argsort()
    folds = stratified_folds(classes[first], draws - len(sizes) * sizes, FOLDS)
    return [np.flatnonzero(np.isin(groups, fold)) for fold in folds]


def label_folds(examples: Examples, seed: int, folds: int) -> list[Integers]:
    """Plain folds for judging the labels themselves. There are none if the labels are too few."""
    rows = _with_company(examples)
    if len(rows) < LEAST_TO_SCORE:
        return []
    parts = group_folds(examples.labels[rows], np.arange(len(rows)), seed)
    return [rows[part] for part in parts[:folds]]


def _with_company(examples: Examples) -> Integers:
    """The labelled rows whose class has another label."""
    rows = examples.labelled
    return rows[np.bincount(examples.labels[rows])[examples.labels[rows]] > 1]


def _copies(examples: Examples, seed: int) -> Integers:
    """A number for each labelled row, which it shares with the rows that have the same cells.

    Where many unlabelled rows copy a labelled one, as in a table of a few categories, predicting
    copies is the model's very job. Each row then has its own number.
    """
    seen: dict[object, int] = {}

    def contents(rows: Integers) -> "zip[tuple[bytes, tuple[str, ...]]]":
        x = Values.of(examples.x[rows])
        numbers = np.where(np.isnan(x.numbers), np.inf, x.numbers + 0.0)  # one NaN, and one zero
        return zip(map(np.ndarray.tobytes, numbers), map(tuple, x.words), strict=True)

    numbers = np.array([seen.setdefault(row, len(seen)) for row in contents(examples.labelled)])
    copied = [row in seen for row in contents(checked_rows(examples, seed))]
    return np.arange(len(numbers)) if sum(copied) > _COMMON_COPIES * len(copied) else numbers


def _repeats(groups: Integers) -> bool:
    return len(np.unique(groups)) < len(groups)


def _later_blocks(times: Floats) -> list[Integers]:
    """The later half of the rows, or at least 20, in up to five periods. The latest comes first."""
    earlier = np.sort(times).searchsorted(times)  # the number of rows before each
    start = min(len(times) // 2, len(times) - LEAST_TO_SCORE)
    start = max(1, earlier[earlier <= start].max())
    blocks = (earlier - start) * FOLDS // (len(times) - start)
    return [np.flatnonzero(blocks == block) for block in reversed(range(FOLDS))]


def _not_before(part: Integers, times: Floats, groups: Integers) -> Booleans:
    """The rows that are no earlier than all of `part`, or that share a group with one of it."""
    return (times >= times[part].min()) | np.isin(groups, groups[part])
