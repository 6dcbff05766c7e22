"""A user's own method: an estimator in the style of scikit-learn, run as a single stage."""

import functools
import importlib
import inspect
import json
import random
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, chdir, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.lab.plan import own_inputs
from sugar_cli.lab.plan.errors import SettingError, describe
from sugar_cli.lab.plan.own_source import SourceImporter, read_sources
from sugar_cli.lab.plan.search import Values
from sugar_cli.lab.plan.trials import Pipeline, Trial, digest
from sugar_cli.lab.protocol.settings import shape_of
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
from sugar_cli.model.trainer import seed_of


class _Code:
    """The class or function that makes the estimator, loaded from `source` or else imported.

    `path` is `FILE.py:NAME` with a source, and an import path without one.
    """

    def __init__(self, path: str, source: str, helpers: dict[str, str]) -> None:
        place, colon, name = path.rpartition(":" if ":" in path else ".")
        self._importer = SourceImporter(place, source, helpers) if colon == ":" else None
        with self.outside_a_trial():
            files = self._importer
            module = files.main_module() if files else importlib.import_module(place)
        if not hasattr(module, name):
            classes = [known for known, _ in inspect.getmembers(module, inspect.isclass)]
            raise SugarError(f"{place} has no class '{name}'. {suggestion(name, classes)}")
        self.make = getattr(module, name)

    def running(self) -> AbstractContextManager[None]:
        """Wrap every call of the user's code in this, since it may import a helper late."""
        return self._importer.installed() if self._importer else nullcontext()

    @contextmanager
    def outside_a_trial(self) -> Iterator[None]:
        """Loading and checking the code must not move the run's folder, or print among results."""
        with self.running(), chdir(Path.cwd()), redirect_stdout(sys.stderr):
            yield

    @functools.cached_property
    def fingerprint(self) -> str:
        """What stands for imported code in a key.

        That is its package's version, and the text of its module and of its base classes' modules.
        """
        if self._importer:
            return ""
        package = sys.modules[self.make.__module__.partition(".")[0]]
        modules = [part.__module__ for part in getattr(self.make, "__mro__", [self.make])]
        files = [
            getattr(sys.modules[module], "__file__", None)
            for module in modules
            if module.partition(".")[0] not in sys.stdlib_module_names
        ]
        texts = [Path(f).read_bytes().decode("latin-1") for f in files if f and f.endswith(".py")]
        return digest([str(getattr(package, "__version__", "")), texts])


@functools.cache
def _load_once(path: str, source: str, helpers: tuple[tuple[str, str], ...]) -> _Code:
    return _Code(path, source, dict(helpers))


class EstimatorStage(Stage):
    """A user's file is held as `source` and `helpers`. Imported code has a `fingerprint`."""

    kind = "estimator"
    revision = 1

    source: str
    path: str
    fingerprint: str
    arguments: dict[str, Any]
    helpers: dict[str, str] | None = None
    with_pairs: bool = False
    inputs_revision: int = 0
    unused_input: str | None = Field(None, exclude=True)  # for a message, so not part of the key

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        code = _load_once(self.path, self.source, tuple((self.helpers or {}).items()))
        if code.fingerprint != self.fingerprint:
            raise SugarError(f"The worker has another version of {self.path}.")
        seed = seed_of(streams)
        # For code that draws from the global generators, which earlier trials have advanced.
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        arguments, accepted = dict(self.arguments), own_inputs.parameters(code.make)
        if "random_state" in accepted and arguments.get("random_state") is None:
            arguments["random_state"] = seed
        with code.running():
            estimator = code.make(**arguments)
            own_inputs.fit(estimator, problem, self.with_pairs)

        def predict(x: Floats) -> Integers:
            with code.running():
                return estimator.predict(np.array(x))

        def encode(x: Floats) -> Floats:
            if not len(x):  # scikit-learn refuses an empty array
                return x
            with code.running():
                codes = np.asarray(estimator.transform(np.array(x)))
            if codes.ndim != 2 or len(codes) != len(x) or not codes.size:
                raise SugarError(
                    f"`transform` must give a dense array with one row for each of {len(x)} rows, "
                    f"but gave the shape {codes.shape}."
                )
            return codes

        def probabilities(x: Floats) -> Floats:
            with code.running():
                given = np.asarray(estimator.predict_proba(np.array(x)))
                classes = getattr(estimator, "classes_", np.unique(problem.supervision.labels))
            return _for_all_classes(given, classes, problem.supervision.class_count)

        if self.with_pairs:
            return Outcome(encode=encode)
        offered = hasattr(estimator, "predict_proba")
        return Outcome(predict=predict, probabilities=probabilities if offered else None)

    def cost(self, shape: Shape) -> Cost:
        """The time is not known. The memory is that of the copies that the estimator is given."""
        return Cost(0, 4 * shape.features * max(shape.rows + shape.valid_rows, shape.test_rows))


class OwnMethod:
    """`reference` is `FILE.py:NAME`, with a path relative to the spec, or else an import path."""

    def __init__(self, reference: str, spec_folder: Path) -> None:
        file, _, name = reference.rpartition(":")
        if reference.endswith(".py"):
            raise SugarError(f"name the class too, as in {reference}:MyClass.")
        try:
            if file.endswith(".py"):
                self._source, self._helpers = read_sources(spec_folder / Path(file).expanduser())
                self._path = f"{Path(file).name}:{name}"
            else:
                self._source, self._helpers, self._path = "", {}, reference.replace(":", ".")
            self._code = _Code(self._path, self._source, self._helpers)
        except (OSError, SyntaxError, ImportError) as error:
            raise SugarError(f"cannot load {reference}: {error}") from error
        except (Exception, SystemExit) as error:
            raise SugarError(f"cannot load {reference}: {describe(error)}") from error
        make = self._code.make
        if not (inspect.isfunction(make) or (callable(make) and hasattr(make, "fit"))):
            raise SugarError(
                f"{reference} is not a class with `fit` and `predict`, "
                "or a function that returns such an estimator."
            )
        self._defaults = {name: p.default for name, p in own_inputs.parameters(make).items()}
        self.setting_names = set(self._defaults)

    def pipeline(self, settings: Values, with_pairs: bool) -> Pipeline:
        for name, value in settings.items():
            _refuse_misread(name, value, self._defaults[name])
        defaults = {name: _plain(value) for name, value in self._defaults.items()}
        changed = {n: v for n, v in settings.items() if json.dumps(v) != json.dumps(defaults[n])}
        if settings.get("random_state") is not None:  # even its default then replaces the seed
            changed["random_state"] = settings["random_state"]
        with self._code.outside_a_trial():
            estimator = self._checked_estimator(settings, with_pairs)
            stage = EstimatorStage(
                source=self._source,
                path=self._path,
                fingerprint=self._code.fingerprint,
                arguments=changed,
                helpers=self._helpers or None,
                with_pairs=with_pairs,
                inputs_revision=own_inputs.inputs_revision(estimator),
                unused_input=own_inputs.unused_input(estimator, with_pairs),
            )
        return Pipeline(self._path, defaults | settings, (stage,))

    def _checked_estimator(self, settings: Values, with_pairs: bool) -> Any:
        try:
            estimator = self._code.make(**settings)
            # scikit-learn would only check the values in `fit`, after other work has been done.
            if hasattr(estimator, "_parameter_constraints"):
                estimator._validate_params()
        except Exception as error:
            named = re.match(r"The '(\w+)' parameter", str(error))
            raise SettingError(named[1] if named else "", str(error)) from error
        if not hasattr(estimator, "fit"):
            raise SettingError("", f"{self._path} must return an estimator that has `fit`.")
        if with_pairs and not hasattr(estimator, "transform"):
            cause = f"a trial with pairs scores codes, and {self._path} has no `transform`."
            raise SettingError("given_pairs", cause)
        if not with_pairs and not hasattr(estimator, "predict"):
            advice = " To score the codes from its `transform`, set given_pairs."
            cause = f"{self._path} has no `predict`."
            raise SettingError("", cause + advice * hasattr(estimator, "transform"))
        return estimator


def unused_input_notes(trials: Iterable[Trial]) -> list[str]:
    """A note for each own method whose trials have unlabelled rows or pairs that it won't get."""
    notes = {}
    for trial in trials:
        stage = trial.pipeline.stages[0]
        # What scikit-learn's own classes take is no surprise to anyone.
        if not isinstance(stage, EstimatorStage) or stage.path.startswith("sklearn."):
            continue
        shape = shape_of(trial.data, trial.counts)
        if stage.unused_input == "pairs" and trial.counts["given_pairs"]:
            notes[stage.path, "pairs"] = (
                f"{stage.path} is not given the pairs, because its `fit` has no argument `pairs`."
            )
        if stage.unused_input == "x_unlabelled" and shape.labels < shape.rows:
            notes[stage.path, "rows"] = (
                f"{stage.path} is given only the labelled rows. To get the others, add the "
                "argument `x_unlabelled` to its `fit`, or set `semi_supervised = True` in its "
                "class if it takes the label -1 to mean unlabelled."
            )
    return list(notes.values())


def _for_all_classes(given: Floats, classes: Integers, class_count: int) -> Floats:
    """`predict_proba` has a column for each of `classes`. Any other class gets 0."""
    if given.ndim != 2 or given.shape[1] not in (len(classes), class_count):
        raise SugarError(
            f"`predict_proba` must give a column for each of the {len(classes)} classes that "
            f"have a label, but gave the shape {given.shape}."
        )
    if given.shape[1] == class_count and len(classes) != class_count:
        return given
    spread = np.zeros((len(given), class_count))
    spread[:, np.asarray(classes, np.int64)] = given
    return spread


def _refuse_misread(name: str, value: Any, default: Any) -> None:
    """`no` and `None` are text in a spec, and a class that checks nothing takes text as true."""
    if isinstance(default, bool) and str(value).lower() in ("yes", "no", "on", "off"):
        raise SettingError(name, f"should be true or false, but is {value!r}.")
    if value == "None" and not isinstance(default, str):
        raise SettingError(name, "'None' is text here. Write null.")


def _plain(default: Any) -> Any:
    """A parameter's default in a form that a JSON record can hold."""
    try:
        return json.loads(json.dumps(default, allow_nan=False))
    except (TypeError, ValueError):
        if isinstance(default, float):
            return str(default)
        return getattr(default, "__name__", type(default).__name__)
