"""Which rows, labels and pairs a user's estimator is given, and under which arguments of `fit`."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sugar_cli.methods.base import Problem

_UNLABELLED = -1
_EXTRAS = "x_unlabelled", "x_valid", "y_valid", "pairs"


def fit(estimator: Any, problem: Problem, with_pairs: bool) -> None:
    """Call the estimator's `fit`. Every array is a copy, because it may write to them."""
    known = problem.supervision
    if with_pairs or takes_marked_labels(estimator):
        rows, labels = np.arange(len(problem.x)), np.full(len(problem.x), _UNLABELLED)
        labels[known.rows] = known.labels
    else:
        rows, labels = known.rows, np.array(known.labels)
    extras: dict[str, Callable[[], NDArray[Any]]] = {
        "x_unlabelled": lambda: np.delete(problem.x, rows, axis=0),
        "x_valid": lambda: np.array(problem.valid.x),
        "y_valid": lambda: np.array(problem.valid.y),
        "pairs": lambda: np.column_stack((known.pairs, known.similar)),
    }
    keywords = {name: extras[extra]() for name, extra in extras_of(estimator, with_pairs).items()}
    if with_pairs and not _takes_labels(estimator):
        estimator.fit(problem.x[rows], **keywords)
    else:
        estimator.fit(problem.x[rows], labels, **keywords)


def extras_of(estimator: Any, with_pairs: bool) -> dict[str, str]:
    """The arguments of `fit` that are filled by name, each with the one of `_EXTRAS` it gets."""
    found = {}
    for name, parameter in parameters(estimator.fit).items():
        # Other spellings count: `X_unlabeled=None` must not silently stay at its default.
        extra = name.lower().replace("labeled", "labelled")
        needless = extra == "pairs" and not with_pairs and parameter.default is not parameter.empty
        if extra in _EXTRAS and not needless:
            found[name] = extra
    if with_pairs and not found:
        for step, part in _pipeline_steps(estimator):
            for name, extra in extras_of(part, with_pairs).items():
                if extra == "pairs":
                    found[f"{step}__{name}"] = extra
    return found


def takes_marked_labels(estimator: Any) -> bool:
    """Whether `fit` takes every training row, with the label −1 on those that have none."""
    if "x_unlabelled" in extras_of(estimator, with_pairs=False).values():
        return False
    if isinstance(declared := getattr(estimator, "semi_supervised", None), bool):
        return declared
    if not hasattr(estimator, "get_params"):  # this spares other classes a slow import
        return False
    from sklearn.model_selection import GridSearchCV, RandomizedSearchCV

    # Other wrappers, such as bagging and calibration, would take −1 for one more class.
    if isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        return takes_marked_labels(estimator.estimator)
    if steps := _pipeline_steps(estimator):
        return takes_marked_labels(steps[-1][1])
    return _is_scikit_semi_supervised(estimator)


def inputs_revision(estimator: Any) -> int:
    """1 if the first release gave the estimator other inputs, so that those results are not reused.

    It gave marked labels only to scikit-learn's semi-supervised classes, and gave them no extras.
    Every estimator whose inputs are unchanged has revision 0, and so keeps its keys.
    """
    marked = takes_marked_labels(estimator)
    if _is_scikit_semi_supervised(estimator):
        return int(not marked or bool(extras_of(estimator, with_pairs=False)))
    return int(marked)


def unused_input(estimator: Any, with_pairs: bool) -> str | None:
    """What a trial may offer that the estimator does not ask for: "pairs" or "x_unlabelled"."""
    extras = extras_of(estimator, with_pairs).values()
    if getattr(estimator, "semi_supervised", None) is False:
        return None
    if with_pairs:
        return None if "pairs" in extras else "pairs"
    return None if "x_unlabelled" in extras or takes_marked_labels(estimator) else "x_unlabelled"


def parameters(function: Any) -> dict[str, inspect.Parameter]:
    """The parameters that can be given by name."""
    found = inspect.signature(function).parameters
    return {n: p for n, p in found.items() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def _takes_labels(estimator: Any) -> bool:
    """Whether `fit` has a second positional parameter, and it is not one of the extras."""
    named = extras_of(estimator, with_pairs=True)
    second = list(inspect.signature(estimator.fit).parameters.values())[1:2]
    return any(
        p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD) and p.name not in named for p in second
    )


def _pipeline_steps(estimator: Any) -> list[tuple[str, Any]]:
    """The names and estimators of a scikit-learn pipeline. Anything else has none."""
    if not hasattr(estimator, "get_params"):
        return []
    from sklearn.pipeline import Pipeline

    steps = estimator.steps if isinstance(estimator, Pipeline) else ()
    return [(name, step) for name, step in steps if hasattr(step, "fit")]


def _is_scikit_semi_supervised(estimator: Any) -> bool:
    if not hasattr(estimator, "get_params"):
        return False
    from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

    # LabelSpreading shares its base class with LabelPropagation.
    return isinstance(estimator, (*LabelSpreading.__bases__, SelfTrainingClassifier))
