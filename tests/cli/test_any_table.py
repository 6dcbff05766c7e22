"""Tables as they come train and predict with no preparation."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from sugar_cli import SugarClassifier
from sugar_cli.study.assess import folds
from tests.study.tables import cells, refusal, succeed, table
from tests.tables.samples import mixed

FIT = "fit", "table.csv", "--label", "kind", "-o", "model.sugar"
SMALL = "--set", "widths=32,16"
# For where only the reading matters.
BRIEF = *SMALL, "--set", "steps=10", "--set", "neighbours=0", "--method", "sugar-plus"
ROWS = 400


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(folds, "LEAST_TO_SCORE", 10**6)  # one training is enough here


def predicted(path="table.csv", *options):
    return cells(succeed("predict", "model.sugar", path, *options).stdout)


def error_from(frame, truth, labelled, *options):
    """The error on the rows that `fit` had no label for."""
    known = np.arange(len(frame)) < labelled
    frame.assign(kind=np.where(known, truth, "")).to_csv("table.csv", index=False)
    succeed(*FIT, *SMALL, *options)
    return np.mean(predicted().prediction[~known] != truth[~known])


@pytest.mark.parametrize("clue", ["season", "months", "word", "gap", "gap in categories"])
def test_a_class_is_learned_from_one_clue_among_columns_of_every_kind(clue):
    frame, chosen = mixed(ROWS), np.random.default_rng(1).random(ROWS) < 0.5
    if clue == "season":
        chosen = frame.joined.dt.month.between(4, 9).to_numpy()
    elif clue == "months":
        chosen = frame.joined.dt.month.isin([2, 3, 6, 8, 11, 12]).to_numpy()
    elif clue == "gap in categories":
        frame["city"] = frame.city.fillna("Rome").mask(chosen)
    elif clue == "word":
        frame.loc[chosen, "note"] += " Refund!"
    else:
        frame["mass"] = frame.mass.fillna(1500).mask(chosen)
    assert error_from(frame, np.where(chosen, "yes", "no"), 100) < 0.08


def test_a_skewed_amount_beside_flags_is_learned():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(2, size=(1000, 3)), columns=list("abc"))
    frame["amount"] = random.lognormal(0, 1.5, 1000)
    assert error_from(frame, np.where(frame.amount > 2, "hi", "lo"), 100) < 0.08


def test_one_wild_row_is_named_and_does_no_harm():
    x, y = load_iris(return_X_y=True)
    order = np.random.default_rng(0).permutation(150)
    frame, truth = pd.DataFrame(x[order], columns=list("abcd")), y[order].astype(str)
    clean = error_from(frame, truth, 30)
    with Path("table.csv").open("a") as file:
        file.write("-999,-999,-999,-999,\n")
    assert "line 152: -999 lies far from all other values" in succeed(*FIT, *SMALL).stderr
    assert np.mean(predicted().prediction[30:150] != truth[30:]) <= clean + 0.02


def test_fit_says_how_it_read_the_table():
    frame = mixed().assign(kind=["a", "b", ""] * 20, row=range(60), void="", zone=[1, 2] * 30)
    frame.to_csv("table.csv", index=False, sep=";", decimal=",", date_format="%d/%m/%Y")
    fitted = succeed(
        *FIT, *BRIEF, "--categorical", "zone", "--drop", "Visits", "--encoder", "words"
    )
    assert not fitted.stderr
    assert fitted.stdout.splitlines()[:9] == [
        "Data: 60 rows of 6 features; 40 labelled, in 2 classes.",
        "  Numbers:    'mass'",
        "  Booleans:   'member'",
        "  Categories: 'city' (3 values), 'zone' (2 values)",
        "  Dates:      'joined' (day first)",
        "  Free text:  'note' (as words alone)",
        "  Missing:    6 in 'mass', 6 in 'member', 6 in 'city'",
        "  Left out:   'row' (it counts the rows), 'void' (it is empty), 'visits' (you dropped it)",
        "  Scaling:    numbers by median and interquartile range",
    ]
    assert not succeed("predict", "model.sugar", "table.csv").stderr


def test_a_long_name_is_cut_inside_its_quotes():
    table().rename(columns={"mass": "m" * 80}).to_csv("table.csv", index=False)
    assert f"'width', '{'m' * 57}...'," in " ".join(succeed(*FIT, *BRIEF).stdout.split())


def test_what_get_dummies_writes_is_read_as_flags():
    frame = table().drop(columns="name").assign(site=["north", "south"] * 45)
    pd.get_dummies(frame, columns=["site"]).to_csv("table.csv", index=False)
    assert "Booleans:   'site_north', 'site_south'" in succeed(*FIT, *BRIEF).stdout


def test_the_saved_model_predicts_as_the_estimator_does_from_any_format():
    frame, labels = mixed(), ["a", "b", None] * 20
    frame.assign(kind=labels).to_csv("table.csv", index=False)
    succeed(*FIT, *SMALL, "--set", "steps=10")
    python = SugarClassifier(widths=(32, 16), settings={"steps": 10}).fit(frame, labels)
    with pd.ExcelWriter("new.xlsx") as book:
        frame[:3].to_excel(book, sheet_name="old", index=False)
        frame.to_excel(book, sheet_name="new", index=False)
    found = predicted("new.xlsx", "--sheet", "new").iloc[:, 1:].astype(float)
    np.testing.assert_allclose(found, python.predict_proba(frame), rtol=1e-6)


@pytest.mark.parametrize("command", ["predict", "encode"])
def test_new_categories_and_gaps_give_one_warning(command):
    frame = mixed().dropna()
    frame.assign(kind=np.arange(len(frame)) % 2).to_csv("table.csv", index=False)
    succeed(*FIT, *BRIEF)
    mixed().replace("Rome", "Lima").to_csv("new.csv", index=False)
    result = succeed(command, "model.sugar", "new.csv")
    assert len(cells(result.stdout)) == 60
    [warning] = result.stderr.splitlines()
    assert "'lima' in 'city'" in warning
    assert "missing in 'mass', 'visits', 'member', 'city'" in warning


@pytest.mark.parametrize(("typed", "mark"), [("NA", "NA"), ("-1", "-1"), ("-1.0", "-1")])
def test_a_mark_for_no_label_is_a_class_until_the_option_names_it(typed, mark):
    table(labelled=15).drop(columns="name").replace("", typed).to_csv("table.csv", index=False)
    assert f"add --unlabelled {typed}." in succeed(*FIT, *BRIEF).stderr
    fitted = succeed(*FIT, *BRIEF, "--unlabelled", mark, "--unlabelled", "?")
    assert "15 labelled, in 3 classes" in fitted.stdout
    assert not fitted.stderr


@pytest.mark.parametrize("label", [np.linspace(0, 9, 90).round(2), np.arange(90) // 2 * 1000])
def test_a_label_that_is_a_measurement_is_refused(label):
    table().assign(kind=label).to_csv("table.csv", index=False)
    assert "looks like a continuous measurement" in refusal(*FIT, *BRIEF)


@pytest.mark.parametrize("summary", ["sum", "mean"])
@pytest.mark.parametrize("first", [True, False])
def test_a_row_that_sums_up_the_others_is_pointed_out_whatever_it_is_called(summary, first):
    frame = table()
    row = frame.select_dtypes("number").agg([summary]).round(6).assign(name="All trees")
    pd.concat([row, frame] if first else [frame, row]).to_csv("table.csv", index=False)
    [warning] = succeed(*FIT, *BRIEF).stderr.splitlines()
    assert f"line {2 if first else 92} is the {summary} of the rows" in warning


def test_a_typo_is_an_error_that_names_the_ways_out():
    frame = table().astype({"mass": object})
    frame.loc[40, "mass"] = "1O5"
    frame.to_csv("table.csv", index=False)
    message = refusal(*FIT)
    assert "line 42, column 'mass': '1O5' is not a number" in message
    assert "--categorical" in message
