"""The rows that one seed gets from a table that a spec names under `data`.

Every subset is stratified, since a small table has no class to lose. The seed draws the test rows
and the labels. The validation rows are the same for all seeds, so that a search on one seed never
selects by rows that another seed tests on.
"""

from collections.abc import Mapping

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.stratify import stratified_order
from sugar_cli.core.supervision import Supervision
from sugar_cli.features.encoding import Encoding
from sugar_cli.lab.data.user_tables import TEST, TRAIN, VALID, UserDataset
from sugar_cli.lab.protocol.labelling import labelled_rows
from sugar_cli.methods.base import Problem
from sugar_cli.tables.labels import UNLABELLED

_STREAM = 2015


def parts(data: UserDataset, seed: int) -> list[Integers]:
    """The training, validation and test rows that have a class, each in a stratified order."""
    known = data.y != UNLABELLED
    rows = {part: np.flatnonzero(known & (data.parts == part)) for part in (TRAIN, VALID, TEST)}
    for part, draw in (VALID, 0), (TEST, seed):
        order = _stratified(rows[TRAIN], data.y, draw, part)
        rows[TRAIN], drawn = np.split(order, [len(order) - data.drawn[part]])
        rows[part] = np.concatenate((rows[part], drawn))
    return [_stratified(rows[part], data.y, seed, 3 + part) for part in (TRAIN, VALID, TEST)]


def divide(
    data: UserDataset, counts: Mapping[str, int], seed: int, chosen: Integers | None = None
) -> tuple[Problem, Split]:
    """The problem and its test rows, in an encoding learned from the training rows alone."""
    sizes = counts["train_rows"], counts["valid_rows"], counts["test_rows"]
    train, *others = (rows[:size] for rows, size in zip(parts(data, seed), sizes, strict=True))
    rows = np.union1d(train, np.flatnonzero(data.y == UNLABELLED))
    labelled = labelled_rows(train, counts, chosen)
    labels = np.where(np.isin(rows, labelled), data.y[rows], UNLABELLED)
    encoding = Encoding.learn(x := data.x[rows], data.scaling, labels)
    valid, test = (Split(encoding(data.x[part]), data.y[part]) for part in map(np.sort, others))
    supervision = Supervision(np.searchsorted(rows, labelled), data.y[labelled], data.class_count)
    return Problem(encoding(x), supervision, valid, encoding.kinds), test


def _stratified(rows: Integers, y: Integers, seed: int, stream: int) -> Integers:
    """`rows` in a random order that starts with one of each class, and then keeps their shares."""
    draws = np.random.PCG64([seed, _STREAM, stream]).random_raw(len(rows))
    return rows[stratified_order(y[rows], draws)]
