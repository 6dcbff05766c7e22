"""A whole step of sugar-plus in one compiled call, for a network with two hidden layers.

It calls the loops that `plus.step.PlusTrainer` calls, in the same order, so the two agree exactly.
"""

import hashlib
import inspect
from collections.abc import Callable

import numpy as np
from numba import njit

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute import layer_kernels, row_kernels
from sugar_cli.methods.compute.caching import CAN_CACHE
from sugar_cli.methods.compute.layer_kernels import product
from sugar_cli.methods.compute.row_kernels import (
    adam,
    adversarial_step,
    column_sums,
    contrastive_gradient,
    cross_entropy_gradient,
    l2_normalise,
    l2_normalise_backward,
)

Three = tuple[Floats, Floats, Floats]  # one array for each layer
_RELU, _NO_FLOOR = np.float32(0), np.float32(-np.inf)


def _compiled_with(callees: str) -> Callable[..., None]:
    @njit(cache=CAN_CACHE, nogil=True)
    def step(
        x: Floats,
        targets: Floats,
        row_weights: Floats,
        affinity: Floats,
        weights: Three,
        biases: Three,
        moments: tuple[Floats, ...],
        adam_numbers: tuple[tuple[float, ...], tuple[float, ...]],
        radius: float,
        least_gradient: float,
        pair_weight: float,
        temperature: float,
    ) -> None:
        """`biases` are rows. `moments` and `adam_numbers` are for the weights, then the biases."""
        assert callees  # puts it in the closure, and so in the key of the cache
        none = np.empty((0, 0), np.float32)
        for is_adversarial in (True, False):
            if is_adversarial and not radius:
                continue
            lower = product(x, False, weights[0], True, biases[0], _RELU, none)
            codes = product(lower, False, weights[1], True, biases[1], _RELU, none)
            scores = product(codes, False, weights[2], True, biases[2], _NO_FLOOR, none)
            output_error = cross_entropy_gradient(
                scores, targets, 1.0 if is_adversarial else 1 / len(x)
            )
            pairs = none
            if not is_adversarial:
                for i in range(len(row_weights)):
                    for c in range(output_error.shape[1]):
                        output_error[i, c] *= row_weights[i, 0]
                if pair_weight:
                    units, factors = l2_normalise(codes)
                    cosines = product(units, False, units, True, none, _NO_FLOOR, none)
                    by_cosine = contrastive_gradient(cosines, affinity, temperature)
                    pairs = product(by_cosine, False, units, False, none, _NO_FLOOR, none)
                    pairs = l2_normalise_backward(pairs, units, factors, pair_weight)
            code_error = product(output_error, False, weights[2], False, pairs, _NO_FLOOR, codes)
            lower_error = product(code_error, False, weights[1], False, none, _NO_FLOOR, lower)
            if is_adversarial:
                by_input = product(lower_error, False, weights[0], False, none, _NO_FLOOR, none)
                x = adversarial_step(x, by_input, radius, least_gradient)
        for depth in range(3):
            error, below = (lower_error, code_error, output_error)[depth], (x, lower, codes)[depth]
            gradient = product(error, True, below, False, none, _NO_FLOOR, none)
            adam(weights[depth], moments[depth], gradient, adam_numbers[0])
            adam(biases[depth][0], moments[3 + depth], column_sums(error), adam_numbers[1])

    return step


# numba's cache watches only this file and the closure, yet it stores the other files' loops too.
_sources = inspect.getsource(layer_kernels) + inspect.getsource(row_kernels)
step = _compiled_with(hashlib.sha256(_sources.encode()).hexdigest())
