"""The plain classifiers whose errors `sugar fit` shows beside that of its own model."""

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeRegressor

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.parallel import without_sklearn_warnings

MAJORITY, LOGISTIC, FOREST = "majority class", "logistic regression", "random forest"

# A forest's time grows with its trees times their rows, and a comparison should cost little.
_FEWEST_TREES, _MOST_TREES = 20, 100
_ROWS_OF_ALL_TREES = 30_000
_ROWS_OF_A_TREE = 20_000


def fit_logistic(x: Floats, labels: Integers) -> LogisticRegression:
    with without_sklearn_warnings():
        return LogisticRegression(max_iter=300).fit(x, labels)


def forest_predictions(x: Floats, labels: Integers, new: Floats, seed: int) -> Integers:
    """The classes of the rows `new`, by a random forest of `x`.

    It is scikit-learn's forest with its default settings, which on a few hundred rows spends most
    of its time on checks. So the trees are grown here, as regressions on one-hot labels: their
    squared error is the Gini impurity, and they are checked less.
    """
    random = np.random.RandomState(seed)
    tree = DecisionTreeRegressor(max_features="sqrt", random_state=random)
    x, new = np.asarray(x, np.float32), np.ascontiguousarray(new, np.float32)
    one_hot = np.eye(labels.max() + 1)
    votes = np.zeros((len(new), len(one_hot)))
    with config_context(skip_parameter_validation=True):
        for _ in range(np.clip(_ROWS_OF_ALL_TREES // len(x), _FEWEST_TREES, _MOST_TREES)):
            drawn = random.randint(len(x), size=min(len(x), _ROWS_OF_A_TREE))
            tree.fit(x[drawn], one_hot[labels[drawn]], check_input=False)
            votes += tree.predict(new, check_input=False)
    return votes.argmax(axis=1)
