import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sugar_cli.methods.graph.cover import covering_rows


@pytest.mark.parametrize("seed", range(5))
def test_each_row_adds_the_most_coverage(seed):
    random = np.random.default_rng(seed)
    points, labelled = random.normal(size=(60, 3)), random.normal(size=(seed, 3))
    weights = random.random(60)
    drawn = np.random.default_rng(0).permutation(60)[: seed + 8]
    width = cdist(points, points[drawn], "sqeuclidean").min(axis=1).mean()

    def coverage(rows):
        distances = cdist(points, np.vstack((labelled, points[rows])), "sqeuclidean")
        return weights @ np.exp(-distances.min(axis=1) / width)

    expected = []
    for _ in range(8):
        expected.append(max(range(60), key=lambda row: coverage([*expected, row])))
    found = covering_rows(points, labelled, weights, 8, np.random.default_rng(0))
    assert found.tolist() == expected
