"""What every protocol does: it describes its data, draws a trial's rows, and scores a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from sugar_cli.core.arrays import Arrays, Booleans, Integers
from sugar_cli.core.dataset import Dataset, Split
from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.features.scaling import ScalingName
from sugar_cli.lab.data.table import LabelledTable
from sugar_cli.lab.protocol.labelling import Pool
from sugar_cli.lab.store.history import DataSummary
from sugar_cli.methods.base import Outcome, Problem

Counts: TypeAlias = Mapping[str, int]  # as `ProtocolSettings.counts` gives them
Data = TypeVar("Data", bound=Dataset | LabelledTable, covariant=True)


@dataclass(frozen=True)
class TrialRows:
    """The `problem` that a method is given, and the rows on which its model is scored.

    `test` is a function, because only a trial's last stage needs those rows.
    """

    problem: Problem
    valid: Split
    test: Callable[[], Split]


@dataclass(frozen=True)
class Scores:
    """What a trial's record holds. The errors are in percent."""

    valid_error: float | None
    test_error: float | None
    metrics: dict[str, float]
    plot_data: Arrays = field(default_factory=dict)


@dataclass(frozen=True)
class Protocol(ABC, Generic[Data]):
    """A data set, with the rules by which methods are compared on it.

    Keys do not cover those rules. A change to the rows that a seed gets would silently change the
    meaning of stored trials.
    """

    data: Data

    @abstractmethod
    def summary(self) -> DataSummary: ...

    @abstractmethod
    def pool(self, train_rows: int, seed: int) -> Pool:
        """The rows among which a trial's labels can be chosen."""

    @abstractmethod
    def _draw(self, counts: Counts, seed: int, chosen: Integers | None) -> TrialRows:
        """As `rows`, but always with the unlabelled training rows."""

    def rows(self, counts: Counts, seed: int, chosen: Integers | None = None) -> TrialRows:
        """`chosen` holds the places in the `pool` of the rows to label. By default, the first."""
        rows = self._draw(counts, seed, chosen)
        if "labels_only" not in counts:
            return rows
        x, known = rows.problem.x, rows.problem.supervision
        renumbered = replace(known, rows=np.arange(len(known.rows)))
        return replace(rows, problem=replace(rows.problem, x=x[known.rows], supervision=renumbered))

    def with_scaling(self, scaling: ScalingName) -> "Protocol[Data]":
        """This protocol, for a method that has its own default scaling."""
        return self

    def folds(self, problem: Problem, seed: int) -> Iterable[tuple[Problem, Split]]:
        """For cross-validation, each fold's problem and its held-out rows."""
        return ()

    def trivial_outcome(self, problem: Problem) -> Outcome | None:
        """The model to score in place of the method's, if there is nothing to learn."""
        return None

    def score(self, outcome: Outcome, rows: TrialRows, seed: int) -> Scores:
        valid = mistakes(outcome, rows.valid, outcome.valid_predictions)
        test = mistakes(outcome, rows.test())
        plot_data: Arrays = outcome.plot_data | {"test_mistakes": test}
        return Scores(percent(valid), percent(test), outcome.metrics, plot_data)

    def _summary(self, **sizes: object) -> DataSummary:
        names = "origin", "content_hash", "class_count"
        return DataSummary.model_validate({n: getattr(self.data, n) for n in names} | sizes)


def random_order(count: int, seed: list[int]) -> Integers:
    """A permutation that stays the same in every version of NumPy, as `permutation` need not."""
    return np.argsort(np.random.PCG64(seed).random_raw(count), kind="stable")


def labelled_rows(pool: Integers, counts: Counts, chosen: Integers | None) -> Integers:
    """Those of the pool's rows that are at the places `chosen`, or else its first, sorted."""
    return np.sort(pool[: counts["labels"]] if chosen is None else pool[chosen])


def mistakes(outcome: Outcome, split: Split, predictions: Integers | None = None) -> Booleans:
    """Whether the model is wrong on each row."""
    assert outcome.predict, "the last stage of a method gives `predict`"
    if not len(split):
        return np.zeros(0, bool)
    found = np.asarray(outcome.predict(split.x) if predictions is None else predictions)
    if found.shape != split.y.shape:
        raise SugarError(f"`predict` gave the shape {found.shape} for {len(split)} rows.")
    if found.dtype.kind == "f" and not np.isfinite(found).all():
        raise DivergedError("`predict` gave numbers that are not finite.")
    if found.dtype.kind not in "biuf" or (found != found.astype(np.int64)).any():
        raise SugarError("`predict` must give class numbers, as `fit` was given.")
    return np.asarray(found != split.y)


def percent(wrong: Booleans) -> float | None:
    return 100 * int(wrong.sum()) / len(wrong) if len(wrong) else None
