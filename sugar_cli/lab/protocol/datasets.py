"""Where a run gets its data sets, and the seeded subsets of the protocol settings."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sized
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Dataset, Split
from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.core.wording import suggestion
from sugar_cli.features.encoding import Encoding
from sugar_cli.lab.data.cache import load_dataset, verify_dataset
from sugar_cli.lab.data.catalogue import CATALOGUE
from sugar_cli.lab.data.uci import TABLES
from sugar_cli.lab.data.uci_files import BenchmarkTable, load_table, table_path
from sugar_cli.lab.data.user_tables import DataEntry, UserDataset, load_user_dataset
from sugar_cli.lab.protocol import own_data, table_benchmark
from sugar_cli.lab.protocol.labelling import Chooser, Pool, labelled_rows
from sugar_cli.lab.store.history import DataSummary
from sugar_cli.methods.base import Problem, Shape

AnyDataset: TypeAlias = Dataset | UserDataset | BenchmarkTable

_SUBSET_STREAM = 2014  # sets these streams apart from those of the stages
_TRAIN, _VALID, _TEST = range(3)


class UserSummary(DataSummary):
    """The summary of a user's table. `train_rows` counts only the rows that have a label."""

    unlabelled_rows: int
    remarks: tuple[str, ...]
    labels_shape_encoding: bool


class TableSummary(DataSummary):
    """The summary of one of the benchmark's tables."""


@dataclass(frozen=True)
class DataSource:
    """Loads a data set by the name that a spec gives it. Each worker gets a copy.

    One of a spec's `own` tables hides a table of the benchmark that has the same name.
    """

    data_dir: Path
    own: Mapping[str, DataEntry] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.own or name in CATALOGUE or name in TABLES

    @staticmethod
    def check_name(name: str, own: Collection[str]) -> None:
        if name not in own and name not in CATALOGUE and name not in TABLES:
            hint = suggestion(name, [*CATALOGUE, *TABLES])
            advice = (
                f"Under `data`: {', '.join(own)}." if own else "Your own files go under `data`."
            )
            raise SugarError(f"No data set is called {name!r}. {hint} {advice}")

    def load(self, name: str) -> AnyDataset:
        """Map a cached set into memory, or read a table's files. Raises `DataMissingError`."""
        if name in self.own:
            entry = self.own[name]
            return _read_once(name, entry, _states(entry.files.values()))
        if name in TABLES:
            return _read_table_once(name, self.data_dir, _states([table_path(name, self.data_dir)]))
        return load_dataset(name, self.data_dir)

    def verify(self, name: str) -> None:
        """Check every byte of a cached set. Raises `DataMissingError`."""
        if name not in self.own and name not in TABLES:
            verify_dataset(name, self.data_dir)

    def summary(self, name: str) -> DataSummary:
        dataset = self.load(name)
        if isinstance(dataset, BenchmarkTable):
            train, test = table_benchmark.sizes(dataset)
            return TableSummary(
                origin=dataset.origin,
                content_hash=dataset.content_hash,
                train_rows=train,
                valid_rows=0,
                test_rows=test,
                features=Encoding.learn(dataset.x[:train], "none").width,
                class_count=dataset.class_count,
            )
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
                labels_shape_encoding=dataset.scaling == "auto" and not dataset.x.is_plain(),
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


@lru_cache(maxsize=1)
def _read_table_once(name: str, data_dir: Path, file_states: object) -> BenchmarkTable:
    return load_table(name, data_dir)


def _states(paths: Iterable[Path]) -> tuple[tuple[int, int], ...]:
    states = (path.stat() for path in paths if path.exists())
    return tuple((state.st_mtime_ns, state.st_size) for state in states)


class Protocol(BaseModel):
    """The settings that any method takes: how many rows, labels or pairs a trial has.

    A count that is None, or larger than the data set allows, means all the rows.
    """

    model_config = ConfigDict(frozen=True, strict=True)

    labels: int | None = Field(None, ge=1)
    label_fraction: float | None = Field(None, gt=0, le=1)
    labels_only: bool = False  # the training rows that have no label are withheld
    labels_chosen_by: Chooser = "random"
    labels_per_round: int = Field(20, ge=1, le=1000)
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
        if self.labels_only and self.given_pairs is not None:
            return "labels_only", "a trial with pairs has no labels."
        if self.labels_chosen_by != "random":
            if not (self.labels or self.label_fraction):
                return "labels_chosen_by", "it needs `labels` or `label_fraction`."
            if entry and entry.split_count:
                return "labels_chosen_by", f"{dataset} has published splits, which fix its labels."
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

        They are part of a trial's key, so `split`, `labels_only` and the pairs appear only where
        they apply.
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
        if self.labels_only:
            counts["labels_only"] = True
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
    rows = counts["train_rows"] + (data.unlabelled_rows if isinstance(data, UserSummary) else 0)
    return Shape(
        counts["labels"] if "labels_only" in counts else rows,
        data.features,
        counts["labels"],
        counts["valid_rows"],
        counts["test_rows"],
        data.class_count,
    )


def pool_of(dataset: AnyDataset, train_rows: int, seed: int) -> Pool:
    """The rows among which a trial's labels can be chosen."""
    if isinstance(dataset, BenchmarkTable):
        rows = table_benchmark.parts(dataset, seed)[0][:train_rows]
        return Pool(dataset.x[rows], dataset.y[rows])
    if isinstance(dataset, UserDataset):
        rows = own_data.parts(dataset, seed)[0][:train_rows]
        return Pool(dataset.x[rows], dataset.y[rows], dataset.scaling)
    rows = _order(dataset.train, seed, _TRAIN)[:train_rows]
    return Pool(np.asarray(dataset.train.x[rows]), np.asarray(dataset.train.y[rows]))


def rows_of(
    dataset: AnyDataset, counts: Mapping[str, int], seed: int, chosen: Integers | None = None
) -> tuple[Problem, Callable[[], Split]]:
    """A trial's problem, and a function for its test rows, which only its last stage needs.

    `chosen` is what the trial's rounds of labelling gave, if it has any. With `given_pairs` all
    training rows are labelled here, for `with_pairs` to draw from.
    """
    if "given_pairs" in counts:
        counts = {**counts, "labels": counts["train_rows"]}
    problem, test_rows = _all_rows(dataset, counts, seed, chosen)
    if "labels_only" in counts:
        known = problem.supervision
        renumbered = replace(known, rows=np.arange(len(known.rows)))
        problem = replace(problem, x=problem.x[known.rows], supervision=renumbered)
    return problem, test_rows


def _all_rows(
    dataset: AnyDataset, counts: Mapping[str, int], seed: int, chosen: Integers | None
) -> tuple[Problem, Callable[[], Split]]:
    if isinstance(dataset, BenchmarkTable):
        problem, test = table_benchmark.draw(dataset, counts, seed, chosen)
        return problem, lambda: test
    if isinstance(dataset, UserDataset):
        problem, test = own_data.divide(dataset, counts, seed, chosen)
        return problem, lambda: test
    if dataset.labelled is not None:
        return _transductive(dataset, dataset.labelled[counts["split"]], counts, seed)
    return problem_of(dataset, counts, seed, chosen), lambda: held_out_rows(dataset, counts, seed)


def problem_of(
    dataset: Dataset, counts: Mapping[str, int], seed: int, chosen: Integers | None = None
) -> Problem:
    """What a method is given. The rows that keep their labels do not depend on `train_rows`."""
    train = dataset.train
    kept = _rows(train, counts["train_rows"], seed, _TRAIN)
    labelled = labelled_rows(_order(train, seed, _TRAIN), counts, chosen)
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
    return np.sort(_order(split, seed, stream)[:count])


def _order(split: Sized, seed: int, stream: int) -> Integers:
    # NumPy keeps a bit generator's raw output the same for good, which `permutation` is not.
    draws = np.random.PCG64([seed, _SUBSET_STREAM, stream]).random_raw(len(split))
    return np.argsort(draws, kind="stable")
