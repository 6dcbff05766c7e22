"""On a table of the benchmark, a method that `sugar fit` offers is trained as `sugar fit` does."""

from typing import Any

from sugar_cli.core.arrays import Arrays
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


class AsFit(Stage):
    """Lets the method choose its open settings, runs its stages, and restores its model.

    `identities` bring the revisions of those stages into the key.
    """

    kind = "as-fit"
    revision = 1

    method: str
    given: dict[str, Any]
    identities: list[str]

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        seed = streams.weights.bit_generator.seed_seq.entropy  # type: ignore[attr-defined]
        method = Choices(self.method, self.given, seed).resolve(problem)
        arrays: Arrays = {}
        metrics: dict[str, float] = {}
        for place, stage in enumerate(method.stages()):
            outcome = stage.run(problem, arrays, Streams.of(seed, place))
            arrays, metrics = outcome.arrays, metrics | outcome.metrics
        model = method.restore(method.model_dump(mode="json"), arrays)
        return Outcome(
            metrics=metrics,
            predict=lambda x: model.probabilities(x).argmax(axis=1),
            probabilities=model.probabilities,
        )

    def cost(self, shape: Shape) -> Cost:
        method = Choices(self.method, self.given, 0).asked.for_row_count(shape.rows)
        costs = [stage.cost(shape) for stage in method.stages()]
        return Cost(sum(cost.seconds for cost in costs), max(cost.memory for cost in costs))


def as_fit(method: str, given: dict[str, Any]) -> Pipeline:
    """The pipeline holds only the settings that were given, as the others depend on the rows."""
    identities = [stage_identity(stage) for stage in Choices(method, given, 0).asked.stages()]
    return Pipeline(method, given, (AsFit(method=method, given=given, identities=identities),))
