from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import polynomial_kernel
from sklearn.svm import SVC

from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import SugarError
from sugar_cli.methods.baselines import svm
from sugar_cli.methods.baselines.rbm import RbmLayer
from sugar_cli.methods.nn.network import Layer
from tests.methods.oracle import finite_differences, sigmoid
from tests.methods.problems import blobs, train

HARD = blobs(rows=300, features=12, classes=4, valid_rows=300, noise=0.8)


def normalised_cubic(x, y):
    def plain(a, b):
        return polynomial_kernel(a, b, degree=3, gamma=0.5, coef0=1)

    return plain(x, y) / np.sqrt(np.outer(plain(x, x).diagonal(), plain(y, y).diagonal()))


@pytest.mark.parametrize(("name", "kernel"), [("svm-rbf", "rbf"), ("svm-poly", normalised_cubic)])
def test_an_svm_predicts_as_libsvm_does_on_its_own(name, kernel):
    (outcome,) = train(name, HARD, c=3, gamma=0.5)
    theirs = SVC(C=3, gamma=0.5, kernel=kernel).fit(HARD.x, HARD.supervision.labels)
    ours = outcome.predict(HARD.valid.x)
    assert np.mean(ours != HARD.valid.y) > 0.1
    assert np.mean(ours != theirs.predict(HARD.valid.x)) < 0.01


def test_a_refitted_svm_is_scored_on_validation_rows_before_it_sees_them():
    (plain,), (refitted,) = (train("svm-rbf", HARD, gamma=5, refit=flag) for flag in (False, True))
    np.testing.assert_array_equal(refitted.valid_predictions, plain.predict(HARD.valid.x))
    assert np.mean(refitted.predict(HARD.valid.x) != HARD.valid.y) < 0.02


def test_an_svm_refuses_a_kernel_that_would_not_fit(monkeypatch):
    monkeypatch.setattr(svm, "MAX_PAIR_ROWS", 50)
    with pytest.raises(SugarError, match="at most 50 rows"):
        train("svm-rbf", HARD)


def test_contrastive_divergence_descends_the_gap_in_free_energy():
    random = np.random.default_rng(0)
    x, layer = random.random((7, 6), np.float32), Layer.random(6, 4, 2, random)
    arrays = layer.weights, layer.bias, random.standard_normal(6, np.float32)
    w, b, c = before = [values.astype(np.float64) for values in arrays]
    drawn = np.random.default_rng(1).random((7, 4), np.float32) < sigmoid(x @ w.T + b)
    remade = sigmoid(drawn @ w + c)

    def free_energy(v):
        return np.mean(-v @ c - np.logaddexp(0, v @ w.T + b).sum(axis=1))

    RbmLayer(pretrain_rate=0.5).step(layer, arrays[2], x, np.random.default_rng(1))
    for old, new in zip(before, arrays, strict=True):
        gradient = finite_differences(lambda: free_energy(x) - free_energy(remade), old)
        np.testing.assert_allclose((old - new) / 0.5, gradient, atol=1e-5)


@pytest.mark.parametrize("name", ["gsm", "nongsm"])
def test_a_gated_softmax_learns_what_no_linear_classifier_can(name):
    problem = blobs(rows=400, features=4, classes=2, valid_rows=200)
    x = np.random.default_rng(0).uniform(-1, 1, (600, 4)).astype(np.float32)
    y = (x[:, 0] * x[:, 1] > 0).astype(np.int64)
    supervision = replace(problem.supervision, labels=y[:400])
    problem = replace(problem, x=x[:400], supervision=supervision, valid=Split(x[400:], y[400:]))
    (outcome,) = train(name, problem, style_units=8, finetune_rate=0.1, batch_size=20)
    assert np.mean(outcome.predict(x[400:]) != y[400:]) < 0.1
