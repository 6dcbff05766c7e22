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
from sugar_cli.methods.base import Problem
from sugar_cli.tables.dataset import TEST, TRAIN, VALID, UserDataset
from sugar_cli.tables.encoding import Encoding
from sugar_cli.tables.labels import UNLABELLED

_STREAM = 2015


def divide(data: UserDataset, counts: Mapping[str, int], seed: int) -> tuple[Problem, Split]:
    """The problem and its test rows, in an encoding learned from the training rows alone."""
    known = data.y != UNLABELLED
    parts = {part: np.flatnonzero(known & (data.parts == part)) for part in (TRAIN, VALID, TEST)}
    for part, draw in (VALID, 0), (TEST, seed):
        order = _stratified(parts[TRAIN], data.y, draw, part)
        parts[TRAIN], drawn = np.split(order, [len(order) - data.drawn[part]])
        parts[part] = np.concatenate((parts[part], drawn))

    def first(part: int, count: str) -> Integers:
        return np.sort(_stratified(parts[part], data.y, seed, 3 + part)[: counts[count]])

    rows = np.union1d(first(TRAIN, "train_rows"), np.flatnonzero(~known))
    labelled = first(TRAIN, "labels")
    labels = np.where(np.isin(rows, labelled), data.y[rows], UNLABELLED)
    encoding = Encoding.learn(x := data.x[rows], data.scaling, labels)
    valid, test = (
        Split(encoding(data.x[chosen]), data.y[chosen])
        for chosen in (first(VALID, "valid_rows"), first(TEST, "test_rows"))
    )
    supervision = Supervision(np.searchsorted(rows, labelled), data.y[labelled], data.class_count)
    return Problem(encoding(x), supervision, valid), test


def _stratified(rows: Integers, y: Integers, seed: int, stream: int) -> Integers:
    """`rows` in a random order that starts with one of each class, and then keeps their shares."""
    draws = np.random.PCG64([seed, _STREAM, stream]).random_raw(len(rows))
    return rows[stratified_order(y[rows], draws)]
