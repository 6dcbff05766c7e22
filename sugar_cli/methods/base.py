"""What a method is: a set of typed settings, and the chain of stages that trains it."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from sugar_cli.core.arrays import Arrays, FeatureKind, Floats, Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.supervision import Supervision

BatchSize: TypeAlias = Annotated[int, Field(ge=1, le=1000)]
Epochs: TypeAlias = Annotated[int, Field(ge=1, le=100_000)]
Positive: TypeAlias = Annotated[float, Field(gt=0)]
NonNegative: TypeAlias = Annotated[float, Field(ge=0)]
Units: TypeAlias = Annotated[int, Field(ge=1, le=20_000)]
Widths: TypeAlias = Annotated[
    tuple[Units, ...],
    Field(min_length=1, max_length=100),
    BeforeValidator(lambda value: (value,) if isinstance(value, int) else value),
]
Progress: TypeAlias = Callable[[float], None]  # called with the fraction of the stage that is done


def no_progress(done: float) -> None:
    """A `Progress` that shows nothing."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda done: progress(start + done * (end - start))


@dataclass(frozen=True)
class Problem:
    """Everything that a method may see, which never includes test rows. `valid` may be empty.

    `kinds` has the kind of each feature of a table. The papers' data sets have none.
    `more_rows` gives, in blocks, unlabelled rows that a large table left out of `x`.
    """

    x: Floats
    supervision: Supervision
    valid: Split
    kinds: tuple[FeatureKind, ...] | None = None
    more_rows: Callable[[], Iterable[Floats]] = tuple


@dataclass(frozen=True)
class Shape:
    """The sizes of a `Problem`, and the number of rows to predict once it is solved."""

    rows: int
    features: int
    labels: int
    valid_rows: int
    test_rows: int
    class_count: int


@dataclass(frozen=True)
class Cost:
    """Estimated seconds on the reference core (see `cost.py`), and bytes on top of the data."""

    seconds: float
    memory: int


@dataclass(frozen=True)
class Streams:
    """A stage's random generators.

    Each purpose has its own, so that two methods with the same seed get the same initial weights
    and batches even if only one of them draws noise.
    """

    weights: np.random.Generator
    batches: np.random.Generator
    pairs: np.random.Generator
    noise: np.random.Generator

    @classmethod
    def of(cls, seed: int, place: int) -> "Streams":
        """The streams of the stage at `place` in its chain, counted from 0."""
        children = np.random.SeedSequence(seed, spawn_key=(place,)).spawn(4)
        return cls(*map(np.random.default_rng, children))


@dataclass(frozen=True)
class Outcome:
    """The result of a stage.

    `arrays` hold everything that the next stage needs. `metrics` become columns of trials.csv, and
    `plot_data` holds small arrays for figures. The names in both must be unique within the chain.

    The last stage also returns `predict`, which maps rows to classes, or `encode`, which maps rows
    to codes, if it had no labels. A stage that goes on to train on the validation rows returns the
    `valid_predictions` that it made before doing so. `probabilities` maps rows to an array of
    rows × `class_count`, with a column even for a class that has no label.
    """

    arrays: Arrays = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    plot_data: Arrays = field(default_factory=dict)
    predict: Callable[[Floats], Integers] | None = None
    valid_predictions: Integers | None = None
    encode: Callable[[Floats], Floats] | None = None
    probabilities: Callable[[Floats], Floats] | None = None


class Settings(BaseModel):
    # A process uses few of the methods, and building a validator for each would slow its start.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Stage(Settings):
    """One phase of training, such as pre-training a layer.

    Its fields are the settings that it reads. They are part of its cache key, and so is `kind`, a
    name that no other stage has. Raise `revision` with any change to its maths, so that stored
    results are computed again.
    """

    kind: ClassVar[str]
    revision: ClassVar[int]

    @classmethod
    def from_method(cls, method: Settings, **own: Any) -> Self:
        """This stage, with each field taken from the method's setting of the same name."""
        return cls(**{name: value for name, value in method if name in cls.model_fields} | own)

    @property
    def reads_labels(self) -> bool:
        """False if the stage reads only `Problem.x`. Trials with other labels then share it."""
        return True

    @property
    def is_random(self) -> bool:
        """False if the stage never uses its `streams`. Other seeds may then share it."""
        return True

    @abstractmethod
    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        """Train, without modifying the arguments' arrays. May raise `DivergedError`.

        `parent` holds the arrays of the stage before, and is empty for the first.
        """

    @abstractmethod
    def cost(self, shape: Shape) -> Cost:
        """A rough estimate, for `--dry-run` and for how many folds `fit` can afford."""


@dataclass(frozen=True)
class Abilities:
    """What a method can do, so that callers need not know it by name."""

    classes: bool = True  # it learns from labels, and predicts classes
    codes: bool = False  # a trained model maps rows to learned features
    without_labels: bool = False  # it learns those features even when no row has a label
    pairs: bool = False  # it learns from pairs of rows marked similar or dissimilar
    sparse_rows: bool = False  # it takes a SciPy sparse array without filling it in
    weights: bool = False  # it weighs each label by `Supervision.weights`
    terms: bool = False  # it reads the terms of free text, which the rows then carry
    names: bool = False  # it learns from `Supervision.names`, even when no row has a label


class Method(Settings):
    """A method's settings, each with a default, and the stages that train it.

    That is all that `sugar run` needs. A `TableMethod` serves `sugar fit` as well.
    """

    @abstractmethod
    def stages(self) -> tuple[Stage, ...]: ...

    @property
    def abilities(self) -> Abilities:
        return Abilities()
