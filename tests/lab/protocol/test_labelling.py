"""Labels that a rule chooses, round by round."""

from dataclasses import replace

import numpy as np
import pytest

from sugar_cli import SugarClassifier
from sugar_cli.lab.data.user_tables import DataEntry
from sugar_cli.lab.protocol.labelling import CHOSEN, LabellingRound, Pool
from sugar_cli.lab.protocol.settings import ProtocolSettings
from sugar_cli.lab.protocol.source import DataSource
from sugar_cli.lab.store.records import read_plot_data
from tests.lab.project import probe
from tests.lab.protocol.test_table_benchmark import DEVELOP, exported, put_table


def chosen(chooser, pool, count, earlier=None):
    before = 0 if earlier is None else len(earlier)
    return LabellingRound(chooser=chooser, before=before, count=count, identities=()).choose(
        pool, earlier, 0
    )


def clusters():
    """Four far clusters of 15 rows, each of its own class."""
    y = np.arange(60) // 15
    return Pool(10 * np.eye(4)[y] + np.random.default_rng(0).normal(size=(60, 4)), y)


def test_a_round_gives_the_rows_of_suggest_and_sees_no_hidden_label():
    pool = clusters()
    first = chosen("suggest", pool, 6)
    known = np.full(60, -1)
    known[first] = pool.y[first]
    expected = SugarClassifier(random_state=0).suggest(pool.x, known, count=4)
    altered = replace(pool, y=np.where(known < 0, 7, known))
    assert chosen("suggest", altered, 4, first).tolist() == [*first, *expected]


def test_medoids_come_from_every_cluster_and_chance_makes_up_for_copies():
    pool = clusters()
    assert sorted(pool.y[chosen("k-means", pool, 4)]) == [0, 1, 2, 3]
    copies = replace(pool, x=np.eye(4)[pool.y])
    for chooser in "k-means", "suggest", "margin":
        assert len(set(chosen(chooser, copies, 9))) == 9


def test_balanced_labels_go_to_the_classes_in_turn():
    pool = Pool(np.zeros((7, 1)), np.array([2, 2, 0, 2, 1, 0, 2]))
    assert chosen("balanced", pool, 6).tolist() == [0, 2, 4, 1, 5, 3]


def test_the_smallest_margins_lie_between_the_classes():
    x = np.linspace(-1, 1, 61)[:, None]
    rows = chosen("margin", Pool(x, (x[:, 0] > 0) * 1), 3, np.r_[0:20:4, 44:61:4])[-3:]
    assert np.abs(x[rows]).max() < 0.4


@pytest.mark.parametrize("name", ["rectangles", "iris", DEVELOP])
def test_the_rows_chosen_from_the_pool_are_those_that_keep_their_labels(project, name):
    put_table(project, DEVELOP)
    source = DataSource(project.folder / "data", {"iris": DataEntry(scikit_learn="iris")})
    protocol = source.load(name)
    counts = ProtocolSettings(labels=9, train_rows=60).counts(protocol.summary())
    pool = protocol.pool(60, seed=1)
    by_chance = protocol.rows(counts, 1).problem.supervision
    np.testing.assert_array_equal(
        protocol.rows(counts, 1, np.arange(9)).problem.supervision.rows, by_chance.rows
    )
    places = np.flatnonzero(pool.y == 1)[:9]
    assert protocol.rows(counts, 1, places).problem.supervision.labels.tolist() == [1] * 9


def test_trials_share_their_rounds_and_an_export_has_the_same_labels(project):
    put_table(project, DEVELOP)
    settings = {"labels_chosen_by": "suggest", "labels_per_round": 1}
    project.write(
        "logistic", "majority", datasets=[DEVELOP], settings=settings, sweep={"labels": [1, 2]}
    )
    project.run_here()
    assert len(project.stamps(".stages/*.npz")) == 2
    few, many = project.rows(method="logistic")
    assert (many["labels"], many["labels_chosen_by"]) == ("2", "suggest")
    first, both = (read_plot_data(project.results, row["trial_id"])[CHOSEN] for row in (few, many))
    assert both[:1].tolist() == first.tolist()
    assert np.flatnonzero(exported(project, many)[1] >= 0).tolist() == sorted(both)


@pytest.mark.parametrize(
    ("dataset", "settings", "cause"),
    [
        ("rectangles", {}, "it needs `labels`"),
        ("g50c", {"labels": 10}, "published splits"),
        ("rectangles", {"labels": 10, "labels_chosen_by": "best"}, "'k-means'"),
    ],
)
def test_a_choice_that_cannot_be_made_is_refused(project, dataset, settings, cause):
    project.write(probe(), datasets=[dataset], settings={"labels_chosen_by": "margin"} | settings)
    assert cause in project.run_here(status=1).stderr
