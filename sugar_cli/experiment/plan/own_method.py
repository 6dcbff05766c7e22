"""A user's method: a class with scikit-learn's `fit` and `predict`, run as a single stage."""

import functools
import importlib
import inspect
import json
import random
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Arrays
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.experiment.execute.task import describe
from sugar_cli.experiment.plan.own_source import load_module, read_sources
from sugar_cli.experiment.plan.recipes import SettingError
from sugar_cli.experiment.plan.search import Values
from sugar_cli.experiment.plan.trials import Recipe, digest
from sugar_cli.methods.base import (
    Cost,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    no_progress,
)

_UNLABELLED = -1


class EstimatorStage(Stage):
    """A file travels as `source` and `helpers`. An installed class has a `fingerprint`."""

    kind = "estimator"
    revision = 1

    source: str
    path: str
    fingerprint: str
    arguments: dict[str, Any]
    helpers: dict[str, str] | None = None

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        kind = _load(self.source, self.path, self.helpers or {})
        if not self.source and _fingerprint(kind) != self.fingerprint:
            raise SugarError(f"The worker has another version of {self.path}.")
        seed = streams.weights.bit_generator.seed_seq.entropy  # type: ignore[attr-defined]
        # For code that draws from the global generators, which earlier trials have advanced.
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        arguments = dict(self.arguments)
        if "random_state" in _parameters(kind) and arguments.get("random_state") is None:
            arguments["random_state"] = seed
        estimator = kind(**arguments)
        _fit(estimator, problem)
        return Outcome(predict=lambda x: estimator.predict(np.array(x)))

    def cost(self, shape: Shape) -> Cost:
        """The time is not known. The memory is that of the copies that the estimator is given."""
        return Cost(0, 4 * shape.features * max(shape.rows + shape.valid_rows, shape.test_rows))


def _fit(estimator: Any, problem: Problem) -> None:
    """Every array is a copy, because estimators may write to theirs."""
    rows, labels = problem.supervision.rows, problem.supervision.labels
    if any(k.__module__.startswith("sklearn.semi_supervised") for k in type(estimator).__mro__):
        marked = np.full(len(problem.x), _UNLABELLED)
        marked[rows] = labels
        estimator.fit(np.array(problem.x), marked)
        return
    offered = {
        "x_unlabelled": lambda: np.delete(problem.x, rows, axis=0),
        "x_valid": lambda: np.array(problem.valid.x),
        "y_valid": lambda: np.array(problem.valid.y),
    }
    # `X_unlabeled=None`, left at its default, would quietly cost the method its unlabelled rows.
    wanted = {n: n.lower().replace("labeled", "labelled") for n in _parameters(estimator.fit)}
    more = {name: offered[part]() for name, part in wanted.items() if part in offered}
    estimator.fit(problem.x[rows], np.array(labels), **more)


class OwnMethod:
    """`reference` is `FILE.py:Class`, with the file's path relative to the spec, or an import."""

    def __init__(self, reference: str, spec_folder: Path) -> None:
        file, _, name = reference.rpartition(":")
        if reference.endswith(".py"):
            raise SugarError(f"name the class too, as in {reference}:MyClass.")
        try:
            if file.endswith(".py"):
                self.source, self.helpers = read_sources(spec_folder / Path(file).expanduser())
                self.path = f"{Path(file).name}:{name}"
            else:
                self.source, self.helpers, self.path = "", {}, reference.replace(":", ".")
            with redirect_stdout(sys.stderr):
                self.kind: Any = _load(self.source, self.path, self.helpers)
        except (OSError, SyntaxError, ImportError) as error:
            raise SugarError(f"cannot load {reference}: {error}") from error
        except (Exception, SystemExit) as error:
            raise SugarError(f"cannot load {reference}: {describe(error)}") from error
        if not (callable(self.kind) and hasattr(self.kind, "fit")):
            raise SugarError(f"{reference} is not a class with `fit` and `predict`.")
        self.fingerprint = "" if self.source else _fingerprint(self.kind)
        self.defaults = {name: p.default for name, p in _parameters(self.kind).items()}
        self.setting_names = set(self.defaults)

    def recipe(self, settings: Values) -> Recipe:
        for name, value in settings.items():
            _refuse_misread(name, value, self.defaults[name])
        try:
            with redirect_stdout(sys.stderr):
                estimator = self.kind(**settings)
            # scikit-learn would only check the values in `fit`, after other work has been done.
            if hasattr(estimator, "_parameter_constraints"):
                estimator._validate_params()
        except Exception as error:
            named = re.match(r"The '(\w+)' parameter", str(error))
            raise SettingError(named[1] if named else "", str(error)) from error
        if not hasattr(estimator, "predict"):
            raise SettingError("", f"{self.path} has no `predict`.")
        defaults = {name: _plain(value) for name, value in self.defaults.items()}
        changed = {n: v for n, v in settings.items() if json.dumps(v) != json.dumps(defaults[n])}
        if settings.get("random_state") is not None:  # even its default then outranks the seed
            changed["random_state"] = settings["random_state"]
        stage = EstimatorStage(
            source=self.source,
            path=self.path,
            fingerprint=self.fingerprint,
            arguments=changed,
            helpers=self.helpers or None,
        )
        return Recipe(self.path, defaults | settings, (stage,))


def _refuse_misread(name: str, value: Any, default: Any) -> None:
    """`no` and `None` are text in a spec, and a class that checks nothing takes text as true."""
    if isinstance(default, bool) and str(value).lower() in ("yes", "no", "on", "off"):
        raise SettingError(name, f"should be true or false, but is {value!r}.")
    if value == "None" and not isinstance(default, str):
        raise SettingError(name, "'None' is text here. Write null.")


def _parameters(function: Any) -> dict[str, inspect.Parameter]:
    found = inspect.signature(function).parameters
    return {n: p for n, p in found.items() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def _as_json(value: Any) -> str | None:
    try:
        return json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return None


def _plain(value: Any) -> Any:
    """A default as a record can hold it."""
    if text := _as_json(value):
        return json.loads(text)
    return (
        str(value) if isinstance(value, float) else getattr(value, "__name__", type(value).__name__)
    )


def _load(source: str, path: str, helpers: dict[str, str]) -> Any:
    place, colon, name = path.rpartition(":" if ":" in path else ".")
    module = load_module(source, place, helpers) if colon == ":" else importlib.import_module(place)
    if not hasattr(module, name):
        classes = [known for known, _ in inspect.getmembers(module, inspect.isclass)]
        raise SugarError(f"{place} has no class '{name}'. {suggestion(name, classes)}")
    return getattr(module, name)


@functools.cache
def _fingerprint(kind: Any) -> str:
    """The version of the class's package, and the source of its module and its ancestors'."""
    package = sys.modules[kind.__module__.partition(".")[0]]
    files = [getattr(sys.modules[base.__module__], "__file__", None) for base in kind.__mro__]
    standard = sys.stdlib_module_names
    sources = [
        Path(file).read_bytes().decode("latin-1")
        for file, base in zip(files, kind.__mro__, strict=True)
        if file and file.endswith(".py") and base.__module__.partition(".")[0] not in standard
    ]
    return digest([str(getattr(package, "__version__", "")), sources])
