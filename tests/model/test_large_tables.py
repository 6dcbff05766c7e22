"""Tables with more rows than a training takes. The limits are lowered, to keep the tables small."""

import numpy as np
import pytest

from sugar_cli.methods.committee import forest, large_graph, propagation
from sugar_cli.methods.graph import search
from sugar_cli.methods.plus.method import SugarPlus
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.training import Training

KEPT, LABELS, CLUSTERS = 900, 240, 60


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(SugarPlus, "max_unlabelled_rows", KEPT)
    monkeypatch.setattr(propagation, "MOST_ROWS", LABELS)
    monkeypatch.setattr(search, "_MOST_OTHERS", 500)
    monkeypatch.setattr(forest, "TREES", 2)


def clusters(rows, columns=20, noise=0.6):
    random = np.random.default_rng(0)
    centres, cluster = random.normal(size=(CLUSTERS, columns)), np.arange(rows) % CLUSTERS
    return centres[cluster] + random.normal(0, noise, (rows, columns)), cluster % 3


def training(x, y, jobs=1, method="sugar-blend", **settings):
    examples = Examples(x, np.where(np.arange(len(y)) < LABELS, y, -1), 3)
    return Training(examples, Choices(method, {"steps": 10} | settings, 0, jobs))


def test_the_further_rows_are_those_left_out():
    x, y = clusters(1500)
    problem = training(x, y, scaling="none").problem
    both = np.concatenate((problem.x, *problem.more_rows()))
    np.testing.assert_array_equal(np.sort(both[:, 0]), np.sort(x[:, 0].astype(np.float32)))


def test_the_model_keeps_cells_that_earn_it_and_is_the_same_on_any_cores():
    x, y = clusters(5000)
    one, three = (training(x[:4000], y[:4000], jobs).run() for jobs in (1, 3))
    np.testing.assert_equal(one.arrays, three.arrays)
    assert CLUSTERS <= len(one.arrays["blend_cells_points"]) <= 4000 / 10
    assert one.trained.shares()["cluster means"] > 0.3
    assert np.mean(one.predict(x[4000:]) != y[4000:]) < 0.02


def test_a_graph_that_earns_little_is_not_kept():
    x = np.random.default_rng(0).normal(size=(1500, 20))
    assert "blend_cells_points" not in training(x, np.digitize(x[:, 0], [-0.5, 0.5])).run().arrays


def test_a_cell_is_the_mean_of_its_rows_and_is_dropped_if_it_has_under_ten():
    nodes = np.float32([[0], [2], [20], [22], [40], [42]])
    more = [np.full((8, 1), 6, np.float32), np.full((7, 1), 40, np.float32)]
    means, cells = large_graph.cell_means(nodes, more, np.array([[1], [0], [3], [2], [5], [4]]))
    assert (means.tolist(), cells.tolist()) == ([[5]], [0] * 6)


@pytest.mark.parametrize("count", [3, 520])
def test_the_search_among_many_nodes_is_exact(count):
    rows, nodes = np.split(clusters(count + 700)[0], [count])
    table = np.square(rows[:, None] - nodes).sum(axis=2)
    found, distances = search.nearest_among(rows, nodes, 10)
    np.testing.assert_array_equal(found, table.argsort(axis=1)[:, :10])
    np.testing.assert_allclose(distances, np.sort(table, axis=1)[:, :10])


@pytest.mark.parametrize("labels", [3, 300])
def test_the_graph_is_weighed_with_no_label_to_hold_out_and_with_no_row_to_guess(labels):
    x, y = clusters(300, noise=0.1)
    examples = Examples(x, np.where(np.arange(300) < labels, y, -1), 3)
    model = Training(examples, Choices("sugar-blend", {"steps": 10, "neighbours": 4}, 0)).run()
    np.testing.assert_array_equal(model.predict(x[:labels]), y[:labels])
