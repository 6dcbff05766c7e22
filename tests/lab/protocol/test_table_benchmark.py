"""The protocol of the table benchmark, on small files that stand where its tables do."""

import csv

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from sugar_cli import EmbedNNClassifier
from sugar_cli.lab.data.table import LabelledTable
from sugar_cli.lab.data.uci import TABLES
from sugar_cli.lab.data.uci_files import table_path
from sugar_cli.lab.protocol import table_benchmark as protocol
from sugar_cli.lab.runner import load_experiments
from sugar_cli.tables.values import Values

DEVELOP, CONFIRM = "bank-marketing", "online-shoppers"  # the two whose files are CSV


def numbered_table(rows):
    """Column 0 rises with the row's number. Every 50th row has the class 1."""
    x = np.column_stack((np.arange(rows), np.arange(rows) % 7)).astype(float)
    y = (np.arange(rows) % 50 == 0).astype(np.int64)
    return protocol.TableBenchmark(LabelledTable("table", "user", "", 2, Values.of(x), y))


def drawn(table, labels, seed=0, **more):
    train, test = table.sizes
    counts = {"labels": labels, "train_rows": train, "test_rows": test} | more
    rows = table.rows(counts, seed)
    return rows.problem, rows.test()


def put_table(project, name, shares=(0.5, 0.3, 0.2)):
    random = np.random.default_rng(0)
    y = random.choice(len(shares), 100, p=shares)
    lines = [f"{c + random.normal():.3f},{random.normal():.3f},k{c}" for c in y]
    path = table_path(name, project.folder / "data")
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(["size,noise,kind", *lines]))


def exported(project, row):
    """The arrays that `sugar export-splits` gives for a row of trials.csv."""
    project.call("export-splits", "study.yaml", "--output", "splits")
    folder = project.folder / "splits"
    splits = csv.DictReader((folder / "splits.csv").read_text().splitlines())
    [split] = (s for s in splits if (s["seed"], s["labels"]) == (row["seed"], row["labels"]))
    parts = "train_x", "train_y", "test_x", "test_y"
    return [
        np.loadtxt(folder / split[part], np.float32, delimiter=",", skiprows=1) for part in parts
    ]


def test_a_seed_draws_3000_rows_and_nested_labels():
    table = numbered_table(5000)
    (few, test), (many, same_test) = drawn(table, 20), drawn(table, 200)
    assert (len(few.x), len(test), len(few.valid)) == (2100, 900, 0)
    assert len({*few.x[:, 0], *test.x[:, 0]}) == 3000
    np.testing.assert_array_equal(test.x, same_test.x)
    assert {*few.x[few.supervision.rows, 0]} < {*many.x[many.supervision.rows, 0]}
    assert not np.array_equal(test.y, drawn(table, 20, seed=1)[1].y)
    # The encoding centres the training rows, and only them.
    assert np.median(few.x[:, 0]) == pytest.approx(0, abs=1e-6) != np.median(test.x[:, 0])


def test_labels_are_not_stratified():
    table = numbered_table(500)
    rare = [drawn(table, 20, seed)[0].supervision.labels.sum() for seed in range(30)]
    assert min(rare) == 0
    assert max(rare) > 1


def test_labels_only_withholds_the_other_rows_and_changes_nothing_else():
    table = numbered_table(500)
    (whole, test), (alone, same_test) = drawn(table, 30), drawn(table, 30, labels_only=True)
    np.testing.assert_array_equal(alone.x, whole.x[whole.supervision.rows])
    np.testing.assert_array_equal(alone.supervision.labels, whole.supervision.labels)
    np.testing.assert_array_equal(test.x, same_test.x)


def test_the_floor_and_the_bins_by_hand():
    probabilities = np.array([[1.0, 0.0], [0.92, 0.08], [0.35, 0.65], [0.61, 0.39]])
    y = np.array([1, 0, 1, 0])
    assert protocol.log_loss(probabilities, y) == pytest.approx(
        -np.log(1e-3 * 0.92 * 0.65 * 0.61) / 4
    )
    # The top bin claims 0.96 and gets 0.5. The bin from 0.6 claims 0.63 and gets 1.
    assert protocol.calibration_error(probabilities, y) == pytest.approx((46 + 37) / 2)


def test_a_run_scores_what_others_would_on_the_exported_rows(project):
    put_table(project, DEVELOP)
    put_table(project, CONFIRM, shares=(0.5, 0.5))
    own = "sklearn.linear_model.LogisticRegression"
    ours = {"method": "logistic", "settings": {"c": 1}}  # the default of scikit-learn
    project.write(ours, own, datasets=[DEVELOP, CONFIRM], settings={"labels": 30})
    project.run_here("--only", "part=develop")
    rows = project.rows()
    assert [row["dataset"] for row in rows] == [DEVELOP] * 2
    project.write(ours, datasets=[DEVELOP], settings={"labels": 30})
    x, y, test_x, test_y = exported(project, rows[0])
    model = LogisticRegression().fit(x[y >= 0], y[y >= 0])
    expected = {
        "test_error": 100 * (1 - model.score(test_x, test_y)),
        "metric_balanced_error": 100
        * (1 - metrics.balanced_accuracy_score(test_y, model.predict(test_x))),
        "metric_log_loss": metrics.log_loss(test_y, model.predict_proba(test_x)),
    }
    for row in rows:
        assert {name: float(row[name]) for name in expected} == pytest.approx(expected, rel=1e-3)
        assert 0 < float(row["metric_calibration_error"]) < 50


def test_a_method_of_sugar_fit_is_trained_as_it_is_there(project):
    put_table(project, DEVELOP)
    entry = {"method": "embednn-o", "settings": {"epoch_steps": 5}}
    project.write(entry, datasets=[DEVELOP], settings={"labels": 30}, seeds=[3])
    project.run_here()
    [row] = project.rows()
    x, y, test_x, test_y = exported(project, row)
    settings = {"epoch_steps": 5, "scaling": "none"}
    model = EmbedNNClassifier(settings=settings, random_state=3).fit(x, y.astype(int))
    expected = metrics.log_loss(test_y, model.predict_proba(test_x))
    assert float(row["metric_log_loss"]) == pytest.approx(expected, rel=1e-3)


def test_every_method_survives_labels_of_one_class(project):
    put_table(project, DEVELOP, shares=(0.9, 0.1))
    methods = "svm-calibrated", "label-propagation", "sklearn.linear_model.LogisticRegression"
    project.write(*methods, datasets=[DEVELOP], settings={"labels": 1})
    project.run_here()
    [(error, loss)] = {(row["test_error"], row["metric_log_loss"]) for row in project.rows()}
    assert float(loss) == pytest.approx(float(error) / 100 * np.log(1000), rel=1e-3)


def test_labels_only_shares_no_stage_with_other_rows(project):
    settings = {"widths": 4, "pretrain_epochs": 1, "finetune_epochs": 1}
    project.write("ae", settings=settings, sweep={"labels": [10, 20], "labels_only": [False, True]})
    project.run_here()
    assert len({row["trial_id"] for row in project.rows()}) == 4
    assert len(project.stamps(".stages/*.npz")) == 3


def test_a_missing_table_names_its_command_and_an_own_table_hides_it(project):
    project.write("majority", datasets=["car"])
    assert "sugar fetch-data car" in project.run_here(status=1).stderr
    project.write("majority", datasets=["car"], data={"car": {"scikit_learn": "iris"}})
    project.run_here()
    assert [row["n_test"] for row in project.rows()] == ["30"]


def test_the_shipped_spec_has_every_table_at_every_count_that_it_has_rows_for(tmp_path):
    [experiment] = load_experiments(["tables"], "paper", [], [], tmp_path, tmp_path)
    planned = {(cell.dataset, cell.point["labels"]) for cell in experiment.cells}
    assert planned == {
        (name, labels)
        for name, table in TABLES.items()
        for labels in (20, 50, 200, 1000)
        if labels <= 0.7 * table.rows
    }
