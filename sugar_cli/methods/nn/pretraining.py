"""The training loop that every pre-trained layer shares: SUGAR, the RBMs and SESM."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.methods.base import Progress
from sugar_cli.methods.nn.batches import epoch
from sugar_cli.methods.nn.network import Layer, require_finite


class PretrainingSchedule(Protocol):
    @property
    def pretrain_epochs(self) -> int: ...

    @property
    def batch_size(self) -> int: ...


def pretrain(
    layer: Layer,
    step: Callable[[Integers], None],
    rows: int,
    schedule: PretrainingSchedule,
    random: np.random.Generator,
    progress: Progress,
    end_epoch: Callable[[], bool] = lambda: False,
) -> int:
    """Call `step` on random batches of row numbers, and return the number of epochs that ran.

    `step` updates `layer` in place. `end_epoch` is called after each epoch, and returns True to
    stop early. Raises `DivergedError` if the layer's weights stop being finite.
    """
    for done in range(1, schedule.pretrain_epochs + 1):
        with np.errstate(all="ignore"):
            for batch in epoch(rows, schedule.batch_size, random):
                step(batch)
            stop = end_epoch()
        require_finite("Pre-training", layer.weights, layer.bias)
        progress(done / schedule.pretrain_epochs)
        if stop:
            break
    return done
