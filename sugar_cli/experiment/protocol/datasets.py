"""Where a run gets its data sets, and the seeded subsets of the protocol settings."""

from collections.abc import Callable, Collection, Mapping, Sized
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Dataset, Split
from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.data.cache import load_dataset, verify_dataset
from sugar_cli.data.catalogue import CATALOGUE, find_entry
from sugar_cli.experiment.protocol.own_data import divide
from sugar_cli.methods.base import Problem, Shape
from sugar_cli.store.history import DataSummary
from sugar_cli.tables.dataset import DataEntry, UserDataset, load_user_dataset

_SUBSET_STREAM = 2014  # sets these streams apart from those of the stages
_TRAIN, _VALID, _TEST = range(3)


class UserSummary(DataSummary):
    """The summary of a user's table. `train_rows` counts only the rows that have a label."""

    unlabelled_rows: int
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class DataSource:
    """Loads a data set by the name that a spec gives it. Each worker gets a copy."""

    data_dir: Path
    own: Mapping[str, DataEntry] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.own or name in CATALOGUE

    @staticmethod
    def check_name(name: str, own: Collection[str]) -> None:
        try:
            if name not in own:
                find_entry(name)
        except SugarError as error:
            advice = (
                f"Under `data`: {', '.join(own)}." if own else "Your own files go under `data`."
            )
            raise SugarError(f"{error} {advice}") from error

    def load(self, name: str) -> Dataset | UserDataset:
        """Map a cached set into memory, or read the user's files. Raises `DataMissingError`."""
        if name not in self.own:
            return load_dataset(name, self.data_dir)
        entry = self.own[name]
        states = (path.stat() for path in entry.files.values() if path.exists())
        return _read_once(name, entry, tuple((s.st_mtime_ns, s.st_size) for s in states))

    def verify(self, name: str) -> None:
        """Check every byte of a cached set. Raises `DataMissingError`."""
        if name not in self.own:
            verify_dataset(name, self.data_dir)

    def summary(self, name: str) -> DataSummary:
        dataset = self.load(name)
        if isinstance(dataset, UserDataset):
            train, valid, test = dataset.sizes
            return UserSummary(
                origin=dataset.origin,
                content_hash=dataset.content_hash,
                train_rows=train,
                valid_rows=valid,
                test_rows=test,
                features=dataset.features,
                class_count=dataset.class_count,
                unlabelled_rows=len(dataset.y) - train - valid - test,
                remarks=dataset.remarks,
            )
        split_labels = 0 if dataset.labelled is None else dataset.labelled.shape[1]
        return DataSummary(
            origin=dataset.origin,
            content_hash=dataset.content_hash,
            train_rows=len(dataset.train),
            valid_rows=len(dataset.valid),
            test_rows=len(dataset.train) - split_labels if split_labels else len(dataset.test),
            features=dataset.train.x.shape[1],
            class_count=dataset.class_count,
            split_labels=split_labels,
        )


@lru_cache(maxsize=1)  # trials come data set by data set
def _read_once(name: str, entry: DataEntry, file_states: object) -> UserDataset:
    return load_user_dataset(name, entry)


class Protocol(BaseModel):
    """The settings that any method takes: how many rows, labels or pairs a trial has.

    A count that is None, or larger than the data set allows, means all the rows.
    """

    model_config = ConfigDict(frozen=True, strict=True)

    labels: int | None = Field(None, ge=1)
    label_fraction: float | None = Field(None, gt=0, le=1)
    train_rows: int | None = Field(None, ge=1)
    valid_rows: int | None = Field(None, ge=0)
    test_rows: int | None = Field(None, ge=1)
    split: int = Field(0, ge=0)
    given_pairs: int | None = Field(None, ge=0, le=2_000_000)  # None: labels, and no pairs
    wrong_pair_fraction: float = Field(0, ge=0, le=1)

    def misfit(self, dataset: str) -> tuple[str, str] | None:
        """A setting that the named set cannot meet, and why. The data need not be at hand."""
        entry = CATALOGUE.get(dataset)
        if self.wrong_pair_fraction and self.given_pairs is None:
            return "wrong_pair_fraction", "it needs `given_pairs`."
        if entry and entry.split_count:
            if self.given_pairs is not None:
                return "given_pairs", f"{dataset} is transductive: it has no unseen rows to score."
            if self.split >= entry.split_count:
                last = entry.split_count - 1
                return "split", f"{dataset} has the splits 0 to {last}, and no split {self.split}."
            if self.train_rows and self.train_rows < entry.sizes.train:
                cause = f"{dataset} is transductive, so all its {entry.sizes.train:,} rows are used"
                return "train_rows", f"{cause}. Set it for the other sets under `per_dataset`."
        elif self.split:
            others = ", ".join(name for name, entry in CATALOGUE.items() if entry.split_count)
            return (
                "split",
                f"{dataset} has no split {self.split}, only 0. These have more: {others}.",
            )
        return None

    def counts(self, data: DataSummary) -> dict[str, int]:
        """The numbers of rows, labels and pairs that these settings come to on `data`.

        They are part of a trial's key, so `split` and the pairs appear only where they apply.
        """
        asked = {name: getattr(self, name) for name in ("train_rows", "valid_rows", "test_rows")}
        counts = {
            name: getattr(data, name) if count is None else min(count, getattr(data, name))
            for name, count in asked.items()
        }
        if self.given_pairs is not None:
            wrong = round(self.wrong_pair_fraction * self.given_pairs)
            return {"labels": 0} | counts | {"given_pairs": self.given_pairs, "wrong_pairs": wrong}
        labels = min(self.labels or data.train_rows, counts["train_rows"])
        if self.label_fraction:
            share = round(self.label_fraction * counts["train_rows"])
            labels = min(labels, max(share, data.class_count))
        if data.split_labels:
            whole = {"train_rows": data.train_rows, "split": self.split}
            return {"labels": min(labels, data.split_labels)} | counts | whole
        return {"labels": labels} | counts


PROTOCOL_SETTINGS = frozenset(Protocol.model_fields)
FRACTIONS = "label_fraction", "wrong_pair_fraction"  # keys and records hold the counts they come to


def shape_of(data: DataSummary, counts: Mapping[str, int]) -> Shape:
    return Shape(
        counts["train_rows"] + (data.unlabelled_rows if isinstance(data, UserSummary) else 0),
        data.features,
        counts["labels"],
        counts["valid_rows"],
        counts["test_rows"],
        data.class_count,
    )


def rows_of(
    dataset: Dataset | UserDataset, counts: Mapping[str, int], seed: int
) -> tuple[Problem, Callable[[], Split]]:
    """A trial's problem, and a function for its test rows, which only its last stage needs.

    With `given_pairs` all training rows are labelled here, for `with_pairs` to draw from.
    """
    if "given_pairs" in counts:
        counts = {**counts, "labels": counts["train_rows"]}
    if isinstance(dataset, UserDataset):
        problem, test = divide(dataset, counts, seed)
        return problem, lambda: test
    if dataset.labelled is not None:
        return _transductive(dataset, dataset.labelled[counts["split"]], counts, seed)
    return problem_of(dataset, counts, seed), lambda: held_out_rows(dataset, counts, seed)


def problem_of(dataset: Dataset, counts: Mapping[str, int], seed: int) -> Problem:
    """What a method is given. The rows that keep their labels do not depend on `train_rows`."""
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


def _transductive(
    dataset: Dataset, published: Integers, counts: Mapping[str, int], seed: int
) -> tuple[Problem, Callable[[], Split]]:
    """A problem that holds the test rows too, unlabelled. They do not depend on `labels`."""
    rows = Split(np.asarray(dataset.train.x), np.asarray(dataset.train.y))
    labelled = np.asarray(published)[_rows(published, counts["labels"], seed, _TRAIN)]
    others = np.setdiff1d(np.arange(len(rows)), published)
    tested = others[_rows(others, counts["test_rows"], seed, _TEST)]
    supervision = Supervision(labelled, rows.y[labelled], dataset.class_count)
    return Problem(rows.x, supervision, rows.take(labelled[:0])), lambda: rows.take(tested)


def _subset(split: Split, count: int, seed: int, stream: int) -> Split:
    if count < len(split):
        split = split.take(_rows(split, count, seed, stream))
    return Split(np.asarray(split.x), np.asarray(split.y))


def _rows(split: Sized, count: int, seed: int, stream: int) -> Integers:
    # NumPy keeps a bit generator's raw output the same for good, which `permutation` is not.
    draws = np.random.PCG64([seed, _SUBSET_STREAM, stream]).random_raw(len(split))
    return np.sort(np.argsort(draws, kind="stable")[:count])
