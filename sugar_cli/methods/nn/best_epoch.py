"""Supervised training that keeps the epoch with the lowest validation error."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats
from sugar_cli.core.dataset import Split
from sugar_cli.methods.base import Epochs, NonNegative, Positive, Progress, Settings
from sugar_cli.methods.nn.network import require_finite


class Classifier(Protocol):
    def probabilities(self, x: Floats) -> Floats: ...

    def to_arrays(self) -> Arrays: ...


@dataclass(frozen=True)
class BestEpoch:
    arrays: Arrays
    metrics: dict[str, float]
    plot_data: Arrays


class Schedule(Settings):
    finetune_rate: Positive = 0.1
    finetune_epochs: Epochs = 40
    finetune_decay: NonNegative = 0.0
    patience: Epochs | None = None  # stop after this many epochs without improvement

    def expected_epochs(self) -> int:
        return min(self.finetune_epochs, 5 * (self.patience or self.finetune_epochs) // 2)

    def best_epoch(
        self, model: Classifier, train_epoch: Callable[[], None], valid: Split, progress: Progress
    ) -> BestEpoch:
        """Train, and return the best epoch. Ties in error go to the lower log-loss.

        With no validation rows, the last epoch is returned.
        """
        curve: list[float] = []
        best_score, best, kept = (np.inf, np.inf), 0, {}
        for done in range(1, self.finetune_epochs + 1):
            with np.errstate(all="ignore"):
                train_epoch()
                probabilities = model.probabilities(valid.x)
            arrays = model.to_arrays()
            require_finite("Supervised training", probabilities, *arrays.values())
            progress(done / self.finetune_epochs)
            if not len(valid):
                best, kept = done, arrays
                continue
            curve.append(100 * float(np.mean(probabilities.argmax(axis=1) != valid.y)))
            score = curve[-1], -float(np.log(probabilities[np.arange(len(valid)), valid.y]).mean())
            if score < best_score:
                best_score, best, kept = score, done, arrays
            if self.patience and done - best >= self.patience:
                break
        metrics: dict[str, float] = {"best_epoch": best, "epochs": done}
        return BestEpoch(kept, metrics, {"valid_curve": np.array(curve, np.float32)})
