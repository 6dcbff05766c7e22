"""An output replaces an untouched earlier one of its kind, and nothing else."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from sugar_cli.study.predictions import predictions
from tests.study.tables import QUICK, refusal, succeed, table

FIT = "fit", "table.csv", "--label", "kind", "--id", "name", *QUICK
COMMANDS = {
    "predict": ("predict", "model.sugar", "table.csv"),
    "encode": ("encode", "model.sugar", "table.csv"),
    "suggest": ("suggest", "table.csv", "--drop", "kind", "--count", 3),
}
KEPT = "Choose another name"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("made"))
        frame = table(rows=30, labelled=18, classes=("=ash", "beech", "007"))
        frame.assign(**{"-note": "a\x07  b"}).to_csv("table.csv", index=False)
        succeed(*FIT, "-o", "model.sugar")
        for name, command in COMMANDS.items():
            succeed(*command, "-o", f"{name}.csv")
    return folder


@pytest.fixture(autouse=True)
def folder(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "copy"))


def assert_kept(command, name):
    before = Path(name).read_bytes()
    assert KEPT in refusal(*command, "-o", name)
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("ending", [".csv", ".tsv.gz", ".xlsx", ".parquet"])
@pytest.mark.parametrize("name", COMMANDS)
def test_an_output_replaces_its_own_kind_and_no_other(name, ending):
    succeed(*COMMANDS[name], "-o", f"out{ending}")
    first = Path(f"out{ending}").read_bytes()
    succeed(*COMMANDS[name], "-o", f"out{ending}")
    assert Path(f"out{ending}").read_bytes() == first
    for other in FIT, *(command for each, command in COMMANDS.items() if each != name):
        assert_kept(other, f"out{ending}")


@pytest.mark.parametrize("command", [FIT, *COMMANDS.values()], ids=["fit", *COMMANDS])
def test_a_labelled_table_and_a_file_that_cannot_be_read_are_kept(command):
    shutil.copy("table.csv", "labelled.csv")
    Path("damaged.xlsx").write_bytes(b"PK\x03\x04 and no more")
    for name in "labelled.csv", "damaged.xlsx":
        assert_kept(command, name)


@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("suggest", lambda sheet: sheet.assign(label=["", "chêne", ""])),
        ("suggest", lambda sheet: sheet.assign(mine="ash")),
        ("suggest", lambda sheet: sheet.assign(**{"": "ash"})),
        ("suggest", lambda sheet: sheet.assign(name="ash")),
        ("predict", lambda found: found.assign(prediction="beech")),
        ("predict", lambda found: found.assign(truth="beech")),
        ("predict", lambda found: found.assign(name="beech").rename(columns={"name": "truth"})),
        ("encode", lambda found: found.assign(truth=1)),
    ],
)
def test_an_output_that_someone_has_worked_on_is_kept(name, work):
    found = pd.read_csv(f"{name}.csv", dtype=str, keep_default_na=False)
    work(found).to_csv("work.csv", index=False, encoding="cp1252", sep=";")
    assert_kept(COMMANDS[name], "work.csv")


def test_a_second_sheet_of_a_workbook_is_kept():
    succeed(*COMMANDS["suggest"], "-o", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book.create_sheet()["A1"] = "ash"
    book.save("out.xlsx")
    assert_kept(COMMANDS["suggest"], "out.xlsx")


def test_a_file_that_is_filled_in_while_the_command_runs_is_kept(monkeypatch):
    def meanwhile(*arguments):
        yield from predictions(*arguments)
        Path("predict.csv").write_text("name,kind\nt1,ash\n")

    monkeypatch.setattr("sugar_cli.study.predictions.predictions", meanwhile)
    assert KEPT in refusal(*COMMANDS["predict"], "-o", "predict.csv")
    assert Path("predict.csv").read_text() == "name,kind\nt1,ash\n"


def test_a_model_replaces_a_model_and_a_report_a_report(monkeypatch):
    monkeypatch.setattr("sugar_cli.study.web.code_map.code_map", lambda *_: None)
    for _ in range(2):
        succeed(*FIT, "-o", "model.sugar", "--report", "report.html")
    Path("mine.html").write_text("<!DOCTYPE html><td>ash</td>")
    assert KEPT in refusal(*FIT, "-o", "model.sugar", "--report", "mine.html")
