"""The settings that all the later methods share, and what each has to add to them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Method,
    NonNegative,
    Outcome,
    Positive,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    Widths,
    no_progress,
)

if TYPE_CHECKING:
    from torch import Tensor, nn

    from sugar_cli.methods.modern.network import Network

Share = Annotated[float, Field(ge=0, le=1)]
NormalisedBatch = Annotated[int, Field(ge=2, le=1000)]  # one row has no variance

_PYTORCH_BYTES = 400 * 2**20
_SECONDS_AROUND_A_PASS = 7e-4  # in each layer


class Batch(NamedTuple):
    x: Tensor
    y: Tensor
    unlabelled: Tensor  # drawn from all the training rows, those with a label included
    step: int  # counted from 0
    done: float  # the share of the training that is over, from 0 to 1


@dataclass(frozen=True)
class Objective:
    loss: Callable[[Batch], Tensor]
    helpers: Sequence[nn.Module] = ()  # these are trained along with the network
    predictor: Network | None = None  # this is scored in place of the network
    # Predictions are normalised by the statistics of these rows.
    reference: Literal["labelled", "labelled, with noise", "all"] = "labelled"


class TorchMethod(Method, Stage):
    """A loss on the shared network. A subclass adds a `kind`, its settings and its `objective`."""

    revision = 1  # raise it here for a change to the network or the loop
    passes: ClassVar[float]  # a step's forward and backward passes of an unlabelled batch

    widths: Widths = (1000, 500, 250, 250, 250)
    input_noise: NonNegative = 0.3  # standard deviations
    hidden_noise: NonNegative = 0.3
    output_noise: NonNegative = 0.3
    noise_after_relu: bool = False
    batch_size: NormalisedBatch = 100
    unlabelled_batch_size: NormalisedBatch = 100
    rate: Positive = 0.002  # Adam's
    momentum: Annotated[float, Field(gt=0, lt=1)] | None = None  # Adam's β₁, if not the usual 0.9
    anneal_share: Share = 0.33  # in this last part of the training, the rate falls to 0
    steps: Annotated[int, Field(ge=1, le=10**7)] = 3000
    cpu_seconds: Positive | None = None  # train for so long, whatever `steps` says
    keep_best: bool = True  # keep the checkpoint that is best on validation, and not the last
    bfloat16: bool = True  # for the matrix products, where the hardware has it

    @abstractmethod
    def objective(self, network: Network, random: np.random.Generator) -> Objective:
        """Called once, before training. `random` is for any initial weights of its own."""

    def stages(self) -> tuple[Stage, ...]:
        return (self,)

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        from sugar_cli.methods.modern.training import train

        return train(self, problem, streams, progress)

    def cost(self, shape: Shape) -> Cost:
        weights = cost.weight_count([shape.features, *self.widths, shape.class_count])
        rows = min(self.batch_size, shape.labels) + self.passes * self.unlabelled_batch_size
        # A pass is three products. bfloat16 makes them about three times as quick.
        step = cost.product_seconds((1 if self.bfloat16 else 3) * rows * weights)
        step += _SECONDS_AROUND_A_PASS * (1 + self.passes) * (1 + len(self.widths))
        seconds = self.cpu_seconds or self.steps * step
        return Cost(seconds, _PYTORCH_BYTES + 50 * weights + 4 * shape.rows * shape.features)
