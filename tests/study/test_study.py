"""`Study`, and that the command and the estimators agree with it."""

import doctest
import json
import re
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sugar_cli import Study, SugarClassifier, load
from sugar_cli.core.errors import SugarError
from sugar_cli.methods.committee import forest
from tests.study.nearest import nearest  # noqa: F401
from tests.study.tables import FEATURES, blobs, cells, some_pairs, succeed, table

TRUTH = table(labelled=90).set_index("name").kind


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(forest, "TREES", 2)
    table().to_csv("table.csv", index=False)


def quick(data="table.csv", label="kind", **options):
    return Study(data, label, **{"method": "nearest", "jobs": 1} | options)


def test_the_command_a_study_and_an_estimator_give_one_model_and_one_summary():
    frame = table(labelled=40).assign(town=["ayr", "bath"] * 43 + ["ely"] * 3 + ["rye"])
    frame.loc[:39, "kind"] = np.random.default_rng(0).choice(["ash", "ash", "elm"], 40)
    frame.to_csv("table.csv", index=False)
    options = "--label", "kind", "--id", "name", "--seed", 3, "--set", "steps=10", "--jobs", 1
    printed = succeed("fit", "table.csv", *options, "-o", "command.sugar")
    assert "'town' (4 values, of which 2 too rare to learn)" in printed.stdout

    asked = {"id": "name", "seed": 3, "settings": {"steps": 10}, "jobs": 1}
    Study("table.csv", "kind", **asked).save("file.sugar")
    assert Path("file.sugar").read_bytes() == Path("command.sugar").read_bytes()
    study = Study(frame, "kind", **asked)
    summary = study.assess()
    assert str(summary) + "\n" == printed.output.replace("Wrote command.sugar.\n", "")
    assert [caution.kind for caution in summary.cautions] == ["no_better"]
    assert summary.error.low < summary.cautions[0].facts["mistakes"] / 40 < summary.error.high
    assert json.loads(json.dumps(asdict(summary)))["table"]["labels"].keys() == {"ash", "elm"}

    x, estimator = (
        frame[[*FEATURES, "town"]],
        SugarClassifier(settings={"steps": 10}, random_state=3),
    )
    assert estimator.assess(x, frame.kind) == summary
    assert not hasattr(estimator, "n_features_in_")
    with pytest.warns(UserWarning, match="too rare"):
        found = (
            estimator.fit(x, frame.kind).predict_proba(x),
            load("file.sugar").predict_proba(frame),
        )
    for each in found:
        np.testing.assert_array_equal(each, study.predict().iloc[:, 1:])


def test_sheets_in_files_and_in_frames_and_a_mapping_give_the_same_labels():
    blank = table().drop(columns="kind")
    blank.to_csv("table.csv", index=False)
    with pytest.warns(UserWarning, match="no column 'kind', so no row has a label"):
        studies = [quick(data, id="name") for data in ("table.csv", blank, blank.set_index("name"))]
    sheet = studies[0].suggest(6, "sheet.csv")
    printed = succeed("suggest", "table.csv", "--label", "kind", "--id", "name", "--count", 6)
    assert Path("sheet.csv").read_text("utf-8-sig") == printed.stdout
    for study in studies[1:]:
        pd.testing.assert_frame_equal(study.suggest(6), sheet, check_index_type=False)
    sheet["kind"] = TRUTH
    sheet.to_csv("filled.csv")
    for study, answers in zip(studies, (sheet[::-1], "filled.csv", dict(sheet.kind)), strict=True):
        labels = study.answer(answers).labels
        assert dict(labels.label) == dict(TRUTH[sheet.index])
        assert set(labels.origin) == {"chosen", "random"}
        assert list(study.predict().prediction) == list(TRUTH)


def test_rows_go_by_the_index_and_a_correction_keeps_the_origin_and_drops_the_model():
    study = quick(table(labelled=6).drop(columns="name").set_axis(range(100, 190)))
    assert set(study.predict().prediction) == {"ash", "beech", "cedar"}
    sheet = study.suggest(2).assign(kind=["Ash", None])
    sheet["sheet_key"] = sheet.sheet_key.str.replace("k1c", "k1r")
    study.answer(sheet).answer({102: "elm", 105: "elm", 100: None})
    assert study.labels.loc[[100, 102, sheet.index[0]]].to_numpy().tolist() == [
        ["ash", "table"],
        ["elm", "table"],
        ["ash", "random"],
    ]
    assert study.predict().prediction[108] == "elm"
    with pytest.raises(SugarError, match=r"no row 7\. The first rows are called 100, 101, 102"):
        study.answer({150: "ash", 7: "ash"})
    assert repr(study) == "<Study of 90 rows: 7 labelled, in 3 classes>"


def test_a_wrong_label_is_found_and_corrected_in_its_own_type():
    x, y = blobs()
    study = quick(x, None, labels=[2, *y[1:30], *[-1] * 60], unlabelled=-1)
    sheet = study.recheck(1)
    assert sheet[["label", "likelier"]].to_dict("index") == {0: {"label": 2, "likelier": 0}}
    study.answer(sheet.assign(label=sheet.likelier)).save("m")
    assert study.labels.label[0] == 0
    assert load("m").predict(x).tolist() == study.predict(x).prediction.tolist() == y.tolist()


def test_new_rows_are_predicted_as_by_the_command():
    study = quick(id="name", drop="age")
    study.save("m")
    (new := table(seed=1).iloc[::-1, ::-1]).to_csv("new.csv", index=False)
    written = cells(succeed("predict", "m", "new.csv").stdout).set_index("name")
    for found in study.predict(new), study.predict("new.csv"):
        assert found.prediction.to_dict() == written.prediction.to_dict()
        np.testing.assert_allclose(found.iloc[:, 1:], written.iloc[:, 1:].astype(float), 1e-6)


def test_pairs_alone_give_features_and_an_auc():
    x, y = blobs()
    study = Study(x, pairs=some_pairs(y, 60), settings={"steps": 10, "widths": 16}, jobs=1)
    assert (study.assess().auc.pairs, study.assess().error) == (60, None)
    assert study.encode().shape == (90, 16)
    with pytest.raises(SugarError, match="no classes to predict"):
        study.predict()


def test_a_warning_is_given_once_and_ends_with_its_cause():
    told = []
    study = quick(id="name", answers=[{"t30": "ahs"}], warn=told.append)
    study.suggest(1)
    [warning] = study.assess().warnings
    assert (warning.kind, [str(warning)]) == ("labels", told)
    assert study.answer({"t30": "ash"}).assess().warnings == []


def test_suggest_takes_two_unicode_forms_of_one_name_for_one_class():
    table(labelled=2, classes=("caf\u00e9", "cafe\u0301")).to_csv("table.csv", index=False)
    assert len(cells(succeed("suggest", "table.csv", "--label", "kind").stdout)) == 20


def test_the_report_is_written_and_nothing_else_is_replaced(monkeypatch):
    monkeypatch.setattr("sugar_cli.study.web.code_map.code_map", lambda *_: None)
    study = quick(table())
    study.report("report.html")
    assert "<title>A model of your table</title>" in Path("report.html").read_text("utf-8")
    suggest = partial(study.suggest, 1)
    for write, name in (study.report, "a.html"), (study.save, "a.sugar"), (suggest, "a.csv"):
        Path(name).write_text("mine")
        with pytest.raises(SugarError, match="could lose someone's work"):
            write(name)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: quick(np.ones(5)), "a dense matrix"),
        (lambda: quick(*blobs()), "labels themselves as `labels`"),
        (lambda: quick(table(), labels=TRUTH), "given twice"),
        (lambda: quick(blobs()[0], labels=[1, 2]), "2 labels for the 90 rows"),
        (lambda: quick(table(), "knd", require_label=True), "no column 'knd'"),
        (lambda: quick(table(), drop="kind"), "only one of the label"),
        (lambda: quick(seed=-1), "seed must be a whole number"),
        (lambda: quick().answer(["ash"]), "must be a sheet"),
        (lambda: quick(table().set_axis([0] * 90)).answer({0: "ash"}), "Several rows"),
        (lambda: quick(pairs=[(0, 1, "no")]).fit(), "True or False"),
    ],
)
def test_bad_input_is_refused(act, message):
    with pytest.raises(SugarError, match=message):
        act()


def test_a_column_called_row_beside_an_id_is_not_taken_for_row_numbers():
    study = quick(table().assign(row=np.arange(90) % 7), id="name")
    assert len(study.answer(study.suggest(3).assign(kind="ash")).labels) == 33


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(UserWarning, match="no column 'knd'") as given:
        quick(label="knd")
    assert given[0].filename == __file__


def test_no_sheet_is_made_from_a_file_that_has_changed():
    study = quick()
    table()[::-2].to_csv("table.csv", index=False)
    with pytest.raises(SugarError, match="has changed since it was read"):
        study.suggest()


def test_the_docstring_runs():
    example = doctest.DocTestParser().get_doctest(Study.__doc__, {}, "example", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, 7)


def test_the_manual_runs_and_its_models_are_right():
    page, names = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8"), {}
    names["ask"], few_steps = TRUTH.get, "settings={'steps': 50}"
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        block = block.replace("SugarClassifier()", f"SugarClassifier({few_steps})")
        exec(block.replace('id="name"', f'id="name", jobs=1, {few_steps}'), names)
    assert names["summary"].error.rows == 34
    assert list(names["predictions"].prediction) == list(names["classes"]) == list(TRUTH)
    for model in "model", "search", "pipeline":
        assert names[model].score(names["X"], TRUTH) > 0.9


def test_classes_that_sort_otherwise_as_text_give_one_model_by_each_route():
    x, y = blobs()
    y = np.where(np.arange(len(y)) < 30, np.array([2, 10, 33])[y], None)
    asked = {"method": "sugar-plus", "settings": {"steps": 10, "widths": 16}}
    study, estimator = Study(x, labels=y, jobs=1, **asked), SugarClassifier(**asked).fit(x, y)
    study.save("model.sugar")
    predicted = study.predict()
    assert list(predicted.columns[1:]) == ["probability_10", "probability_2", "probability_33"]
    for each in estimator, load("model.sugar"):
        assert each.classes_.tolist() == [2, 10, 33]
        assert each.predict(x).tolist() == predicted.prediction.tolist()
        np.testing.assert_array_equal(each.predict_proba(x), predicted.iloc[:, [2, 1, 3]])


def test_labels_that_name_their_rows_in_another_order_are_refused():
    frame = table(labelled=90)
    x, shuffled = frame[FEATURES], frame.kind[::-1]
    for labels in shuffled, shuffled.to_dict():
        with pytest.raises(SugarError, match="give them as `answers`"):
            Study(x, labels=labels)
    assert Study(x, answers=shuffled).labels.label.tolist() == frame.kind.tolist()
    assert Study(x[::-1], labels=shuffled).labels.label.tolist() == shuffled.tolist()


def test_a_label_that_was_put_in_the_table_later_is_not_overruled_in_silence():
    frame, warnings = table(), []
    sheet = quick(frame).suggest(3).assign(kind="ash")
    frame.loc[sheet.index, "kind"] = ["ash", "beech", "cedar"]
    study = quick(frame, answers=sheet, warn=warnings.append).fit()
    [warning] = warnings
    assert "overrules it with 'ash'. The same goes for 1 more" in warning
    assert set(study.labels.label[sheet.index]) == {"ash"}

    frame.loc[sheet.index, "kind"], frame.loc[0, "kind"] = "ash", "beech"
    corrections = quick(frame).recheck(5).assign(kind="cedar")
    quick(frame, answers=[sheet, corrections], warn=pytest.fail).fit()


def test_listed_classes_do_not_turn_a_column_of_labels_into_a_feature():
    classes = sorted(set(TRUTH))
    with pytest.raises(SugarError, match=r"'kind' of table.csv has the listed classes"):
        Study("table.csv", classes=classes)
    assert Study("table.csv", classes=classes, drop="kind").labels.empty
    assert not Study("table.csv", "kind", classes=classes).labels.empty
