"""Each class's share of the whole table.

As in prediction-powered inference (Angelopoulos and others, 2023), the held-out labels correct the
mean probability. So a good model narrows the interval, and a poor one does no harm.
"""

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.study.assess.calibration import Calibration
from sugar_cli.study.assess.evidence import Evidence
from sugar_cli.study.assess.intervals import Rate, Z, wilson

_VARIANCE = 1.3  # for folds that share their training rows; it was set on the `develop` tables
_PLAINLY = 3.5  # standard errors
_FEWEST_ROWS = 20


def class_shares(evidence: Evidence) -> list[Rate]:
    """The labelled rows are counted, and the others are estimated."""
    counts, others = evidence.label_counts, evidence.unlabelled
    known = [Rate(share, share, share) for share in (counts / counts.sum()).tolist()]
    if not others:
        return known
    found = []
    for kind, (share, rows) in enumerate(zip(*unlabelled_shares(evidence), strict=True)):
        rate = wilson(share, rows)
        if other := _if_picked_by_class(evidence, kind):
            rate = Rate(rate.estimate, min(rate.low, other.low), max(rate.high, other.high))
        rate = rate.of_whole(others).widened(evidence.beyond)
        found.append(rate.diluted(others / (others + counts.sum()), known[kind]))
    return found


def unlabelled_shares(evidence: Evidence) -> tuple[Floats, Floats]:
    """Each class's share of the unlabelled rows, and the random rows that would be as certain."""
    held_out, others = evidence.held_out, evidence.unlabelled
    is_of = held_out.labels[:, None] == np.arange(len(evidence.label_counts))
    curve = Calibration.fit(held_out.probabilities, is_of, evidence.chosen, evidence.groups)
    shares, variances = curve.mean(evidence.by_folds, others)
    shares /= shares.sum()
    spreads, labels = shares * (1 - shares), len(is_of)
    # A model that seems faultless may still be wrong about one row in as many as were held out.
    unseen = 2 * np.sqrt(spreads) * (1 / labels + 1 / others) / labels * curve.design_effect**2
    usual = np.count_nonzero(~evidence.chosen)
    alone = usual * others / (usual + others) / curve.design_effect
    return shares, np.maximum(spreads / (_VARIANCE * variances + unseen), alone)


def _if_picked_by_class(evidence: Evidence, kind: int) -> Rate | None:
    """The share if someone sought out rows for their class, or None if there is no sign of that.

    Calibration would then carry their taste over to the table. What still holds is the mean
    probability within and outside the class, of which the table's mean is a mixture.
    """
    usual = evidence.held_out.take(~evidence.chosen)
    own, theirs = usual.probabilities[:, kind], evidence.by_folds[:, kind]
    inside, outside = own[usual.labels == kind], own[usual.labels != kind]
    if len(own) < _FEWEST_ROWS or min(len(inside), len(outside)) < 2:
        return None
    groups = len(np.unique(evidence.groups[~evidence.chosen]))
    noise = max(own.var(), theirs.var()) * (1 / groups + 1 / evidence.unlabelled)
    if abs(own.mean() - theirs.mean()) <= _PLAINLY * noise**0.5:
        return None
    if (gap := inside.mean() - outside.mean()) <= 0:
        return Rate(0.5, 0, 1)
    share = np.clip((theirs.mean() - outside.mean()) / gap, 0, 1)
    variance = share**2 * inside.var() / len(inside) + (1 - share) ** 2 * outside.var() / len(
        outside
    )
    half = Z * (_VARIANCE * variance * len(own) / groups) ** 0.5 / gap
    return Rate(share, float(max(0, share - half)), float(min(1, share + half)))
