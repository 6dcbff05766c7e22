"""Which predictions can be taken without reading, at a given accuracy, with 90% confidence.

This is Learn then Test (Angelopoulos and others, 2021): thresholds are tried in an order that is
fixed before any mistake is counted, each by an exact binomial test, until one fails.
"""

import math

import numpy as np
from scipy.special import bdtrin, pdtr

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.model.cutoffs import ACCURACIES, CONFIDENCE, Cutoff
from sugar_cli.study.assess.estimates import doubt, error_curve
from sugar_cli.study.assess.evidence import Evidence

_ALLOWED = np.unique(np.floor(1.04 ** np.arange(350))) - 1  # the mistakes that the tests allow
# A guess at each row's risk, from its probability and the risk allowed, only picks the first test.
_OWN_WORD, _FLOOR = 0.5, 0.3
_PARTS = 20  # of the rows, at which the labels that are needed are worked out
_FEWEST_MORE, _MOST_MORE = 20, 10_000


def cutoffs(evidence: Evidence, accuracies: Floats = ACCURACIES) -> tuple[Cutoff, ...]:
    """For each of the rising `accuracies`. A lower one never accepts fewer rows."""
    held_out, curve = evidence.held_out, error_curve(evidence)
    own = held_out.probabilities.max(axis=1)
    order = np.argsort(-own, kind="stable")
    sureness, wrong, effect = own[order], held_out.wrong[order], curve.design_effect[0]
    others = evidence.by_model if evidence.unlabelled else held_out.probabilities
    risks, others = np.sort(curve(doubt(others))[:, 0]), others.max(axis=1)

    found, lowest = [], math.inf
    for accuracy in accuracies[::-1].tolist():
        allowed = _ALLOWED[: _ALLOWED.searchsorted((1 - accuracy) * 2 * len(own), "right") + 20]
        needed = effect * bdtrin(allowed, 1 - CONFIDENCE, 1 - accuracy)
        if not evidence.beyond:
            guess = _OWN_WORD * (1 - sureness) + _FLOOR * (1 - accuracy)
            lowest = min(lowest, _threshold(sureness, wrong, guess, needed, effect * allowed))
        if lowest < math.inf:
            found.append(Cutoff(accuracy, lowest, round(float(np.mean(others >= lowest)), 4), None))
        else:
            more = _more_labels(risks, needed, effect * allowed, 0 if evidence.beyond else len(own))
            found.append(Cutoff(accuracy, None, 0.0, more))
    return tuple(reversed(found))


def without_evidence(labels: int) -> tuple[Cutoff, ...]:
    """For a model with too few `labels` to hold any out: the more that a faultless one needs."""
    needed = bdtrin(0, 1 - CONFIDENCE, 1 - ACCURACIES)
    pairs = zip(ACCURACIES.tolist(), needed, strict=True)
    return tuple(Cutoff(accuracy, None, 0.0, _rounded(rows - labels)) for accuracy, rows in pairs)


def _threshold(
    sureness: Floats, wrong: Booleans, risks: Floats, needed: Floats, allowed: Floats
) -> float:
    """The lowest that passes, or infinity. The rows are in falling order of `sureness`.

    A test passes if the surest `needed[i]` rows have at most `allowed[i]` mistakes. The first test
    is the one that is likeliest to pass if the rows have these `risks`.
    """
    sizes = np.ceil(needed[needed <= len(sureness)]).astype(np.int64)
    if not len(sizes):
        return math.inf
    sizes = np.append(sizes, len(sureness))
    sizes = np.searchsorted(-sureness, -sureness[sizes - 1], "right")  # ties go together
    allowed = allowed[needed.searchsorted(sizes, "right") - 1]
    start = pdtr(allowed, np.cumsum(risks)[sizes - 1]).argmax()
    passed = np.cumprod(np.cumsum(wrong)[sizes - 1][start:] <= allowed[start:]).sum()
    if not passed:
        return math.inf
    last = sizes[start + passed - 1]
    return 0.0 if last == len(sureness) else float(sureness[last - 1])


def _more_labels(risks: Floats, needed: Floats, allowed: Floats, labels: int) -> int | None:
    """About how many would give a test an even chance, if the rows have these rising `risks`."""
    ends = np.ceil(np.arange(1, _PARTS + 1) * len(risks) / _PARTS).astype(np.int64)
    errors, shares = np.cumsum(risks)[ends - 1] / ends, ends / len(risks)
    likely = pdtr(allowed, errors[:, None] * needed) >= 0.5
    more = np.where(likely, needed / shares[:, None], np.inf).min() - labels
    # With about as many labels as now, the test has just failed.
    return None if more > _MOST_MORE else _rounded(max(more, labels / 4))


def _rounded(labels: float) -> int:
    labels = max(labels, _FEWEST_MORE)
    return int(round(labels, min(-1, 1 - int(math.log10(labels)))))
