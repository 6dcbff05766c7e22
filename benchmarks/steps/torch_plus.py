"""The step of sugar-plus in PyTorch, with no autograd: masking, the adversarial step, the class
and contrastive losses, and fused AdamW."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from benchmarks.steps.torch_products import Blas
from sugar_cli.core.arrays import Floats
from sugar_cli.methods.plus.losses import TEMPERATURE
from sugar_cli.methods.plus.settings import ResolvedSettings, row_spread
from sugar_cli.methods.plus.step import Batch

_relu_backward = torch.ops.aten.threshold_backward.default


class ManualPlus:
    """The parameters are views of one tensor, and so are their gradients: Adam is one call."""

    def __init__(
        self,
        settings: ResolvedSettings,
        x: Floats,
        start: Sequence[Floats],
        noise: np.random.Generator,
        rate: float,
        library: type[Blas],
    ) -> None:
        self.x, self.noise, self.rate, self.library = x, noise, rate, library
        self.pair_weight, self.limit = settings.pair_weight, int(256 * settings.masking)
        self.radius, self.decay = settings.adversarial * row_spread(x), settings.decay

        def views(flat: Tensor) -> list[Tensor]:
            parts = flat.split([each.size for each in start])
            return [part.view(each.shape) for part, each in zip(parts, start, strict=True)]

        self.values = torch.cat([torch.tensor(each).ravel() for each in start])
        self.gradient, self.mean, self.square = (torch.zeros_like(self.values) for _ in range(3))
        self.parameters, self.gradients = views(self.values), views(self.gradient)
        self.weights, self.biases = self.parameters[::2], self.parameters[1::2]
        self.transposed = [weights.T for weights in self.weights]
        self.steps = torch.zeros(())
        identity = torch.eye(settings.batch_size)
        self.others, self.not_itself = 1 - identity, -1e4 * identity

    @torch.inference_mode()
    def step(self, batch: Batch) -> None:
        x = self.x[batch.rows]
        if self.limit:  # NumPy draws and applies the mask several times as fast as PyTorch
            draws = np.frombuffer(self.noise.bytes(x.size), np.uint8).reshape(x.shape)
            x *= draws >= self.limit
            x *= 256 / (256 - self.limit)
        self.descend(*map(torch.from_numpy, (x, batch.targets, batch.affinity)))

    def descend(self, x: Tensor, targets: Tensor, affinity: Tensor) -> None:
        values, error = self._forward(x, targets)
        for depth in reversed(range(1, len(values))):
            error = _relu_backward(self.library.mm(error, self.weights[depth]), values[depth], 0)
        slope = self.library.mm(error, self.weights[0])
        x.addcdiv_(slope, _lengths(slope), value=self.radius)

        values, error = self._forward(x, targets)
        error.div_(len(x))
        for depth in reversed(range(len(values))):
            self.library.store(self.gradients[2 * depth], error.T, values[depth])
            torch.sum(error, 0, out=self.gradients[2 * depth + 1])
            if depth == len(values) - 1:
                below = self._pair_gradient(values[depth], affinity).addmm_(
                    error, self.weights[depth]
                )
            elif depth:
                below = self.library.mm(error, self.weights[depth])
            if depth:
                error = _relu_backward(below, values[depth], 0)
        self._adam()

    def _forward(self, x: Tensor, targets: Tensor) -> tuple[list[Tensor], Tensor]:
        """Each layer's input, and the error of the class scores."""
        values = [x]
        for weights, bias in zip(self.transposed[:-1], self.biases, strict=False):
            values.append(self.library.layer(bias, values[-1], weights, "relu"))
        # A softmax over a few classes is much quicker with the rows along the vectors.
        scores = torch.addmm(self.biases[-1][:, None], self.weights[-1], values[-1].T)
        return values, scores.softmax(0).T.sub_(targets)

    def _pair_gradient(self, codes: Tensor, affinity: Tensor) -> Tensor:
        lengths = _lengths(codes)
        units = codes / lengths
        affinity = affinity * self.others
        totals = affinity.sum(1, keepdim=True)
        scores = self.library.addmm_(self.not_itself.clone(), units, units.T, alpha=1 / TEMPERATURE)
        shares = scores.softmax(1)
        scale = -self.pair_weight / (TEMPERATURE * len(codes))
        error = affinity.addcmul_(shares, totals, value=-1).mul_(scale / totals.add_(1e-6))
        gradient = self.library.mm(error + error.T, units)
        gradient.addcmul_(units, (units * gradient).sum(1, keepdim=True), value=-1)
        return gradient.div_(lengths)

    def _adam(self) -> None:
        torch._foreach_mul_(self.weights, 1 - self.rate * self.decay)
        torch._fused_adam_(
            *([each] for each in (self.values, self.gradient, self.mean, self.square)),
            [],
            [self.steps.add_(1)],
            lr=self.rate,
            beta1=0.9,
            beta2=0.99,
            weight_decay=0.0,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )


def _lengths(rows: Tensor) -> Tensor:
    return torch.linalg.vector_norm(rows, dim=1, keepdim=True).clamp_min_(1e-6)
