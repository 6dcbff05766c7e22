"""The neural methods: NNet, stacked autoencoders and stacked SUGARs (Section 2.6)."""

from typing import Any, Self

from pydantic import model_validator

from sugar_cli.methods.base import BatchSize, Method, Stage, Widths
from sugar_cli.methods.nn.activations import ActivationName
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.finetuning import Finetuning
from sugar_cli.methods.sugar.layer import GuidanceSettings, PretrainingSettings, SugarLayer


class NeuralNetwork(Schedule, Method):
    """A feed-forward network, trained from a random start."""

    widths: Widths = (500,)
    activation: ActivationName = "sigmoid"
    batch_size: BatchSize = 10
    finetune_batch_size: BatchSize | None = None  # by default, `batch_size`

    def pretraining(self) -> tuple[Stage, ...]:
        return ()

    def stages(self) -> tuple[Stage, ...]:
        batch_size = self.finetune_batch_size or self.batch_size
        return *self.pretraining(), Finetuning.reading(self, batch_size=batch_size)


class StackedAutoencoders(PretrainingSettings, NeuralNetwork):
    """Each layer is pre-trained as a SUGAR with no guidance and no L1."""

    def pretraining(self) -> tuple[Stage, ...]:
        return self._layers(alpha=1, epsilon=0, l1=0, stop_sparsity=None)

    def _layers(self, **guidance: Any) -> tuple[Stage, ...]:
        return tuple(
            SugarLayer.reading(
                self, widths=self.widths[:depth], filters=self.filters * (depth == 1), **guidance
            )
            for depth in range(1, len(self.widths) + 1)
        )


class StackedSugars(GuidanceSettings, StackedAutoencoders):
    """`drop_auxiliary` is the control for the auxiliary network: α is 1 and ε is 0, with the rate
    and the penalties rescaled so that the main network takes the steps that it took before.
    """

    drop_auxiliary: bool = False

    @model_validator(mode="after")
    def _main_network_learns(self) -> Self:
        if self.drop_auxiliary and not self.alpha:
            raise ValueError("with `drop_auxiliary`, `alpha` must be above 0")
        return self

    def pretraining(self) -> tuple[Stage, ...]:
        if not self.drop_auxiliary:
            return self._layers()
        return self._layers(
            alpha=1,
            epsilon=0,
            pretrain_rate=self.pretrain_rate * self.alpha,
            l1=self.l1 / self.alpha,
            weight_decay=self.weight_decay / self.alpha,
        )
