"""The passes of a small batch (m rows) through a layer with weights W (K × D), in float32."""

from functools import cache
from types import ModuleType

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.compute import numpy_kernels
from sugar_cli.methods.compute.fallback import compiled_or
from sugar_cli.methods.compute.numpy_kernels import ALL_ROWS

_NO_PENALTY = np.empty((0, 1), np.float32)


@cache
def _kernels() -> ModuleType:
    return compiled_or("kernels", numpy_kernels, _sample)


def _sample(kernels: ModuleType) -> list[Floats]:
    """The result of each product, on fixed matrices that have both whole and partial tiles."""
    random = np.random.default_rng(0)
    shapes = (7, 83), (7, 11), (11, 83), (11, 1)
    batch, codes, weights, decay = (random.random(shape, np.float32) for shape in shapes)
    kernels.update(weights, codes, batch, ALL_ROWS, decay, 0.1)
    passed = kernels.combine_and_update(weights, codes, batch, decay)
    projected = kernels.project(batch, np.array([3, 0, 1, 2, 6, 6], np.int64), weights)
    return [weights, passed, projected, kernels.combine(codes, weights)]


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


def project(batch: Floats, weights: Floats, rows: Integers = ALL_ROWS) -> Floats:
    """X Wᵀ, from m × D to m × K. Given `rows`, X is `batch[rows]`, which saves a copy."""
    return _kernels().project(batch, rows, weights)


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


def softmax_error(scores: Floats, bias: Floats, labels: Integers, scale: float) -> Floats:
    """scale·(softmax(`scores` + `bias`) − one-hot labels), in place.

    Its rows are added to `bias`. NumPy takes the exponentials, as its own are vectorised.
    """
    kernels = _activation_kernels()
    kernels.shift_scores(scores, bias)
    totals = np.add.reduce(np.exp(scores, out=scores), axis=1)
    kernels.softmax_backward(scores, totals, labels.astype(np.int64, copy=False), bias, scale)
    return scores


def update(
    weights: Floats,
    codes: Floats,
    batch: Floats,
    decay: float | Floats = 0.0,
    l1: float = 0.0,
    rows: Integers = ALL_ROWS,
) -> None:
    """W += ZᵀX − decay·W − l1·W/√(W² + ϖ), in place.

    `decay` is either one number, or an array with a number for each row of W. `rows` is as in
    `project`.
    """
    penalised = isinstance(decay, np.ndarray) or decay or l1
    _kernels().update(
        weights, codes, batch, rows, _by_row(decay, weights) if penalised else _NO_PENALTY, l1
    )


def combine_and_update(weights: Floats, codes: Floats, batch: Floats, decay: float = 0.0) -> Floats:
    """Back-propagation through a layer: it returns Z W, and then applies `update` to W."""
    decays = _by_row(decay, weights) if decay else _NO_PENALTY
    return _kernels().combine_and_update(weights, codes, batch, decays)


def _by_row(decay: float | Floats, weights: Floats) -> Floats:
    decays = np.empty((len(weights), 1), np.float32)
    decays[:, 0] = decay
    return decays
