"""Training on a user's rows, through the same stages as an experiment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

import numpy as np
from pydantic import ValidationError

from sugar_cli.core.arrays import Arrays, Booleans, Integers, Rows
from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.core.wording import suggestion
from sugar_cli.estimators.embedding_defaults import embedding_settings
from sugar_cli.estimators.model import Model
from sugar_cli.estimators.plus_defaults import plus_settings, rows_to_keep
from sugar_cli.methods import cost, registry
from sugar_cli.methods.base import Method, Problem, Progress, Shape, Stage, Streams, no_progress
from sugar_cli.methods.embednn.method import EmbedNN
from sugar_cli.methods.plus.method import SugarPlus
from sugar_cli.methods.sugar.auto import AutoSugar, Traits, suited_settings
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.pairs import Pairs
from sugar_cli.tables.scaling import Scaling, ScalingName

PLUS, AUTO = "sugar-plus", "sugar-auto"
EMBEDDING_METHODS = "embednn-o", "embednn-i", "embednn-a", "embednn-all", "nn"
# The registered methods whose result is a `Network`.
METHODS = (
    PLUS,
    AUTO,
    *("sugar", "sugar-dae", "sugar-cae", "sugar-1", "sugar-2", "sugar-3"),
    *("ae", "dae", "cae", "saa-3", "nnet"),
    *EMBEDDING_METHODS,
)
_FEWEST_RELUS = 16  # fewer may all fall silent, and leave different rows with one code
MAX_WEIGHTS = 50_000_000
_NOISE = {"masking", "gaussian_noise"}  # other methods' names say whether they have any


@dataclass(frozen=True)
class Examples:
    """Raw rows, a class number or `UNLABELLED` for each, and pairs."""

    x: Rows
    labels: Integers
    class_count: int
    pairs: Pairs = field(default_factory=Pairs)

    @property
    def labelled(self) -> Integers:
        return np.flatnonzero(self.labels != UNLABELLED)

    @property
    def known(self) -> Booleans:
        """Which rows have a label or are in a pair."""
        known = self.labels != UNLABELLED
        known[self.pairs.rows] = True
        return known

    def take(self, kept: Booleans) -> "Examples":
        """Those rows, and the pairs within them."""
        if kept.all():
            return self
        pairs = self.pairs.take(kept[self.pairs.rows[:, 0]] & kept[self.pairs.rows[:, 1]])
        renumbered = Pairs((np.cumsum(kept) - 1)[pairs.rows], pairs.similar)
        return Examples(self.x[kept], self.labels[kept], self.class_count, renumbered)


def default_method(settings: Mapping[str, Any], guided: bool) -> str:
    """sugar-plus where labels or pairs guide it, unless the settings call for the other."""
    plus, auto = (settings.keys() & registry.setting_names(name) for name in (PLUS, AUTO))
    if plus - auto and auto - plus:
        raise SugarError(
            f"{min(plus - auto)} is a setting of {PLUS}, and {min(auto - plus)} of {AUTO}. "
            "Leave one out."
        )
    if plus != auto:
        return PLUS if plus - auto else AUTO
    widths = settings.get("widths")
    narrow = any(
        isinstance(width, int) and width < _FEWEST_RELUS
        for width in (widths if isinstance(widths, list | tuple) else [widths])
    )
    return PLUS if guided and not narrow else AUTO


class Choices:
    """What the user asked for, checked before any data is read. `scaling` counts as a setting."""

    def __init__(self, method: str, settings: Mapping[str, Any], seed: int) -> None:
        if method not in METHODS:
            raise SugarError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")
        self.method, self.seed, self.given = method, seed, dict(settings)
        known = sorted(registry.setting_names(method) | {"scaling"})
        for name in self.given.keys() - known:
            raise SugarError(f"{method} has no setting {name!r}. {suggestion(name, known)}")
        self.scaling: ScalingName = self.given.pop("scaling", "auto")
        if self.scaling not in get_args(ScalingName):
            kinds = ", ".join(get_args(ScalingName))
            raise SugarError(f"scaling must be one of {kinds}, not {self.scaling!r}.")

        if self.given.get("decoder") == "linear":
            self.given.setdefault("loss", "squared")
        if self.given.get("loss") == "cross-entropy":
            self.given.setdefault("decoder", "sigmoid")
        if self.given.get("decoder") == "sigmoid" and self.scaling == "auto":
            self.scaling = "range"
        parsed = dict(self._build(self.given))
        fixed = [*registry.PRESETS[method].defaults, *self.given]
        self.given = {name: parsed[name] for name in fixed if parsed[name] is not None}

    def resolve(self, problem: Problem) -> Method:
        """The method, with the data deciding what neither its name nor the user has."""
        if self.method in EMBEDDING_METHODS:
            method = self._build(embedding_settings(problem, self.given))
        elif isinstance(asked := self._build(self.given), SugarPlus):
            method = self._build(plus_settings(problem, asked, self.given))
        else:
            method = self._suited_stack(Traits.of(problem))
        weights = cost.weight_count([problem.x.shape[1], *dict(method)["widths"]])
        if weights > MAX_WEIGHTS:
            raise SugarError(
                f"These widths need {weights:,} weights, past the limit of {MAX_WEIGHTS:,}."
            )
        return method

    def _suited_stack(self, data: Traits) -> Method:
        names = registry.setting_names(self.method)
        if self.method != AUTO:
            names -= _NOISE - self.given.keys()
        settings = suited_settings(data, self.given)
        method = self._build({name: settings[name] for name in settings.keys() & names})
        return method.resolve(data) if isinstance(method, AutoSugar) else method

    def _build(self, settings: Mapping[str, Any]) -> Method:
        try:
            return registry.build(self.method, settings)
        except ValidationError as error:
            first = error.errors()[0]
            if not first["loc"]:
                raise SugarError(f"{first['msg'].removeprefix('Value error, ')}.") from error
            wanted = first["msg"].removeprefix("Input ").replace("a valid tuple", "like [64, 32]")
            raise SugarError(f"{first['loc'][0]}: {wanted}, not {first['input']!r:.80}.") from error


class Training:
    """One training, ready to run. It has no validation rows: the schedule is fixed."""

    def __init__(self, examples: Examples, choices: Choices) -> None:
        self.choices, self.scaling = choices, Scaling.learn(examples.x, choices.scaling)
        if choices.method == PLUS:
            examples = examples.take(rows_to_keep(examples.known, choices.seed))
        x, rows, pairs = self.scaling(examples.x), examples.labelled, examples.pairs
        labels = examples.labels[rows]
        known = Supervision(rows, labels, examples.class_count, pairs.rows, pairs.similar)
        self.problem = Problem(x, known, Split(x[:0], labels[:0]))
        method = choices.resolve(self.problem)
        self.settings = method.model_dump(mode="json")
        self.stages = method.stages() if len(rows) else _without_labels(method, choices.method)
        shape = Shape(x.shape[0], x.shape[1], len(rows), 0, 0, examples.class_count)
        self.seconds = [stage.cost(shape).seconds for stage in self.stages]

    def run(self, progress: Progress = no_progress) -> Model:
        arrays: Arrays = {}
        ends = np.cumsum([0, *self.seconds]) / sum(self.seconds)
        for place, stage in enumerate(self.stages):
            streams = Streams.of(self.choices.seed, place)
            report = part_of(progress, ends[place], ends[place + 1])
            arrays = stage.run(self.problem, arrays, streams, report).arrays
        return Model(self.choices.method, self.settings, self.choices.seed, self.scaling, arrays)

    def pair_warning(self) -> str | None:
        """Why the pairs will have little or no effect, if so."""
        known, settings = self.problem.supervision, self.settings
        if not len(known.pairs):
            return None
        if self.choices.method == PLUS:
            return None if settings["pair_weight"] else "With pair_weight=0, pairs have no effect."
        features, units = self.problem.x.shape[1], settings["widths"][0]
        if "embed" in settings:
            if settings["embed"] == "nowhere":
                return "With embed=nowhere, as in nn, the pairs have no effect."
            used = settings["pair_source"] == "given" and settings["pair_weight"]
            return None if used else "The pairs need pair_source=given and a pair_weight above 0."
        if "alpha" not in settings:
            return f"{self.choices.method} cannot use pairs. The SUGAR and EmbedNN methods can."
        if settings["alpha"] == 1 or not settings["epsilon"]:
            return "With alpha=1 or epsilon=0, the pairs have no effect."
        remedy = (
            f"The labels guide the features instead. {PLUS} uses both."
            if len(known.rows)
            else "The default method and settings suit pairs."
        )
        if units >= features:
            return (
                f"The pairs have no effect on a first layer of width {units}: it must be narrower "
                f"than the number of features, {features}. {remedy if features > 1 else ''}"
            ).strip()
        steps = settings["pretrain_epochs"] * cost.steps(
            len(self.problem.x), settings["batch_size"]
        )
        pull = steps * settings["pretrain_rate"] * settings["epsilon"]  # of the gap from W to P
        weak = f"The pairs hardly reach the features at epsilon={settings['epsilon']:g}"
        if settings["hashing_scale"] == "algorithm-1":
            return f"{weak} and hashing_scale=algorithm-1. {remedy}"
        if pull < 1:
            return f"{weak} in so few steps. Raise epsilon or pretrain_epochs."
        return None


def _without_labels(method: Method, name: str) -> tuple[Stage, ...]:
    if isinstance(method, EmbedNN):
        method.require_use_without_labels(name)
    if isinstance(method, EmbedNN | SugarPlus):
        return method.stages()
    if stages := method.stages()[:-1]:  # the last is the one that adds classes
        return stages
    raise SugarError(f"{name} learns from labels alone, and there are none.")


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda done: progress(start + done * (end - start))
