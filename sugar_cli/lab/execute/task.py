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

from sugar_cli.core.arrays import Arrays, Booleans, Floats, Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.lab.data.uci_files import BenchmarkTable
from sugar_cli.lab.execute.provenance import machine
from sugar_cli.lab.plan.errors import describe
from sugar_cli.lab.protocol import table_benchmark
from sugar_cli.lab.protocol.datasets import AnyDataset, pool_of, rows_of
from sugar_cli.lab.protocol.folds import folds, restored, stored
from sugar_cli.lab.protocol.labelling import CHOSEN, Round
from sugar_cli.lab.protocol.pair_benchmark import score_codes, with_pairs
from sugar_cli.lab.store.stages import StageResult
from sugar_cli.methods.base import Outcome, Problem, Stage, Streams


@dataclass(frozen=True)
class Task:
    """`place` is the stage's position in its method, from 0.

    `key` is the stage's cache key, or the trial's id if the stage is the `last`.
    """

    key: str
    stage: Stage | Round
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
class TaskResult:
    key: str
    result: StageResult
    valid_error: float | None = None
    test_error: float | None = None
    machine: dict[str, Any] = field(default_factory=dict)


class Executor(Protocol):
    def slots(self) -> int:
        """How many tasks it can work on at once."""

    def submit(self, task: Task) -> None: ...

    def finished(self, timeout: float) -> list[TaskResult]:
        """Wait for at least one task, or for `timeout` seconds."""

    def close(self) -> None:
        """Stop the workers, and abandon the tasks that are still running."""


def failure(key: str, cause: str) -> TaskResult:
    return TaskResult(key, StageResult("failed", cause))


def run_task(task: Task, dataset: AnyDataset) -> TaskResult:
    """Run the task. An error is not raised, but returned as a result that states its cause."""
    start = time.process_time()
    try:
        # A user's method may change the working folder, which the next task needs for its data.
        with threadpool_limits(1), chdir(Path.cwd()):
            done = _train_and_score(task, dataset)
    except DivergedError as error:
        done = TaskResult(task.key, StageResult("diverged", str(error)))
    except (Exception, SystemExit) as error:
        done = failure(task.key, describe(error))
    seconds = task.parent.seconds + time.process_time() - start
    return replace(done, result=replace(done.result, seconds=seconds), machine=machine())


def _train_and_score(task: Task, dataset: AnyDataset) -> TaskResult:
    if dataset.content_hash != task.data_hash:
        raise SugarError(f"The data set {task.dataset} was replaced during the run.")
    if task.stage.revision != task.revision:
        raise SugarError(f"The worker has another revision of the stage {task.stage.kind}.")
    folder, chosen = Path.cwd(), task.parent.plot_data.get(CHOSEN)
    if isinstance(task.stage, Round):
        pool = pool_of(dataset, task.counts["train_rows"], task.seed)
        chosen = task.stage.run(pool, chosen, task.seed)
        return TaskResult(task.key, StageResult(plot_data={CHOSEN: chosen}))
    problem, test_rows = rows_of(dataset, task.counts, task.seed, chosen)
    paired = "given_pairs" in task.counts
    benchmarked = isinstance(dataset, BenchmarkTable) and not paired
    one_class = len(np.unique(problem.supervision.labels)) == 1
    if benchmarked and one_class and (task.last or task.stage.reads_labels):
        outcome = _only_class(problem)
    else:
        outcome = _run(task, with_pairs(problem, task.counts, task.seed) if paired else problem)
    finite = {name: float(v) for name, v in outcome.metrics.items() if math.isfinite(v)}
    metrics, plot_data = task.parent.metrics | finite, task.parent.plot_data | outcome.plot_data
    if not task.last:
        arrays = dict(outcome.arrays)
        for fold, (part, _) in enumerate(folds(problem, task.seed) if task.cross_validates else ()):
            arrays |= stored(_run(task, part, fold).arrays, fold)
        return TaskResult(
            task.key, StageResult(metrics=metrics, plot_data=plot_data, arrays=arrays)
        )
    if paired:
        assert outcome.encode, "a spec gives pairs only to methods that have codes"
        valid_error, error, scores = score_codes(
            outcome.encode, problem.valid, test_rows(), task.seed
        )
        result = StageResult(metrics=metrics | scores, plot_data=plot_data)
        return TaskResult(task.key, result, valid_error, error)
    if benchmarked:
        return _scored_on_table(task, outcome, metrics, test_rows(), dataset.class_count)
    valid = _mistakes(outcome, problem.valid, outcome.valid_predictions)
    test = _mistakes(outcome, test_rows())
    if task.cross_validates:
        valid = _held_out_mistakes(task, problem, folder)
    scored: Arrays = plot_data | {"test_mistakes": test}
    result = StageResult(metrics=metrics, plot_data=scored)
    return TaskResult(task.key, result, _percent(valid), _percent(test))


def _run(task: Task, problem: Problem, fold: int | None = None) -> Outcome:
    assert isinstance(task.stage, Stage)
    parent = restored(task.parent.arrays, fold)
    return task.stage.run(problem, parent, Streams.of(task.seed, task.place))


def _only_class(problem: Problem) -> Outcome:
    """What stands in for every method when all labels have one class, which many would refuse."""
    known = problem.supervision
    certain = np.eye(known.class_count)[known.labels[0]]
    return Outcome(
        predict=lambda x: np.full(len(x), known.labels[0]),
        probabilities=lambda x: np.tile(certain, (len(x), 1)),
    )


def _scored_on_table(
    task: Task, outcome: Outcome, metrics: dict[str, float], test: Split, class_count: int
) -> TaskResult:
    """The record is kept small, with few arrays and digits, as the benchmark has thousands."""
    probabilities = _probabilities(outcome, test, class_count)
    mistakes = _mistakes(outcome, test)
    scores = {"balanced_error": table_benchmark.balanced_error(mistakes, test.y)}
    if probabilities is not None:
        scores["log_loss"] = table_benchmark.log_loss(probabilities, test.y)
        scores["calibration_error"] = table_benchmark.calibration_error(probabilities, test.y)
    rounded = {name: float(f"{value:.5g}") for name, value in (metrics | scores).items()}
    chosen = {name: rows for name, rows in task.parent.plot_data.items() if name == CHOSEN}
    return TaskResult(
        task.key, StageResult(metrics=rounded, plot_data=chosen), None, _percent(mistakes)
    )


def _probabilities(outcome: Outcome, split: Split, class_count: int) -> Floats | None:
    if not outcome.probabilities:
        return None
    found = np.asarray(outcome.probabilities(split.x), np.float64)
    if not np.isfinite(found).all():
        raise DivergedError("The probabilities are not finite.")
    fits = found.shape == (len(split), class_count)
    if not fits or found.min() < 0 or not np.allclose(found.sum(axis=1), 1, atol=1e-3):
        raise SugarError("The probabilities of a row must be one for each class, and sum to 1.")
    return found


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
