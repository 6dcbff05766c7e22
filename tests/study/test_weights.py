"""Weights on their way from `SugarClassifier.fit` to a method."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import BaggingClassifier
from sklearn.utils import estimator_checks

from sugar_cli import SugarClassifier
from sugar_cli.methods import registry
from sugar_cli.methods.base import Abilities, Cost, Outcome, Stage, no_progress
from sugar_cli.methods.table_method import TableMethod, TrainedModel
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.training import Training
from tests.study.tables import blobs

X = np.arange(12.0).reshape(6, 2)
Y = ["a", "b", None, "b", "c", "a"]
SHORT = {"pretrain_epochs": 2, "finetune_epochs": 20}


@dataclass
class Shares(TrainedModel):
    totals: np.ndarray

    def probabilities(self, x):
        return np.tile(self.totals / self.totals.sum(), (len(x), 1))


class Counting(Stage):
    kind, revision = "counting", 1

    def run(self, problem, parent, streams, progress=no_progress):
        known = problem.supervision
        return Outcome({"totals": np.bincount(known.labels, known.weights)})

    def cost(self, shape):
        return Cost(0.01, 0)


class Prior(TableMethod):
    """Predicts each class's share of the total weight, which shows the weights that it got."""

    max_unlabelled_rows = 1

    class_weight: Literal["balanced"] | None = None

    @property
    def abilities(self):
        return Abilities(weights=True)

    def stages(self):
        return (Counting(),)

    @classmethod
    def restore(cls, settings, arrays):
        return Shares(arrays["totals"])


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(registry.PRESETS, "prior", registry.Preset(Prior))


def shares(class_weight=None, **arguments):
    model = SugarClassifier(method="prior", class_weight=class_weight).fit(X, Y, **arguments)
    return dict(zip(model.classes_, model.predict_proba(X)[0], strict=True))


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_each_label_keeps_its_weight_and_that_of_an_unlabelled_row_is_ignored(container):
    found = shares(sample_weight=container([1, 2, np.nan, 3, 10, 4]), unlabelled=X + 0.5)
    assert found == pytest.approx({"a": 5 / 20, "b": 5 / 20, "c": 10 / 20})


def test_a_label_of_weight_zero_is_not_used_and_may_take_its_class_with_it():
    assert shares(sample_weight=[1, 0, 1, 0, 6, 1]) == pytest.approx({"a": 0.25, "c": 0.75})


def test_class_weights_multiply_those_of_the_rows():
    found = shares({"a": 3, "c": 0.5}, sample_weight=[1, 2, 0, 3, 4, 0])
    assert found == pytest.approx({"a": 0.3, "b": 0.5, "c": 0.2})


def test_balanced_is_a_setting_of_the_method():
    model = SugarClassifier(method="prior", class_weight="balanced").fit(X, Y)
    assert model.settings_ == {"class_weight": "balanced"}


def test_a_method_gets_weights_of_mean_one_for_the_rows_that_are_kept():
    labels, weights = np.array([-1, 0, -1, 1, -1, 1]), np.array([0, 10, 0, 7, 0, 30.0])
    examples = Examples(X, labels, 2, weights=weights).take(np.arange(6) != 3)
    problem = Training(examples, Choices("prior", {"scaling": "none"}, 0)).problem
    assert len(problem.x) == 3
    assert problem.x[problem.supervision.rows, 0].tolist() == [2, 10]
    assert problem.supervision.weights.tolist() == [0.5, 1.5]


def test_any_method_takes_equal_weights_and_zeros():
    x, y = blobs()
    given = np.arange(90) < 30
    weighted = SugarClassifier(**SHORT).fit(x, y, sample_weight=2.5 * given)
    marked = SugarClassifier(**SHORT).fit(x, np.where(given, y, -1))
    np.testing.assert_array_equal(weighted.predict_proba(x), marked.predict_proba(x))


def test_bagging_still_works_on_a_method_that_cannot_weigh_labels():
    x, y = blobs()
    bagging = BaggingClassifier(SugarClassifier(**SHORT), n_estimators=2, random_state=0)
    assert bagging.fit(x, y).score(x, y) > 0.9
    labels, counts = np.array([0, -1, -1, 1, 1, -1]), np.array([3, 0, 0, 1, 2, 0.0])
    choices = Choices("sugar-auto", {"scaling": "none"}, 0)
    problem = Training(Examples(X, labels, 2, weights=counts), choices).problem
    assert sorted(problem.x[problem.supervision.rows, 0]) == [0, 0, 0, 6, 8, 8]


@pytest.mark.parametrize(
    ("parameters", "weights", "message"),
    [
        ({}, [1] * 5, "one number for each of the 6 labels"),
        ({}, 2, "one number for each of the 6 labels"),
        ({}, [1, 1, 1, 1, 1, -1], "sample_weight must be a number from 0"),
        ({}, [1, 1, 1, 1, 1, np.inf], "sample_weight must be a number from 0"),
        ({}, [1, 1, 1, 1, 1, None], "sample_weight must be a number from 0"),
        ({}, ["heavy"] * 6, "sample_weight must be a number from 0"),
        ({}, [1, 0, 1, 0, 0, 1], "Only one class has a label with a weight above zero"),
        ({"class_weight": "equal"}, None, 'must be None, "balanced" or a dict'),
        ({"class_weight": {"A": 2}}, None, "names 'A', which is not one of the classes"),
        ({"class_weight": {"a": -2}}, None, "class_weight must be a number from 0"),
        ({"method": "dae"}, [1, 2, 1, 1, 2, 2], "dae cannot weigh labels.* the method .*prior"),
        ({"method": "dae", "class_weight": {"a": 0.5}}, None, "dae cannot weigh labels"),
        ({"method": "dae", "class_weight": "balanced"}, None, "has no setting 'class_weight'"),
    ],
)
def test_a_wrong_weight_is_a_value_error_that_says_why(parameters, weights, message):
    with pytest.raises(ValueError, match=message):
        SugarClassifier(**parameters).fit(X, Y, sample_weight=weights)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_class_weight_classifiers,
        estimator_checks.check_sample_weights_not_overwritten,
    ],
)
@pytest.mark.parametrize(
    "method", ["prior", *(n for n in registry.table_methods() if registry.abilities(n).weights)]
)
def test_scikit_learns_checks_of_weights(method, check):
    settings = dict.fromkeys({"steps"} & registry.setting_names(method), 60)
    check("SugarClassifier", SugarClassifier(method=method, settings=settings))
