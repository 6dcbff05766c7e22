"""The settings of sugar-plus, as they are given and with every value decided."""

from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import BatchSize, Problem, Settings, Widths
from sugar_cli.methods.graph.search import nearest
from sugar_cli.methods.plus import rules
from sugar_cli.methods.plus.column_map import column_map
from sugar_cli.methods.plus.network import require_float32_range
from sugar_cli.methods.traits import Traits

Amount: TypeAlias = Annotated[float, Field(ge=0, le=1000)]
PILOTED = frozenset({"masking", "adversarial", "field", "learn_exponent"})
BATCH_NORM_SETTINGS = "batch_norm", "layer_noise", "input_components"
# Of the gap between classes. A longer adversarial step can stop the network from learning.
_LONGEST_STEP, _LONGEST_NORMALISED_STEP = 0.25, 0.4
_SAMPLE_ROWS = 1000


def row_spread(x: Floats) -> float:
    """The root mean square of the rows' distances from their mean."""
    return float(np.sqrt(x[:: max(1, len(x) // _SAMPLE_ROWS)].var(axis=0).sum()))


def class_means(x: Floats, known: Supervision) -> Floats:
    """The mean labelled row of each class that has a label, in class order."""
    classes = np.unique(known.labels)
    return np.array([x[known.rows[known.labels == each]].mean(axis=0) for each in classes])


class FixedSettings(Settings):
    """The settings with fixed defaults. A weight of 0 turns that part off."""

    long: bool = False  # the rules choose a far longer training
    shuffle_labels: bool = False  # a control, which affects only the pair losses
    class_weight: Literal["balanced"] | None = None


class PlusSettings(FixedSettings):
    """A setting that is None is chosen to suit the data."""

    widths: Widths | None = None
    steps: Annotated[int, Field(ge=10, le=10_000_000)] | None = None
    batch_size: BatchSize | None = None
    masking: Annotated[float, Field(ge=0, lt=1)] | None = None
    # How far a warp moves the pixels, as a fraction of the radius of their `ColumnMap`.
    warp: Annotated[float, Field(ge=0, le=0.5)] | None = None
    # The adversarial step's length, as a fraction of `row_spread`.
    adversarial: Amount | None = None
    # The size of each first-layer unit's receptive field, or 0 for no fields.
    field: Annotated[int, Field(ge=0)] | None = None
    learn_exponent: bool | None = None
    rate: Annotated[float, Field(gt=0, le=1)] | None = None
    decay: Annotated[float, Field(ge=0, le=1)] | None = None  # of the weights, times the rate
    pair_weight: Amount | None = None
    batch_norm: bool | None = None
    # The next two need `batch_norm`.
    layer_noise: Amount | None = None  # Gaussian
    # How many principal components the network trains on, or 0 for the columns themselves.
    input_components: Annotated[int, Field(ge=0, le=1000)] | None = None

    def uses_pilot_runs(self, data: Traits) -> bool:
        """Whether short pilot runs choose the `PILOTED` settings: see `selection.py`."""
        left_open = all(getattr(self, name) is None for name in PILOTED)
        normalised = any(getattr(self, name) for name in BATCH_NORM_SETTINGS)
        return left_open and not normalised and rules.allows_pilot_runs(data)

    def with_warp_for(self, problem: Problem) -> Self:
        """These settings, with `warp` decided. That takes a second or so on a wide table."""
        if self.warp is not None:
            return self
        require_float32_range(problem.x)
        data = Traits.of(problem)
        warped = data.labels and data.like_pixels and column_map(problem.x)
        return self.model_copy(update={"warp": rules.WARP if warped else 0.0})

    def resolve_for(self, problem: Problem) -> "ResolvedSettings":
        """As `resolve`, but the default adversarial step is limited by the gap between classes."""
        require_float32_range(problem.x)
        resolved = self.with_warp_for(problem).resolve(Traits.of(problem))
        if self.adversarial is not None:
            return resolved
        means = class_means(problem.x, problem.supervision)
        if len(means) < 2 or not (spread := row_spread(problem.x)):
            return resolved
        gap = np.median(np.sqrt(nearest(means, 1)[1]))
        longest = _LONGEST_NORMALISED_STEP if resolved.batch_norm else _LONGEST_STEP
        limit = round(longest * float(gap) / spread, 4)
        return resolved.model_copy(update={"adversarial": min(resolved.adversarial, limit)})

    def resolve(self, data: Traits) -> "ResolvedSettings":
        given = self.model_dump(include=set(PlusSettings.model_fields), exclude_none=True)
        return ResolvedSettings.model_validate(rules.default_settings(data, given) | given)


class ResolvedSettings(FixedSettings):
    """`PlusSettings` with every value decided."""

    widths: Widths
    steps: int
    batch_size: int
    masking: float
    adversarial: float
    warp: float = 0.0
    field: int = 0
    learn_exponent: bool = False
    rate: float = 0.006
    decay: float = 0.02
    pair_weight: float = 0.3
    batch_norm: bool = False
    layer_noise: float = 0.0
    input_components: int = 0

    @property
    def has_input_noise(self) -> bool:
        """Whether the noise is strong enough for the network to learn from its predictions."""
        return max(self.masking, self.warp, self.layer_noise) > 0

    def require_trainable(self, labelled: bool) -> None:
        if not (labelled or self.pair_weight):
            raise SugarError("With no labels, pair_weight=0 leaves sugar-plus nothing to learn.")
        if not self.batch_norm:
            for name in BATCH_NORM_SETTINGS:
                if getattr(self, name):
                    raise SugarError(f"The setting {name} needs batch_norm=true.")
        elif not labelled:
            raise SugarError("The setting batch_norm needs labels.")
        elif self.input_components and self.field:
            raise SugarError(
                "The setting field works on the columns themselves, so it cannot be combined with "
                "input_components."
            )
        elif self.batch_size < (least := rules.LEAST_NORMALISED_BATCH):
            raise SugarError(f"The setting batch_norm needs a batch_size of {least} or more.")
