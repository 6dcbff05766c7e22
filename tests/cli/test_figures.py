"""The figures of `sugar fit --json` for tables with groups or an order, and `predict --accept`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sugar_cli import Study, SugarClassifier, load
from sugar_cli.core.errors import SugarError
from sugar_cli.model.training import Training
from sugar_cli.study.assess.folds import plan_folds
from tests.study.nearest import nearest  # noqa: F401
from tests.study.tables import refusal, succeed, table

FIT = "fit", "t.csv", "--label", "kind", "--method", "nearest", "-o", "m.sugar"
PREDICT = "predict", "m.sugar", "t.csv"
NOT_COPIES = "new rows like the labelled ones, but not their copies"


def figures(frame, *options):
    frame.to_csv("t.csv", index=False)
    succeed(*FIT, "--json", "fit.json", *options)
    return json.loads(Path("fit.json").read_text())


def clusters(count, size, spread, labelled):
    """Their classes are coin flips, which enough columns let the nearest mean learn by heart."""
    random, cluster = np.random.default_rng(0), np.arange(count * size) // size
    x = random.normal(size=(count, 100))[cluster] + random.normal(0, spread, (len(cluster), 100))
    kinds = np.where(cluster < labelled, random.choice(["a", "b"], count)[cluster], "")
    return pd.DataFrame(x.round(2)).add_prefix("x").assign(kind=kinds), cluster


def folds_of(frame, **options):
    study = Study(frame, "kind", method="nearest", **options)
    examples = study._data.examples()
    return plan_folds(Training(examples, study._choices(True)), study._data.structure)


@pytest.mark.parametrize(
    ("shape", "options", "together", "rows"),
    [
        ((30, 4, 0, 30), ("--drop", "patient"), "copies", NOT_COPIES),
        ((30, 4, 0.1, 30), ("--id", "patient"), "groups", "rows with a new 'patient'"),
        ((60, 4, 0.1, 30), ("--group", "patient"), "groups", "rows with a new 'patient'"),
        ((60, 4, 0.1, 30), ("--drop", "patient"), "neighbours", "the 120 unlabelled rows"),
    ],
)
def test_rows_that_belong_together_are_held_out_together(shape, options, together, rows):
    frame, cluster = clusters(*shape)
    found = figures(frame.assign(patient=[f"P{each}" for each in cluster]), *options)
    assert found["error"]["low"] < 50 < found["error"]["high"]
    assert found["error"]["estimate"] > 25
    assert (found["error_for"]["together"], found["error_for"]["text"]) == ([together], rows)
    assert found["accepted"]["share"] == 0
    assert not succeed(*PREDICT).stderr


def test_random_labels_of_groups_and_tables_of_few_distinct_rows_get_plain_folds():
    frame, _ = clusters(40, 5, 0.1, 40)
    frame.loc[np.random.default_rng(0).random(200) < 0.6, "kind"] = ""
    flags = pd.DataFrame({"a": np.arange(200) % 2, "b": np.arange(200) % 3, "kind": frame.kind})
    assert folds_of(frame).together == folds_of(flags).together == ()


@pytest.mark.parametrize("group", [None, "site"])
def test_with_time_no_fold_learns_from_its_own_day_a_later_one_or_its_groups(group):
    days = np.random.default_rng(0).permutation(90) // 2
    frame = table(labelled=90).assign(site=np.arange(90) % 10)
    frame["day"] = (pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")).strftime("%d/%m/%Y")
    folds = folds_of(frame, id="name", time="day", group=group).each
    assert sorted(np.concatenate([fold.rows for fold in folds])) == list(np.flatnonzero(days >= 22))
    for fold in folds:
        learned = np.delete(np.arange(90), fold.hidden)
        assert days[learned].max() < days[fold.rows].min()
        assert not (group and set(frame.site[learned]) & set(frame.site[fold.rows]))


def test_a_change_over_time_shows_in_the_error_and_the_recall():
    frame = table(labelled=90).assign(week=np.arange(90))
    frame.loc[60:, "kind"] = frame.kind[60:].replace({"ash": "beech", "beech": "ash"})
    found = figures(frame, "--id", "name", "--time", "week", "--drop", "week")
    assert found["error_for"]["text"] == "rows that come later by 'week'"
    assert found["error"]["estimate"] == pytest.approx(100 * 20 / 45, abs=3)
    assert found["recall"]["ash"]["estimate"] == pytest.approx(100 / 3, abs=7)
    assert found["shares"]["ash"] == dict.fromkeys(["estimate", "low", "high"], 33.3333)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--group", "nowhere"), "has no column 'nowhere'"),
        (("--group", "Kind"), "is the label"),
        (("--time", "name"), "needs a column of dates or numbers"),
        (("--json", "notes.json"), "is not a file from `sugar fit --json`"),
    ],
)
def test_a_wrong_column_or_file_is_refused(options, message):
    table().to_csv("t.csv", index=False)
    Path("notes.json").write_text('{"error": 1}')
    assert message in refusal(*FIT, *options)


def test_with_too_few_labels_or_groups_there_are_no_figures():
    assert figures(table(labelled=12))["error"] is None
    assert "About 30 more random labels" in succeed(*PREDICT, "--accept", "0.95").stderr
    assert figures(table().assign(site=np.arange(90) // 30), "--group", "site")["shares"] == {}
    table().assign(site="").to_csv("t.csv", index=False)
    assert "two groups or more" in refusal(*FIT, "--group", "site")


def overlapping():
    random = np.random.default_rng(0)
    y = random.integers(2, size=900)
    frame = pd.DataFrame(random.normal(size=(900, 2)) + 1.5 * y[:, None], columns=["a", "b"])
    return frame.assign(kind=np.where(np.arange(900) < 400, y.astype(str), "")), y


def test_the_command_a_study_and_a_loaded_model_accept_the_same_rows():
    frame, y = overlapping()
    found = figures(frame)
    succeed(*PREDICT, "--accept", "0.9", "-o", "p.csv")
    marks = pd.read_csv("p.csv")
    assert list(marks) == ["prediction", "accepted", "probability_0", "probability_1"]
    assert 0.3 < marks.accepted.mean() < 1
    assert (marks.prediction == y)[400:][marks.accepted[400:]].mean() >= 0.9
    study, loaded = Study("t.csv", "kind", method="nearest"), load("m.sugar")
    assert study.predict(accept=0.9).accepted.equals(marks.accepted)
    assert json.loads(study.assess().to_json()) == found
    loaded.save("again.sugar")
    assert load("again.sugar").accepted(frame, 0.9).tolist() == marks.accepted.tolist()
    with pytest.warns(UserWarning, match="No prediction can be accepted"):
        assert not loaded.accepted(frame, 0.999).any()
    assert "such as 0.95, not 95" in refusal(*PREDICT, "--accept", "95")


@pytest.mark.parametrize("name", ["p.csv", "p.xlsx", "p.parquet"])
def test_accepted_rows_are_replaced_only_while_nobody_has_changed_them(name):
    figures(overlapping()[0])
    for accuracy in "0.8", "0.9":
        succeed(*PREDICT, "--accept", accuracy, "-o", name)
    if name == "p.csv":
        Path(name).write_text(Path(name).read_text().replace("false", "true", 3))
        assert "could lose someone's work" in refusal(*PREDICT, "-o", name)


def test_a_model_that_was_never_assessed_says_how_to_get_thresholds():
    frame = table(labelled=90).drop(columns="name")
    frame.to_csv("t.csv", index=False)
    model = SugarClassifier(method="nearest").fit(frame.drop(columns="kind"), frame.kind)
    model.save("m.sugar")
    assert "Train it again with `sugar fit`" in refusal(*PREDICT, "--accept", "0.95")
    with pytest.raises(SugarError, match="without the thresholds"):
        model.accepted(frame.drop(columns="kind"))
