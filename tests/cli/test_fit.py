import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sugar_cli import SugarClassifier
from sugar_cli.model.model_file import read_model
from sugar_cli.study.assess import assessment
from tests.study.tables import (
    QUICK,
    blobs,
    cells,
    changed,
    hidden_classes,
    refusal,
    some_pairs,
    succeed,
    table,
)

FIT = ("fit", "table.csv", "--label", "kind", "--id", "name", "-o", "model.sugar")
FIT_PAIRS = ("fit", "table.csv", "--pairs", "pairs.csv", "-o", "model.sugar")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # With under 20 labels there is no estimate, and so one training instead of six.
    table(labelled=18).to_csv("table.csv", index=False)


@pytest.fixture
def one_fold(monkeypatch):
    monkeypatch.setattr(assessment, "affordable_folds", lambda training: 1)


def write_pairs(pairs):
    lines = (f"{i + 1},{j + 1},{'similar' if alike else 'dissimilar'}\n" for i, j, alike in pairs)
    Path("pairs.csv").write_text("".join(lines))


@pytest.mark.filterwarnings("error")
def test_two_commands_give_predictions_and_an_estimate(sugar):
    table().to_csv("table.csv", index=False)
    fitted = succeed(*FIT, *QUICK)
    assert not fitted.stderr
    assert "Recall" not in fitted.stdout
    assert "for the 60 unlabelled rows, from 30 held-out labels" in fitted.stdout
    for name in "sugar-auto", "logistic regression", "random forest", "majority class":
        assert re.search(rf"{name} +[\d.]+% \(95% interval [\d.]+% to [\d.]+%\)", fitted.stdout)
    predicted = cells(sugar("predict", "model.sugar", "table.csv").stdout)
    assert np.mean(predicted.prediction == table(labelled=90).kind) > 0.95


def test_with_few_labels_it_trains_and_says_that_it_has_no_estimate():
    table(labelled=3).assign(constant=5).to_csv("table.csv", index=False)
    report = succeed(*FIT).stdout
    assert "No estimate" in report
    assert "interval" not in report
    predicted = cells(succeed("predict", "model.sugar", "table.csv").stdout)
    assert np.mean(predicted.prediction == table(labelled=90).kind) > 0.8


def test_the_seed_decides_the_bytes_of_the_model():
    def content(seed):
        succeed(*FIT, *QUICK, "--seed", seed)
        return Path("model.sugar").read_bytes()

    assert content(1) == content(1) != content(2)


def test_the_saved_model_is_the_one_that_python_trains_on_all_labels(one_fold):
    x, y = blobs()
    np.savez("table.npz", x=x, y=np.where(np.arange(90) < 30, y, np.nan))
    succeed("fit", "table.npz", "--label", "y", "--seed", 3, *QUICK, "-o", "model.sugar")
    y[30:] = -1
    python = SugarClassifier(pretrain_epochs=3, finetune_epochs=40, random_state=3).fit(x, y)
    saved = read_model(Path("model.sugar")).model
    assert np.array_equal(saved.probabilities(x), python.predict_proba(x))
    assert saved.settings == python.settings_


def test_settings_and_method_reach_the_model():
    succeed(*FIT, *QUICK, "--method", "sugar-dae", "--set", "widths=12,6", "--set", "l1=1e-4")
    settings = read_model(Path("model.sugar")).model.settings
    assert (settings["widths"], settings["l1"], settings["masking"]) == ([12, 6], 1e-4, 0.1)


def test_doubtful_classes_and_a_total_are_pointed_out():
    frame = table(labelled=9, classes=("ash", "Ash", "?"))
    pd.concat([frame, frame.sum(numeric_only=True).to_frame().T]).to_csv("table.csv", index=False)
    warnings = succeed(*FIT, *QUICK).stderr
    assert "'?' is taken as a class" in warnings
    assert "'Ash', 'ash' are taken as different classes" in warnings
    assert "line 92 is the sum of the rows above it" in warnings


def test_a_feature_that_counts_the_rows_is_pointed_out():
    table(labelled=9).assign(number=range(1, 91), entry=range(501, 591)).to_csv("table.csv")
    fitted = succeed(*FIT, *QUICK)
    assert "Left out:   'number' (it counts the rows)" in fitted.stdout
    assert "'entry' of table.csv counts the rows" in fitted.stderr


@pytest.mark.parametrize("similar_only", [False, True])
def test_pairs_alone_give_an_auc_beside_that_of_the_columns(similar_only, one_fold):
    x, y = hidden_classes()
    pd.DataFrame(x).add_prefix("c").to_csv("table.csv", index=False)
    pairs = some_pairs(y, 300)
    write_pairs(pairs[pairs[:, 2] == 1] if similar_only else pairs)
    fitted = succeed(*FIT_PAIRS, "--set", "pretrain_epochs=30")
    learned, columns = map(float, re.findall(r"(?:features|columns) +(0\.\d+)", fitted.stdout))
    assert learned > columns > 0.5
    assert ("stand in for dissimilar" in fitted.stdout) == similar_only
    assert not fitted.stderr
    assert "sugar encode model.sugar table.csv" in refusal("predict", "model.sugar", "table.csv")


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        (("--set", "widths=4"), "must be narrower than the number of features, 4"),
        (("--set", "epsilon=3.6e-7"), "hardly reach the features at epsilon=3.6e-07"),
        (("--set", "alpha=1"), "no effect"),
        (("--method", "dae"), "dae cannot use pairs"),
    ],
)
def test_it_warns_when_the_pairs_cannot_be_used(options, warning):
    table().drop(columns=["name", "kind"]).to_csv("table.csv", index=False)
    write_pairs(some_pairs(blobs()[1], 5))
    fitted = succeed(*FIT_PAIRS, "--set", "pretrain_epochs=3", *options)
    assert warning in fitted.stderr
    assert "No estimate of the AUC" in fitted.stdout


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (table(labelled=1), (), "has only one class, 'ash'"),
        (table(labelled=0), (), "is empty in every row"),
        (table(rows=0), (), "has no rows"),
        (table(rows=1001).assign(kind=range(1001)), (), "limit of 1,000 classes"),
        (table()[["name", "kind"]].assign(a=1), (), "nothing to learn"),
        (table(), ("--id", "kind"), "must be different columns"),
        (table(), ("--id", "prediction"), "Rename the id column"),
        (table(), ("--method", "magic"), "must be one of sugar-blend, sugar-plus"),
        (table(), ("--set", "width=3"), "Did you mean 'widths'?"),
        (table(), ("--set", "widths"), "is not KEY=VALUE"),
        (table(), ("--set", "masking=2"), "masking: should be less than 1, not 2"),
        (table(), ("--set", "scaling=log"), "scaling must be one of"),
        (table(), ("--set", "widths=20000,20000"), "limit of 50,000,000"),
        (table(), ("--set", "pretrain_rate=1e6"), "diverged"),
        (table(), ("-o", "table.csv"), "is also an input"),
        (table(), ("-o", "table.csv/model"), "not a folder"),
        (table(), ("-o", "model.csv"), "is named like a table"),
    ],
)
def test_a_failure_says_why_and_leaves_the_files_as_they_were(frame, options, message):
    frame.to_csv("table.csv", index=False)
    Path("model.sugar").touch()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in refusal(*changed(FIT, *options))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("method", ["embednn-o", "embednn-i", "embednn-a", "embednn-all", "nn"])
def test_embednn_fits_predicts_and_encodes(method):
    report = succeed(*FIT, "--method", method, "--set", "finetune_epochs=1").stdout
    assert ("pair_source=neighbours" in report) == (method != "nn")
    predicted = cells(succeed("predict", "model.sugar", "table.csv").stdout)
    assert np.mean(predicted.prediction == table(labelled=90).kind) > 0.9
    assert cells(succeed("encode", "model.sugar", "table.csv").stdout).shape == (90, 101)


def test_pairs_alone_guide_embednns_hidden_layer_but_not_its_output(one_fold):
    x, y = hidden_classes()
    pd.DataFrame(x).add_prefix("x").to_csv("table.csv", index=False)
    write_pairs(some_pairs(y, 200))
    report = succeed(*FIT_PAIRS, "--method", "embednn-i", "--set", "finetune_epochs=3").stdout
    features, columns = map(float, re.findall(r"0\.\d{3}|1\.000", report))
    assert features > columns + 0.15
    assert "Use embednn-i" in refusal(*FIT_PAIRS, "--method", "embednn-o")
