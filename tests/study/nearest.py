"""A method that trains in no time, for tests of what surrounds the training."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sugar_cli.methods import registry
from sugar_cli.methods.base import Abilities, Cost, Outcome, Stage, no_progress
from sugar_cli.methods.nn.activations import softmax
from sugar_cli.methods.table_method import TableMethod, TrainedModel
from sugar_cli.study.assess import plain_models


@dataclass
class Centres(TrainedModel):
    centres: np.ndarray
    unlabelled: np.ndarray
    drain: float

    def probabilities(self, x):
        scores = -cdist(x, self.centres, "sqeuclidean") / 2
        if self.drain:
            seen = cdist(x, self.unlabelled).min(axis=1, initial=np.inf) < 1e-4
            scores[seen, 0] -= self.drain
        return softmax(scores)

    def encode(self, x):
        return x

    def shares(self):
        return {"prior": 0.25, "centres": 0.75}


class Averaging(Stage):
    kind, revision = "averaging", 1

    def run(self, problem, parent, streams, progress=no_progress):
        known, x = problem.supervision, problem.x
        parts = (x[known.rows[known.labels == c]] for c in range(known.class_count))
        centres = [part.mean(axis=0) if len(part) else x[0] + 1000 for part in parts]
        return Outcome({"centres": np.array(centres), "unlabelled": np.delete(x, known.rows, 0)})

    def cost(self, shape):
        return Cost(0.01, 0)


class Nearest(TableMethod):
    """`drain` takes from the first class on its own unlabelled rows, as self-training can."""

    drain: float = 0

    @property
    def abilities(self):
        return Abilities(codes=True)

    def stages(self):
        return (Averaging(),)

    @classmethod
    def restore(cls, settings, arrays):
        return Centres(arrays["centres"], arrays["unlabelled"], settings["drain"])


@pytest.fixture(autouse=True)
def nearest(monkeypatch, tmp_path):
    """Registers the method as `nearest`, thins the forest, and moves to an empty folder."""
    monkeypatch.setitem(registry.PRESETS, "nearest", registry.Preset(Nearest))
    monkeypatch.setattr(plain_models, "_MOST_TREES", 3)
    monkeypatch.chdir(tmp_path)
