"""A run's figures beside the truth, and beside MAPIE's risk control on the same held-out rows."""

import warnings

import numpy as np

from benchmarks.figures.studies import Run
from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.model.cutoffs import ACCURACIES, CONFIDENCE, USUAL_ACCURACY
from sugar_cli.study.assess.acceptance import cutoffs
from sugar_cli.study.assess.estimates import Errors, doubling_gain
from sugar_cli.study.assess.held_out import HeldOut
from sugar_cli.study.assess.intervals import Rate, wilson
from sugar_cli.study.assess.shares import class_shares
from sugar_cli.study.figures import recalls

_FEWEST_TO_PASS = 45  # rows, none of them wrong


def scores(run: Run) -> dict[str, float]:
    """Counts are whole numbers, and the rest are in percent."""
    found = _error(run) | _shares(run) | _acceptance(run)
    return {
        k: round(100 * float(v), 2) if isinstance(v, float) else int(v) for k, v in found.items()
    }


def _error(run: Run) -> dict[str, float]:
    """`counted` is the plain share of held-out mistakes, whose interval is for half the rows."""
    errors, held_out = Errors.of(run.evidence), run.evidence.held_out
    wrong = run.probabilities.argmax(axis=1) != run.truth
    counted = wilson(held_out.wrong.mean(), len(held_out.rows) / 2)
    found = [
        _holds(rate, 1 - wrong[rows].mean())
        for kind, rate in recalls(errors, list(map(str, range(run.probabilities.shape[1])))).items()
        if (rows := run.truth == int(kind)).any()
    ]
    return {
        "true": wrong.mean(),
        "estimate": errors.error.estimate,
        "width": errors.error.high - errors.error.low,
        "held": _holds(errors.error, wrong.mean()),
        "counted": counted.estimate,
        "counted_width": counted.high - counted.low,
        "recalls": len(found),
        "recalls_held": sum(found),
        "gain": doubling_gain(run.evidence, errors.error.estimate) or 0.0,
        "warned": bool(run.evidence.beyond),
    }


def _shares(run: Run) -> dict[str, float]:
    """The labels alone get Wilson's interval, narrowed for being a large part of the table."""
    counts, rows = run.evidence.label_counts, run.labels + len(run.truth)
    truth = (counts + np.bincount(run.truth[run.truth >= 0], minlength=len(counts))) / rows
    shares = class_shares(run.evidence)
    alone = [wilson(count / run.labels, run.labels * rows / len(run.truth)) for count in counts]
    return {
        "classes": len(shares),
        "shares_held": sum(map(_holds, shares, truth)),
        "share_miss": np.abs([rate.estimate for rate in shares] - truth).mean(),
        "share_width": np.mean([rate.high - rate.low for rate in shares]).item(),
        "alone_width": np.mean([rate.high - rate.low for rate in alone]).item(),
    }


def _acceptance(run: Run) -> dict[str, float]:
    held_out, sureness = run.evidence.held_out, run.probabilities.max(axis=1)
    right = run.probabilities.argmax(axis=1) == run.truth
    # An expert starts a fixed sequence at the strictest threshold that could pass.
    sequence = np.sort(held_out.probabilities.max(axis=1))[: 1 - _FEWEST_TO_PASS]
    accepted = {
        "ours": cutoffs(run.evidence, ACCURACIES[ACCURACIES >= USUAL_ACCURACY])[0].accepts(
            run.probabilities
        ),
        "mapie": _mapie(held_out, sureness),
        "mapie_sequence": _mapie(
            held_out, sureness, fwer_method="fixed_sequence", list_predict_params=sequence
        ),
    }
    sizes = np.arange(1, len(right) + 1)
    enough = np.cumsum(right[np.argsort(-sureness)]) >= USUAL_ACCURACY * sizes
    found = {"hindsight": sizes[enough].max(initial=0) / len(right)}
    for name, rows in accepted.items():
        found[name] = rows.mean()
        found[f"{name}_short"] = right[rows].sum() < USUAL_ACCURACY * rows.sum()
    return found


def _mapie(held_out: HeldOut, sureness: Floats, **options: object) -> Booleans:
    """The accuracy of the accepted rows is the precision of the claim that a row is right."""
    from mapie.risk_control import BinaryClassificationController  # the tests run without it

    controller = BinaryClassificationController(
        lambda p: np.column_stack((1 - p, p)), "precision", USUAL_ACCURACY, CONFIDENCE, **options
    )
    with warnings.catch_warnings(action="ignore"):  # that no threshold passes
        controller.calibrate(held_out.probabilities.max(axis=1), (~held_out.wrong).astype(int))
    threshold = controller.best_predict_param
    return sureness >= (np.inf if threshold is None else threshold)


def _holds(rate: Rate, truth: float) -> bool:
    return bool(rate.low - 1e-9 <= truth <= rate.high + 1e-9)
