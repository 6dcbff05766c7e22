"""The papers' steps as PyTorch is usually written: with autograd, in float32.

The penalties' gradients are written by hand, which is faster than leaving them to autograd.
"""

from collections.abc import Sequence

import torch
from torch.nn import functional

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.compute.kernels import L1_SMOOTHING
from sugar_cli.methods.embednn.pair_sources import PairBatch
from sugar_cli.methods.embednn.step import StepSettings
from sugar_cli.methods.sugar.layer import SugarLayer


class TorchAutoencoder:
    def __init__(self, settings: SugarLayer, weights: Floats) -> None:
        self.settings = settings
        self.weights = torch.tensor(weights, requires_grad=True)
        self.bias, self.decoder_bias = (torch.zeros(n, requires_grad=True) for n in weights.shape)

    def step(self, rows: Floats) -> None:
        x, w, rate = torch.from_numpy(rows), self.weights, self.settings.pretrain_rate
        codes = torch.sigmoid(functional.linear(x, w, self.bias))
        logits = torch.addmm(self.decoder_bias, codes, w)
        loss = functional.binary_cross_entropy_with_logits(logits, x, reduction="sum")
        parameters = w, self.bias, self.decoder_bias
        gradients = torch.autograd.grad(loss, parameters)
        with torch.no_grad():
            root = w.square().add_(L1_SMOOTHING).sqrt_()
            w.addcdiv_(w, root, value=-rate * self.settings.l1)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.sub_(gradient, alpha=rate * self.settings.alpha / len(x))


class TorchSugar(TorchAutoencoder):
    def __init__(self, settings: SugarLayer, weights: Floats, projection: Floats) -> None:
        super().__init__(settings, weights)
        self.projection = torch.tensor(projection)

    @torch.no_grad()
    def hashing_step(self, centred_rows: Floats, omega: Floats) -> None:
        x, p, rate = torch.from_numpy(centred_rows), self.projection, self.settings.pretrain_rate
        left = p @ x.T @ torch.from_numpy(omega).float()
        p.lerp_(self.weights, rate * self.settings.epsilon)
        p.addmm_(left, x, alpha=rate * (1 - self.settings.alpha) / len(x) ** 2)

    def project(self) -> None:
        values, vectors = torch.linalg.eigh(self.projection @ self.projection.T)
        self.projection = (vectors * values.rsqrt()) @ vectors.T @ self.projection

    def step(self, rows: Floats) -> None:
        super().step(rows)
        with torch.no_grad():
            self.weights.lerp_(self.projection, self.settings.pretrain_rate * self.settings.epsilon)


def _network(start: Sequence[Floats], activation: torch.nn.Module) -> torch.nn.Sequential:
    """`start` holds each layer's weights and then its bias."""
    layers = []
    for weights, bias in zip(start[::2], start[1::2], strict=True):
        linear = torch.nn.Linear(*weights.T.shape)
        linear.load_state_dict({"weight": torch.tensor(weights), "bias": torch.tensor(bias)})
        layers += [linear, activation]
    return torch.nn.Sequential(*layers[:-1])


class TorchClassifier:
    def __init__(self, start: Sequence[Floats], rate: float) -> None:
        self.network = _network(start, torch.nn.Sigmoid())
        self.parameters = list(self.network.parameters())
        self.optimiser = torch.optim.SGD(self.parameters, rate, fused=True)

    def step(self, rows: Floats, labels: Integers) -> None:
        self.optimiser.zero_grad()
        scores = self.network(torch.from_numpy(rows))
        functional.cross_entropy(scores, torch.from_numpy(labels)).backward()
        self.optimiser.step()


class TorchEmbedNN:
    """Mode O with the hinge and margin losses. Labels and pairs share one pass, as in ours."""

    def __init__(self, settings: StepSettings, start: Sequence[Floats], rate: float) -> None:
        self.settings, self.network = settings, _network(start, torch.nn.Tanh())
        self.parameters = list(self.network.parameters())
        self.optimiser = torch.optim.SGD(self.parameters, rate, fused=True)
        self.targets = 2 * torch.eye(len(start[-1])) - 1

    def step(self, rows: Floats, labels: Integers, _: PairBatch) -> None:
        """`rows` are the labelled ones, the anchors, and then the anchors' neighbours."""
        self.optimiser.zero_grad()
        scores, anchors, neighbours = self.network(torch.from_numpy(rows)).chunk(3)
        hinge = torch.relu(1 - self.targets[labels] * scores).sum()
        apart = functional.pairwise_distance(anchors, anchors.roll(-1, 0))
        pairs = functional.mse_loss(anchors, neighbours, reduction="sum")
        pairs = pairs + torch.relu(self.settings.margin - apart).square().sum()
        ((hinge + self.settings.pair_weight * pairs) / len(labels)).backward()
        self.optimiser.step()
