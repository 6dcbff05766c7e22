"""Which predictions a model can vouch for: a threshold on the probability, for each accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.core.errors import SugarError

CONFIDENCE = 0.9
USUAL_ACCURACY = 0.95
ACCURACIES = np.concatenate((np.arange(500, 990, 10), np.arange(990, 1000))) / 1000


@dataclass(frozen=True)
class Cutoff:
    """Of the predictions whose probability reaches `threshold`, at least `accuracy` are right.

    That holds with 90% confidence, and they are about a `share` of the rows. If the labels cannot
    show it, `threshold` is None, and about `more_labels` further random labels would. That is None
    too if the model seems to be less accurate than this even on its surest rows.
    """

    accuracy: float
    threshold: float | None
    share: float
    more_labels: int | None

    def accepts(self, probabilities: Floats) -> Booleans:
        return probabilities.max(axis=1) >= (np.inf if self.threshold is None else self.threshold)

    def __str__(self) -> str:
        accuracy = f"{100 * self.accuracy:g}%"
        if self.threshold is not None:
            part = "All" if self.share == 1 else f"About {min(self.share, 0.99):.0%}"
            return (
                f"{part} of the predictions can be accepted without reading: with "
                f"{CONFIDENCE:.0%} confidence, at least {accuracy} of those are right."
            )
        outlook = (
            "The model would first have to improve, as even its surest ones seem to fall short."
        )
        if self.more_labels:
            outlook = f"About {self.more_labels:,} more random labels may be enough."
        return (
            f"No prediction can be accepted at an accuracy of {accuracy}, as the labels do not "
            f"show it. {outlook}"
        )


def cutoff_for(cutoffs: Sequence[Cutoff] | None, accuracy: float) -> Cutoff:
    """That of the next accuracy up, among a model's rising `cutoffs`."""
    if not (isinstance(accuracy, Real) and 0 < accuracy <= ACCURACIES[-1]):
        raise SugarError(
            f"The accuracy to accept must be a fraction above 0 and at most {ACCURACIES[-1]}, such "
            f"as {USUAL_ACCURACY}, not {accuracy!r:.40}."
        )
    if not cutoffs:
        raise SugarError(
            "This model was saved without the thresholds for accepting predictions, by an earlier "
            "release or by a scikit-learn estimator. Train it again with `sugar fit` or `Study`."
        )
    return next((each for each in cutoffs if each.accuracy >= accuracy - 1e-9), cutoffs[-1])
