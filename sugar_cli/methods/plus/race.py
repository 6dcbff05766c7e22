"""A short race on held-out labels, which chooses the noise, the fields and the exponent."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Booleans
from sugar_cli.core.dataset import Split
from sugar_cli.core.stratify import stratified_order
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Problem
from sugar_cli.methods.plus.settings import RACED, ResolvedSettings

_HEAT_SHARE = 1 / 6  # a runner's steps, as a fraction of those of the training
_WIDEST_HEAT = 512
_HELD_OUT, _MOST_HELD_OUT = 0.2, 2000
_CLEAR_LEAD = 3  # standard errors


def runners(ruled: ResolvedSettings) -> list[dict[str, Any]]:
    """Fields with noise, fields for fine detail, and what the rules would choose."""
    return [
        {"masking": 0.2, "adversarial": 0.08, "field": 60, "learn_exponent": True},
        {"masking": 0.0, "adversarial": 0.03, "field": 60, "learn_exponent": False},
        ruled.model_dump(include=set(RACED)),
    ]


def shortened(ruled: ResolvedSettings) -> dict[str, Any]:
    """The size of a runner's network, and the length of its training."""
    widths = tuple(min(width, _WIDEST_HEAT) for width in ruled.widths)
    return {"widths": widths, "steps": math.ceil(_HEAT_SHARE * ruled.steps)}


def heat_of(problem: Problem, random: np.random.Generator) -> tuple[Problem, Split]:
    """The labelled rows that the runners learn from, and those that judge them."""
    known = problem.supervision
    order = stratified_order(known.labels, random.permutation(len(known.rows)))
    kept, held = np.split(order, [len(order) - min(int(_HELD_OUT * len(order)), _MOST_HELD_OUT)])
    weights = None if known.weights is None else known.weights[kept]
    labels = Supervision(
        np.arange(len(kept)), known.labels[kept], known.class_count, weights=weights
    )
    heat = Problem(problem.x[known.rows[kept]], labels, problem.valid.take(kept[:0]), problem.kinds)
    return heat, Split(problem.x[known.rows[held]], known.labels[held])


def winner(mistakes: Sequence[Booleans]) -> int:
    """The first runner, unless a later one makes clearly fewer mistakes (a paired sign test).

    Noise slows learning down, so a short race flatters the quieter runners. They come later.
    """
    best = 0
    for place, own in enumerate(mistakes):
        lead = int(mistakes[best].sum()) - int(own.sum())
        if lead > _CLEAR_LEAD * np.sqrt(np.count_nonzero(own != mistakes[best])):
            best = place
    return best
