"""A denoising SUGAR whose settings follow from the size and the value range of the data.

The rules were chosen for tables with few labels, where none can be spared for validation: so the
schedule is a number of steps, and training needs no validation rows.
"""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import create_model, model_validator

from sugar_cli.core.arrays import Arrays
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Method,
    Outcome,
    Problem,
    Progress,
    Settings,
    Shape,
    Stage,
    Streams,
    no_progress,
)
from sugar_cli.methods.nn.finetuning import Finetuning
from sugar_cli.methods.sugar.layer import SugarLayer
from sugar_cli.methods.sugar.stacks import StackedSugars

RULES_REVISION = 1  # raise it with any change to the rules below: stored trials are then rerun
_BATCH_SIZE = 20


@dataclass(frozen=True)
class Traits:
    """All that the rules know of the data."""

    rows: int
    features: int
    labels: int
    pairs: int
    unit_range: bool  # every value lies in [0, 1]

    @classmethod
    def of(cls, problem: Problem) -> "Traits":
        x, known = problem.x, problem.supervision
        unit_range = bool(0 <= x.min() <= x.max() <= 1)
        return cls(len(x), x.shape[1], len(known.rows), len(known.pairs), unit_range)


def suited_settings(data: Traits, given: dict[str, Any]) -> dict[str, Any]:
    """`given`, and the settings of `StackedSugars` that suit it and the data."""
    linear = given.get("decoder", "sigmoid" if data.unit_range else "linear") == "linear"
    pairs_only = data.pairs > 0 and not data.labels
    settings: dict[str, Any] = {
        "widths": (_width(data, pairs_only),),
        "loss": "squared" if linear else "cross-entropy",
        "decoder": "linear" if linear else "sigmoid",
        "masking": 0.4 if data.unit_range else 0.0,
        "gaussian_noise": 0.0 if data.unit_range else 1.5,
        "l1": 1e-5,
        "stop_sparsity": None,
        "batch_size": _BATCH_SIZE,
    }
    if pairs_only:
        # At the paper's ε pairs shape P and never reach W. With labels, fine-tuning does the work.
        settings |= {"alpha": 0.05, "epsilon": 1.0, "hashing_scale": "equation-6"}
    settings |= given
    return _rates(data, settings) | _epochs(data, settings) | settings


def _width(data: Traits, pairs_only: bool) -> int:
    if pairs_only:  # the hashing term needs K < D, and selects more the fewer units it has
        return int(np.clip(round(np.sqrt(data.features)), 1, 32))
    least = 128 if data.unit_range else 64
    return int(np.clip(min(data.features, data.rows // 10), least, 500))


def _rates(data: Traits, settings: dict[str, Any]) -> dict[str, float]:
    """A step's effect grows with the number of units and of inputs, so the rates fall with them."""
    widest = max(64, *settings["widths"])
    if settings["decoder"] == "linear":
        pretrain = min(1.28 / widest, 4 / data.features)
    else:
        pretrain = min(0.3, 60 / max(widest, data.features))
    finetune = min(0.5, 100 / widest) if data.unit_range else min(0.1, 25 / widest)
    if settings.get("activation") == "tanh":  # four times as steep as the sigmoid
        pretrain /= 8
    if pull := settings.get("epsilon"):  # ηε is the share of the gap that the bridge closes a step
        pretrain = min(pretrain, 0.03 / pull)
    return {"pretrain_rate": pretrain, "finetune_rate": finetune}


def _epochs(data: Traits, settings: dict[str, Any]) -> dict[str, int]:
    """Enough steps for a small table, enough passes for a large one, and a cap for a huge one."""

    def epochs(rows: int, batch_size: int, steps: int, passes: int) -> int:
        per_epoch = cost.steps(rows, batch_size)
        wanted = np.clip(passes * per_epoch, steps, 100_000)
        return int(np.clip(round(wanted / per_epoch), 1, 1000))

    # A handful of labels is fitted too closely in more than a few hundred steps.
    cautious = int(np.clip(10 * data.labels, 300, 1200))
    pretrain, finetune = (4000, 1000) if data.unit_range else (2000, cautious)
    batch_size = settings["batch_size"]
    finetune_batch_size = settings.get("finetune_batch_size") or batch_size
    return {
        "pretrain_epochs": min(300, epochs(data.rows, batch_size, pretrain, passes=5)),
        "finetune_epochs": epochs(data.labels, finetune_batch_size, finetune, passes=20),
    }


# Every setting of StackedSugars, with its limits, and with None for "as the data suggest".
_OPTIONAL: dict[str, Any] = {
    name: (Annotated[field.annotation, *field.metadata, None] | None, None)
    for name, field in StackedSugars.model_fields.items()
}
_OptionalSettings: Any = create_model("OptionalSettings", __base__=Settings, **_OPTIONAL)


class AutoSettings(_OptionalSettings):
    @model_validator(mode="after")
    def _loss_fits_decoder(self) -> Self:
        if (self.given.get("loss"), self.given.get("decoder")) == ("cross-entropy", "linear"):
            raise ValueError("a linear decoder needs `loss: squared`")
        return self

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(include=set(_OPTIONAL), exclude_none=True)

    def resolve(self, data: Traits) -> StackedSugars:
        given = self.given
        if given.get("loss") == "cross-entropy":
            given["decoder"] = "sigmoid"
        return StackedSugars(**suited_settings(data, given))


class AutoSugar(AutoSettings, Method):
    def stages(self) -> tuple[Stage, ...]:
        layers = len(self.given.get("widths", ())) or 1
        pretraining = (AutoLayer.reading(self, place=place) for place in range(layers))
        return *pretraining, AutoFinetuning.reading(self, place=layers)


class AutoStage(AutoSettings, Stage):
    """Stands for the stage at `place` of the method that the data will call for."""

    place: int
    rules: int = RULES_REVISION

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        method = self.resolve(Traits.of(problem))
        outcome = method.stages()[self.place].run(problem, parent, streams, progress)
        if self.place:
            return outcome
        # The epochs are among the stages' own metrics.
        chosen = {
            "auto_units": method.widths[0],
            "auto_cross_entropy": int(method.loss == "cross-entropy"),
            "auto_pretrain_rate": method.pretrain_rate,
            "auto_finetune_rate": method.finetune_rate,
        }
        return replace(outcome, metrics=outcome.metrics | chosen)

    def cost(self, shape: Shape) -> Cost:
        dearest = Traits(shape.rows, shape.features, shape.labels, pairs=0, unit_range=True)
        return self.resolve(dearest).stages()[self.place].cost(shape)


class AutoLayer(AutoStage):
    kind, revision = SugarLayer.kind, SugarLayer.revision


class AutoFinetuning(AutoStage):
    kind, revision = Finetuning.kind, Finetuning.revision
