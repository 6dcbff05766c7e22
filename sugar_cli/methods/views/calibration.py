"""From scores to probabilities, softmax(sharpness · scores + offsets), that fit the labels."""

from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.committee.labels import balancing_factors
from sugar_cli.methods.nn.activations import softmax

_LOG_RATIOS = np.linspace(-2, 1.5, 15)  # of the sharpness to the usual one
_PULL = 3.0
_CONCENTRATIONS = np.array([0.5, 1, 2, 4, 16, 1000])
_MOST_ROWS = 1000


@dataclass(frozen=True)
class Softmax:
    sharpness: float
    offsets: Floats

    @classmethod
    def matching(cls, scores: Floats, sizes: Floats, sharpness: float) -> "Softmax":
        """The offsets are those that give the classes these shares of the rows."""
        factors = balancing_factors(softmax(sharpness * _some(scores)), sizes)
        return cls(sharpness, np.log(factors).astype(np.float32))

    @classmethod
    def fit(
        cls, scores: Floats, sizes: Floats, tested: Floats, truth: Floats, usual: float
    ) -> "Softmax":
        """As `matching`, with the sharpness under which the scores `tested` explain the `truth`.

        Its logarithm is the posterior mean under a normal prior around that of the `usual` one.
        """
        tested, truth = _some(tested), _some(truth)
        each = (
            cls.matching(scores, sizes, usual * ratio) for ratio in np.exp(_LOG_RATIOS).tolist()
        )
        fits = (
            np.array([(truth * np.log(one(tested))).sum() for one in each]) - _PULL * _LOG_RATIOS**2
        )
        ratio = np.exp(np.average(_LOG_RATIOS, weights=np.exp(fits - fits.max())))
        return cls.matching(scores, sizes, usual * float(ratio))

    def __call__(self, scores: Floats) -> Floats:
        return softmax(self.sharpness * scores + self.offsets)


def class_sizes(counts: Integers) -> Floats:
    """An estimate of each class's share of the rows, from its number of labels.

    It is the posterior mean under an even mixture of Dirichlet priors, from very unequal shares to
    equal ones. So a few labels move it little from equal shares, unless they are far from those.
    """
    from scipy.special import gammaln

    each, whole = _CONCENTRATIONS[:, None], _CONCENTRATIONS * len(counts)
    fits = (gammaln(counts + each) - gammaln(each)).sum(axis=1)
    fits += gammaln(whole) - gammaln(whole + counts.sum())
    means = (counts + each) / (whole + counts.sum())[:, None]
    return np.average(means, axis=0, weights=np.exp(fits - fits.max()))


def usual_sharpness(class_count: int) -> float:
    """For scores on the scale of probabilities. A class has to outweigh all the others."""
    return 3 + 2 * float(np.log(class_count))


def _some(rows: Floats) -> Floats:
    return rows[:: 1 + len(rows) // _MOST_ROWS]
