"""Each part of the committee against scikit-learn, SciPy or a case worked by hand."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import power_divergence
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeClassifier

from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Problem, Streams, no_progress
from sugar_cli.methods.committee import forest, propagation, stacking, views
from sugar_cli.methods.committee import trees as growing
from sugar_cli.methods.committee.committee import Committee
from sugar_cli.methods.committee.kernel import KernelRidge, nearest_probabilities
from sugar_cli.methods.committee.labels import (
    Labels,
    balancing_factors,
    class_shares,
    could_be_drawn,
    reweighted,
)
from sugar_cli.methods.committee.linear import Linear
from sugar_cli.methods.graph.search import nearest
from sugar_cli.methods.plus.graph import PrincipalGraph


def labelled(y, weights=None, rows=None):
    y = np.asarray(y)
    rows = np.arange(len(y)) if rows is None else np.asarray(rows)
    return Labels.of(Supervision(rows, y, y.max() + 1, weights=weights))


def sample(classes=3, rows=60):
    random = np.random.default_rng(0)
    y = np.arange(rows) % classes
    x = random.normal(size=(rows, 4)) + np.eye(4)[y]
    return x, labelled(y, random.uniform(0.5, 2, rows)), random.normal(size=(20, 4))


def least_on_simplex(loss, size):
    limits = {"bounds": [(0, 1)] * size, "constraints": {"type": "eq", "fun": lambda s: sum(s) - 1}}
    return minimize(loss, np.full(size, 1 / size), tol=1e-12, **limits).x


def test_the_kernel_ridge_is_the_mean_of_a_matern_gaussian_process():
    x, labels, new = sample()
    length = np.sqrt(3 * 2 * x.var(axis=0).sum()) / 1.15
    process = GaussianProcessRegressor(Matern(length, "fixed", 1.5), alpha=0.03 / labels.weights)
    expected = process.fit(x, labels.one_hot - 1 / 3).predict(new) + 1 / 3
    found = KernelRidge.fit(x, labels, np.eye(4))(new)
    np.testing.assert_allclose(found, nearest_probabilities(expected), atol=1e-5)


def test_scores_become_the_nearest_probabilities():
    for scores in np.random.default_rng(0).normal(size=(5, 4)):
        expected = least_on_simplex(lambda p, scores=scores: ((p - scores) ** 2).sum(), 4)
        np.testing.assert_allclose(nearest_probabilities(scores[None])[0], expected, atol=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_linear_member_is_logistic_regression_on_rows_of_length_four(classes):
    x, labels, new = sample(classes)
    expected = LogisticRegression(tol=1e-8).fit(x * 2, labels.y, labels.weights)
    found = Linear.fit(1000 * x, labels, spread=2000)(1000 * new)
    np.testing.assert_allclose(found, expected.predict_proba(new * 2), atol=0.01)


def test_the_stored_forest_predicts_as_scikit_learns_trees_do():
    x, labels, new = sample()
    trees = [ExtraTreeClassifier(max_depth=d, random_state=0).fit(x, labels.y) for d in (1, 4, 30)]
    trees.append(ExtraTreeClassifier().fit(0 * x, labels.y))  # a root that is a leaf
    stored = forest.Forest.of([forest.Tree.of(tree.tree_) for tree in trees], 3)
    expected = np.mean([tree.predict_proba(new) for tree in trees], axis=0)
    np.testing.assert_allclose(stored(new), expected, atol=1e-6)


def test_whitening_shrinks_the_direction_in_which_a_class_varies():
    x = np.array([[-3, 0], [3, 0], [-3, 1], [3, 1.0]])
    # The variances within classes scale to 2 and 0, and λ is 2 columns over 2 degrees of freedom.
    expected = np.diag([(2 + 1.02) ** -0.5, 1.02**-0.5])
    np.testing.assert_allclose(views.whitening(x, labelled([0, 0, 1, 1])), expected, atol=1e-8)


def test_the_sweeps_solve_poissons_equation():
    points = np.random.default_rng(0).normal(size=(30, 2)).astype(np.float32)
    indices, distances = nearest(points, 8)
    weights = np.zeros((30, 30))
    np.put_along_axis(weights, indices, np.exp(-5 * distances / distances[:, -1:]), axis=1)
    weights += weights.T
    labels, sources = labelled([0, 1, 1], rows=[3, 8, 20]), np.zeros((30, 2))
    sources[labels.rows] = [[0.5, -0.5], [-0.25, 0.25], [-0.25, 0.25]]
    [scores] = propagation.poisson_scores(
        propagation.edge_weights(indices, distances), [labels], 3000
    )
    laplacian = np.diag(weights.sum(axis=1)) - weights
    np.testing.assert_allclose(laplacian @ scores, sources, atol=1e-4)


def test_copies_of_a_row_become_one_node():
    x = np.array([[7], [5], [7], [5], [5], [9.0]])
    labels = labelled([0, 1, 0], rows=[2, 3, 0])
    rows, copies, on_nodes = propagation.graph_nodes(x, labels, np.random.default_rng(0))
    assert (x[rows, 0].tolist(), copies.tolist()) == ([7, 5, 9], [2, 3, 1])
    assert on_nodes.rows.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        # Two of one class have the chance 1/4 if the classes are equal, and else 1/3.
        ([2, 0], 3 / 7 * 1 / 2 + 4 / 7 * 3 / 4),
        ([90, 10], 91 / 102),
    ],
)
def test_class_shares_leave_equality_only_on_evidence(counts, expected):
    assert class_shares(np.array(counts)) == pytest.approx([expected, 1 - expected])


def test_balancing_gives_the_classes_their_shares_and_counts_copies():
    guesses = np.random.default_rng(0).dirichlet([3, 1, 1], 50)
    shares, copies = np.array([0.2, 0.3, 0.5]), np.arange(1, 51)
    balanced = reweighted(guesses, balancing_factors(guesses, shares, copies))
    np.testing.assert_allclose(balanced.repeat(copies, axis=0).mean(axis=0), shares, atol=1e-6)


@pytest.mark.parametrize("rare", range(1, 15, 2))
def test_the_check_for_a_random_sample_is_the_g_test(rare):
    counts, shares = np.array([30 - rare, rare]), np.array([0.9, 0.1])
    test = power_divergence(counts, 30 * shares, lambda_="log-likelihood")
    assert could_be_drawn(counts, shares) == (test.pvalue > 0.01)


def test_the_shares_minimise_the_penalised_brier_score():
    _, labels, _ = sample()
    noise = np.random.default_rng(1).dirichlet([1] * 3, (4, 60))
    right = np.array([0.5, 0.45, 0.4, 0])[:, None, None]
    predictions = right * labels.one_hot + (1 - right) * noise

    def loss(shares):
        errors = np.tensordot(shares, predictions, 1) - labels.one_hot
        return labels.weights @ (errors**2).sum(axis=1) + 3 * shares @ shares

    found = stacking.member_shares(predictions, labels)
    np.testing.assert_allclose(found, least_on_simplex(loss, 4), atol=1e-4)
    assert found[3] == 0
    assert stacking.member_shares(predictions[:, :0], labels.take([])) == pytest.approx([0.25] * 4)


@pytest.mark.parametrize("claimed", [0.65, 0.95])
def test_calibration_brings_the_confidence_to_the_accuracy(claimed):
    guesses, labels = np.tile([claimed, 1 - claimed], (1000, 1)), labelled(np.arange(1000) // 800)
    calibrated = stacking.sharpened(guesses, stacking.calibrating_power(guesses, labels))
    assert calibrated[0, 0] == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize(("count", "folds"), [(3, 2), (50, 5), (1001, 2), (20_001, 1)])
def test_folds_hold_out_enough_labels_but_never_a_classs_only_one(count, folds):
    labels = labelled([1, *[0] * (count - 1)])
    found = labels.folds(np.random.default_rng(0))
    held_out = np.concatenate(found)
    assert len(found) == folds
    assert min(count - 1, 400) <= len(set(held_out)) == len(held_out) <= 1000
    assert 0 not in held_out


def test_no_member_can_predict_held_out_labels_that_are_noise():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(300, 40)).astype(np.float32), random.integers(2, size=200)
    known = Supervision(np.arange(200), y, 2)
    graph = PrincipalGraph(neighbours=10).run(Problem(x, known, None), {}, Streams.of(0, 0)).arrays
    committee = Committee.train(x, known, graph, random, no_progress)
    assert len(committee.opinions) == 6
    for opinion in committee.opinions.values():
        assert np.mean(opinion.held_out.argmax(axis=1) == committee.held_out.y) < 0.6
    assert np.mean(committee.members.probabilities("forest", x[:200]).argmax(axis=1) == y) > 0.95


def test_the_compiled_loops_give_the_numbers_of_numpy_and_scipy(monkeypatch):
    x = np.random.default_rng(0).normal(size=(200, 5)).astype(np.float32)
    labels = Labels(np.arange(60), np.arange(60) % 6, np.ones(60), 6)
    trees = forest.Forest.of(forest.grow(x[:60], labels, seed=0), 6)
    weights = propagation.edge_weights(*nearest(x, 5))
    results = []
    for least in 0, 10_000:
        for module in forest, propagation:
            monkeypatch.setattr(module, "COMPILED_ROWS", least)
        results.append((trees(x), propagation.poisson_scores(weights, [labels] * 3, 25)))
    np.testing.assert_array_equal(results[0][0], results[1][0])
    # On some processors, SciPy is built to fuse a multiplication with its addition.
    np.testing.assert_allclose(results[0][1], results[1][1], atol=1e-5)


def test_the_quick_trees_are_those_of_the_public_class(monkeypatch):
    random = np.random.default_rng(0)
    x, labels = random.integers(4, size=(80, 7)), labelled(random.integers(3, size=80))
    quick = forest.Forest.of(forest.grow(x, labels, seed=0), 3)
    monkeypatch.setattr(growing, "_grower", lambda: growing._public)
    np.testing.assert_equal(vars(forest.Forest.of(forest.grow(x, labels, seed=0), 3)), vars(quick))


def test_labels_spread_together_as_they_do_alone():
    random = np.random.default_rng(0)
    weights = propagation.edge_weights(*nearest(random.random((600, 2), np.float32), 5))
    labels = labelled(np.arange(40) % 7)
    label_sets = [labels, *(labels.without(np.arange(start, start + 7)) for start in range(5))]
    alone = [propagation.spread_labels(weights, [each])[0] for each in label_sets]
    np.testing.assert_array_equal(propagation.spread_labels(weights, label_sets), alone)
