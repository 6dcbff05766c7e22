"""The fully connected network that all the later methods train: the Ladder network's encoder.

Each layer computes z = normalise(W h) + noise, and then ReLU(z + β). The last gives the logits
γ (z + β). A ReLU needs no γ, as the next layer's normalisation would undo it.
With `noise_after_relu`, a hidden layer gives ReLU(γ (z + β)) + noise, and there γ does matter.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 1e-10  # added to a variance
_POOL = 2**21  # values

Noise: TypeAlias = Sequence[Tensor] | None  # from `draw_noise`, or None for a clean pass


def normalise(x: Tensor) -> Tensor:
    """Batch normalisation: each column gets the mean 0 and the variance 1."""
    return functional.batch_norm(x, None, None, training=True, eps=EPSILON)


class Gaussian:
    """Standard normal noise, read from a random place in a pool that is drawn once.

    On a CPU, drawing every value afresh would add about a sixth to the time of a step.
    """

    def __init__(self, random: np.random.Generator) -> None:
        self._random, self._pool = random, torch.empty(0)

    def like(self, x: Tensor) -> Tensor:
        size = x.numel()
        if len(self._pool) < 2 * size:
            values = self._random.standard_normal(max(_POOL, 4 * size), np.float32)
            self._pool = torch.from_numpy(values).to(x.device)
        start = int(self._random.integers(len(self._pool) - size))
        return self._pool[start : start + size].view(x.shape)


class Linear(nn.Module):
    """A matrix product in the precision `dtype`, whose result has the precision of its input."""

    def __init__(
        self, inputs: int, units: int, random: np.random.Generator, dtype: torch.dtype
    ) -> None:
        super().__init__()
        values = random.standard_normal((units, inputs), np.float32) / inputs**0.5
        self.weight, self.dtype = nn.Parameter(torch.from_numpy(values).to(dtype)), dtype

    def forward(self, *batches: Tensor) -> list[Tensor]:
        """One product for all the batches, which is quicker than one for each."""
        rounded = [x.to(self.dtype) for x in batches]
        joined = torch.cat(rounded) if len(batches) > 1 else rounded[0]
        product = functional.linear(joined, self.weight.to(self.dtype))
        parts = product.split([len(x) for x in batches]) if len(batches) > 1 else [product]
        return [part.to(batches[0].dtype) for part in parts]


class Pass(NamedTuple):
    """A batch on its way through the network. Item 0 of each list is the input."""

    products: list[Tensor]  # W h
    z: list[Tensor]
    logits: Tensor


class Network(nn.Module):
    """`sizes` and `noise` have an item for the input, each hidden layer, and the output."""

    def __init__(
        self,
        sizes: Sequence[int],
        noise: Sequence[float],
        random: np.random.Generator,
        gaussian: Gaussian,
        dtype: torch.dtype,
        noise_after_relu: bool = False,
    ) -> None:
        super().__init__()
        self.sizes, self.noise, self.gaussian, self.dtype = sizes, noise, gaussian, dtype
        self.layers = nn.ModuleList(Linear(*pair, random, dtype) for pair in pairwise(sizes))
        self.shifts = nn.ParameterList(torch.zeros(size) for size in sizes[1:])
        self.scale = nn.Parameter(torch.ones(sizes[-1]))
        scaled = sizes[1:-1] if noise_after_relu else ()
        self.hidden_scales = nn.ParameterList(torch.ones(size) for size in scaled)

    def draw_noise(self, x: Tensor) -> list[Tensor]:
        """Standard normal noise for each layer of a pass of `x`."""
        return [self.gaussian.like(x[:, :1].expand(-1, size)) for size in self.sizes]

    def forward(self, *batches: Tensor) -> list[Tensor]:
        """Each batch's logits, with fresh noise."""
        return [each.logits for each in self.encode(batches, [*map(self.draw_noise, batches)])]

    def logits(self, x: Tensor, noise: Noise = None) -> Tensor:
        """The logits with the given noise, or with none."""
        return self.encode([x], [noise])[0].logits

    def encode(
        self,
        batches: Sequence[Tensor],
        noises: Sequence[Noise],
        normalise: Callable[[Tensor], Tensor] = normalise,
    ) -> list[Pass]:
        """Each batch's pass with its own noise. Each is normalised by its own statistics."""

        def corrupt(z: Tensor, noise: Noise, place: int) -> Tensor:
            deviation = self.noise[place]
            return z.add(noise[place], alpha=deviation) if noise and deviation else z

        products = [[x] for x in batches]
        z = [[corrupt(x, noise, 0)] for x, noise in zip(batches, noises, strict=True)]
        h = [own[0] for own in z]
        for place, (layer, shift) in enumerate(zip(self.layers, self.shifts, strict=True), 1):
            for i, product in enumerate(layer(*h)):
                products[i].append(product)
                if place <= len(self.hidden_scales):
                    z[i].append(normalise(product))
                    scaled = (z[i][-1] + shift) * self.hidden_scales[place - 1]
                    h[i] = corrupt(scaled.relu_(), noises[i], place)
                else:
                    z[i].append(corrupt(normalise(product), noises[i], place))
                    shifted = z[i][-1] + shift
                    h[i] = shifted.relu_() if place < len(self.layers) else shifted * self.scale
        return [*map(Pass, products, z, h)]

    @torch.no_grad()
    def classifier(self, reference: Tensor, noise: Noise = None) -> Callable[[Tensor], Tensor]:
        """Clean logits for any rows, normalised by the statistics of a pass of `reference`.

        So training keeps no running averages. The function holds until the weights change.
        """
        products = self.encode([reference], [noise])[0].products[1:]
        statistics = [(each.mean(dim=0), each.var(dim=0)) for each in products]

        @torch.no_grad()
        def logits(x: Tensor) -> Tensor:
            layers = iter(statistics)
            return self.encode(
                [x], [None], lambda each: functional.batch_norm(each, *next(layers), eps=EPSILON)
            )[0].logits

        return logits
