"""Adam (Kingma and Ba, 2015), with decoupled weight decay (Loshchilov and Hutter, 2019)."""

import numpy as np

from sugar_cli.core.arrays import Floats

_MEAN_MEMORY, _SQUARE_MEMORY, _EPSILON = 0.9, 0.99, 1e-8
_WARM_UP = 0.1  # as a fraction of all steps


def scheduled(done: int, steps: int) -> float:
    """The fraction of the full learning rate: a linear warm-up, then a linear decay to zero."""
    return min(1, (done + 1) / (_WARM_UP * steps), (steps - done) / ((1 - _WARM_UP) * steps))


class Adam:
    """Updates one array in place."""

    def __init__(self, values: Floats, decay: float = 0.0) -> None:
        self.values, self.decay, self.steps = values, decay, 0
        self.mean, self.square = np.zeros_like(values), np.zeros_like(values)

    def step(self, gradient: Floats, rate: float) -> None:
        """Overwrites `gradient`. The two moments are kept without their factors 1 − β."""
        self.steps += 1
        self.mean *= _MEAN_MEMORY
        self.mean += gradient
        self.square *= _SQUARE_MEMORY
        self.square += np.square(gradient, out=gradient)
        mean_scale = (1 - _MEAN_MEMORY) / (1 - _MEAN_MEMORY**self.steps)
        root_scale = ((1 - _SQUARE_MEMORY) / (1 - _SQUARE_MEMORY**self.steps)) ** 0.5
        move = np.sqrt(self.square, out=gradient)
        move += _EPSILON / root_scale
        np.divide(self.mean, move, out=move)
        move *= rate * mean_scale / root_scale
        if self.decay:
            self.values *= 1 - rate * self.decay
        self.values -= move
        if self.steps % 100 == 0:  # stop the moments of dead units from becoming denormal
            for moment in self.mean, self.square:
                moment[np.abs(moment) < 1e-25] = 0
