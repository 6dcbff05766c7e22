"""A typical row for each cluster of a graph."""

import numpy as np

from sugar_cli import SugarClassifier
from sugar_cli.methods.committee.propagation import edge_weights
from sugar_cli.methods.graph.clusters import cluster_medoids
from sugar_cli.methods.graph.search import nearest
from sugar_cli.study.labelling import suggestions
from tests.methods.problems import blobs


def medoids(gap):
    random = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [150, 400, 250])
    points = (gap * np.eye(8)[y] + random.normal(size=(800, 8))).astype(np.float32)
    return y[cluster_medoids(edge_weights(*nearest(points, 10)), 3, random)].tolist()


def test_each_cluster_gives_one_row_and_the_largest_comes_first():
    assert medoids(3.5) == [1, 2, 0]


def test_a_graph_in_pieces_gives_none():
    assert medoids(50) == []


def test_suggest_starts_a_long_table_of_pixels_with_them(monkeypatch):
    problem, found = blobs(rows=600, features=120, classes=4, noise=1.2), []
    monkeypatch.setattr(suggestions, "POOL_ROWS", 500)
    monkeypatch.setattr(
        suggestions, "cluster_medoids", lambda *a: found.append(cluster_medoids(*a)) or found[-1]
    )
    rows = SugarClassifier(random_state=0).suggest(problem.x, count=8)[::2]
    assert rows.tolist() == found[0].tolist()
    assert sorted(problem.supervision.labels[rows]) == [0, 1, 2, 3]
