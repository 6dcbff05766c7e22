"""A new method is one class and one registry line, even if its model is not a network."""

from dataclasses import dataclass

import numpy as np
import pytest

from sugar_cli import SugarClassifier, SugarEncoder
from sugar_cli.methods import registry
from sugar_cli.methods.base import Cost, Outcome, Positive, Stage, no_progress
from sugar_cli.methods.nn.activations import softmax
from sugar_cli.methods.table_method import TableMethod, TrainedModel
from sugar_cli.model.model_file import read_model
from tests.methods import problems
from tests.study.tables import blobs, cells, refusal, succeed, table


@dataclass
class Means(TrainedModel):
    means: np.ndarray
    radius: float

    def probabilities(self, x):
        return softmax(-np.square(x[:, None] - self.means).sum(axis=2) / self.radius**2)


class Averaging(Stage):
    kind, revision = "averaging", 1

    radius: Positive

    def run(self, problem, parent, streams, progress=no_progress):
        known = problem.supervision
        members = np.eye(known.class_count)[known.labels].T
        means = members @ problem.x[known.rows] / members.sum(axis=1, keepdims=True).clip(1)
        model = Means(means, self.radius)
        return Outcome({"means": means}, predict=lambda x: model.probabilities(x).argmax(axis=1))

    def cost(self, shape):
        return Cost(0.01, 0)


class NearestMean(TableMethod):
    radius: Positive = 1.0

    def stages(self):
        return (Averaging.from_method(self),)

    @classmethod
    def restore(cls, settings, arrays):
        return Means(arrays["means"], settings["radius"])

    def for_table(self, problem):
        return NearestMean(**{"radius": problem.x.shape[1] / 8} | self.given)

    def main_settings(self, labelled):
        return ("radius",)


@pytest.fixture(autouse=True)
def registered(monkeypatch, tmp_path):
    monkeypatch.setitem(registry.PRESETS, "nearest-mean", registry.Preset(NearestMean))
    monkeypatch.chdir(tmp_path)


def test_it_is_fitted_saved_loaded_and_used():
    table().to_csv("table.csv", index=False)
    fit = (
        "fit",
        "table.csv",
        "--label",
        "kind",
        "--id",
        "name",
        "--method",
        "nearest-mean",
        "-o",
        "m",
    )
    assert "nearest-mean, radius=0.5" in succeed(*fit).stdout
    predicted = cells(succeed("predict", "m", "table.csv").stdout)
    assert predicted.prediction.tolist() == table(labelled=90).kind.tolist()
    assert "nearest-mean predicts classes, but has no learned" in refusal(
        "encode", "m", "table.csv"
    )
    assert "radius: should be greater than 0" in refusal(*fit, "--set", "radius=0")


def test_the_file_holds_the_arrays_and_settings_of_the_method(tmp_path):
    table().to_csv("table.csv", index=False)
    options = "--label", "kind", "--id", "name", "--method", "nearest-mean", "--set", "radius=2"
    succeed("fit", "table.csv", *options, "-o", "m")
    model = read_model(tmp_path / "m").model
    assert (model.settings, model.arrays["means"].shape) == ({"radius": 2}, (3, 4))


def test_the_estimators_follow_its_abilities():
    x, y = blobs()
    with pytest.warns(UserWarning, match="nearest-mean cannot use pairs"):
        assert SugarClassifier(method="nearest-mean").fit(x, y, [(0, 3, 1)]).score(x, y) == 1
    with pytest.raises(ValueError, match="nearest-mean learns from labels alone"):
        SugarEncoder(method="nearest-mean").fit(x)


def test_its_stages_serve_an_experiment_too():
    problem = problems.blobs()
    [outcome] = problems.train("nearest-mean", problem, radius=0.5)
    assert np.mean(outcome.predict(problem.valid.x) == problem.valid.y) > 0.9
