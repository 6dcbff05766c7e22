"""Growing scikit-learn's classification trees, without its checks of the arguments.

On a few hundred labels, those checks take nine tenths of the time. The builder behind them is
private, so it is used only if it grows the same trees as the public class on a sample.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.parallel import without_sklearn_warnings


def grow_tree(
    x: Floats,
    y: Integers,
    weights: Floats,
    candidates: int,
    random: np.random.RandomState,
    extra: bool = False,
) -> Any:
    """The `tree_` of a classifier of the C-ordered float32 rows `x`. `y` has every class from 0.

    Each split tries `candidates` columns, at a random threshold if the tree is an `extra` tree.
    """
    return _grower()(x, y, weights, candidates, random, extra)


@cache
def _grower() -> Callable[..., Any]:
    x, y = np.random.default_rng(0).random((30, 3), np.float32), np.arange(30) % 3
    try:
        for extra in False, True:
            arguments = x, y, np.arange(30.0) % 4, 2
            trees = [f(*arguments, np.random.RandomState(0), extra) for f in (_public, _private)]
            if not np.array_equal(*(tree.predict(x) for tree in trees)):
                return _public
    except (ImportError, AttributeError, TypeError, ValueError):
        return _public
    return _private


def _public(x: Floats, y: Integers, weights: Floats, tried: int, random: Any, extra: bool) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    splitter = "random" if extra else "best"
    tree = DecisionTreeClassifier(splitter=splitter, max_features=tried, random_state=random)
    with without_sklearn_warnings():  # few labels to a class would look like measurements
        return tree.fit(x, y, weights, check_input=False).tree_


def _private(x: Floats, y: Integers, weights: Floats, tried: int, random: Any, extra: bool) -> Any:
    from sklearn.tree import _criterion, _splitter, _tree

    classes = np.array([y.max() + 1], np.intp)
    kind = _splitter.RandomSplitter if extra else _splitter.BestSplitter
    splitter = kind(_criterion.Gini(1, classes), tried, 1, 0.0, random, None)
    tree = _tree.Tree(x.shape[1], classes, 1)
    builder = _tree.DepthFirstTreeBuilder(splitter, 2, 1, 0.0, np.iinfo(np.int32).max, 0.0)
    builder.build(tree, x, y.astype(np.float64)[:, None], weights, None)
    return tree
