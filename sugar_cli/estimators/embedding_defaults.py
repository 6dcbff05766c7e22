"""EmbedNN's settings for a user's table, where no labels can be spared to choose them."""

from typing import Any

import numpy as np

from sugar_cli.methods.base import Problem

_BATCH_SIZE = 20
_EPOCHS = 10
_WIDTH = 100
_SAMPLE_ROWS = 1000


def embedding_settings(problem: Problem, given: dict[str, Any]) -> dict[str, Any]:
    """`given`, and the other settings of `EmbedNN` that suit it and the data."""
    x, known = problem.x, problem.supervision
    rows, dense = x.shape[0], isinstance(x, np.ndarray)
    settings: dict[str, Any] = {
        "class_loss": "log",  # the hinge loss gives no probabilities
        "pair_source": "given" if len(known.pairs) else "neighbours",
        "metric": "euclidean" if dense else "cosine",
        "batch_size": _BATCH_SIZE,
        "finetune_epochs": _EPOCHS,
        "anneal": True,
    } | given
    steps = np.clip(10 * rows // settings["batch_size"], 2000, 100_000)
    # A step moves a unit's input by the rate times the squared length of a row.
    sample = x[:: max(1, rows // _SAMPLE_ROWS)].astype(np.float64)
    length = float((sample * sample).sum()) / sample.shape[0]
    widest = max(settings.get("widths", [_WIDTH]))
    if settings["embed"] == "output" and settings["class_loss"] == "log":
        weight, margin = 1.0, 0.5  # two rows' probabilities are at most √2 apart
    elif settings["embed"] == "hidden":
        weight, margin = 0.1, 0.6 * widest**0.5
    else:
        weight, margin = 0.3, 3.0
    return {
        "widths": (_WIDTH,),
        "epoch_steps": int(steps) // _EPOCHS,
        "finetune_rate": 10 / max(100, length, widest),
        "pair_weight": weight,
        "margin": margin,
    } | settings
