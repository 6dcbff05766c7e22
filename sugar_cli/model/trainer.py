"""Runs a method's stages, for `sugar fit`, the estimators and `sugar run` alike.

A stage's random numbers depend only on the seed and on its place in the chain. So a chain gives
the same model whether it runs at once, or one stage at a time from stored arrays.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sugar_cli.core.arrays import Arrays
from sugar_cli.core.memory import keep_freed_memory
from sugar_cli.methods.base import (
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    no_progress,
    part_of,
)


def run_stage(
    stage: Stage,
    problem: Problem,
    seed: int,
    place: int = 0,
    parent: Arrays | None = None,
    progress: Progress = no_progress,
) -> Outcome:
    """Train the stage at `place` in its chain, from `parent`, the arrays of the stage before it."""
    keep_freed_memory()
    return stage.run(problem, parent or {}, Streams.of(seed, place), progress)


def run_stages(
    stages: Sequence[Stage],
    problem: Problem,
    seed: int,
    progress: Progress = no_progress,
    *,
    start: int = 0,
    parent: Arrays | None = None,
) -> Outcome:
    """Train `stages[start:]` in turn, from `parent`, the arrays of the stage before them.

    The outcome is the last stage's, with the metrics and plot data of all that ran. Each stage
    has a share of `progress` in proportion to its estimated time.
    """
    ends = np.cumsum([0, *stage_seconds(stages[start:], problem)])
    ends = ends / (ends[-1] or 1)
    outcome = Outcome(parent or {})
    for done, stage in enumerate(stages[start:]):
        report = part_of(progress, ends[done], ends[done + 1])
        found = run_stage(stage, problem, seed, start + done, outcome.arrays, report)
        outcome = replace(
            found,
            metrics=outcome.metrics | found.metrics,
            plot_data=outcome.plot_data | found.plot_data,
        )
    return outcome


def seed_of(streams: Streams) -> int:
    """The seed that `run_stage` was given, for a stage that seeds generators of its own."""
    return streams.weights.bit_generator.seed_seq.entropy  # type: ignore[attr-defined]


def stage_seconds(stages: Sequence[Stage], problem: Problem) -> list[float]:
    """Each stage's estimated time on the reference core."""
    (rows, features), known = problem.x.shape, problem.supervision
    shape = Shape(rows, features, len(known.rows), len(problem.valid), 0, known.class_count)
    return [stage.cost(shape).seconds for stage in stages]
