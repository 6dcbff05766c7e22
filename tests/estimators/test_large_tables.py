"""Tables with more rows than a training takes. The limits are lowered, to keep the tables small."""

import numpy as np
import pytest

from sugar_cli.core.parallel import threads
from sugar_cli.estimators.choices import Choices
from sugar_cli.estimators.training import Examples, Training
from sugar_cli.methods.committee import forest, large_graph, propagation
from sugar_cli.methods.graph import search
from sugar_cli.methods.graph.approximate import roughly_nearest
from sugar_cli.methods.plus import blend
from sugar_cli.methods.plus.method import SugarPlus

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


def test_the_spare_rows_are_those_left_out_up_to_a_limit(monkeypatch):
    x, y = clusters(1500)
    problem = training(x, y, scaling="none").problem
    both = np.concatenate((problem.x, problem.spare))
    np.testing.assert_array_equal(np.sort(both[:, 0]), np.sort(x[:, 0].astype(np.float32)))
    monkeypatch.setattr(blend, "SPARE_ROWS", 7)
    assert len(training(x, y).problem.spare) == 7


def test_there_are_no_spare_rows_where_they_have_no_use():
    x, y = clusters(1500)
    for without in (
        training(x[: KEPT + LABELS], y[: KEPT + LABELS]),
        training(*clusters(1500, columns=51)),
        training(x, y, neighbours=0),
        training(x, y, method="sugar-plus"),
    ):
        assert without.problem.spare is None


def test_the_model_keeps_a_graph_that_earns_it_and_is_the_same_on_any_cores():
    x, y = clusters(5000)
    one, three = (training(x[:4000], y[:4000], jobs).run() for jobs in (1, 3))
    np.testing.assert_equal(one.arrays, three.arrays)
    assert len(one.arrays["blend_graph_points"]) == KEPT + LABELS
    assert one.trained.shares()["label propagation"] > 0.3
    assert np.mean(one.predict(x[4000:]) != y[4000:]) < 0.02


def test_a_table_with_no_spare_rows_keeps_its_graph_unless_the_small_one_has_every_row(monkeypatch):
    x, y = clusters(2000)
    prepared = training(x[:1000], y[:1000])
    model = prepared.run()
    assert prepared.problem.spare is None
    assert len(model.arrays["blend_graph_points"]) == 1000
    assert np.mean(model.predict(x[1000:]) != y[1000:]) < 0.02
    monkeypatch.setattr(propagation, "MOST_ROWS", 1000)
    assert not large_graph.suits_large_graph(x[:1000])


def test_a_graph_that_earns_little_changes_nothing():
    x = np.random.default_rng(0).normal(size=(1500, 20))
    model = training(x, np.digitize(x[:, 0], [-0.5, 0.5])).run()
    assert len(model.arrays["blend_graph_points"]) == LABELS


def test_each_node_moves_to_the_mean_of_its_cell():
    x = np.array([[0.0], [10], [20]], np.float32)
    spare = np.array([[1.0], [2], [14]], np.float32)
    means = large_graph.cell_means(x, spare, np.random.default_rng(0), lambda done: None)
    np.testing.assert_allclose(means, [[1], [12], [20]])


def test_the_approximate_search_is_mostly_right_far_from_the_origin_and_prints_nothing(capfd):
    rows, points = np.split(clusters(2500)[0].astype(np.float32) + 1e4, [1500])
    exact = search.squared_distances(rows.astype(float), points.astype(float)).argmin(axis=1)
    with threads(2):
        found = roughly_nearest(rows, points, np.random.default_rng(0))
    assert np.mean(found == exact) > 0.95
    assert capfd.readouterr() == ("", "")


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
