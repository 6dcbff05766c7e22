"""A task is what a worker runs: it trains one stage and, after a trial's last, scores the model."""

import math
import os
import time
import typing
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.features.scaling import ScalingName
from sugar_cli.lab.execute.provenance import machine
from sugar_cli.lab.plan.errors import describe
from sugar_cli.lab.protocol.base import Protocol, mistakes, percent
from sugar_cli.lab.protocol.folds import restored, stored
from sugar_cli.lab.protocol.labelling import CHOSEN, LabellingRound
from sugar_cli.lab.protocol.pair_benchmark import with_pairs_if_given
from sugar_cli.lab.store.stages import StageResult
from sugar_cli.methods.base import Outcome, Problem, Stage
from sugar_cli.model.trainer import run_stage


@dataclass(frozen=True)
class Task:
    """`place` is the stage's position in its method, from 0.

    `key` is the stage's cache key, or the trial's id if the stage is the `last`.
    """

    key: str
    stage: Stage | LabellingRound
    revision: int
    place: int
    last: bool
    cross_validates: bool
    dataset: str
    data_hash: str
    counts: dict[str, int]
    seed: int
    parent: StageResult
    scaling: ScalingName | None = None  # in place of the table's


@dataclass(frozen=True)
class TaskResult:
    key: str
    result: StageResult
    valid_error: float | None = None
    test_error: float | None = None
    machine: dict[str, Any] = field(default_factory=dict)


class Executor(typing.Protocol):
    def slots(self) -> int:
        """How many tasks it can work on at once."""

    def submit(self, task: Task) -> None: ...

    def finished(self, timeout: float) -> list[TaskResult]:
        """Wait for at least one task, or for `timeout` seconds."""

    def close(self) -> None:
        """Stop the workers, and abandon the tasks that are still running."""


def failure(key: str, cause: str) -> TaskResult:
    return TaskResult(key, StageResult("failed", cause))


def run_task(task: Task, protocol: Protocol) -> TaskResult:
    """Run the task. An error is not raised, but returned as a result that states its cause."""
    start = time.process_time()
    try:
        # A user's method may change the working folder, which the next task needs for its data.
        with threadpool_limits(1), chdir(Path.cwd()):
            done = _train_and_score(task, protocol)
    except DivergedError as error:
        done = TaskResult(task.key, StageResult("diverged", str(error)))
    except (Exception, SystemExit) as error:
        done = failure(task.key, describe(error))
    seconds = task.parent.seconds + time.process_time() - start
    return replace(done, result=replace(done.result, seconds=seconds), machine=machine())


def _train_and_score(task: Task, protocol: Protocol) -> TaskResult:
    stage, seed, parent = task.stage, task.seed, task.parent
    if protocol.data.content_hash != task.data_hash:
        raise SugarError(f"The data set {task.dataset} was replaced during the run.")
    if stage.revision != task.revision:
        raise SugarError(f"The worker has another revision of the stage {stage.kind}.")
    folder, chosen = Path.cwd(), parent.plot_data.get(CHOSEN)
    if isinstance(stage, LabellingRound):
        chosen = stage.choose(protocol.pool(task.counts["train_rows"], seed), chosen, seed)
        return TaskResult(task.key, StageResult(plot_data={CHOSEN: chosen}))
    if task.scaling:
        protocol = protocol.with_scaling(task.scaling)
    protocol = with_pairs_if_given(protocol, task.counts)
    rows = protocol.rows(task.counts, seed, chosen)
    folds = list(protocol.folds(rows.problem, seed)) if task.cross_validates else []

    def train(problem: Problem, fold: int | None = None) -> Outcome:
        os.chdir(folder)  # a user's method may have left it in the fold before
        return run_stage(stage, problem, seed, task.place, restored(parent.arrays, fold))

    trivial = protocol.trivial_outcome(rows.problem) if task.last or stage.reads_labels else None
    outcome = trivial or train(rows.problem)
    finite = {name: float(v) for name, v in outcome.metrics.items() if math.isfinite(v)}
    metrics, plot_data = parent.metrics | finite, parent.plot_data | outcome.plot_data
    if not task.last:
        arrays = dict(outcome.arrays)
        for fold, (part, _) in enumerate(folds):
            arrays |= stored(train(part, fold).arrays, fold)
        result = StageResult(metrics=metrics, plot_data=plot_data, arrays=arrays)
        return TaskResult(task.key, result)
    scores = protocol.score(replace(outcome, metrics=metrics, plot_data=plot_data), rows, seed)
    wrong = [mistakes(train(part, fold), held_out) for fold, (part, held_out) in enumerate(folds)]
    valid_error = percent(np.concatenate(wrong)) if folds else scores.valid_error
    result = StageResult(metrics=scores.metrics, plot_data=scores.plot_data)
    return TaskResult(task.key, result, valid_error, scores.test_error)
