"""sugar-auto: a denoising SUGAR whose settings follow from the size and range of the data."""

from dataclasses import replace
from typing import Any, Self

from pydantic import model_validator

from sugar_cli.core.arrays import Arrays
from sugar_cli.methods.base import (
    Abilities,
    BatchSize,
    Cost,
    Epochs,
    NonNegative,
    Outcome,
    Positive,
    Problem,
    Progress,
    Settings,
    Shape,
    Stage,
    Streams,
    Widths,
    no_progress,
)
from sugar_cli.methods.nn.activations import ActivationName
from sugar_cli.methods.nn.finetuning import Finetuning
from sugar_cli.methods.sugar.autoencoder import DecoderName, LossName, Masking
from sugar_cli.methods.sugar.layer import Alpha, FilterCount, HashingScale, Percent, SugarLayer
from sugar_cli.methods.sugar.rules import RULES_REVISION, default_settings
from sugar_cli.methods.sugar.stacks import AutoencoderMethod, StackedSugars
from sugar_cli.methods.traits import Traits


class AutoSettings(Settings):
    """The settings of `StackedSugars`. Each one that is None is chosen to suit the data."""

    finetune_rate: Positive | None = None
    finetune_epochs: Epochs | None = None
    finetune_decay: NonNegative | None = None
    patience: Epochs | None = None
    widths: Widths | None = None
    activation: ActivationName | None = None
    batch_size: BatchSize | None = None
    finetune_batch_size: BatchSize | None = None
    loss: LossName | None = None
    decoder: DecoderName | None = None
    masking: Masking | None = None
    gaussian_noise: NonNegative | None = None
    contraction: NonNegative | None = None
    weight_decay: NonNegative | None = None
    pretrain_rate: Positive | None = None
    pretrain_epochs: Epochs | None = None
    filters: FilterCount | None = None
    alpha: Alpha | None = None
    epsilon: NonNegative | None = None
    l1: NonNegative | None = None
    stop_sparsity: Percent | None = None
    hashing_scale: HashingScale | None = None
    shuffle_labels: bool | None = None
    drop_auxiliary: bool | None = None

    @model_validator(mode="after")
    def _loss_fits_decoder(self) -> Self:
        if (self.loss, self.decoder) == ("cross-entropy", "linear"):
            raise ValueError("a linear decoder needs `loss: squared`")
        return self

    def resolve(self, data: Traits) -> StackedSugars:
        given: dict[str, Any] = self.model_dump(
            include=set(AutoSettings.model_fields), exclude_none=True
        )
        if self.loss == "cross-entropy":
            given["decoder"] = "sigmoid"
        return StackedSugars(**default_settings(data, given))


class AutoSugar(AutoSettings, AutoencoderMethod):
    @property
    def abilities(self) -> Abilities:
        return Abilities(codes=True, without_labels=True, pairs=True)

    def stages(self) -> tuple[Stage, ...]:
        layers = len(self.widths) if self.widths else 1
        pretraining = (AutoLayer.from_method(self, place=place) for place in range(layers))
        return *pretraining, AutoFinetuning.from_method(self, place=layers)

    def resolve_for_table(self, problem: Problem) -> StackedSugars:
        return self.resolve(Traits.of(problem))


class AutoStage(AutoSettings, Stage):
    """Chooses the settings once it sees the data, then runs that method's stage at `place`."""

    place: int
    rules: int = RULES_REVISION

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        method = self.resolve(Traits.of(problem))
        outcome = method.stages()[self.place].run(problem, parent, streams, progress)
        if self.place:
            return outcome
        # The numbers of epochs are already among the stages' own metrics.
        chosen = {
            "auto_units": method.widths[0],
            "auto_cross_entropy": int(method.loss == "cross-entropy"),
            "auto_pretrain_rate": method.pretrain_rate,
            "auto_finetune_rate": method.finetune_rate,
        }
        return replace(outcome, metrics=outcome.metrics | chosen)

    def cost(self, shape: Shape) -> Cost:
        slowest = Traits(shape.rows, shape.features, shape.labels, pairs=0, unit_range=True)
        return self.resolve(slowest).stages()[self.place].cost(shape)


class AutoLayer(AutoStage):
    kind, revision = SugarLayer.kind, SugarLayer.revision


class AutoFinetuning(AutoStage):
    kind, revision = Finetuning.kind, Finetuning.revision
