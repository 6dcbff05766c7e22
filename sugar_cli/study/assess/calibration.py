"""How often events happen, given the probabilities that a model gave them.

Choosing rows to label changes how sure the model is of the labelled rows. It hardly changes how
often the model is right when it is that sure. So a curve that is fitted to any held-out rows can be
averaged over the unlabelled ones.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.study.assess.intervals import design_effect

_SUREST = 1e-3
# Of the intercept, the slope and an offset for chosen rows. At first, a probability is taken as is.
_PRIOR_SPREAD = np.array([1.5, 0.5, 0.4])
_MOST_STEPS, _LONGEST_STEP, _SETTLED = 50, 2.0, 1e-8


@dataclass(frozen=True)
class Calibration:
    """For each event, the logistic curve P = σ(a + b·logit p + c·chosen), with a normal prior.

    `weights` is events × 3, and `covariance` is that of its posterior, by Laplace's approximation.
    The offset c lets the other labels prevail where they disagree with the chosen ones.
    `design_effect` says how much groups of rows raise each event's variance.
    """

    weights: Floats
    covariance: Floats
    design_effect: Floats

    @classmethod
    def fit(
        cls,
        probabilities: Floats,
        happened: Booleans,
        chosen: Booleans,
        groups: Integers,
        offset: float = 0,
    ) -> "Calibration":
        """`probabilities` and `happened` are rows × events. `offset` is the prior mean of c."""
        x, precision = _terms(probabilities, chosen), _PRIOR_SPREAD**-2
        weights = np.zeros((len(x), 3))
        for _ in range(_MOST_STEPS):  # Newton's method
            fitted = expit(np.vecdot(x, weights[:, None]))
            residuals = happened.T - fitted
            slope = (residuals[:, None] @ x)[:, 0] - precision * (weights - [0, 1, offset])
            curvature = (x.mT * (fitted * (1 - fitted))[:, None]) @ x + np.diag(precision)
            covariance = np.linalg.inv(curvature)
            step = np.vecdot(covariance, slope[:, None])
            weights += step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP)
            if np.abs(step).max() < _SETTLED:
                break
        return cls(weights, covariance, design_effect(residuals.T, groups))

    def __call__(self, probabilities: Floats) -> Floats:
        """The chance of each event, for rows that were not chosen."""
        return expit(self.weights[:, 0] + self.weights[:, 1] * _logit(probabilities))

    def mean(self, probabilities: Floats, rows: float) -> tuple[Floats, Floats]:
        """Each event's rate among so many `rows` with such probabilities, and its variance.

        The variance is that of the curve, by the delta method, plus that of the rows' own luck.
        """
        chances = self(probabilities)
        luck = chances * (1 - chances)
        slope = np.stack((luck.mean(axis=0), (luck * _logit(probabilities)).mean(axis=0)), axis=1)
        of_curve = np.einsum("ei,eij,ej->e", slope, self.covariance[:, :2, :2], slope)
        return chances.mean(axis=0), (of_curve + luck.mean(axis=0) / rows) * self.design_effect


def _logit(probabilities: Floats) -> Floats:
    return logit(np.clip(probabilities, _SUREST, 1 - _SUREST))


def _terms(probabilities: Floats, chosen: Booleans) -> Floats:
    """Events × rows × 3."""
    return np.stack(np.broadcast_arrays(1.0, _logit(probabilities).T, chosen), axis=2)
