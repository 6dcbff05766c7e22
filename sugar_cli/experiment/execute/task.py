"""A task is what a worker runs: it trains one stage and, after a trial's last, scores the model."""

import math
import os
import time
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from sugar_cli.core.arrays import Arrays, Booleans, Integers
from sugar_cli.core.dataset import Dataset, Split
from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.experiment.execute.provenance import machine
from sugar_cli.experiment.plan.errors import describe
from sugar_cli.experiment.protocol.datasets import rows_of
from sugar_cli.experiment.protocol.folds import folds, restored, stored
from sugar_cli.experiment.protocol.pair_benchmark import score_codes, with_pairs
from sugar_cli.methods.base import Outcome, Problem, Stage, Streams
from sugar_cli.store.stages import StageResult
from sugar_cli.tables.dataset import UserDataset


@dataclass(frozen=True)
class Task:
    """`place` is the stage's position in its trial, from 0.

    `key` is the stage's cache key, or the trial's id if the stage is the `last`.
    """

    key: str
    stage: Stage
    revision: int
    place: int
    last: bool
    cross_validates: bool
    dataset: str
    data_hash: str
    counts: dict[str, int]
    seed: int
    parent: StageResult


@dataclass(frozen=True)
class Done:
    key: str
    result: StageResult
    valid_error: float | None = None
    test_error: float | None = None
    machine: dict[str, Any] = field(default_factory=dict)


class Executor(Protocol):
    def slots(self) -> int:
        """How many tasks it can work on at once."""

    def submit(self, task: Task) -> None: ...

    def finished(self, timeout: float) -> list[Done]:
        """Wait for at least one task, or for `timeout` seconds."""

    def close(self) -> None:
        """Stop the workers, and abandon the tasks that are still running."""


def failure(key: str, cause: str) -> Done:
    return Done(key, StageResult("failed", cause))


def perform(task: Task, dataset: Dataset | UserDataset) -> Done:
    """Run the task. An error is not raised, but returned as a result that states its cause."""
    start = time.process_time()
    try:
        # A user's method may change the working folder, which the next task needs for its data.
        with threadpool_limits(1), chdir(Path.cwd()):
            done = _train_and_score(task, dataset)
    except DivergedError as error:
        done = Done(task.key, StageResult("diverged", str(error)))
    except (Exception, SystemExit) as error:
        done = failure(task.key, describe(error))
    seconds = task.parent.seconds + time.process_time() - start
    return replace(done, result=replace(done.result, seconds=seconds), machine=machine())


def _train_and_score(task: Task, dataset: Dataset | UserDataset) -> Done:
    if dataset.content_hash != task.data_hash:
        raise SugarError(f"The data set {task.dataset} was replaced during the run.")
    if task.stage.revision != task.revision:
        raise SugarError(f"The worker has another revision of the stage {task.stage.kind}.")
    folder = Path.cwd()
    problem, test_rows = rows_of(dataset, task.counts, task.seed)
    paired = "given_pairs" in task.counts
    outcome = _run(task, with_pairs(problem, task.counts, task.seed) if paired else problem)
    finite = {name: float(v) for name, v in outcome.metrics.items() if math.isfinite(v)}
    metrics, plot_data = task.parent.metrics | finite, task.parent.plot_data | outcome.plot_data
    if not task.last:
        arrays = dict(outcome.arrays)
        for fold, (part, _) in enumerate(folds(problem, task.seed) if task.cross_validates else ()):
            arrays |= stored(_run(task, part, fold).arrays, fold)
        return Done(task.key, StageResult(metrics=metrics, plot_data=plot_data, arrays=arrays))
    if paired:
        assert outcome.encode, "a spec gives pairs only to methods that have codes"
        valid_error, error, scores = score_codes(
            outcome.encode, problem.valid, test_rows(), task.seed
        )
        result = StageResult(metrics=metrics | scores, plot_data=plot_data)
        return Done(task.key, result, valid_error, error)
    valid = _mistakes(outcome, problem.valid, outcome.valid_predictions)
    test = _mistakes(outcome, test_rows())
    if task.cross_validates:
        valid = _held_out_mistakes(task, problem, folder)
    scored: Arrays = plot_data | {"test_mistakes": test}
    result = StageResult(metrics=metrics, plot_data=scored)
    return Done(task.key, result, _percent(valid), _percent(test))


def _run(task: Task, problem: Problem, fold: int | None = None) -> Outcome:
    parent = restored(task.parent.arrays, fold)
    return task.stage.run(problem, parent, Streams.of(task.seed, task.place))


def _held_out_mistakes(task: Task, problem: Problem, folder: Path) -> Booleans:
    """The mistakes in cross-validation. Each fold starts in `folder`, as the full fit did."""
    mistakes = []
    for fold, (part, held_out) in enumerate(folds(problem, task.seed)):
        os.chdir(folder)
        mistakes.append(_mistakes(_run(task, part, fold), held_out))
    return np.concatenate(mistakes) if mistakes else np.zeros(0, bool)


def _mistakes(outcome: Outcome, split: Split, predictions: Integers | None = None) -> Booleans:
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


def _percent(mistakes: Booleans) -> float | None:
    return 100 * int(mistakes.sum()) / len(mistakes) if len(mistakes) else None
