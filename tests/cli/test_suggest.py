"""`sugar suggest`, and its sheets going back with --answers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sugar_cli import Study, SugarClassifier
from sugar_cli.methods.committee import forest
from tests.study.tables import FEATURES, cells, refusal, succeed, table

SUGGEST = "suggest", "table.csv", "--label", "kind"
TRUTH = table(labelled=90).kind
BRIEF = {"method": "nnet", "widths": 8, "finetune_epochs": 30}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(forest, "TREES", 2)
    table(labelled=0).drop(columns="kind").to_csv("table.csv", index=False)


def labels_with(*answers, **options):
    study = Study("table.csv", "kind", answers=answers, warn=print, **options)
    return {row: label for row, label in enumerate(study._data.labels.cells) if label}


def test_two_rounds_lead_from_no_labels_to_a_model_and_leave_the_table_alone():
    before, answers = Path("table.csv").read_bytes(), []
    for name in "first.csv", "second.csv":
        sheet = cells(succeed(*SUGGEST, "--count", 6, *answers).stdout)
        assert list(sheet) == ["row", "kind", "sheet_key", "name", *FEATURES]
        assert list(sheet.name) == [f"t{int(row) - 1}" for row in sheet.row]
        assert set(sheet.kind) == {""}
        sheet.assign(kind=TRUTH[sheet.row.astype(int) - 1].to_numpy()).to_csv(name, index=False)
        answers += ["--answers", name]
    first, second = (pd.read_csv(name) for name in ("first.csv", "second.csv"))
    assert [key[2] for key in first.sheet_key] == list("crcrcr")
    assert first.kind.nunique() == 3
    assert not set(first.row) & set(second.row)
    succeed("fit", *SUGGEST[1:], *answers, "-o", "m")
    assert np.mean(cells(succeed("predict", "m", "table.csv").stdout).prediction == TRUTH) > 0.95
    assert Path("table.csv").read_bytes() == before


@pytest.mark.parametrize("seen", [1, 2])
def test_a_class_with_no_label_comes_first(seen):
    y = TRUTH.where((TRUTH.index < 30) & (TRUTH.index % 3 < seen))
    classifier = SugarClassifier(**BRIEF)
    rows = classifier.suggest(table()[FEATURES], y, count=1)
    assert rows[0] % 3 >= seen
    assert y[rows].isna().all()
    assert not hasattr(classifier, "n_features_in_")


def test_near_copies_are_not_chosen_and_text_stays_text():
    near = np.repeat([0, 5, 10], 10) + np.arange(30) * 1e-5
    pd.DataFrame({"row": near, "@note": "=1+1", "size": near**2}).to_csv("table.csv", index=False)
    result = succeed("suggest", "table.csv", "--drop", "@note")
    sheet = cells(result.stdout)
    assert list(sheet) == ["row", "label", "sheet_key", "row (table)", "'@note", "size"]
    assert sheet.row.nunique() == 20
    assert sheet.sheet_key.str.startswith("k1r").all()  # ten random rows cover the three groups
    assert set(sheet["'@note"]) == {"'=1+1"}


def test_recheck_finds_wrong_labels_and_its_sheet_corrects_them():
    frame = table(labelled=45)
    frame.loc[[4, 20], "kind"] = "ash"
    frame.to_csv("table.csv", index=False)
    sheet = cells(succeed(*SUGGEST, "--id", "name", "--recheck", "--count", 2).stdout)
    found = set(zip(sheet.name, sheet.kind, sheet.likelier, strict=True))
    assert found == {("t4", "ash", "beech"), ("t20", "ash", "cedar")}
    sheet.assign(kind=sheet.likelier).to_csv("fixed.csv", index=False)
    assert labels_with("fixed.csv", id="name") == TRUTH[:45].to_dict()
    suspects = SugarClassifier(**BRIEF).recheck(frame[FEATURES], frame.kind, count=2)
    assert dict(zip(suspects.row, suspects.likelier, strict=True)) == {4: "beech", 20: "cedar"}


@pytest.mark.parametrize(
    "line",
    [
        '"1,200",7,"1,200.50","2,400",12%',
        "1.200;7;1.200,50;2.400;0,12",
        "1 200;7;1 200,5;2 400;1,2E-01",
    ],
)
def test_numbers_may_come_back_in_any_format(line):
    rows = np.arange(1300)
    frame = pd.DataFrame({"price": rows + 0.5, "count": 2 * rows, "share": rows / 1e4})
    frame.assign(kind=pd.Series(["07"])).to_csv("table.csv", index=False)
    mark = ";" if ";" in line else ","
    header = mark.join(["row", "kind", *frame])
    Path("a.csv").write_text(f"{header}\n{line}\n")
    assert labels_with("a.csv") == {0: "07", 1200: "07"}
    Path("a.csv").write_text("row from 1;kind\n1,000;7\n")  # row 1, or row 1000
    assert "there is no row '1,000'" in refusal(*SUGGEST, "--answers", "a.csv")


def test_a_sheet_may_come_back_as_a_spreadsheet_saves_it():
    table(labelled=2).assign(name=[f"{row:03}" for row in range(90)]).to_csv(
        "table.csv", index=False
    )
    Path("a.csv").write_text(
        "Round one\n\nKind;Name\nAsh;3\n;4\n\nbeech;7\n'=x;8\n?;0\n", "utf-8-sig"
    )
    pd.DataFrame({"name": [7], "kind": ["cedar"]}).to_excel("b.xlsx", index=False)
    found = labels_with("a.csv", "b.xlsx", id="name", unlabelled=["?"])
    assert found == {1: "beech", 3: "ash", 7: "cedar", 8: "=x"}


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        ("row from 0,kind\n90,ash\n", (), "a.csv, line 2: there is no row '90'"),
        ("row from 1,kind\n1,ash\n1,elm\n", (), "line 3 labels the same row as line 2"),
        ("row,kind,length,age\n1,ash,500,-3\n", (), "line 2: its row has changed or gone"),
        ("row,kind\n1,ash\n", (), "Rename that column 'row from 1' or 'row from 0'"),
        ("who,kind\n1,ash\n", ("--id", "name"), "a.csv has no column 'sheet_key', 'name'"),
        ("name,kind\nt90,ash\n", ("--id", "name"), "line 2: there is no name 't90'"),
        ("sheet_key,kind\nk1c-5,ash\n", (), "line 2: the key 'k1c-5' has been changed"),
        ("sheet_key,kind\nk2c-5,ash\n", (), "a newer release"),
        ("name,sort\nt1,ash\n", (), "a.csv has no column 'kind'"),
        ("row,kind\n0,ash\n", ("-o", "a.csv"), "also an input"),
        ("row,kind\n0,ash\n", ("--recheck",), "needs 20 labelled rows"),
        ("row,kind\n" + "".join(f"{r},ash\n" for r in range(90)), (), "Every row has a label"),
    ],
    ids=range(12),
)
def test_a_mistake_is_named(sheet, options, message):
    Path("a.csv").write_text(sheet)
    assert message in refusal(*SUGGEST, "--answers", "a.csv", *options)
    assert Path("a.csv").read_text() == sheet
