"""sugar-blend as a whole: its model, its weights and its pairs."""

import numpy as np
import pytest

from sugar_cli.core.dataset import Split
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Problem
from sugar_cli.methods.committee import forest, kernel
from sugar_cli.methods.plus.blend import SugarBlend
from tests.methods.problems import blobs, few_labels, train

SMALL = {"widths": (16,), "steps": 20}


@pytest.fixture(autouse=True)
def small_forest(monkeypatch):
    monkeypatch.setattr(forest, "TREES", 2)


def blend(x, known, **settings):
    problem = Problem(x, known, Split(x[:0], known.labels[:0]))
    arrays = train("sugar-blend", problem, **SMALL | settings)[-1].arrays
    return SugarBlend.restore(SMALL | settings, arrays)


@pytest.mark.parametrize("seed", range(24))
def test_any_small_problem_gives_probabilities_that_no_other_row_affects(seed):
    random = np.random.default_rng(seed)
    rows, features = random.integers(2, 40), random.choice([1, 3, 60, 120])
    x = random.integers(0, 1 + (seed > 1), (rows, features)).astype(np.float32)  # with many copies
    labelled = random.permutation(rows)[: random.integers(2, rows + 1)]
    y = np.array([0, 3, *random.choice([0, 1, 3], len(labelled) - 2)])
    weights = 10.0 ** random.integers(-6, 6, len(y)) if seed % 2 else None
    known = Supervision(labelled, y, 5, weights=weights)
    model = blend(x, known, neighbours=int(random.choice([0, 10])))
    x = x.astype(np.float64)
    probabilities = model.probabilities(x)
    assert (probabilities >= 0).all()
    assert not probabilities[:, [2, 4]].any()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(model.probabilities(x[-1:]), probabilities[-1:], atol=1e-7)
    assert sum(model.shares().values()) == pytest.approx(1)


def test_many_classes_with_one_label_each_raise_no_warning(recwarn):
    x = np.random.default_rng(0).normal(size=(60, 3)).astype(np.float32)
    blend(x, Supervision(np.arange(30), np.arange(30), 30))
    assert not recwarn.list


def test_the_stored_model_is_the_one_that_was_trained_and_has_the_codes_of_sugar_plus():
    problem = few_labels(blobs(noise=0.8), 30)
    outcome, x = train("sugar-blend", problem, **SMALL)[-1], problem.valid.x
    restored = SugarBlend.restore(SMALL, outcome.arrays)
    np.testing.assert_array_equal(restored.probabilities(x), outcome.probabilities(x))
    network = SugarBlend.restore(SMALL, train("sugar-plus", problem, **SMALL)[-1].arrays)
    np.testing.assert_array_equal(restored.encode(x), network.encode(x))


def test_balancing_multiplies_the_odds_by_the_ratio_of_the_label_counts():
    x = np.random.default_rng(0).normal(size=(40, 2)).astype(np.float32)
    known = Supervision(np.arange(40), (np.arange(40) < 8).astype(int), 2)
    plain, balanced = (blend(x, known, class_weight=w).probabilities(x) for w in (None, "balanced"))
    np.testing.assert_allclose(balanced[:, 1] / balanced[:, 0], 4 * plain[:, 1] / plain[:, 0])


@pytest.mark.parametrize("method", ["sugar-plus", "sugar-blend"])
def test_where_labels_conflict_the_heavier_one_wins(method):
    x = np.repeat(np.float32([[-1], [1]]), 20, axis=0)
    y = np.arange(40) % 2
    weights = np.where(y == (x[:, 0] > 0), 1.8, 0.2)
    for given, expected in (weights, [0, 1]), (2 - weights, [1, 0]):
        problem = Problem(x, Supervision(np.arange(40), y, 2, weights=given), Split(x[:0], y[:0]))
        outcome = train(method, problem, widths=(16,), steps=100, neighbours=0)[-1]
        assert (outcome.probabilities(x[[0, -1]])[[0, 1], expected] > 0.7).all()


def test_the_network_has_at_least_the_pairs_share_of_the_supervision():
    problem = few_labels(blobs(), 20)
    pairs = np.random.default_rng(0).integers(200, size=(60, 2))
    labels = problem.supervision.labels
    known = Supervision(np.arange(20), labels, 3, pairs, np.arange(60) < 30)
    assert blend(problem.x, known).shares()["sugar-plus"] == pytest.approx(60 / 80)


def test_with_more_labels_than_the_kernels_take_the_network_can_earn_the_lead(monkeypatch):
    monkeypatch.setattr(kernel, "MOST_LABELS", 20)
    x = np.random.default_rng(0).normal(size=(600, 6)).astype(np.float32)
    known = Supervision(np.arange(600), (x[:, :3].sum(axis=1) * x[:, 3:].sum(axis=1) > 0) * 1, 2)
    assert blend(x, known, widths=(32,), steps=300, neighbours=0).shares()["sugar-plus"] > 0.6


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("blend_forest_children", np.zeros_like),
        ("blend_forest_columns", lambda columns: columns + 30),
        ("blend_forest_vote_classes", lambda classes: classes + 3),
    ],
)
def test_a_damaged_forest_is_refused(name, change):
    arrays = train("sugar-blend", few_labels(blobs(), 10), **SMALL)[-1].arrays
    with pytest.raises(ValueError, match=r"trees|column|indices"):
        SugarBlend.restore(SMALL, arrays | {name: change(arrays[name])})
