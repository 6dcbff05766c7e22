"""Adam (Kingma and Ba, 2015), with decoupled weight decay (Loshchilov and Hutter, 2019)."""

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute import row_kernels

_MEAN_MEMORY, _SQUARE_MEMORY, _EPSILON = 0.9, 0.99, 1e-8
_WARM_UP = 0.1  # as a fraction of all steps


def scheduled(done: int, steps: int) -> float:
    """The fraction of the full learning rate: a linear warm-up, then a linear decay to zero."""
    return min(1, (done + 1) / (_WARM_UP * steps), (steps - done) / ((1 - _WARM_UP) * steps))


class Adam:
    """Updates one C-contiguous array in place."""

    def __init__(self, values: Floats, decay: float = 0.0) -> None:
        self.values, self.decay, self.steps = values, decay, 0
        # The mean and the mean square, both without their factors 1 − β.
        self.moments = np.zeros((2, values.size), values.dtype)

    def step(self, gradient: Floats, rate: float) -> None:
        row_kernels.adam(self.values, self.moments, gradient, self.advance(rate))

    def advance(self, rate: float) -> tuple[float, ...]:
        """Counts a step, and gives the numbers that the compiled loop needs for it."""
        self.steps += 1
        mean_scale = (1 - _MEAN_MEMORY) / (1 - _MEAN_MEMORY**self.steps)
        root_scale = ((1 - _SQUARE_MEMORY) / (1 - _SQUARE_MEMORY**self.steps)) ** 0.5
        size, kept = rate * mean_scale / root_scale, 1.0 - rate * self.decay
        return _MEAN_MEMORY, _SQUARE_MEMORY, size, _EPSILON / root_scale, kept
