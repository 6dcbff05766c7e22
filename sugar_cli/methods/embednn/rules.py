"""The rules that choose EmbedNN's settings for a user's table, without validation rows."""

from typing import Any

import numpy as np

from sugar_cli.methods.base import Problem
from sugar_cli.methods.graph.neighbours import suited_neighbours

_BATCH_SIZE = 20
_EPOCHS = 10
_WIDTH = 100
_SAMPLE_ROWS = 1000


def default_schedule(rows: int, given: dict[str, Any]) -> dict[str, Any]:
    """The `given` settings, plus the others that decide how long training takes."""
    chosen: dict[str, Any] = {
        "widths": (_WIDTH,),
        "batch_size": _BATCH_SIZE,
        "finetune_epochs": _EPOCHS,
    } | given
    steps = np.clip(10 * rows // chosen["batch_size"], 2000, 100_000)
    return {"epoch_steps": int(steps) // _EPOCHS} | chosen


def default_settings(problem: Problem, given: dict[str, Any]) -> dict[str, Any]:
    """The `given` settings, plus others that suit them and the data."""
    x, known = problem.x, problem.supervision
    rows, dense = x.shape[0], isinstance(x, np.ndarray)
    given = default_schedule(rows, given)
    widths = given["widths"]
    settings: dict[str, Any] = {
        "embed_layer": 1 if len(known.rows) else len(widths),  # so that the top layer trains
        "neighbours": suited_neighbours(rows, known.class_count),
        "class_loss": "log",  # the hinge loss gives no probabilities
        "pair_source": "given" if len(known.pairs) else "neighbours",
        "metric": "euclidean" if dense else "cosine",
        "anneal": True,
    } | given
    # A step changes a unit's input by the learning rate times the squared length of a row.
    sample = x[:: max(1, rows // _SAMPLE_ROWS)].astype(np.float64)
    length = float((sample * sample).sum()) / sample.shape[0]
    embedded = widths[: settings["embed_layer"]][-1]
    if settings["embed"] == "output" and settings["class_loss"] == "log":
        # Two rows of probabilities are at most √2 apart, and eigenmaps spread them to about m.
        weight, margin = 1.0, 1.3 if settings.get("pair_loss") == "eigenmaps" else 0.5
    elif settings["embed"] == "hidden":
        weight, margin = 0.1, 0.6 * embedded**0.5
    else:
        weight, margin = 0.3, 3.0
    return {
        "finetune_rate": 10 / max(100, length, *widths) * min(1, rows / _BATCH_SIZE),
        "pair_weight": weight,
        "margin": margin,
    } | settings
