"""Views of a table: linear maps of its rows, in which distances follow the classes.

A view is a matrix of columns × at most 100 directions. Rows are centred before it is applied.
"""

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.committee.labels import Labels

DIRECTIONS = 100
_LEAST_VARIANCE = 0.02  # of the mean variance, so that no direction is stretched without limit
_LEAST_IMPORTANCE = 0.02
_LEAST_SPREAD = 0.1


def main_directions(centred: Floats, random: np.random.Generator) -> Floats:
    """All the columns or, if there are over 100, the first 100 principal axes."""
    from sklearn.utils.extmath import randomized_svd

    if centred.shape[1] <= DIRECTIONS:
        return np.eye(centred.shape[1])
    seed = int(random.integers(2**31))
    return randomized_svd(centred, DIRECTIONS, n_iter=2, random_state=seed)[2].T.astype(np.float64)


def whitening(labelled: Floats, labels: Labels) -> Floats:
    """(S + λI)^(−½), which shrinks the directions in which rows of one class differ.

    S is the covariance within classes, scaled to a mean eigenvalue of 1. λ is the number of columns
    over S's degrees of freedom, so the map is close to the identity while labels are few.
    """
    members = labels.one_hot * labels.weights[:, None]
    means = members.T @ labelled / members.sum(axis=0)[:, None]
    residuals = labelled - means[labels.y]
    variances, axes = np.linalg.eigh((residuals.T * labels.weights) @ residuals)
    variances = variances.clip(min=0) / (variances.mean() + 1e-9)
    freedom = max(1, len(labels) - labels.class_count)
    return (axes / np.sqrt(variances + _LEAST_VARIANCE + len(axes) / freedom)) @ axes.T


def selection(importances: Floats, spreads: Floats) -> Floats:
    """The 100 most important columns, each with a spread in proportion to its importance."""
    weights = importances / (importances.mean() + 1e-30) + _LEAST_IMPORTANCE
    columns = np.argsort(-weights, kind="stable")[:DIRECTIONS]
    view = np.zeros((len(weights), len(columns)))
    view[columns, np.arange(len(columns))] = (weights / (spreads + _LEAST_SPREAD))[columns]
    return view
