import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.svm import SVC

from benchmarks import table_peers
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.baselines.calibrated_svm import coupled
from sugar_cli.methods.baselines.logistic import logistic_regression
from sugar_cli.methods.registry import build
from tests.methods.problems import blobs, few_labels, train

PEERS = {
    "majority": {},
    "logistic": {},
    "random-forest": {"trees": 5},
    "extra-trees": {"trees": 5},
    "gradient-boosting": {"rounds": 3},
    "svm-calibrated": {},
    "label-spreading": {},
    "self-training": {"base": "logistic"},
}


@pytest.mark.parametrize("name", PEERS)
def test_a_class_without_a_label_keeps_its_column(name):
    problem = blobs(rows=80, classes=4)
    y = problem.supervision.labels
    rows = np.concatenate([np.flatnonzero(y == c)[:count] for c, count in ((0, 1), (2, 6), (3, 9))])
    problem = replace(problem, supervision=Supervision(rows, y[rows], 4))
    [outcome] = train(name, problem, **PEERS[name])
    probabilities = outcome.probabilities(problem.valid.x)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
    assert not probabilities[:, 1].any()
    assert np.mean(outcome.predict(problem.valid.x)[problem.valid.y == 3] == 3) > 0.8


def test_coupling_recovers_the_probabilities_behind_consistent_odds():
    truth = np.array([[0.6, 0.3, 0.1], [0.2, 0.2, 0.6]])
    log_odds = np.log(truth[:, :, None] / truth[:, None, :])
    np.testing.assert_allclose(coupled(log_odds / 4, slope=4), truth)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_calibrated_svm_is_an_svm_that_is_about_as_sure_as_it_is_right(classes):
    problem = blobs(rows=200, features=12, classes=classes, valid_rows=1000, noise=1.2)
    [outcome] = train("svm-calibrated", problem, c=1, gamma_scale=0.5)
    plain = SVC(C=1, gamma=0.5 / problem.x.var(axis=0).sum())
    plain.fit(problem.x, problem.supervision.labels)
    predictions = outcome.predict(problem.valid.x)
    assert np.mean(predictions == plain.predict(problem.valid.x)) > 0.9
    accuracy = np.mean(predictions == problem.valid.y)
    assert accuracy < 0.9
    confidence = outcome.probabilities(problem.valid.x).max(axis=1).mean()
    assert confidence == pytest.approx(accuracy, abs=0.08)


def test_a_row_that_no_label_reaches_gets_the_shares_of_the_labels():
    problem = few_labels(blobs(rows=60), 10)
    x = problem.x.copy()
    x[40:] += 100
    [outcome] = train("label-spreading", replace(problem, x=x), kernel="knn", neighbours=5)
    shares = np.bincount(problem.supervision.labels) / 10
    np.testing.assert_allclose(outcome.probabilities(x[50:51]), [shares])


@pytest.mark.parametrize("name", table_peers.SEARCHES)
def test_a_peers_defaults_are_what_its_recorded_search_chose(name):
    lines = table_peers.RESULTS.read_text().splitlines()
    rows = [row for row in csv.DictReader(lines) if row["peer"] == name]
    assert [json.loads(row["settings"]) for row in rows] == table_peers.SEARCHES[name][1]
    chosen = json.loads(table_peers.best_of(rows)["settings"])
    chosen.pop("trees", None)
    assert build(name, chosen).model_dump() == build(name, {}).model_dump()


def test_logistic_regression_gets_its_penalty_as_alpha_where_scikit_learn_has_that(monkeypatch):
    class Newer(BaseEstimator):
        def __init__(self, *, alpha=1.0, solver="auto", max_iter=100):
            self.alpha, self.solver, self.max_iter = alpha, solver, max_iter

    monkeypatch.setattr("sklearn.linear_model.LogisticRegression", Newer)
    assert logistic_regression(4).get_params() == {
        "alpha": 0.25,
        "solver": "lbfgs",
        "max_iter": 1000,
    }
