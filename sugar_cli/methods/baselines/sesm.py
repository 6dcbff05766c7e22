"""The sparse encoding symmetric machine (Ranzato, Boureau and LeCun, 2007).

With s(z) = sigmoid(7z) and W of K × D, a row x and its code z have the energy

    ‖z − Wx − b‖² + ‖x − Wᵀs(z) − c‖² + α Σ log(1 + s(z)²) + λ‖W‖₁.

For each batch, z is found by gradient descent on the energy, starting from Wx + b. Then W, b and c
take one gradient step on the batch's mean energy.
"""

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    BatchSize,
    Cost,
    Epochs,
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
from sugar_cli.methods.baselines.transduction import sample
from sugar_cli.methods.compute.products import combine, project, update
from sugar_cli.methods.nn.activations import ACTIVATIONS, sigmoid
from sugar_cli.methods.nn.network import Layer, Network
from sugar_cli.methods.nn.pretraining import pretrain

GAIN = 7
_INITIAL_GAIN = 0.25
_FIRST_CODE_RATE = 0.1


class SesmSettings(Settings):
    widths: Widths = (200,)
    batch_size: BatchSize = 20
    pretrain_rate: float = Field(0.01, gt=0)
    pretrain_epochs: Epochs = 10
    pretrain_rows: int | None = Field(20_000, ge=1)
    code_penalty: float = Field(0.2, ge=0)  # α
    l1: float = Field(4e-4, ge=0)  # λ
    code_steps: int = Field(5, ge=1, le=1000)


class SesmLayer(SesmSettings, Stage):
    """Trains one more layer, with the last of `widths`, and stores it as s(Wx + b)."""

    kind = "sesm-layer"
    revision = 1

    @property
    def reads_labels(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        network = Network.from_arrays(parent, ACTIVATIONS["sigmoid"])
        x = network.encode(problem.x[sample(len(problem.x), self.pretrain_rows, streams.batches)])
        layer = Layer.random(x.shape[1], self.widths[-1], _INITIAL_GAIN, streams.weights)
        decoder_bias = x.mean(axis=0, dtype=np.float64).astype(np.float32)

        def step(rows: Integers) -> None:
            self.step(layer, decoder_bias, x[rows])

        pretrain(layer, step, len(x), self, streams.batches, progress)
        network.hidden.append(Layer(GAIN * layer.weights, GAIN * layer.bias))
        return Outcome(network.to_arrays())

    def energy(
        self, codes: Floats, encoded: Floats, target: Floats, weights: Floats
    ) -> tuple[Floats, Floats]:
        """Each row's energy without the L1 term, and its gradient in z. `target` is x − c."""
        active, gap = sigmoid(GAIN * codes), codes - encoded
        residual, crowding = combine(active, weights) - target, 1 + active * active
        energy = np.vecdot(gap, gap) + np.vecdot(residual, residual)
        energy += self.code_penalty * np.log(crowding).sum(axis=1)
        pull = project(residual, weights) + self.code_penalty * active / crowding
        return energy, 2 * (gap + GAIN * active * (1 - active) * pull)

    def infer(self, encoded: Floats, target: Floats, weights: Floats) -> Floats:
        """Finds the codes by gradient descent.

        The curvature grows with W, so a step that would raise a row's energy is skipped, and that
        row's step size is halved.
        """
        codes, rates = encoded.copy(), np.full((len(encoded), 1), _FIRST_CODE_RATE, np.float32)
        energy, gradient = self.energy(codes, encoded, target, weights)
        for _ in range(self.code_steps):
            tried = codes - rates * gradient
            new_energy, new_gradient = self.energy(tried, encoded, target, weights)
            fell = new_energy < energy
            codes[fell], energy[fell] = tried[fell], new_energy[fell]
            gradient[fell] = new_gradient[fell]
            rates[~fell] /= 2
        return codes

    def step(self, layer: Layer, decoder_bias: Floats, x: Floats) -> None:
        encoded, target = project(x, layer.weights) + layer.bias, x - decoder_bias
        codes = self.infer(encoded, target, layer.weights)
        active, scale = sigmoid(GAIN * codes), 2 * self.pretrain_rate / len(x)
        residual = target - combine(active, layer.weights)
        errors = scale * np.concatenate((codes - encoded, active))
        update(
            layer.weights, errors, np.concatenate((x, residual)), l1=self.pretrain_rate * self.l1
        )
        layer.bias += errors[: len(x)].sum(axis=0)
        decoder_bias += scale * residual.sum(axis=0)

    def cost(self, shape: Shape) -> Cost:
        *_, inputs, units = shape.features, *self.widths
        rows = min(shape.rows, self.pretrain_rows or shape.rows)
        step = cost.step_seconds(inputs * units, self.batch_size, products=6 + 2 * self.code_steps)
        seconds = self.pretrain_epochs * cost.steps(rows, self.batch_size) * step
        return Cost(seconds, 4 * (rows * inputs + 4 * inputs * units))
