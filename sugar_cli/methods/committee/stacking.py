"""How much to trust each member, and how sure to be, from predictions of held-out labels."""

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.committee.labels import Labels

_PULL = 3.0  # towards equal shares; it weighs as much as the squared errors of a few labels
_LOG_POWERS = np.linspace(-1.2, 1.6, 29)
_POWER_PULL = 3.0
_SMOOTHING = 0.02


def member_shares(
    predictions: Floats, held_out: Labels, usual: Floats | None = None, pull: float = _PULL
) -> Floats:
    """The shares s ≥ 0, with sum 1, that minimise Σᵢ wᵢ‖Σₘ sₘpₘᵢ − yᵢ‖² + pull·‖s − usual‖².

    `predictions` is members × labels × classes. The first term is the Brier score of the average.
    The second keeps the shares near the `usual` ones, which are equal by default, while labels are
    few and picking a winner would be mostly luck.
    """
    from scipy.optimize import nnls

    members = len(predictions)
    errors = (predictions - held_out.one_hot) * np.sqrt(held_out.weights)[:, None]
    errors = errors.reshape(members, -1)
    # On shares that sum to 1, the loss is sᵀQs. Its minimum has the direction of that of
    # sᵀQs − 2Σs over all s ≥ 0, which is a problem of non-negative least squares.
    penalty = np.eye(members)
    if usual is not None:  # the 1 adds only a constant to the loss, and keeps Q positive definite
        penalty = (penalty - usual) @ (penalty - usual).T + 1
    root = np.linalg.cholesky(errors @ errors.T + pull * penalty)
    shares = nnls(root.T, np.linalg.solve(root, np.ones(members)))[0]
    return shares / shares.sum()


def sharpened(probabilities: Floats, power: float) -> Floats:
    """The probabilities raised to a power and normalised. Smoothing first keeps each above 0."""
    smooth = probabilities + _SMOOTHING / probabilities.shape[1]
    raised = (smooth / smooth.max(axis=1, keepdims=True)) ** power
    return raised / raised.sum(axis=1, keepdims=True)


def calibrating_power(probabilities: Floats, held_out: Labels) -> float:
    """The power for `sharpened` under which the held-out labels are likely (temperature scaling).

    Its logarithm is the posterior mean under a normal prior around 0, so it is 1 with no labels.
    """
    right = np.arange(len(held_out)), held_out.y
    likelihoods = [np.log(sharpened(probabilities, p)[right]) for p in np.exp(_LOG_POWERS)]
    scores = np.array(likelihoods) @ held_out.weights - _POWER_PULL * _LOG_POWERS**2
    return float(np.exp(np.average(_LOG_POWERS, weights=np.exp(scores - scores.max()))))
