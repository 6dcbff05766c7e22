"""sugar-plus: a network trained on noisy rows, with losses on labels and on pairs of codes."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, Self

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays
from sugar_cli.core.errors import SugarError
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Abilities,
    Cost,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    no_progress,
)
from sugar_cli.methods.graph.neighbours import NoGraph, suited_neighbours
from sugar_cli.methods.nn.adam import scheduled
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.network import require_finite, require_unit_range
from sugar_cli.methods.nn.network_method import NetworkMethod, require_layers
from sugar_cli.methods.pairs import shuffled
from sugar_cli.methods.plus import batches
from sugar_cli.methods.plus.graph import PrincipalGraph
from sugar_cli.methods.plus.network import EXPONENT, PlusNetwork
from sugar_cli.methods.plus.settings import PlusSettings
from sugar_cli.methods.plus.step import PlusTrainer
from sugar_cli.methods.traits import Traits

GRAPH_ROWS = 50_000  # the time to build a graph grows with the square of the rows
_EPOCHS = 10  # training is divided into this many parts, and validated after each


class PlusTraining(PlusSettings, Stage):
    """Trains the network. Its parent is a `PrincipalGraph` or a `NoGraph`."""

    kind = "plus-training"
    revision = 1

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        settings, known = self.suited_to(problem), problem.supervision
        if self.shuffle_labels:
            known = replace(known, pairs=shuffled(known, streams.pairs.spawn(1)[0]).pairs)
        if not (len(known.rows) or self.pair_weight or self.reconstruction):
            raise SugarError("With no labels, pair_weight=0 leaves sugar-plus nothing to learn.")
        if self.learn_exponent:
            require_unit_range(problem.x, "learn_exponent", "Set scaling=range.")
        classes = known.class_count if len(known.rows) else 0
        trainer = PlusTrainer(settings, np.asarray(problem.x), classes, streams)
        source = batches.with_labels if classes else batches.without_labels
        steps = zip(range(settings.steps), source(trainer, known, parent, streams), strict=False)

        def train(count: int) -> None:
            for done, batch in islice(steps, count):
                trainer.step(batch, settings.rate * scheduled(done, settings.steps))
                progress((done + 1) / settings.steps)

        if not classes:
            with np.errstate(all="ignore"):
                train(settings.steps)
            arrays = trainer.network.to_arrays()
            require_finite("Training without labels", *arrays.values())
            return Outcome(arrays, encode=trainer.network.encode)
        epoch_steps = cost.steps(settings.steps, _EPOCHS)
        best = Schedule(finetune_epochs=_EPOCHS).best_epoch(
            trainer.network, lambda: train(epoch_steps), problem.valid, no_progress
        )
        trained = PlusNetwork.restored(best.arrays)
        metrics = best.metrics | {"exponent": trained.exponent}
        return Outcome(best.arrays, metrics, best.plot_data, trained.predict)

    def cost(self, shape: Shape) -> Cost:
        settings = self.suited(Traits(shape.rows, shape.features, shape.labels, 0, True))
        weights = cost.weight_count([shape.features, *settings.widths, shape.class_count])
        step = cost.step_seconds(weights, min(settings.batch_size, shape.rows), products=10) + 6e-4
        scoring = cost.product_seconds((_EPOCHS * shape.valid_rows + shape.test_rows) * weights)
        return Cost(settings.steps * step + scoring, 4 * 10 * weights)


class SugarPlus(PlusSettings, NetworkMethod):
    max_unlabelled_rows = GRAPH_ROWS

    neighbours: int = Field(10, ge=0, le=200)  # 0 for no graph

    @property
    def abilities(self) -> Abilities:
        return Abilities(codes=True, without_labels=True, pairs=True)

    def stages(self) -> tuple[Stage, ...]:
        graph = PrincipalGraph.reading(self) if self.neighbours else NoGraph()
        return graph, PlusTraining.reading(self)

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Arrays) -> PlusNetwork:
        layers = {name: values for name, values in arrays.items() if name != EXPONENT}
        require_layers(layers, settings["widths"])
        return PlusNetwork.restored(arrays)

    def suited_to_table(self, problem: Problem) -> Self:
        """A table that is fully labelled, or too large, gets no graph."""
        rows, known = len(problem.x), problem.supervision
        neighbours = suited_neighbours(rows, known.class_count)
        if rows in (1, len(known.rows)) or rows > 2 * GRAPH_ROWS:
            neighbours = 0
        suited = self.suited_to(problem).model_dump(exclude={"decoder"})
        return type(self)(**suited, neighbours=self.given.get("neighbours", neighbours))

    def pair_warning(self, name: str, problem: Problem) -> str | None:
        return None if self.pair_weight else "With pair_weight=0, pairs have no effect."

    def main_settings(self, labelled: bool) -> tuple[str, ...]:
        return "widths", "steps"
