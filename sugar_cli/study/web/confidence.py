"""The error that is left when only predictions of at least some probability are accepted."""

from dataclasses import dataclass

from scipy.stats import hypergeom

from sugar_cli.core.arrays import Floats
from sugar_cli.study.assess.held_out import HeldOut, Mistakes
from sugar_cli.study.web.charts import ErrorChart, error_chart

_THRESHOLDS = 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 0.9999
_FEWEST_ROWS = 10  # the error of fewer says nothing
_LEAST_STEP = 0.05  # the share of rows between one threshold and the next, or after the last
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Threshold:
    """The shares of the held-out and unlabelled rows that reach it, and the former's mistakes."""

    probability: float
    held_out_share: float
    unlabelled_share: float | None
    mistakes: Mistakes


def thresholds(held_out: HeldOut, unlabelled: Floats) -> list[Threshold]:
    """`unlabelled` has the probabilities of some unlabelled rows. The first threshold is 0."""
    confidence, wrong = held_out.probabilities.max(axis=1), held_out.wrong
    found: list[Threshold] = []
    for probability in _THRESHOLDS:
        accepted = confidence >= probability
        share, rows = accepted.mean(), int(accepted.sum())
        step = min(share, found[-1].held_out_share - share) if found else 1
        if found and (rows < _FEWEST_ROWS or step < _LEAST_STEP):
            continue
        others = (unlabelled.max(axis=1) >= probability).mean() if len(unlabelled) else None
        found.append(
            Threshold(probability, share, others, Mistakes(int(wrong[accepted].sum()), rows))
        )
    return found


def worth_using(found: list[Threshold]) -> Threshold | None:
    """A threshold whose rows have fewer mistakes than as many random rows would (Fisher's test).

    Of those that keep half of the rows, it has the lowest upper limit on its error. If none
    does, it is the one that keeps the most.
    """
    every = found[0].mistakes
    clear = [
        each
        for each in found[1:]
        if hypergeom.cdf(each.mistakes.count, every.rows, every.count, each.mistakes.rows)
        < _SIGNIFICANCE
    ]
    keeping_half = [each for each in clear if each.held_out_share >= 0.5]
    return min(keeping_half or clear[:1], key=lambda each: each.mistakes.interval[1], default=None)


def threshold_chart(found: list[Threshold]) -> ErrorChart:
    return error_chart(
        {f"{each.probability:g}": each.mistakes for each in found},
        [100 * each.held_out_share for each in found],
        [(share, f"{share}%") for share in range(0, 101, 25)],
    )
