"""A table that a spec names under `data`."""

from dataclasses import replace

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.stratify import stratified_order
from sugar_cli.features.scaling import ScalingName
from sugar_cli.lab.data.user_tables import TEST, TRAIN, VALID, UserDataset
from sugar_cli.lab.protocol.base import Counts, Protocol, TrialRows, labelled_rows
from sugar_cli.lab.protocol.encoded import encoded_rows
from sugar_cli.lab.protocol.labelling import Pool
from sugar_cli.lab.store.history import DataSummary
from sugar_cli.tables.labels import UNLABELLED

_STREAM = 2015


class UserTable(Protocol[UserDataset]):
    """Every subset is stratified, since a small table has no class to lose.

    The seed draws the test rows and the labels. The validation rows are the same for all seeds, so
    that a search on one seed never selects by rows that another seed tests on.
    """

    def summary(self) -> DataSummary:
        data = self.data
        train, valid, test = data.sizes
        return self._summary(
            train_rows=train,
            valid_rows=valid,
            test_rows=test,
            features=data.features,
            unlabelled_rows=len(data.y) - train - valid - test,
            remarks=data.remarks,
            seed_shapes_rows=True,
            labels_shape_rows=data.scaling == "auto" and not data.x.is_plain(),
        )

    def pool(self, train_rows: int, seed: int) -> Pool:
        rows = self._parts(seed)[TRAIN][:train_rows]
        return Pool(self.data.x[rows], self.data.y[rows], self.data.scaling)

    def with_scaling(self, scaling: ScalingName) -> "UserTable":
        return UserTable(replace(self.data, scaling=scaling))

    def _draw(self, counts: Counts, seed: int, chosen: Integers | None) -> TrialRows:
        sizes = counts["train_rows"], counts["valid_rows"], counts["test_rows"]
        train, valid, test = (r[:size] for r, size in zip(self._parts(seed), sizes, strict=True))
        rows = np.union1d(train, np.flatnonzero(self.data.y == UNLABELLED))
        labelled = np.searchsorted(rows, labelled_rows(train, counts, chosen))
        parts = rows, np.sort(valid), np.sort(test)
        return encoded_rows(self.data, parts, labelled, self.data.scaling)

    def _parts(self, seed: int) -> list[Integers]:
        """The training, validation and test rows that have a class, each in a stratified order."""
        data, parts = self.data, (TRAIN, VALID, TEST)
        rows = [np.flatnonzero((data.y != UNLABELLED) & (data.parts == part)) for part in parts]
        for part, draw in (VALID, 0), (TEST, seed):
            order = self._stratified(rows[TRAIN], draw, part)
            rows[TRAIN], drawn = np.split(order, [len(order) - data.drawn[part]])
            rows[part] = np.concatenate((rows[part], drawn))
        return [self._stratified(rows[part], seed, 3 + part) for part in parts]

    def _stratified(self, rows: Integers, seed: int, stream: int) -> Integers:
        """`rows` in a random order that starts with one of each class, then keeps their shares."""
        draws = np.random.PCG64([seed, _STREAM, stream]).random_raw(len(rows))
        return rows[stratified_order(self.data.y[rows], draws)]
