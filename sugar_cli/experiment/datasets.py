"""Where a run gets its data sets, and the seeded subsets of the protocol settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Dataset, Split
from sugar_cli.core.supervision import Supervision
from sugar_cli.data.cache import load_dataset, verify_dataset
from sugar_cli.data.catalogue import find_entry
from sugar_cli.methods.base import Problem, Shape
from sugar_cli.store.history import DataSummary

_SUBSET_STREAM = 2014  # sets these streams apart from those of the stages
_TRAIN, _VALID, _TEST = range(3)


@dataclass(frozen=True)
class DataSource:
    """The one place that turns a spec's word for a data set into rows. Workers get a copy."""

    data_dir: Path

    @staticmethod
    def check_name(name: str) -> None:
        find_entry(name)

    def load(self, name: str) -> Dataset:
        """Maps the set into memory. Raises `DataMissingError`."""
        return load_dataset(name, self.data_dir)

    def verify(self, name: str) -> None:
        """Reads every byte. Raises `DataMissingError`."""
        verify_dataset(name, self.data_dir)

    def summary(self, name: str) -> DataSummary:
        dataset = self.load(name)
        return DataSummary(
            origin=dataset.origin,
            content_hash=dataset.content_hash,
            train_rows=len(dataset.train),
            valid_rows=len(dataset.valid),
            test_rows=len(dataset.test),
            features=dataset.train.x.shape[1],
            class_count=dataset.class_count,
        )


class Protocol(BaseModel):
    """The settings that any method takes. None, or more than there are, means all."""

    model_config = ConfigDict(frozen=True, strict=True)

    labels: int | None = Field(None, ge=1)
    train_rows: int | None = Field(None, ge=1)
    valid_rows: int | None = Field(None, ge=1)
    test_rows: int | None = Field(None, ge=1)

    def counts(self, data: DataSummary) -> dict[str, int]:
        counts = {
            name: min(getattr(self, name) or getattr(data, name), getattr(data, name))
            for name in ("train_rows", "valid_rows", "test_rows")
        }
        return {"labels": min(self.labels or data.train_rows, counts["train_rows"])} | counts


PROTOCOL_NAMES = frozenset(Protocol.model_fields)


def shape_of(data: DataSummary, counts: Mapping[str, int]) -> Shape:
    return Shape(
        counts["train_rows"],
        data.features,
        counts["labels"],
        counts["valid_rows"],
        counts["test_rows"],
        data.class_count,
    )


def problem_of(dataset: Dataset, counts: Mapping[str, int], seed: int) -> Problem:
    """One order serves rows and labels, so the labelled rows do not depend on `train_rows`."""
    train = dataset.train
    kept = _rows(train, counts["train_rows"], seed, _TRAIN)
    labelled = _rows(train, counts["labels"], seed, _TRAIN)
    supervision = Supervision(
        np.searchsorted(kept, labelled), np.asarray(train.y[labelled]), dataset.class_count
    )
    return Problem(
        _subset(train, counts["train_rows"], seed, _TRAIN).x,
        supervision,
        _subset(dataset.valid, counts["valid_rows"], seed, _VALID),
    )


def held_out_rows(dataset: Dataset, counts: Mapping[str, int], seed: int) -> Split:
    return _subset(dataset.test, counts["test_rows"], seed, _TEST)


def _subset(split: Split, count: int, seed: int, stream: int) -> Split:
    if count < len(split):
        split = split.take(_rows(split, count, seed, stream))
    return Split(np.asarray(split.x), np.asarray(split.y))


def _rows(split: Split, count: int, seed: int, stream: int) -> Integers:
    # NumPy keeps a bit generator's raw output the same for good, which `permutation` is not.
    draws = np.random.PCG64([seed, _SUBSET_STREAM, stream]).random_raw(len(split))
    return np.sort(np.argsort(draws, kind="stable")[:count])
