"""The rules that choose the settings of sugar-plus from the size and the range of a table.

A change to them needs a new revision of `PlusTraining`, or only a new `long_revision` if it
affects nothing but `long`.
"""

from typing import Any

import numpy as np

from sugar_cli.methods.traits import WIDE, Traits

_MOST_STEPS, _MOST_NORMALISED_STEPS, _MOST_LONG_STEPS = 3000, 4000, 40_000
_PASSES, _LONG_PASSES = 30, 120
_LEAST_PILOT_COLUMNS = 240  # a field should cover at most a quarter of the columns
_LEAST_PILOT_LABELS = 500
# With batch normalisation, weight decay keeps the effective learning rate from falling.
_NORMALISED_PIXELS = {
    "widths": (384, 256, 128, 128),
    "masking": 0.0,
    "adversarial": 0.2,
    "layer_noise": 0.2,
    "decay": 0.4,
}
_LONG_PIXELS = {"widths": (512, 256, 128, 128), "rate": 0.004, "decay": 0.2}
# With fewer rows, receptive fields are more accurate than components, and fast enough.
_LEAST_COMPONENT_ROWS = 20_000
_LONG_COMPONENTS = {"input_components": 128, "widths": (1024, 512, 256, 128)}
_COMPONENT_PASSES = 100


def allows_pilot_runs(data: Traits) -> bool:
    enough_labels = data.labels >= max(_LEAST_PILOT_LABELS, data.rows / 2)
    return data.pixels >= _LEAST_PILOT_COLUMNS and enough_labels


def default_settings(
    data: Traits, piloted: bool, long: bool, batch_norm: bool | None, needs_columns: bool
) -> dict[str, Any]:
    """`piloted` says that pilot runs will choose the noise. `needs_columns` says that a given
    setting rules out training on principal components.
    """
    rules, pixels, passes = _plain(data), data.like_pixels, _LONG_PASSES
    if batch_norm or (batch_norm is None and long and pixels and data.labels):
        rules["batch_norm"] = True
        if not data.pairs:
            rules["pair_weight"] = 0.0
        if pixels:
            rules |= _NORMALISED_PIXELS | (_LONG_PIXELS if long else {})
            rules["steps"] = _steps(data, rules["batch_size"], _MOST_NORMALISED_STEPS)
            if long and data.rows >= _LEAST_COMPONENT_ROWS and not needs_columns:
                rules, passes = rules | _LONG_COMPONENTS, _COMPONENT_PASSES
    elif piloted:  # units with small fields must be many
        rules["widths"] = 1024, 128
    if piloted:  # units with small fields also learn slowly
        rules["steps"] = max(rules["steps"], _MOST_STEPS)
    if long:
        steps = passes * data.rows // rules["batch_size"]
        rules["steps"] = int(np.clip(steps, 2 * rules["steps"], _MOST_LONG_STEPS))
    return rules


def _plain(data: Traits) -> dict[str, Any]:
    wide = data.features > WIDE
    # A text has few of the words, and a wide network learns them no better.
    widths = (512, 256) if data.features - data.words > WIDE else (128, 64)
    batch_size = 256 if data.labels and data.rows > 20_000 else 128
    adversarial = 0.1 if wide else 0.07
    if not data.unit_range:  # classes may be only one standard deviation apart
        adversarial = min(0.07, round(0.4 / data.features**0.5, 4))
    return {
        "widths": widths if data.labels else (256, 64) if wide else (128, 32),
        "steps": _steps(data, batch_size, _MOST_STEPS),
        "batch_size": batch_size,
        # Masking keeps the class recognisable only with many redundant columns, such as pixels.
        "masking": 0.25 if data.like_pixels or not data.labels else 0.0,
        "adversarial": adversarial,
        "decoder": "sigmoid" if data.unit_range else "linear",
    }


def _steps(data: Traits, batch_size: int, most: int) -> int:
    return int(np.clip(_PASSES * data.rows // batch_size, 300, most))
