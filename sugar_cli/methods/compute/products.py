"""The passes of a small batch (m rows) through a layer with weights W (K × D), in float32."""

from functools import cache
from types import ModuleType

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute import numpy_kernels
from sugar_cli.methods.compute.fallback import compiled_or

_NO_PENALTY = np.empty((0, 1), np.float32)


@cache
def _kernels() -> ModuleType:
    return compiled_or("kernels", numpy_kernels, _sample)


def _sample(kernels: ModuleType) -> list[Floats]:
    """The result of each product, on fixed matrices that have both whole and partial tiles."""
    random = np.random.default_rng(0)
    shapes = (7, 83), (7, 11), (11, 83), (11, 1)
    batch, codes, weights, decay = (random.random(shape, np.float32) for shape in shapes)
    kernels.update(weights, codes, batch, decay, 0.1)
    return [weights, kernels.project(batch, weights), kernels.combine(codes, weights)]


@cache
def _activation_kernels() -> ModuleType:
    def sample(kernels: ModuleType) -> list[Floats]:
        codes, error = np.random.default_rng(0).normal(0, 5, (2, 3, 45)).astype(np.float32)
        bias = np.ones(45, np.float32)
        kernels.activate(codes, bias, True)
        kernels.activate_backward(error, codes, bias, True)
        return [codes, error, bias]

    if _kernels() is numpy_kernels:
        return numpy_kernels
    return compiled_or("activation_kernels", numpy_kernels, sample)


def working_copy(weights: Floats) -> Floats:
    """A copy of `weights` in the layout that the functions below need."""
    copy = _kernels().aligned_zeros(*weights.shape)[:, : weights.shape[1]]
    copy[:] = weights
    return copy


def project(batch: Floats, weights: Floats) -> Floats:
    """X Wᵀ, from m × D to m × K."""
    return _kernels().project(batch, weights)


def combine(codes: Floats, weights: Floats) -> Floats:
    """Z W, from m × K to m × D."""
    return _kernels().combine(codes, weights)


def activate(values: Floats, bias: Floats, logistic: bool) -> Floats:
    """s(`values` + `bias`) in place, where s is the logistic sigmoid or else tanh."""
    _activation_kernels().activate(values, bias, logistic)
    return values


def activate_backward(error: Floats, codes: Floats, bias: Floats, logistic: bool) -> Floats:
    """Multiplies `error` by s′ at `codes`, and adds its rows to `bias`, both in place."""
    _activation_kernels().activate_backward(error, codes, bias, logistic)
    return error


def update(
    weights: Floats, codes: Floats, batch: Floats, decay: float | Floats = 0.0, l1: float = 0.0
) -> None:
    """W += ZᵀX − decay·W − l1·W/√(W² + ϖ), in place.

    `decay` is either one number, or an array with a number for each row of W.
    """
    decays = _NO_PENALTY
    if isinstance(decay, np.ndarray) or decay or l1:
        decays = np.empty((len(weights), 1), np.float32)
        decays[:, 0] = decay
    _kernels().update(weights, codes, batch, decays, l1)
