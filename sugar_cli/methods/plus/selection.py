"""Hold-out selection of the noise, the receptive fields and the exponent of sugar-plus.

Each of three candidate settings gets a short pilot run, and is scored on held-out labels.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Booleans
from sugar_cli.core.dataset import Split
from sugar_cli.core.stratify import stratified_order
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Problem
from sugar_cli.methods.plus.settings import ResolvedSettings

_PILOT_SHARE = 1 / 6  # a pilot run's steps, as a fraction of those of the full training
_WIDEST_PILOT = 512
_HELD_OUT, _MOST_HELD_OUT = 0.2, 2000
_SIGNIFICANT = 3  # standard errors


def candidates(warped: bool) -> list[dict[str, Any]]:
    """Receptive fields with strong noise, the same with little noise, and the defaults.

    The defaults come first where they warp the rows, as that noise is the strongest.
    """
    fields = [
        {"masking": 0.2, "adversarial": 0.08, "field": 60, "learn_exponent": True},
        {"masking": 0.0, "adversarial": 0.03, "field": 60, "learn_exponent": False},
    ]
    return [{}, *fields] if warped else [*fields, {}]


def pilot_size(defaults: ResolvedSettings) -> dict[str, Any]:
    """The widths and the number of steps of a pilot run."""
    widths = tuple(min(width, _WIDEST_PILOT) for width in defaults.widths)
    return {"widths": widths, "steps": math.ceil(_PILOT_SHARE * defaults.steps)}


def holdout_split(problem: Problem, random: np.random.Generator) -> tuple[Problem, Split]:
    """The labelled rows that the pilot runs train on, and those on which they are scored."""
    known = problem.supervision
    order = stratified_order(known.labels, random.permutation(len(known.rows)))
    kept, held = np.split(order, [len(order) - min(int(_HELD_OUT * len(order)), _MOST_HELD_OUT)])
    weights = None if known.weights is None else known.weights[kept]
    labels = Supervision(
        np.arange(len(kept)), known.labels[kept], known.class_count, weights=weights
    )
    pilot = Problem(
        problem.x[known.rows[kept]], labels, problem.valid.take(kept[:0]), problem.kinds
    )
    return pilot, Split(problem.x[known.rows[held]], known.labels[held])


def best_candidate(mistakes: Sequence[Booleans]) -> int:
    """The first candidate, unless a later one makes clearly fewer mistakes (a paired sign test).

    A network learns more slowly from noisy inputs, so a short run underrates strong noise. That is
    why the noisiest candidate comes first, and is kept when the difference is not significant.
    """
    best = 0
    for place, own in enumerate(mistakes):
        lead = int(mistakes[best].sum()) - int(own.sum())
        if lead > _SIGNIFICANT * np.sqrt(np.count_nonzero(own != mistakes[best])):
            best = place
    return best
