"""Five-fold cross-validation on the labels, for sets that have no validation rows.

A chain of stages forks at the first stage that reads labels. From there on, each stage runs once
with all the labels and once for each fold, starting from the arrays of that fold's previous stage.
So no model has seen the labels that score it, and the stages before the fork run only once.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sugar_cli.core.arrays import Arrays
from sugar_cli.core.dataset import Split
from sugar_cli.core.stratify import stratified_folds
from sugar_cli.methods.base import Cost, Problem, Shape, Stage

FOLDS = 5
_STREAM = 2008
_PREFIX = "fold:"


def folds(problem: Problem, seed: int) -> Iterator[tuple[Problem, Split]]:
    """Each fold's problem, in which the held-out rows are unlabelled, and those rows."""
    known = problem.supervision
    if len(known.rows) < 2:
        return
    draws = np.random.PCG64([seed, _STREAM]).random_raw(len(known.rows))
    for fold in stratified_folds(known.labels, draws, min(FOLDS, len(known.rows))):
        held = np.isin(np.arange(len(known.rows)), fold)
        kept = replace(known, rows=known.rows[~held], labels=known.labels[~held])
        held_out = Split(problem.x[known.rows[held]], known.labels[held])
        yield replace(problem, supervision=kept), held_out


def forks(stages: tuple[Stage, ...], place: int) -> bool:
    """Whether the stage at `place` runs for each fold too."""
    return place == len(stages) - 1 or any(stage.reads_labels for stage in stages[: place + 1])


def stored(arrays: Arrays, fold: int) -> Arrays:
    """A fold's arrays, renamed so that they can be stored with those made from all labels."""
    # The marker tells a fold that made no arrays from a chain that has not forked.
    marker = {f"{_PREFIX}{fold}": np.empty(0)}
    return marker | {f"{_PREFIX}{fold}:{name}": values for name, values in arrays.items()}


def restored(arrays: Arrays, fold: int | None = None) -> Arrays:
    """The arrays that were stored for `fold`. With no fold, those made from all labels."""
    if f"{_PREFIX}{fold}" not in arrays:
        return {name: values for name, values in arrays.items() if not name.startswith(_PREFIX)}
    start = f"{_PREFIX}{fold}:"
    return {n.removeprefix(start): values for n, values in arrays.items() if n.startswith(start)}


def forked_cost(stage: Stage, shape: Shape) -> Cost:
    held = shape.labels // FOLDS
    whole = stage.cost(shape)
    fold = stage.cost(replace(shape, labels=shape.labels - held, test_rows=held))
    return Cost(whole.seconds + FOLDS * fold.seconds, whole.memory + fold.memory)
