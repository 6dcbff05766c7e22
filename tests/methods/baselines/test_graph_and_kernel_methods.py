"""TSVM, LapSVM and label propagation, each against its objective written out in float64."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph

from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Problem
from sugar_cli.methods.baselines import lapsvm
from sugar_cli.methods.baselines.label_propagation import propagate
from sugar_cli.methods.baselines.transduction import transductive_predictor
from sugar_cli.methods.baselines.tsvm import Objective
from sugar_cli.methods.graph.affinity import AffinitySettings
from tests.methods.oracle import finite_differences
from tests.methods.problems import blobs, train


def labelled(x, y, rows, new_rows):
    """The last `new_rows` are for validation."""
    cut, rows = len(x) - new_rows, np.array(rows)
    x = x.astype(np.float32)
    return Problem(x[:cut], Supervision(rows, y[rows], y.max() + 1), Split(x[cut:], y[cut:]))


def graph_of(x, count):
    directed = kneighbors_graph(x, count).toarray()
    return np.maximum(directed, directed.T)


def errors(name, problem, y, **settings):
    """On the training rows, and on new ones."""
    predict = train(name, problem, **settings)[-1].predict
    wrong = predict(np.concatenate((problem.x, problem.valid.x))) != y
    return [part.mean() for part in np.split(wrong, [len(problem.x)])]


def test_kernel_features_reproduce_the_kernel():
    problem = blobs(rows=40)
    features = train("tsvm", problem, gamma=0.1)[0].arrays["features"]
    assert_allclose(features @ features.T, rbf_kernel(problem.x, gamma=0.1), atol=1e-4)


def test_the_tsvm_has_its_objective_and_gradient():
    random = np.random.default_rng(0)
    features, weights = random.normal(size=(12, 4)), random.normal(0, 0.4, (4, 3))
    targets = 2.0 * np.identity(3)[[0, 1, 2, 0, 0]] - 1

    def written_out():
        f = features @ weights + targets.mean(axis=0)
        hinge, doubt = np.maximum(0, 1 - targets * f[:5]) ** 2, np.exp(-3 * f[5:] ** 2)
        return (weights**2).sum() / 2 + 2 * hinge.sum() + 0.7 * doubt.sum()

    value, gradient = Objective(features, targets, 2)(weights.ravel(), 0.7)
    assert value == pytest.approx(written_out())
    assert_allclose(gradient, finite_differences(written_out, weights).ravel(), atol=1e-5)


@pytest.mark.parametrize("subset", [{}, {"unlabelled_rows": 120, "basis_rows": 40}])
def test_a_tsvm_moves_its_boundary_into_the_gap(subset):
    y = np.arange(300) % 2
    x = np.random.default_rng(0).normal(0, (0.15, 1), (300, 2)) + np.outer(2 * y - 1, (1, 0))
    x[:2] = (-1, -1), (1, 1)
    problem, settings = labelled(x, y, [0, 1], 100), {"gamma": 0.05} | subset
    assert min(errors("tsvm", problem, y, unlabelled_weight=0, **settings)) > 0.08
    assert max(errors("tsvm", problem, y, **settings)) < 0.02


@pytest.mark.parametrize("power", [1, 2])
def test_a_lapsvm_solves_its_primal_problem(power):
    x, y = make_moons(3030, noise=0.25, random_state=0)
    problem, c, r = labelled(x, y, range(10), 3000), 10.0, 3.0
    x, signs = problem.x.astype(np.float64), 2 * y[:10] - 1
    graph = graph_of(x, 4)
    laplacian = np.identity(30) - graph / np.sqrt(np.outer(graph.sum(axis=0), graph.sum(axis=0)))
    features = np.linalg.cholesky(rbf_kernel(x, gamma=2))
    bend = np.identity(30) + r * features.T @ np.linalg.matrix_power(laplacian, power) @ features

    # The variables are w, the offset, and a slack for each label.
    def margins(v):
        return signs * (features[:10] @ v[:30] + v[30]) - 1 + v[31:]

    best = minimize(
        lambda v: v[:30] @ bend @ v[:30] / 2 + c * v[31:].sum(),
        np.zeros(41),
        method="SLSQP",
        bounds=[(None, None)] * 31 + [(0, None)] * 10,
        constraints={"type": "ineq", "fun": margins},
        tol=1e-10,
    ).x
    everything = np.concatenate((problem.x, problem.valid.x))
    scores = rbf_kernel(everything, x, gamma=2) @ np.linalg.solve(features.T, best[:30]) + best[30]
    clear = np.abs(scores) > 0.003

    def agrees(weight):
        settings = {"gamma": 2, "c": c, "neighbours": 4, "laplacian_power": power}
        predict = train("lapsvm", problem, graph_weight=weight, **settings)[-1].predict
        return np.array_equal(predict(everything)[clear], scores[clear] > 0)

    assert agrees(r)
    assert not agrees(2 * r)


def test_label_propagation_finds_the_harmonic_solution():
    problem = blobs(rows=60, noise=1.0, seed=1)
    known = Supervision(np.arange(12), problem.supervision.labels[:12], 3)
    affinity = AffinitySettings().affinity(train("label-propagation", problem)[0].arrays)
    graph = graph_of(problem.x, 10)
    assert_array_equal(affinity.toarray(), graph)
    laplacian = np.diag(graph.sum(axis=1)) - graph
    exact = np.linalg.solve(laplacian[12:, 12:], graph[12:, :12] @ np.identity(3)[known.labels])
    assert_allclose(propagate(affinity, known)[0][12:], exact, atol=1e-3)


def test_heat_weights_fall_with_distance():
    graph = {"neighbours": np.array([[1], [0], [1]]), "distances": np.array([[1.0], [1], [4]])}
    affinity = AffinitySettings(heat=0.5).affinity(graph).toarray()
    assert_allclose(affinity[1], np.exp([-1, -np.inf, -4]))


@pytest.mark.parametrize(
    ("name", "settings"),
    [("lapsvm", {"gamma": 50, "graph_weight": 1e4}), ("label-propagation", {"heat": 2})],
)
def test_the_graph_carries_two_labels_along_two_moons(name, settings):
    x, y = make_moons(300, noise=0.05, random_state=0)
    problem = labelled(x, y, [y.argmin(), y.argmax()], 100)
    assert min(errors("svm", problem, y, gamma=4)) > 0.1
    assert max(errors(name, problem, y, neighbours=6, **settings)) < 0.02


def test_class_mass_keeps_one_class_from_taking_too_many_rows():
    y = np.arange(301) % 2
    x = np.random.default_rng(0).normal(size=(301, 20)) + 0.5 * (2 * y[:, None] - 1)
    x[0] = -0.3  # near the middle, and so a neighbour of very many rows
    problem = labelled(x, y, [0, 1], 1)
    plain, scaled = (errors("label-propagation", problem, y, class_mass=m)[0] for m in (0, 1))
    assert plain > 0.3 > 0.1 > scaled


def test_only_new_rows_are_passed_on():
    x = np.identity(4, np.float32)
    predict = transductive_predictor(
        x, np.array([1, 3]), np.array([7, 0]), lambda new: 10 + new.argmax(axis=1)
    )
    assert_array_equal(predict(x[::-1]), [0, 12, 7, 10])


def test_a_lapsvm_refuses_a_kernel_that_would_not_fit(monkeypatch):
    monkeypatch.setattr(lapsvm, "MAX_ROWS", 50)
    with pytest.raises(SugarError, match="at most 50 rows"):
        train("lapsvm", blobs())


@pytest.mark.parametrize(
    "name", ["tsvm", "lapsvm", "label-propagation", "rbm-linear", "sesm", "dbn-rnca"]
)
def test_few_labels_and_no_validation_rows(name):
    """Also that all but the last stage ignore the labels, and that a class may have none."""
    full = blobs(classes=4, noise=0.15)
    y = full.supervision.labels
    settings = {} if name[:3] in ("tsv", "lap", "lab") else {"widths": (20, 8)}
    rows = np.concatenate([np.flatnonzero(y == label)[:4] for label in (0, 2, 3)])
    few = Problem(full.x, Supervision(rows, y[rows], 4), Split(full.x[:0], y[:0]))
    *shared, last = train(name, few, **settings)
    assert np.mean(last.predict(full.x[rows]) == y[rows]) > 0.9
    assert not len(last.predict(full.x[:0]))
    for first, second in zip(shared, train(name, full, **settings), strict=False):
        assert all(np.array_equal(values, second.arrays[k]) for k, values in first.arrays.items())
    with pytest.raises(SugarError, match="two classes or more"):
        train(name, replace(few, supervision=Supervision(rows[:4], y[rows[:4]], 4)), **settings)
