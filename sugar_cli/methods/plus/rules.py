"""The rules that choose the settings of sugar-plus from the size and the range of a table.

A change to them needs a new revision of `PlusTraining`, or only a new `long_revision` if it
affects nothing but `long`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sugar_cli.methods.traits import WIDE, Traits

WARP = 0.1  # for labelled rows whose columns form a picture
LEAST_NORMALISED_BATCH = 16
_LEAST_STEPS, _LEAST_WARPED_STEPS = 300, 1000
_MOST_STEPS, _MOST_NORMALISED_STEPS, _MOST_LONG_STEPS = 3000, 4000, 40_000
_PASSES, _LONG_PASSES = 30, 80
_LEAST_PILOT_COLUMNS = 240  # a field should cover at most a quarter of the columns
_LEAST_PILOT_LABELS = 500
# Batch normalisation on pixels. Its weight decay keeps the effective learning rate from falling.
_WARPED = {"widths": (512, 256), "input_components": 80, "adversarial": 0.1, "decay": 0.1}
_UNWARPED = {"widths": (384, 256, 128, 128), "layer_noise": 0.2, "adversarial": 0.2, "decay": 0.4}


def allows_pilot_runs(data: Traits) -> bool:
    enough_labels = data.labels >= max(_LEAST_PILOT_LABELS, data.rows / 2)
    return data.pixels >= _LEAST_PILOT_COLUMNS and enough_labels


def default_settings(data: Traits, given: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that suit the `given` settings. These hold `warp` if the rows are warped."""
    warped, fields = given.get("warp"), given.get("field")
    batch_size = 256 if data.labels and data.rows > 20_000 else 128
    rules = _plain(data) | {"batch_size": batch_size}
    least, most = _LEAST_WARPED_STEPS if warped else _LEAST_STEPS, _MOST_STEPS
    if allows_pilot_runs(data):  # units with small fields learn slowly, and must be many
        least = _MOST_STEPS
        if fields:
            rules["widths"] = 1024, 128
    if warped and data.like_pixels and data.background:
        rules["learn_exponent"] = True
    can_normalise = data.labels and given.get("batch_size", batch_size) >= LEAST_NORMALISED_BATCH
    suits = data.like_pixels and can_normalise and not fields and (warped or given["long"])
    if given.get("batch_norm", suits):
        rules["batch_norm"] = True
        if not data.pairs:
            rules["pair_weight"] = 0.0
        if data.like_pixels:
            rules |= {"masking": 0.0} | (_WARPED if warped else _UNWARPED)
            most = _MOST_NORMALISED_STEPS
        if fields:
            rules["input_components"] = 0
    steps = np.clip(_PASSES * data.rows // batch_size, least, most)
    if given["long"]:
        steps = np.clip(_LONG_PASSES * data.rows // batch_size, 2 * steps, _MOST_LONG_STEPS)
    return rules | {"steps": int(steps)}


def _plain(data: Traits) -> dict[str, Any]:
    wide = data.features > WIDE
    # A text has few of the words, and a wide network learns them no better.
    widths = (512, 256) if data.features - data.words > WIDE else (128, 64)
    adversarial = 0.1 if wide else 0.07
    if not data.unit_range:  # classes may be only one standard deviation apart
        adversarial = min(0.07, round(0.4 / data.features**0.5, 4))
    return {
        "widths": widths if data.labels else (256, 64) if wide else (128, 32),
        # Masking keeps the class recognisable only with many redundant columns, such as pixels.
        "masking": 0.25 if data.like_pixels or not data.labels else 0.0,
        "adversarial": adversarial,
    }
