"""The members that stand in for those that hold rows."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sugar_cli.methods.committee.groups import close_groups, group_means
from sugar_cli.methods.committee.kernel import nearest_probabilities
from sugar_cli.methods.committee.students import fit_student


@pytest.mark.parametrize("seed", range(12))
def test_every_group_has_from_ten_to_nineteen_rows(seed):
    random = np.random.default_rng(seed)
    x = random.integers(0, [1, 2, 100][seed % 3], (random.integers(10, 300), 1 + seed)) * 1.0
    sizes = np.bincount(close_groups(x))
    assert 10 <= sizes.min() <= sizes.max() < 20


def test_groups_follow_clusters():
    centres = np.repeat([[0.0, 0], [9, 0], [0, 30]], [10, 13, 17], axis=0)
    x = centres + np.random.default_rng(0).normal(0, 0.1, centres.shape)
    groups = close_groups(x)
    np.testing.assert_allclose(group_means(groups, x)[groups], centres, atol=0.1)


def test_a_student_minimises_its_stated_loss_and_follows_its_teacher():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 2))
    targets = nearest_probabilities(np.column_stack((np.sin(2 * x[:, 0]), x[:, 1])))
    student = fit_student(x, targets, np.eye(2), random)
    distances = cdist(x @ student.view, student.points), cdist(student.points, student.points)
    across, among = ((1 + r) * np.exp(-r) for r in distances)
    residuals = across @ student.coefficients + student.intercept - targets
    gradient = across.T @ residuals + 0.01 * among @ student.coefficients
    np.testing.assert_allclose(gradient, 0, atol=1e-4)
    assert np.abs(student(x) - targets).mean() < 0.03
