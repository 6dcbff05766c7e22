"""The embedding losses of Weston, Ratle and Collobert (2008), as gradients on the embedding f.

For a pair at distance d = ‖f_i − f_j‖, with weight W and margin m:

    name             similar    dissimilar
    margin           W d²       max(0, m − d)²     as in their 2012 chapter
    margin-squared   W d²       max(0, m − d²)     as the slides print it
    mds              (d − δ)²   (d − δ)²           δ is the pair's distance in the input
    eigenmaps        W d²       none

The losses of a batch's pairs are summed. Laplacian eigenmaps constrain the covariance C of f to be
a multiple of I. Here that is a penalty on the batch's own C, added once for each similar pair:

    2m² (√(1 + ‖C/σ² − I‖²/K) − 1)

With σ² = m²/2K, random pairs end up m apart, and a collapse costs about the m² that it does under
the margin loss. Without the root, the penalty would grow as f⁴ and training would diverge.
"""

from typing import Literal, TypeAlias

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.embednn.pair_sources import PairBatch

PairLossName: TypeAlias = Literal["margin", "margin-squared", "mds", "eigenmaps"]
_TINY = 1e-12  # added under the root, so that two equal rows have a zero gradient


def pair_gradient(
    loss: PairLossName, f: Floats, pairs: PairBatch, margin: float, lengths: Floats | None = None
) -> Floats:
    """`f` has one row for each of `pairs.rows`. Only `mds` reads `lengths`, each pair's δ."""
    differences = f.take(pairs.first, axis=0) - f.take(pairs.second, axis=0)
    squares = np.vecdot(differences, differences)
    # Each loss is a function of d², and `slopes` is its derivative with respect to d².
    if loss == "margin":
        pushes = np.minimum(0, 1 - margin / np.sqrt(squares + _TINY))
        slopes = np.where(pairs.similar, pairs.weights, pushes)
    elif loss == "margin-squared":
        slopes = pairs.weights - (~pairs.similar & (squares < margin))
    elif loss == "mds":
        slopes = 1 - lengths / np.sqrt(squares + _TINY)
    else:
        slopes = pairs.weights
    differences *= 2 * slopes[:, None]
    gradient = pairs.signs.T @ differences
    if loss == "eigenmaps":
        gradient += int(pairs.similar.sum()) * _covariance_gradient(f, margin)
    return gradient


def _covariance_gradient(f: Floats, margin: float) -> Floats:
    rows, units = f.shape
    centred = f - f.mean(axis=0)
    variance = margin**2 / (2 * units)
    excess = centred.T @ centred / (rows * variance) - np.identity(units, f.dtype)
    return centred @ excess * (8 / rows / np.sqrt(1 + np.square(excess).sum() / units))
