"""Gated softmax classifiers (Memisevic, Zach, Hinton and Pollefeys, 2010).

Class c scores b_c + Σ_k softplus(a_ck + d_k), which sums out K binary style units. Unfactored
(NonGSM), a_ck = W_ck·x. Factored (GSM), a_ck = Σ_f H_kf V_cf (Ux)_f.

Given its class, a row and the style units form an RBM with the visible bias v. The hybrid
objective adds that RBM's −log p(x | class) to the log-loss, by one-step contrastive divergence.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    BatchSize,
    Cost,
    Method,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    Units,
    no_progress,
)
from sugar_cli.methods.nn.activations import sigmoid, softmax
from sugar_cli.methods.nn.batches import epoch, map_blocks
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.network import require_unit_range

_MOMENTUM = 0.9
_INITIAL_BIAS = -4.0  # with most units off, the scores are not dominated by a linear term
_DECAYED = "W", "U", "V", "H"
_NORM_MEMORY = 0.95  # of the running mean of the filters' length, as in Memisevic's code


@dataclass
class GatedModel:
    """`arrays` holds b, d and either W (classes·K × D) or U, V and H. `mean` centres the rows."""

    arrays: Arrays
    mean: Floats

    def to_arrays(self) -> Arrays:
        return {name: values.copy() for name, values in self.arrays.items()}

    def probabilities(self, x: Floats) -> Floats:
        return map_blocks(lambda block: self._forward(block - self.mean)[0], x)

    def predict(self, x: Floats) -> Integers:
        return self.probabilities(x).argmax(axis=1)

    def _forward(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The class probabilities, the units' activations (rows × classes × K), and Ux."""
        p = self.arrays
        shape = len(x), len(p["b"]), len(p["d"])
        if "W" in p:
            factors, inputs = x, x @ p["W"].T
        else:
            factors = x @ p["U"].T
            inputs = factors @ self._mixing().T
        inputs = inputs.reshape(shape) + p["d"]
        # Below −20 a unit is effectively off, and would give denormal gradients.
        np.maximum(inputs, -20, out=inputs)
        softplus = np.log1p(np.exp(-np.minimum(np.abs(inputs), 20))) + np.maximum(inputs, 0)
        return softmax(softplus.sum(axis=2) + p["b"]), np.exp(inputs - softplus), factors

    def _mixing(self) -> Floats:
        """V_cf H_kf, as classes·K × F."""
        v, h = self.arrays["V"], self.arrays["H"]
        return (v[:, None] * h).reshape(-1, h.shape[1])

    def gradients(self, x: Floats, labels: Integers) -> Arrays:
        """The gradients of the batch's mean log-loss."""
        p, x = self.arrays, x - self.mean
        error, units, factors = self._forward(x)
        error[np.arange(len(x)), labels] -= 1
        error /= len(x)
        units *= error[:, :, None]
        flat = units.reshape(len(x), -1)
        biases = {"b": error.sum(axis=0), "d": units.sum(axis=(0, 1))}
        on_factors = flat.T @ factors
        if "W" in p:
            return biases | {"W": on_factors}
        on_mixing = on_factors.reshape(*units.shape[1:], -1)
        return biases | {
            "U": (flat @ self._mixing()).T @ x,
            "V": np.einsum("ckf,kf->cf", on_mixing, p["H"]),
            "H": np.einsum("ckf,cf->kf", on_mixing, p["V"]),
        }

    def generative_gradients(
        self, x: Floats, labels: Integers, noise: np.random.Generator
    ) -> Arrays:
        """The gradients of the rows' mean free energy, minus that of their reconstructions."""
        p = self.arrays
        if "W" not in p:
            return self._factored_contrast(x, labels, noise)
        gradients = {name: np.zeros_like(p[name]) for name in ("W", "d", "v")}
        by_class = len(p["b"]), len(p["d"]), -1
        for label in np.unique(labels):
            weights, seen = p["W"].reshape(by_class)[label], x[labels == label] - self.mean
            units = sigmoid(seen @ weights.T + p["d"])
            rows = np.concatenate((seen, self._reconstruct(_draw(units, noise) @ weights)))
            signs = _contrast_signs(len(seen), len(x))
            units = signs * np.concatenate((units, sigmoid(rows[len(seen) :] @ weights.T + p["d"])))
            gradients["W"].reshape(by_class)[label] = units.T @ rows
            gradients["d"] += units.sum(axis=0)
            gradients["v"] += (signs * rows).sum(axis=0)
        return gradients

    def _factored_contrast(self, x: Floats, labels: Integers, noise: np.random.Generator) -> Arrays:
        p, gates = self.arrays, self.arrays["V"][labels]

        def upwards(rows: Floats) -> tuple[Floats, Floats, Floats]:
            factors = rows @ p["U"].T
            return rows, factors, sigmoid((factors * gates) @ p["H"].T + p["d"])

        seen = upwards(x - self.mean)
        remade = upwards(self._reconstruct((_draw(seen[2], noise) @ p["H"] * gates) @ p["U"]))
        rows, factors, units = map(np.concatenate, zip(seen, remade, strict=True))
        signs, gates = _contrast_signs(len(x), len(x)), np.tile(gates, (2, 1))
        units *= signs
        downwards = units @ p["H"]
        members = np.eye(len(p["b"]), dtype=x.dtype)[np.tile(labels, 2)]
        return {
            "U": (downwards * gates).T @ rows,
            "V": members.T @ (downwards * factors),
            "H": units.T @ (factors * gates),
            "d": units.sum(axis=0),
            "v": (signs * rows).sum(axis=0),
        }

    def _reconstruct(self, inputs: Floats) -> Floats:
        return sigmoid(inputs + self.arrays["v"]) - self.mean


def _draw(probabilities: Floats, noise: np.random.Generator) -> Floats:
    return (noise.random(probabilities.shape, np.float32) < probabilities).astype(np.float32)


def _contrast_signs(count: int, batch_size: int) -> Floats:
    """Weights for the gradients of `count` rows and, with the other sign, their reconstructions."""
    return np.repeat(np.array([-1, 1], np.float32) / batch_size, count)[:, None]


def normalise_filters(filters: Floats, length: float | None) -> float:
    """Scale all rows in place to the running mean of their lengths, and return that mean."""
    lengths = np.linalg.norm(filters, axis=1, keepdims=True) + 1e-12
    now = float(lengths.mean())
    length = now if length is None else _NORM_MEMORY * length + (1 - _NORM_MEMORY) * now
    filters *= length / lengths
    return length


class GatedSoftmax(Schedule, Method, Stage):
    """Minimises the log-loss plus an L2 penalty, by gradient descent with momentum or by Adam.

    With `factors` set to None, the model is the unfactored one.
    """

    kind = "gated-softmax"
    revision = 1

    style_units: Units = 100  # K
    factors: Units | None = None  # F
    initial_scale: float = Field(2.0, gt=0)  # the standard deviation of a_ck at the start
    batch_size: BatchSize = 100
    finetune_rate: float = Field(0.03, gt=0)
    generative_weight: float = Field(0.0, ge=0, le=1e3)  # of −log p(x | class)
    normalise_filters: bool = False  # after each epoch, the rows of U or W get one length
    random_gates: bool = False  # V starts as standard normal draws, and not as ones
    adam: bool = False  # with decoupled decay, and a rate that warms up and then falls to zero

    def stages(self) -> tuple[Stage, ...]:
        return (self,)

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        supervision = problem.supervision
        x, labels = problem.x[supervision.rows], supervision.labels
        mean = x.mean(axis=0, dtype=np.float64).astype(np.float32)
        model = GatedModel(self.start(x, supervision.class_count, streams.weights), mean)
        if self.generative_weight:
            require_unit_range(x, "The generative objective", "Scale them.")
            shares = mean.clip(1e-3, 1 - 1e-3)
            model.arrays["v"] = np.log(shares / (1 - shares))
        descend, filter_length = self.optimiser(model.arrays, len(x)), None

        def train_epoch() -> None:
            nonlocal filter_length
            for rows in epoch(len(x), self.batch_size, streams.batches):
                descend(self.gradients(model, x[rows], labels[rows], streams.noise))
            if self.normalise_filters:
                filters = model.arrays["U" if self.factors else "W"]
                filter_length = normalise_filters(filters, filter_length)

        best = self.best_epoch(model, train_epoch, problem.valid, progress)
        return Outcome(
            best.arrays, best.metrics, best.plot_data, GatedModel(best.arrays, mean).predict
        )

    def gradients(
        self, model: GatedModel, x: Floats, labels: Integers, noise: np.random.Generator
    ) -> Arrays:
        gradients = model.gradients(x, labels)
        if self.generative_weight:
            for name, gradient in model.generative_gradients(x, labels, noise).items():
                gradient *= self.generative_weight
                gradient += gradients.get(name, 0)
                gradients[name] = gradient
        return gradients

    def start(self, x: Floats, classes: int, random: np.random.Generator) -> Arrays:
        """The initial parameters. Without `random_gates`, all classes start the same."""
        units, factors, features = self.style_units, self.factors, x.shape[1]
        gain = self.initial_scale / (np.sqrt(x.var(axis=0, dtype=np.float64).sum()) or 1)
        arrays = {"b": np.zeros(classes), "d": np.full(units, _INITIAL_BIAS)}
        if factors is None:
            arrays["W"] = np.tile(random.normal(0, gain, (units, features)), (classes, 1))
        else:
            share = (gain**2 / factors) ** 0.25  # U and H get entries of one size
            arrays["U"] = random.normal(0, share, (factors, features))
            arrays["V"] = np.ones((classes, factors))
            arrays["H"] = random.normal(0, share, (units, factors))
            if self.random_gates:
                arrays["V"] = random.normal(0, 1, (classes, factors))
        return {name: values.astype(np.float32) for name, values in arrays.items()}

    def optimiser(self, arrays: Arrays, rows: int) -> Callable[[Arrays], None]:
        """A function that takes a batch's gradients, and updates the `arrays` in place."""
        if self.adam:
            from sugar_cli.methods.nn.adam import Adam, scheduled  # it loads numba

            steps = self.finetune_epochs * math.ceil(rows / self.batch_size)
            adams = {
                name: Adam(values, self.finetune_decay * (name in _DECAYED))
                for name, values in arrays.items()
            }

            def adam_step(gradients: Arrays) -> None:
                for name, gradient in gradients.items():
                    adam = adams[name]
                    adam.step(gradient, self.finetune_rate * scheduled(adam.steps, steps))

            return adam_step
        velocities = {name: np.zeros_like(values) for name, values in arrays.items()}

        def momentum_step(gradients: Arrays) -> None:
            for name, gradient in gradients.items():
                if name in _DECAYED and self.finetune_decay:
                    gradient += self.finetune_decay * arrays[name]
                # This keeps the velocity from becoming denormal where an input is always zero.
                gradient += 1e-25
                gradient *= self.finetune_rate
                velocity = velocities[name]
                velocity *= _MOMENTUM
                velocity -= gradient
                arrays[name] += velocity

        return momentum_step

    def cost(self, shape: Shape) -> Cost:
        units = shape.class_count * self.style_units
        weights = units * shape.features
        if self.factors:
            weights = self.factors * (shape.features + units)
        row = weights + 300 * units  # a softplus costs about 300 multiply-adds
        epoch_work = shape.labels * (2.5 * row + 100 * weights / self.batch_size)
        if self.generative_weight:  # five more products, with each row's own class alone
            epoch_work += shape.labels * 5 * weights / (1 if self.factors else shape.class_count)
        work = self.expected_epochs() * (epoch_work + shape.valid_rows * row)
        memory = 4 * (shape.labels * shape.features + 6 * weights + 5000 * units)
        return Cost(cost.product_seconds(work + shape.test_rows * row), memory)
