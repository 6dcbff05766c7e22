"""EmbedNN (Weston, Ratle and Collobert, 2008): a classifier and a pair loss, trained together."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats
from sugar_cli.core.dataset import Split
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
from sugar_cli.methods.embednn import pair_sources
from sugar_cli.methods.embednn.pair_sources import PairBatch
from sugar_cli.methods.embednn.rules import default_schedule, default_settings
from sugar_cli.methods.embednn.step import EmbeddingTrainer, StepSettings
from sugar_cli.methods.graph.neighbours import GraphSettings, NeighbourGraph, NoGraph
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.network import Network, require_finite
from sugar_cli.methods.nn.network_method import NetworkMethod

_PICTURE_ROWS = 1000


class EmbeddingSettings(StepSettings, Schedule):
    finetune_rate: float = Field(0.01, gt=0)
    # An epoch is a fixed number of steps, because there may be a thousand times as many pairs as
    # labels.
    epoch_steps: int = Field(500, ge=1, le=1_000_000)
    anneal: bool = False  # the learning rate falls linearly to zero
    heat: float | None = Field(None, gt=0)  # if set, nearer neighbours get more weight
    picture: bool = False  # store a t-SNE map of the outputs, for a figure

    @property
    def uses_pairs(self) -> bool:
        return self.embed != "nowhere" and self.pair_weight > 0

    def require_use_without_labels(self, name: str) -> None:
        if not self.uses_pairs:
            raise SugarError(f"{name} has nothing to learn from: no labels and no pair loss.")
        if self.embed == "output":
            raise SugarError(
                "With no labels there is no output to embed. Use embednn-i, which has embed=hidden."
            )
        if self.embed != "all" and self.embed_layer < len(self.widths):
            raise SugarError("With no labels, nothing would train the layers above embed_layer.")


class Embedding(EmbeddingSettings, Stage):
    """Trains the network. With pairs from neighbours, its parent must be a `NeighbourGraph`."""

    kind = "embedding"
    revision = 1

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        if not len(problem.supervision.rows):
            self.require_use_without_labels("EmbedNN")
        trainer = EmbeddingTrainer(self, problem, self.pairs(problem, parent, streams), streams)
        network, steps = trainer.network, self.finetune_epochs * self.epoch_steps
        rates = (self.finetune_rate * (1 - self.anneal * done / steps) for done in range(steps))

        def train_epoch() -> None:
            travelled = 0.0
            for _, rate in zip(range(self.epoch_steps), rates, strict=False):
                trainer.step(rate)
                travelled += rate
            # Weight decay is applied once per epoch, since a sparse step skips most weights.
            for layer in filter(None, [*network.hidden, network.output]):
                layer.weights *= np.float32(np.exp(-travelled * self.finetune_decay))

        if not network.output:  # pairs alone, for `sugar encode`
            for done in range(self.finetune_epochs):
                with np.errstate(all="ignore"):
                    train_epoch()
                require_finite("Training on pairs", *network.to_arrays().values())
                progress((done + 1) / self.finetune_epochs)
            return Outcome(network.to_arrays(), encode=network.encode)
        best = self.best_epoch(network, train_epoch, problem.valid, progress)
        trained = Network.from_arrays(best.arrays, network.activation)
        plot_data = best.plot_data | (_picture(trained, problem.valid) if self.picture else {})
        return Outcome(best.arrays, best.metrics, plot_data, trained.predict)

    def pairs(
        self, problem: Problem, graph: Arrays, streams: Streams
    ) -> Iterator[PairBatch] | None:
        rows, size, random = problem.x.shape[0], self.batch_size, streams.pairs
        if not self.uses_pairs:
            return None
        if self.pair_source == "neighbours":
            return pair_sources.from_graph(graph, self.heat, size, random)
        if self.pair_source == "sequence":
            return pair_sources.from_sequence(rows, size, random)
        if self.pair_loss == "eigenmaps" and not problem.supervision.similar.any():
            raise SugarError("pair_loss=eigenmaps learns from similar pairs, and there are none.")
        return pair_sources.from_given(problem.supervision, rows, size, random)

    def cost(self, shape: Shape) -> Cost:
        # Rows wider than this are assumed to be sparse, as text is.
        sizes = min(shape.features, 1000), *self.widths, shape.class_count
        rows = self.batch_size * (3 if self.uses_pairs else 1)
        step = sum(
            cost.step_seconds(sizes[i] * sizes[i + 1], rows, products=2)
            for i in range(len(sizes) - 1)
        )
        if self.uses_pairs:
            heads = len(self.widths) if self.embed == "all" else 1
            step += heads * cost.step_seconds(self.head_units * sizes[1], rows, products=3)
        weights = cost.weight_count([shape.features, *sizes[1:]])
        epoch = self.epoch_steps * step + cost.product_seconds(shape.valid_rows * weights)
        seconds = self.expected_epochs() * epoch + cost.product_seconds(shape.test_rows * weights)
        return Cost(seconds, 4 * 4 * weights)


class EmbedNN(EmbeddingSettings, GraphSettings, NetworkMethod):
    def stages(self) -> tuple[Stage, ...]:
        graph = self.uses_pairs and self.pair_source == "neighbours"
        return NeighbourGraph.from_method(self) if graph else NoGraph(), Embedding.from_method(self)

    @property
    def abilities(self) -> Abilities:
        return Abilities(
            codes=True,
            without_labels=self.embed not in ("nowhere", "output"),
            pairs=self.embed != "nowhere",
            sparse_rows=True,
        )

    def resolve_for_table(self, problem: Problem) -> Self:
        return type(self)(**default_settings(problem, {"embed": self.embed} | self.given))

    def for_row_count(self, rows: int) -> Self:
        return self.model_copy(update=default_schedule(rows, self.given))

    def stages_without_labels(self, name: str) -> tuple[Stage, ...]:
        self.require_use_without_labels(name)
        return self.stages()

    def pair_warning(self, name: str, problem: Problem) -> str | None:
        if self.embed == "nowhere":
            return "With embed=nowhere, as in nn, the pairs have no effect."
        if self.pair_source != "given" or not self.pair_weight:
            return "The pairs need pair_source=given and a pair_weight above 0."
        return None

    def main_settings(self, labelled: bool) -> tuple[str, ...]:
        if self.embed == "nowhere":
            return "widths", "finetune_epochs"
        return "widths", "pair_source", "pair_loss", "finetune_epochs"


def _picture(network: Network, valid: Split) -> Arrays:
    """A t-SNE map of the outputs on validation rows, scaled to int8 so that it is small."""
    from sklearn.manifold import TSNE

    shown = Split(valid.x[:_PICTURE_ROWS], valid.y[:_PICTURE_ROWS])
    if len(shown) < 4 or not network.output:
        return {}
    tsne = TSNE(perplexity=min(30, len(shown) / 4), random_state=0)
    points: Floats = tsne.fit_transform(network.output(network.encode(shown.x)))
    scaled = np.rint(points * (127 / np.abs(points).max())).astype(np.int8)
    return {"embedding": scaled, "embedding_classes": shown.y.astype(np.int16)}
