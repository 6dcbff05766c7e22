"""One table with every kind of column gives the same values in every format."""

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files import source
from sugar_cli.tables.reader import Options, read_table
from tests.tables.samples import KINDS, assert_same, mixed, streamed

TABLE = mixed().assign(kind=pd.array([1, 2, None] * 20, "Int64"))


def csv(**options):
    return lambda path: TABLE.to_csv(path, index=False, **options)


def workbook_with_a_title_and_a_total(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About this file": ["Made in May"]}).to_excel(book, sheet_name="Notes")
        TABLE.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["B1"] = "Our customers"
        book.sheets["Data"].append(["Total", TABLE.mass.sum(), int(TABLE.visits.sum())])


def arff(path):
    kinds = "real", "integer", "{True,False}", "{Oslo,'São Paulo',Rome}", "date", "string", "{1,2}"
    header = [f"@ATTRIBUTE '{name}' {kind}" for name, kind in zip(TABLE, kinds, strict=True)]
    cells = TABLE.astype(object).map(lambda cell: "?" if pd.isna(cell) else f"'{cell}'")
    rows = map(", ".join, cells.to_numpy())
    path.write_text("\n".join(["% Made up", "@relation t", *header, "@data", "%", *rows]), "utf-8")


SAVED = {
    "t.tsv": csv(sep="\t", na_rep=""),
    "t.csv.gz": csv(),
    "german.csv": csv(sep=";", decimal=",", date_format="%d.%m.%Y"),
    "american.csv": csv(date_format="%m/%d/%y", encoding="utf-8-sig", lineterminator="\r\n"),
    "named months.csv": csv(date_format="%A, %B %d, %Y"),
    "oracle.csv": csv(date_format="%d-%b-%y", quoting=1),
    "t.xlsx": lambda path: TABLE.to_excel(path, index=False),
    "report.xlsx": workbook_with_a_title_and_a_total,
    "t.parquet": lambda path: TABLE.astype({"city": "category"})[::-1][::-1].to_parquet(path),
    "index.parquet": lambda path: TABLE.set_axis(np.arange(60) ** 2).to_parquet(path),
    "polars.parquet": lambda path: (
        pl.from_pandas(TABLE).cast({"joined": pl.Date}).write_parquet(path)
    ),
    "t.parquet.gzip": lambda path: TABLE.to_parquet(path, compression="gzip"),
    "t.arff": arff,
}


@pytest.fixture
def clean(tmp_path):
    csv()(tmp_path / "clean.csv")
    return read_table(tmp_path / "clean.csv", label="kind")


def test_each_column_gets_its_kind_and_its_values(clean):
    assert {column.name: column.kind for column in clean.x.columns} == KINDS
    seconds = (TABLE.joined - pd.Timestamp("1970")).dt.total_seconds()
    expected = TABLE[["mass", "visits", "member"]].astype(float).assign(joined=seconds)
    np.testing.assert_array_equal(clean.x.numbers, expected)
    assert clean.x.words[:, 0].tolist() == TABLE.city.str.lower().fillna("").tolist()


@pytest.mark.parametrize("name", SAVED)
def test_every_format_gives_the_same_values_to_train_and_to_predict(tmp_path, clean, name):
    SAVED[name](path := tmp_path / name)
    table = read_table(path, label="kind")
    assert_same(table.x, clean.x)
    assert table.texts == clean.texts
    assert_same(streamed(path, clean.columns), clean.x)


def test_a_sheet_is_chosen_by_its_name_and_a_guess_is_pointed_out(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        TABLE[:20].to_excel(book, sheet_name="May", index=False)
        TABLE[20:].to_excel(book, sheet_name="June", index=False)
    first = read_table(path, label="kind")
    assert len(first.x) == 20
    assert "not 'June'. Choose one with --sheet" in first.source.remarks[0]
    assert len(read_table(path, Options(sheet="june"), label="kind").x) == 40
    with pytest.raises(SugarError, match=r"no sheet 'July'\. Its sheets are 'May', 'June'"):
        read_table(path, Options(sheet="July"))


def test_a_stored_number_is_never_taken_for_thousands(tmp_path):
    book = openpyxl.Workbook()
    for row in ["stored", "typed"], [1.234, "2,5"], [5.678, "3,75"], ["#DIV/0!", "1"]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    found = read_table(tmp_path / "t.xlsx").x.numbers
    np.testing.assert_array_equal(found, [[1.234, 2.5], [5.678, 3.75], [np.nan, 1]])


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_a_packed_file_is_measured_first_and_refused_if_cut_short(tmp_path, monkeypatch, name):
    SAVED[name](path := tmp_path / name)
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(SugarError, match="unpacks to more than the limit"):
        read_table(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(SugarError, match="damaged"):
        read_table(path)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv.gz"])
def test_a_file_with_a_wrong_ending_is_told_the_right_one(tmp_path, name):
    SAVED[name](path := tmp_path / name)
    with pytest.raises(SugarError, match=f"give its name the ending {path.suffix}"):
        read_table(path.rename(tmp_path / "other.csv"))


@pytest.mark.parametrize(
    ("change", "remark"),
    [
        (lambda sheet: sheet.merge_cells("D3:D9"), "merged cells, such as D3:D9"),
        (lambda sheet: sheet.cell(5, 1, "=B5*2"), "formulas with no stored result"),
        (lambda sheet: sheet.cell(5, 9, "ask Ann"), "cells to the right of its last name"),
        (lambda sheet: sheet.merge_cells("A1:G1"), None),
    ],
)
def test_cells_of_a_sheet_that_give_no_value_are_pointed_out(tmp_path, change, remark):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        TABLE.to_excel(book, sheet_name="Data", index=False, startrow=1)
        change(book.sheets["Data"])
    table = read_table(path, label="kind")
    assert table.x.shape == (60, 6)
    assert [remark in found for found in table.source.remarks] == ([True] if remark else [])


def test_a_column_of_lists_is_left_out(tmp_path):
    pd.DataFrame({"a": [1, 2], "tags": [["x"], []]}).to_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").columns.left_out == ("tags",)


ARFF = "@relation r\n@attribute a numeric\n@attribute 'b c' {7,8}\n@attribute d string\n@data\n"


@pytest.mark.parametrize(
    "data",
    [
        "0,7,'it\\'s, 5%'\n2.5,8,?\n",
        '0 , 7 , "it\'s, 5%" % a comment\n\n2.5,8,?,\n',
        "{2 'it\\'s, 5%'}\n{0 2.5, 1 8, 2 ?}\n",
    ],
)
def test_arff_rows_may_be_quoted_or_sparse_and_nominal_numbers_are_categories(write, data):
    x = read_table(write(ARFF + data, "t.arff")).x
    assert (x.numbers.tolist(), x.words.tolist()) == ([[0], [2.5]], [["7", "it's, 5%"], ["8", ""]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("1,7\n", "line 6 has 2 values, but the file declares 3"),
        ("{9 1}\n", "line 6: '9 1' is not an attribute's number"),
        ("x,7,a\ny,8,b\n", "line 6, column 'a': 'x' is not a number"),
    ],
)
def test_a_wrong_arff_row_is_named(write, data, message):
    with pytest.raises(SugarError, match=message):
        read_table(write(ARFF + data, "t.arff"))
