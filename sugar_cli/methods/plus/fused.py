"""The usual step of sugar-plus as one compiled call.

On a narrow table, the overhead of `PlusTrainer`'s 30 calls is a fifth of a step, or about 5% of a
`fit` on 20,000 rows. Those calls also hold the GIL, and so hold up other threads.
"""

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.base import Streams
from sugar_cli.methods.compute.layers import NOTHING, is_compiled
from sugar_cli.methods.plus.losses import TEMPERATURE
from sugar_cli.methods.plus.settings import ResolvedSettings
from sugar_cli.methods.plus.step import Batch, PlusTrainer


class FusedTrainer(PlusTrainer):
    """It learns exactly what `PlusTrainer` does, from batches with targets and no given pairs."""

    @staticmethod
    def suits(settings: ResolvedSettings, x: Floats) -> bool:
        extras = settings.batch_norm or settings.learn_exponent
        return len(settings.widths) == 2 and not extras and is_compiled(x.dtype)

    def __init__(
        self, settings: ResolvedSettings, x: Floats, classes: int, streams: Streams
    ) -> None:
        from sugar_cli.methods.compute.step_kernel import step  # it needs the compiled product

        super().__init__(settings, x, classes, streams)
        self.kernel = step
        self.arrays = (
            tuple(layer.weights for layer in self.layers),
            tuple(layer.bias[None] for layer in self.layers),
            tuple(optimiser.moments for optimiser in self.optimisers),
        )

    def step(self, batch: Batch, rate: float) -> None:
        self.kernel(
            self.corrupted(self.warped(batch.rows)),
            batch.targets,
            NOTHING if batch.weights is None else batch.weights,
            batch.affinity,
            *self.arrays,
            # All weights take the same steps, and so do all biases.
            (self.optimisers[0].advance(rate), self.optimisers[-1].advance(rate)),
            self.radius,
            self.least_gradient,
            self.settings.pair_weight,
            TEMPERATURE,
        )
        if self.penalty:
            self.penalty.step(rate)
