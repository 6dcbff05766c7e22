"""The rules that choose the settings of a stacked SUGAR or autoencoder to suit the data.

They were chosen for tables with few labels, where none can be spared for validation. So the length
of training is a fixed number of steps, and no validation rows are needed.
"""

from typing import Any

import numpy as np

from sugar_cli.methods import cost
from sugar_cli.methods.traits import Traits

RULES_REVISION = 1  # raise it with any change to these rules, so that stored trials are rerun
_BATCH_SIZE = 20


def default_settings(data: Traits, given: dict[str, Any]) -> dict[str, Any]:
    """The `given` settings, plus others of `StackedSugars` that suit them and the data."""
    linear = given.get("decoder", "sigmoid" if data.unit_range else "linear") == "linear"
    pairs_only = data.pairs > 0 and not data.labels
    settings: dict[str, Any] = {
        "widths": (_width(data, pairs_only),),
        "loss": "squared" if linear else "cross-entropy",
        "decoder": "linear" if linear else "sigmoid",
        "masking": 0.4 if data.unit_range else 0.0,
        "gaussian_noise": 0.0 if data.unit_range else 1.5,
        "l1": 1e-5,
        "stop_sparsity": None,
        "batch_size": _BATCH_SIZE,
    }
    if pairs_only:
        # At the paper's ε, pairs affect P but not W. With labels that does not matter, because
        # fine-tuning uses them.
        settings |= {"alpha": 0.05, "epsilon": 1.0, "hashing_scale": "equation-6"}
    settings |= given
    return _rates(data, settings) | _epochs(data, settings) | settings


def _width(data: Traits, pairs_only: bool) -> int:
    if pairs_only:  # the hashing term needs K < D, and has more effect with fewer units
        return int(np.clip(round(np.sqrt(data.features)), 1, 32))
    least = 128 if data.unit_range else 64
    return int(np.clip(min(data.features, data.rows // 10), least, 500))


def _rates(data: Traits, settings: dict[str, Any]) -> dict[str, float]:
    """The learning rates. They fall as units and inputs grow, since a step then does more."""
    widest = max(64, *settings["widths"])
    if settings["decoder"] == "linear":
        pretrain = min(1.28 / widest, 4 / data.features)
    else:
        pretrain = min(0.3, 60 / max(widest, data.features))
    finetune = min(0.5, 100 / widest) if data.unit_range else min(0.1, 25 / widest)
    if settings.get("activation") == "tanh":  # four times as steep as the sigmoid
        pretrain /= 8
    if pull := settings.get("epsilon"):  # the bridge closes a fraction ηε of its gap per step
        pretrain = min(pretrain, 0.03 / pull)
    return {"pretrain_rate": pretrain, "finetune_rate": finetune}


def _epochs(data: Traits, settings: dict[str, Any]) -> dict[str, int]:
    """Enough steps for a small table, enough passes for a large one, and a cap for a huge one."""

    def epochs(rows: int, batch_size: int, steps: int, passes: int) -> int:
        per_epoch = cost.steps(rows, batch_size)
        wanted = np.clip(passes * per_epoch, steps, 100_000)
        return int(np.clip(round(wanted / per_epoch), 1, 1000))

    # With only a handful of labels, more than a few hundred steps would overfit.
    cautious = int(np.clip(10 * data.labels, 300, 1200))
    pretrain, finetune = (4000, 1000) if data.unit_range else (2000, cautious)
    batch_size = settings["batch_size"]
    finetune_batch_size = settings.get("finetune_batch_size") or batch_size
    return {
        "pretrain_epochs": min(300, epochs(data.rows, batch_size, pretrain, passes=5)),
        "finetune_epochs": epochs(data.labels, finetune_batch_size, finetune, passes=20),
    }
