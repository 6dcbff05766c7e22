"""The papers' steps in PyTorch, with no autograd, updates in place, and all of our shortcuts.

Where PyTorch has several ways to do a thing, these use the one that measured quickest.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from benchmarks.steps.torch_products import Blas
from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.compute.kernels import L1_SMOOTHING
from sugar_cli.methods.embednn.pair_sources import PairBatch
from sugar_cli.methods.embednn.step import StepSettings
from sugar_cli.methods.sugar.bridge import Bridge
from sugar_cli.methods.sugar.hashing import LONGEST_SERIES_STEP, series_terms
from sugar_cli.methods.sugar.layer import SugarLayer

_sigmoid_backward = torch.ops.aten.sigmoid_backward.default
_tanh_backward = torch.ops.aten.tanh_backward.default


class ManualAutoencoder:
    def __init__(self, settings: SugarLayer, weights: Floats, library: type[Blas]) -> None:
        self.library = library
        self.rate, self.alpha, self.l1 = settings.pretrain_rate, settings.alpha, settings.l1
        self.weights = torch.tensor(weights)
        self.bias, self.decoder_bias = (torch.zeros(size) for size in weights.shape)
        self.squares, self.one = torch.empty_like(self.weights), torch.ones(())

    @torch.inference_mode()
    def step(self, rows: Floats) -> None:
        self.descend(torch.from_numpy(rows))

    def descend(self, x: Tensor) -> None:
        w, scale = self.weights, -self.rate * self.alpha / len(x)
        codes = self.library.layer(self.bias, x, w.T, "sigmoid")
        output_error = self.library.layer(self.decoder_bias, codes, w, "sigmoid").sub_(x)
        code_error = _sigmoid_backward(self.library.mm(output_error, w.T), codes)
        self.shrink()
        left, right = torch.cat((code_error, codes)).T, torch.cat((x, output_error))
        self.library.addmm_(w, left, right, alpha=scale)
        self.bias.add_(code_error.sum(0), alpha=scale)
        self.decoder_bias.add_(output_error.sum(0), alpha=scale)

    def shrink(self) -> None:
        """W −= ηλ·W/√(ϖ + W²) is a step of Adagrad on the gradient W, which PyTorch has fused."""
        torch._fused_adagrad_(
            *([each] for each in (self.weights, self.weights, self.squares.fill_(L1_SMOOTHING))),
            [self.one],
            lr=self.rate * self.l1,
            lr_decay=0.0,
            weight_decay=0.0,
            eps=0.0,
            maximize=False,
        )


class ManualSugar(ManualAutoencoder):
    """With the low-rank projection of `hashing.py`, and the accumulated bridge of `bridge.py`."""

    def __init__(
        self, settings: SugarLayer, weights: Floats, projection: Floats, library: type[Blas]
    ) -> None:
        super().__init__(settings, weights, library)
        self.projection = torch.tensor(projection)
        self.pull, self.pending_steps = self.rate * settings.epsilon, 0
        self.period = Bridge.period_for(self.pull)

    @torch.inference_mode()
    def hashing_step(self, centred_rows: Floats, omega: Floats) -> None:
        weight = self.rate * (1 - self.alpha) / len(omega) ** 2
        self.ascend(torch.from_numpy(centred_rows), torch.from_numpy(weight * omega))
        self.pending_steps += 1
        if self.pending_steps == self.period:
            self.flush()

    def ascend(self, x: Tensor, omega: Tensor) -> None:
        p, mm = self.projection, self.library.mm
        codes = mm(x, p.T)
        precise = codes.double()
        gram = precise.mm(precise.T)
        growth = torch.addmm(omega, omega.mm(mm(x, x.T).double()), omega, beta=2)
        correction = _inverse_root_factor(growth, gram)
        on_rows = torch.addmm(omega, correction.mm(gram), omega)
        change = self.library.addmm_(mm(on_rows.float(), x), correction.float(), mm(codes, p))
        self.library.addmm_(p, codes.T, change)

    @torch.inference_mode()
    def flush(self) -> None:
        p, change = self.projection, self.projection - self.weights
        p.sub_(change, alpha=self.pull * self.pending_steps)
        self.weights.add_(change, alpha=self.pull * self.pending_steps)
        self.pending_steps, defect = 0, 1.0
        while defect > 0.01:
            excess = self.library.mm(p, p.T)
            excess.diagonal().sub_(1)
            defect = float(excess.norm())
            p.sub_(self.library.mm(excess, p), alpha=0.5)


def _inverse_root_factor(middle: Tensor, gram: Tensor) -> Tensor:
    step = middle.mm(gram)
    if (size := float(step.norm())) < LONGEST_SERIES_STEP:
        factor = term = -0.5 * middle
        for power in range(1, series_terms(size)):
            term = step.mm(term).mul_(-(2 * power + 1) / (2 * power + 2))
            factor = factor + term
        return factor
    ridged = gram.clone()
    ridged.diagonal().add_(1e-12 * gram.trace() + 1e-30)
    root = torch.linalg.cholesky_ex(ridged).L
    middle_root = middle.mm(root)
    values, vectors = torch.linalg.eigh(root.T.mm(middle_root))
    r, basis = values.add_(1).sqrt_(), middle_root.mm(vectors)
    return torch.addmm(
        middle, basis * ((r + 2) / (r * (r + 1) ** 2)), basis.T, beta=-0.5, alpha=0.5
    )


class ManualClassifier:
    def __init__(self, start: Sequence[Floats], rate: float, library: type[Blas]) -> None:
        self.library = library
        self.parameters, self.rate = [torch.tensor(each) for each in start], rate
        self.layers = list(zip(self.parameters[::2], self.parameters[1::2], strict=True))
        self.targets = torch.eye(len(start[-1]))

    @torch.inference_mode()
    def step(self, rows: Floats, labels: Integers) -> None:
        self.descend(torch.from_numpy(rows), torch.from_numpy(labels))

    def descend(self, x: Tensor, labels: Tensor) -> None:
        values, scale = [x], -self.rate / len(x)
        for weights, bias in self.layers[:-1]:
            values.append(self.library.layer(bias, values[-1], weights.T, "sigmoid"))
        weights, bias = self.layers[-1]
        error = torch.addmm(bias, values[-1], weights.T).softmax(1)
        error.sub_(self.targets.index_select(0, labels))
        for depth in reversed(range(len(values))):
            (weights, bias), own_error = self.layers[depth], error
            if depth:
                error = _sigmoid_backward(self.library.mm(own_error, weights), values[depth])
            self.library.addmm_(weights, own_error.T, values[depth], alpha=scale)
            bias.add_(own_error.sum(0), alpha=scale)


class ManualEmbedNN:
    """Mode O with one hidden layer, and the hinge and margin losses."""

    def __init__(
        self, settings: StepSettings, start: Sequence[Floats], rate: float, library: type[Blas]
    ) -> None:
        self.library = library
        self.parameters, self.rate = [torch.tensor(each) for each in start], rate
        self.margin, self.pair_weight = settings.margin, settings.pair_weight
        self.targets = 2 * torch.eye(len(start[-1])) - 1

    @torch.inference_mode()
    def step(self, rows: Floats, labels: Integers, pairs: PairBatch) -> None:
        """`rows` are the labelled ones, and then those of the pairs."""
        self.descend(*map(torch.from_numpy, (rows, labels, pairs.signs)))

    def descend(self, x: Tensor, labels: Tensor, signs: Tensor) -> None:
        weights, bias, output_weights, output_bias = self.parameters
        count, scale = len(labels), -self.rate / len(labels)
        codes = self.library.layer(bias, x, weights.T, "tanh")
        scores = torch.addmm(output_bias, codes, output_weights.T)
        targets = self.targets.index_select(0, labels)
        hinge = (targets * scores[:count]).lt_(1).mul_(targets).neg_()
        differences = signs.mm(scores[count:])
        apart = differences[count:]  # the similar pairs come first, and their slope is 1
        distances = torch.linalg.vector_norm(apart, dim=1, keepdim=True).clamp_min_(1e-6)
        apart.addcdiv_(apart, distances.clamp_max_(self.margin), value=-self.margin)
        error = torch.cat((hinge, signs.T.mm(differences).mul_(2 * self.pair_weight)))
        code_error = _tanh_backward(error.mm(output_weights), codes)
        output_weights.addmm_(error.T, codes, alpha=scale)
        output_bias.add_(error.sum(0), alpha=scale)
        self.library.addmm_(weights, code_error.T, x, alpha=scale)
        bias.add_(code_error.sum(0), alpha=scale)
