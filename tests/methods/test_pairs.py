from itertools import islice

import numpy as np
import pytest

from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.pairs import pair_batches, shuffled
from sugar_cli.methods.sugar.hashing import hashing_objective
from tests.methods import oracle

NONE = np.empty(0, np.int64)


def some_batches(supervision, size=10):
    return islice(pair_batches(supervision, size, np.random.default_rng(0)), 150)


def test_omega_by_hand():
    supervision = Supervision(np.array([4, 7, 9]), np.array([0, 0, 1]), 2)
    rows, omega = next(some_batches(supervision))
    order = np.argsort(rows)
    expected = [[0, 1 / 2, -1 / 4], [1 / 2, 0, -1 / 4], [-1 / 4, -1 / 4, 0]]
    np.testing.assert_allclose(omega[order][:, order], expected)


@pytest.mark.parametrize("classes", [1, 3, 40])
def test_omega_is_equation_6_even_when_a_set_of_pairs_is_empty(classes):
    labels = np.arange(100) % classes
    rows = np.arange(30, 70)
    for batch, omega in some_batches(Supervision(rows, labels[rows], classes)):
        assert len(set(batch) & set(rows)) == 10
        np.testing.assert_allclose(omega, oracle.omega(labels[batch]))


def test_a_few_pairs_among_many_rows_are_seen_at_every_step():
    pairs, similar = np.array([[5, 9000], [17, 3], [8, 5]]), np.array([True, True, False])
    for rows, omega in some_batches(Supervision(NONE, NONE, 0, pairs, similar)):
        seen = {(rows[i], rows[j]): omega[i, j] for i, j in np.argwhere(np.triu(omega))}
        assert seen == {(5, 9000): 1 / 4, (17, 3): 1 / 4, (8, 5): -1 / 2}


def test_shuffling_keeps_the_class_sizes_and_loses_the_classes():
    labels = np.repeat(np.arange(4), 250)
    mixed = shuffled(Supervision(np.arange(1000), labels, 4), np.random.default_rng(0)).labels
    assert np.bincount(mixed).tolist() == [250] * 4
    assert 0.2 < np.mean(mixed == labels) < 0.3


def test_the_hashing_objective_is_the_trace_of_equation_8():
    random = np.random.default_rng(0)
    x, p = random.random((50, 8)), random.normal(size=(3, 8))
    rows, labels = random.permutation(50)[:20], random.integers(4, size=20)
    codes = (x[rows] - x.mean(axis=0)) @ p.T
    ours = hashing_objective(p, x, x.mean(axis=0), Supervision(rows, labels, 4))
    assert ours == pytest.approx(np.trace(codes.T @ oracle.omega(labels) @ codes) / 2)
