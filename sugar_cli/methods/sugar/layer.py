"""Algorithm 1 (MSGD-SUGAR), as the stage that pre-trains one layer of a stack."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    BatchSize,
    Cost,
    Epochs,
    NonNegative,
    Outcome,
    Problem,
    Progress,
    Settings,
    Shape,
    Stage,
    Streams,
    Widths,
    no_progress,
)
from sugar_cli.methods.compute.products import working_copy
from sugar_cli.methods.nn.activations import ACTIVATIONS
from sugar_cli.methods.nn.network import Layer, Network, require_unit_range
from sugar_cli.methods.nn.pretraining import pretrain
from sugar_cli.methods.pairs import pair_batches, shuffled
from sugar_cli.methods.sugar.authors import authors_step, invert_singular_values
from sugar_cli.methods.sugar.autoencoder import AutoencoderSettings, MainNetwork
from sugar_cli.methods.sugar.bridge import Bridge, polar_factor
from sugar_cli.methods.sugar.hashing import hashing_objective, hashing_step

ZERO_WEIGHT = 1e-3  # smaller weights count towards sparsity, as in the authors' code

Alpha: TypeAlias = Annotated[float, Field(ge=0, le=1)]
FilterCount: TypeAlias = Annotated[int, Field(ge=0, le=100)]
HashingScale: TypeAlias = Literal["algorithm-1", "equation-6", "authors-code"]
Percent: TypeAlias = Annotated[float, Field(gt=0, le=100)]


class PretrainingSettings(AutoencoderSettings):
    batch_size: BatchSize = 10  # m and m′
    pretrain_epochs: Epochs = 15
    filters: FilterCount = 0  # how many rows of the first W to keep for a figure


class GuidanceSettings(Settings):
    """What SUGAR adds to an autoencoder. The defaults are those of the authors' example."""

    alpha: Alpha = 0.9  # α, the weight of reconstruction; the hashing term gets 1 − α
    epsilon: NonNegative = 3.6e-7  # ε, the weight of the bridge
    l1: NonNegative = 1.8e-3  # λ, the weight of the L1 penalty on W
    stop_sparsity: Percent | None = 50.0  # stop once this percentage of W is zero
    # Algorithm 1 divides Eq. 6 by m² once more. The authors' code has another term: see authors.py.
    hashing_scale: HashingScale = "algorithm-1"
    shuffle_labels: bool = False  # a control: the hashing term sees labels in random order


class SugarLayer(PretrainingSettings, GuidanceSettings, Stage):
    """Trains one more layer, with the last of `widths`, on the codes of the layers below."""

    kind = "sugar-layer"
    revision = 1

    widths: Widths

    @property
    def reads_labels(self) -> bool:
        return self.alpha < 1

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        network = Network.from_arrays(parent, ACTIVATIONS[self.activation])
        if not network.hidden and self.decoder == "sigmoid":
            advice = "Scale them, or set loss=squared and decoder=linear."
            require_unit_range(problem.x, "A sigmoid decoder", advice)
        x = network.encode(problem.x)
        supervision = problem.supervision
        if self.shuffle_labels:
            # A separate generator keeps the batches the same as in the run with true labels.
            supervision = shuffled(supervision, streams.pairs.spawn(1)[0])
        pairs = pair_batches(supervision, self.batch_size, streams.pairs)
        trainer = SugarTrainer(self, x, pairs, streams)
        layer, projection = trainer.main.layer, trainer.projection
        start = layer.weights.copy()

        metrics: dict[str, float] = {}
        follows_eq_8 = trainer.hashes and not trainer.as_authors
        if follows_eq_8:
            metrics["hashing_before"] = hashing_objective(
                projection, x, trainer.centre, supervision
            )
        metrics |= self._train(trainer, streams.batches, progress)
        if follows_eq_8:
            metrics["hashing_after"] = hashing_objective(projection, x, trainer.centre, supervision)
        if trainer.bridge:
            moved = np.linalg.norm(layer.weights - start)
            metrics["bridge_shift"] = float(np.linalg.norm(trainer.bridge.shift) / (moved or 1))

        network.hidden.append(layer)
        depth = len(self.widths)
        return Outcome(
            network.to_arrays(),
            {f"layer{depth}_{name}": value for name, value in metrics.items()},
            {"filters": _bytes(layer.weights[: self.filters])} if self.filters else {},
        )

    def _train(
        self, trainer: "SugarTrainer", order: np.random.Generator, progress: Progress
    ) -> dict[str, float]:
        layer = trainer.main.layer

        def end_epoch() -> bool:
            trainer.flush()
            return self.stop_sparsity is not None and sparsity(layer) >= self.stop_sparsity

        epochs = pretrain(layer, trainer.step, len(trainer.x), self, order, progress, end_epoch)
        return {"epochs": epochs, "sparsity": sparsity(layer)}

    def cost(self, shape: Shape) -> Cost:
        *below, inputs, units = shape.features, *self.widths
        hashes = self.alpha < 1 and units < inputs
        steps = cost.steps(shape.rows, self.batch_size)
        seconds = cost.step_seconds(inputs * units, self.batch_size, products=8 if hashes else 5)
        start = 0.0
        if hashes or self.epsilon:
            period = Bridge.period_for(self.pretrain_rate * self.epsilon)
            side = min(inputs, units)
            seconds += cost.product_seconds(inputs * units * (2 * side + 150)) / period
            start = cost.product_seconds(40 * inputs * units * side)  # P needs an SVD
        epochs: float = self.pretrain_epochs
        if self.stop_sparsity and self.l1:
            # L1 shrinks each weight by ηλ per step. The gradient opposes it, so that reaching zero
            # takes about six times as long.
            bound = ACTIVATIONS[self.activation].gain * np.sqrt(6 / (inputs + units))
            distance = 6 * bound * self.stop_sparsity / 100
            epochs = min(epochs, np.ceil(distance / (self.pretrain_rate * self.l1 * steps)))
        encoding = cost.product_seconds(shape.rows * cost.weight_count([*below, inputs]))
        memory = 4 * (shape.rows * inputs * bool(below) + 16 * inputs * units)
        return Cost(start + float(epochs) * steps * seconds + encoding, memory)


class SugarTrainer:
    """The state of Algorithm 1 for one layer. `pairs` yields the rows and Ω of each step."""

    def __init__(
        self,
        settings: SugarLayer,
        x: Floats,
        pairs: Iterator[tuple[Integers, Floats]],
        streams: Streams,
    ) -> None:
        self.settings, self.x, self.pairs = settings, x, pairs
        inputs, units = x.shape[1], settings.widths[-1]
        gain = ACTIVATIONS[settings.activation].gain
        layer = Layer.random(inputs, units, gain, streams.weights)
        signed = settings.activation == "tanh" and len(settings.widths) > 1
        self.main = MainNetwork(
            layer, settings, streams.noise, alpha=settings.alpha, l1=settings.l1, signed=signed
        )
        self.as_authors = settings.hashing_scale == "authors-code"
        self.steps, self.epoch_steps = 0, cost.steps(len(x), settings.batch_size)
        # With K ≥ D, PᵀP = I makes the hashing term a constant, and its step would not move P.
        self.hashes = settings.alpha < 1 and (units < inputs or self.as_authors)
        self.bridge = None
        self.projection = self.centre = np.empty(0, np.float32)
        if self.hashes or settings.epsilon:
            self.centre = x.mean(axis=0, dtype=np.float64).astype(np.float32)
            if self.as_authors:
                self.projection = Layer.random(inputs, units, gain, streams.weights).weights
            else:
                self.projection = working_copy(polar_factor(layer.weights))
            pull = settings.pretrain_rate * settings.epsilon
            self.bridge = Bridge(layer.weights, self.projection, pull, not self.as_authors)

    def step(self, rows: Integers) -> None:
        if self.hashes:
            self._hashing_step()
        if self.bridge:
            self.bridge.step()
            if self.as_authors and self.steps % self.epoch_steps == 0:
                self.bridge.flush()
                invert_singular_values(self.projection)
        self.steps += 1
        self.main.step(self.x[rows])

    def flush(self) -> None:
        """Bring W and P up to date, before they are read."""
        if self.bridge:
            self.bridge.flush()

    def _hashing_step(self) -> None:
        rows, omega = next(self.pairs)
        if len(rows) < 2:
            return
        weight = self.settings.pretrain_rate * (1 - self.settings.alpha)
        if self.as_authors:
            authors_step(self.projection, self.x[rows], omega, weight)
            return
        if self.settings.hashing_scale == "algorithm-1":
            weight /= len(rows) ** 2
        hashing_step(self.projection, self.x[rows] - self.centre, weight * omega)


def sparsity(layer: Layer) -> float:
    """The percentage of the weights that count as zero."""
    return 100 * float(np.mean(np.abs(layer.weights) < ZERO_WEIGHT))


def _bytes(weights: Floats) -> Integers:
    """The weights scaled to int8, which is precise enough to draw and small enough to store."""
    return np.rint(weights * (127 / (np.abs(weights).max() or 1))).astype(np.int8)
