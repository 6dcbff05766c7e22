import numpy as np
import pytest

from sugar_cli.core.stratify import stratified_folds, stratified_order


def sample(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(3, 80)
    return random.choice(4, rows, p=[0.6, 0.3, 0.07, 0.03]), random.permutation(rows)


@pytest.mark.parametrize("seed", range(10))
def test_folds_hold_each_row_once_and_share_each_class_evenly(seed):
    classes, draws = sample(seed)
    folds = stratified_folds(classes, draws, 5)
    assert sorted(np.concatenate(folds)) == list(range(len(classes)))
    counts = np.array([np.bincount(classes[fold], minlength=4) for fold in folds])
    assert np.ptp(counts, axis=0).max() <= 1


@pytest.mark.parametrize("seed", range(10))
def test_an_order_starts_with_every_class_and_keeps_their_proportions(seed):
    classes, draws = sample(seed)
    order = stratified_order(classes, draws)
    assert sorted(order) == list(range(len(classes)))
    assert set(classes[order[: len(set(classes))]]) == set(classes)
    counts = np.cumsum(np.eye(4)[classes[order]], axis=0)
    expected = np.outer(np.arange(1, len(order) + 1), counts[-1] / len(order))
    assert np.abs(counts - expected).max() < 3


def test_the_draws_decide_within_a_class():
    classes, draws = np.array([1, 0, 0, 1, 0]), np.array([9, 5, 1, 2, 7])
    assert [fold.tolist() for fold in stratified_folds(classes, draws, 2)] == [[2, 4, 0], [1, 3]]
    assert stratified_order(classes, draws).tolist() == [2, 3, 1, 0, 4]
