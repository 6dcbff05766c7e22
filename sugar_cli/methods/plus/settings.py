"""The settings of sugar-plus, and the rules that choose those that are not given."""

from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Floats
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import BatchSize, Problem, Settings, Widths
from sugar_cli.methods.graph.search import nearest
from sugar_cli.methods.plus.network import require_moderate
from sugar_cli.methods.traits import Traits

Amount: TypeAlias = Annotated[float, Field(ge=0, le=1000)]
_WIDE = 100  # a table with more columns than this counts as wide
_LONGEST_STEP = 0.25  # a longer adversarial step can stop the network from learning noisy data
_SAMPLE_ROWS = 1000


def row_spread(x: Floats) -> float:
    """The root mean square of the rows' distances from their mean."""
    return float(np.sqrt(x[:: max(1, len(x) // _SAMPLE_ROWS)].var(axis=0).sum()))


def class_means(x: Floats, known: Supervision) -> Floats:
    """The mean labelled row of each class that has a label, in class order."""
    classes = np.unique(known.labels)
    return np.array([x[known.rows[known.labels == each]].mean(axis=0) for each in classes])


class FixedSettings(Settings):
    """The settings with fixed defaults. A weight or a `field` of 0 turns that part off."""

    rate: float = Field(0.006, gt=0, le=1)
    pair_weight: Amount = 0.3
    reconstruction: Amount = 0.0
    field: int = Field(0, ge=0)  # the size of each first-layer unit's receptive field
    learn_exponent: bool = False
    shuffle_labels: bool = False  # a control, which affects only the pair losses
    class_weight: Literal["balanced"] | None = None


class PlusSettings(FixedSettings):
    """A setting that is None is chosen to suit the data.

    A change to the rules that choose them needs a new revision of `PlusTraining`.
    """

    widths: Widths | None = None
    steps: Annotated[int, Field(ge=10, le=10_000_000)] | None = None
    batch_size: BatchSize | None = None
    masking: Annotated[float, Field(ge=0, lt=1)] | None = None
    # The adversarial step's length, as a fraction of `row_spread`.
    adversarial: Amount | None = None

    def suited_to(self, problem: Problem) -> "ResolvedSettings":
        """As `suited`, but the default adversarial step is at most ¼ of the gap between classes."""
        require_moderate(problem.x)
        suited = self.suited(Traits.of(problem))
        if self.adversarial is not None:
            return suited
        means = class_means(problem.x, problem.supervision)
        if len(means) < 2 or not (spread := row_spread(problem.x)):
            return suited
        gap = np.median(np.sqrt(nearest(means, 1)[1]))
        limit = round(_LONGEST_STEP * float(gap) / spread, 4)
        return suited.model_copy(update={"adversarial": min(suited.adversarial, limit)})

    def suited(self, data: Traits) -> "ResolvedSettings":
        wide = data.features > _WIDE
        widths = (512, 256) if wide else (128, 64)
        batch_size = 256 if data.labels and data.rows > 20_000 else 128
        adversarial = 0.1 if wide else 0.07
        if not data.unit_range:  # classes may be only one standard deviation apart
            adversarial = min(0.07, round(0.4 / data.features**0.5, 4))
        rules = {
            "widths": widths if data.labels else (256, 64) if wide else (128, 32),
            "steps": int(np.clip(30 * data.rows // batch_size, 300, 3000)),
            "batch_size": batch_size,
            # Masking keeps the class recognisable only with many redundant columns, such as pixels.
            "masking": 0.25 if (wide and data.unit_range) or not data.labels else 0.0,
            "adversarial": adversarial,
            "decoder": "sigmoid" if data.unit_range else "linear",
        }
        given = self.model_dump(include=set(PlusSettings.model_fields), exclude_none=True)
        return ResolvedSettings.model_validate(rules | given)


class ResolvedSettings(FixedSettings):
    """`PlusSettings` with every value decided."""

    widths: Widths
    steps: int
    batch_size: int
    masking: float
    adversarial: float
    decoder: Literal["sigmoid", "linear"]
