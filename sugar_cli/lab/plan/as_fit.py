"""On a table, a method that `sugar fit` offers is trained as `sugar fit` trains it."""

from dataclasses import replace
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Arrays
from sugar_cli.features.registry import READERS
from sugar_cli.features.scaling import ScalingName
from sugar_cli.lab.plan.trials import Pipeline, stage_identity
from sugar_cli.methods.base import (
    Cost,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    no_progress,
)
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.trainer import run_stages, seed_of
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.pairs import Pairs

_NEED_VALIDATION_ROWS = {"patience", "picture"}


class AsFit(Stage):
    """Lets the method choose its open settings, runs its stages, and restores its model.

    `identities` bring into the key what else the model depends on, such as its stages' revisions.
    """

    kind = "as-fit"
    revision = 1

    method: str
    given: dict[str, Any]
    identities: list[str]

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        choices = Choices(self.method, self.given, seed_of(streams))
        if not _NEED_VALIDATION_ROWS & self.given.keys():  # `fit` has none, and never stops early
            problem = replace(problem, valid=problem.valid.take(np.arange(0)))
        if limit := choices.asked.max_unlabelled_rows:
            problem = _sampled(problem, limit, choices.seed)
        method = choices.resolve(problem)
        named = problem.supervision.names is not None and method.abilities.names
        labelled = len(problem.supervision.rows) or named
        stages = method.stages() if labelled else method.stages_without_labels(self.method)
        outcome = run_stages(stages, problem, choices.seed, progress)
        model = method.restore(method.model_dump(mode="json"), outcome.arrays)
        return Outcome(
            metrics=outcome.metrics,
            plot_data=outcome.plot_data,
            predict=lambda x: model.probabilities(x).argmax(axis=1),
            encode=model.encode,
            probabilities=model.probabilities,
        )

    def cost(self, shape: Shape) -> Cost:
        method = Choices(self.method, self.given, 0).asked.for_row_count(shape.rows)
        costs = [stage.cost(shape) for stage in method.stages()]
        return Cost(sum(cost.seconds for cost in costs), max(cost.memory for cost in costs))


def as_fit(method: str, given: dict[str, Any], scaling: ScalingName | None) -> Pipeline:
    """The pipeline holds only the settings that were given, as the others depend on the rows.

    `scaling` is what `fit` would be asked for, or None where the protocol fixes it.
    """
    choices = Choices(method, given | {"scaling": scaling or "auto"}, 0)
    identities, settings = [stage_identity(stage) for stage in choices.asked.stages()], given
    if scaling:
        scaling, settings = choices.scaling, given | {"scaling": choices.scaling}
        identities.append(f"{scaling}@{READERS['numbers'].revision}")
    stage = AsFit(method=method, given=given, identities=identities)
    return Pipeline(method, settings, (stage,), scaling)


def _sampled(problem: Problem, limit: int, seed: int) -> Problem:
    """The problem with the sample of its unlabelled rows that `fit` would train on."""
    x, known = problem.x, problem.supervision
    labels = np.full(len(x), UNLABELLED)
    labels[known.rows] = known.labels
    examples = Examples(x, labels, known.class_count, Pairs(known.pairs, known.similar))
    if (kept := examples.sampled(limit, seed)).all():
        return problem
    places, rest = np.cumsum(kept) - 1, np.flatnonzero(~kept)
    return replace(
        problem,
        x=x[kept],
        supervision=replace(known, rows=places[known.rows], pairs=places[known.pairs]),
        more_rows=lambda: (x[rest[start : start + limit]] for start in range(0, len(rest), limit)),
    )
