"""The neural methods: NNet, stacked autoencoders and stacked SUGARs (Section 2.6)."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from sugar_cli.methods import cost
from sugar_cli.methods.base import Abilities, BatchSize, Problem, Stage, Widths
from sugar_cli.methods.nn.activations import ActivationName
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.finetuning import Finetuning
from sugar_cli.methods.nn.network_method import NetworkMethod
from sugar_cli.methods.sugar.layer import GuidanceSettings, PretrainingSettings, SugarLayer
from sugar_cli.methods.sugar.rules import default_settings
from sugar_cli.methods.traits import Traits

# A method's name says whether it is a denoising one, so the rules must not add noise to it.
_NOISE = {"masking", "gaussian_noise"}


class NeuralNetwork(Schedule, NetworkMethod):
    """A feed-forward network, trained from random weights."""

    widths: Widths = (500,)
    activation: ActivationName = "sigmoid"
    batch_size: BatchSize = 10
    finetune_batch_size: BatchSize | None = None  # by default, `batch_size`

    @property
    def abilities(self) -> Abilities:
        return Abilities(codes=True)

    def pretraining(self) -> tuple[Stage, ...]:
        return ()

    def stages(self) -> tuple[Stage, ...]:
        batch_size = self.finetune_batch_size or self.batch_size
        return *self.pretraining(), Finetuning.from_method(self, batch_size=batch_size)

    def resolve_for_table(self, problem: Problem) -> Self:
        suited = default_settings(Traits.of(problem), self.given)
        names = (suited.keys() & type(self).model_fields) - _NOISE
        return type(self)(**{name: suited[name] for name in names} | self.given)

    def main_settings(self, labelled: bool) -> tuple[str, ...]:
        return "widths", "finetune_epochs"


class AutoencoderMethod(NetworkMethod):
    """A method that has the settings `loss` and `decoder`, which constrain each other."""

    @classmethod
    def with_implied(cls, settings: Mapping[str, Any]) -> dict[str, Any]:
        if settings.get("decoder") == "linear":
            return {"loss": "squared", **settings}
        if settings.get("loss") == "cross-entropy":
            return {"decoder": "sigmoid", **settings}
        return dict(settings)

    @property
    def needs_unit_range(self) -> bool:
        return self.given.get("decoder") == "sigmoid"


class StackedAutoencoders(PretrainingSettings, NeuralNetwork, AutoencoderMethod):
    """Each layer is pre-trained as a SUGAR with no auxiliary network and no L1 penalty."""

    @property
    def abilities(self) -> Abilities:
        return Abilities(codes=True, without_labels=True)

    def pretraining(self) -> tuple[Stage, ...]:
        return self._layers(alpha=1, epsilon=0, l1=0, stop_sparsity=None)

    def stages_without_labels(self, name: str) -> tuple[Stage, ...]:
        return self.pretraining()

    def main_settings(self, labelled: bool) -> tuple[str, ...]:
        shown = "widths", "loss", "pretrain_epochs"
        return (*shown, "finetune_epochs") if labelled else shown

    def _layers(self, **guidance: Any) -> tuple[Stage, ...]:
        return tuple(
            SugarLayer.from_method(
                self, widths=self.widths[:depth], filters=self.filters * (depth == 1), **guidance
            )
            for depth in range(1, len(self.widths) + 1)
        )


class StackedSugars(GuidanceSettings, StackedAutoencoders):
    """SUGAR layers, pre-trained one after another and then fine-tuned.

    `drop_auxiliary` is a control experiment that removes the auxiliary network and nothing else.
    It sets α to 1 and ε to 0, and rescales the learning rate and the penalties so that the main
    network's steps stay the same size.
    """

    drop_auxiliary: bool = False

    @model_validator(mode="after")
    def _main_network_learns(self) -> Self:
        if self.drop_auxiliary and not self.alpha:
            raise ValueError("with `drop_auxiliary`, `alpha` must be above 0")
        return self

    @property
    def abilities(self) -> Abilities:
        return Abilities(codes=True, without_labels=True, pairs=True)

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

    def pair_warning(self, name: str, problem: Problem) -> str | None:
        if self.drop_auxiliary:
            return "With drop_auxiliary, the pairs have no effect."
        if self.alpha == 1 or not self.epsilon:
            return "With alpha=1 or epsilon=0, the pairs have no effect."
        remedy = (
            "The labels guide the features instead. sugar-plus uses both."
            if len(problem.supervision.rows)
            else "The default method and settings suit pairs."
        )
        (rows, features), units = problem.x.shape, self.widths[0]
        if units >= features:
            return (
                f"The pairs have no effect on a first layer of width {units}: it must be narrower "
                f"than the number of features, {features}. {remedy if features > 1 else ''}"
            ).strip()
        weak = f"The pairs hardly reach the features at epsilon={self.epsilon:g}"
        if self.hashing_scale == "algorithm-1":
            return f"{weak} and hashing_scale=algorithm-1. {remedy}"
        # Each step closes a share ηε of the gap between W and P.
        steps = self.pretrain_epochs * cost.steps(rows, self.batch_size)
        if steps * self.pretrain_rate * self.epsilon < 1:
            return f"{weak} in so few steps. Raise epsilon or pretrain_epochs."
        return None
