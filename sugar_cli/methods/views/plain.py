"""Logistic regression on the views, which sugar-views is compared with."""

from collections.abc import Callable, Sequence

import numpy as np

from sugar_cli.core.arrays import FeatureKind, Floats, Integers, Rows
from sugar_cli.core.parallel import without_sklearn_warnings
from sugar_cli.core.terms import terms_of
from sugar_cli.methods.base import Problem
from sugar_cli.methods.views.names import says_something

USUAL_WEIGHTS = {"embedding": 2.0, "terms": 2.0, "others": 0.5}
_MOST_IN_SPAN = 1500


def view_features(
    x: Floats, kinds: Sequence[FeatureKind], embedding: float, terms: float, others: float
) -> Rows:
    """The embedding, the terms and the other columns, side by side and each times its weight."""
    from scipy import sparse

    by_kind = {"embedding": embedding, "word": 0 if terms_of(x).shape[1] else terms / 2}
    weights = np.array([by_kind.get(kind, others) for kind in kinds], np.float32)
    dense = np.asarray(x)[:, weights > 0] * weights[weights > 0]
    if not (terms and terms_of(x).shape[1]):
        return dense
    return sparse.hstack((sparse.csr_array(dense), terms * terms_of(x)), format="csr")


def labelled_features(
    problem: Problem, features: Callable[[Floats], Rows], most: int | None = None
) -> tuple[Rows, Integers]:
    """The `features` of at `most` so many labelled rows, and their classes.

    A class's name is one more row.
    """
    from scipy import sparse

    known = problem.supervision
    some = slice(None, None, 1 + len(known.rows) // most if most else 1)
    x, y = features(problem.x[known.rows[some]]), known.labels[some]
    if known.names is None:
        return x, y
    named = np.flatnonzero(says_something(known.names))
    stack = np.vstack if isinstance(x, np.ndarray) else sparse.vstack
    return stack((x, features(known.names[named]))), np.concatenate((y, named))


def fit_logistic(x: Rows, y: Integers, balanced: bool = False) -> Callable[[Rows], Floats]:
    """The probabilities of the classes in `y`, under the penalty ½‖w‖².

    The weights lie in the span of the rows. So with few rows and many terms, the same model is
    found much sooner in that span.
    """
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(
        solver="lbfgs", max_iter=300, class_weight="balanced" if balanced else None
    )
    if isinstance(x, np.ndarray) or len(y) > _MOST_IN_SPAN:
        with without_sklearn_warnings():
            return model.fit(x, y).predict_proba
    squares, axes = np.linalg.eigh(products(x, x))
    lengths = np.sqrt(squares.clip(min=1e-6))
    with without_sklearn_warnings():
        model.fit(axes * lengths, y)
    return lambda new: model.predict_proba(products(new, x) @ (axes / lengths))


def products(rows: Rows, others: Rows) -> Floats:
    """Between all pairs. The columns that are mostly filled are much quicker as a dense matrix."""
    rows = rows.astype(np.float64)
    if isinstance(others, np.ndarray):
        return rows @ others.T
    full = (others != 0).sum(axis=0) > others.shape[0] / 4
    dense = rows[:, full].toarray() @ others[:, full].toarray().T
    return dense + (rows[:, ~full] @ others[:, ~full].T).toarray()
