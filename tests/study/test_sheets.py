"""Answers reach their rows, whatever has happened to the table or the sheet since."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.study.labelling.sheets import fingerprints, likeness
from sugar_cli.study.labelling.sheets.answers import read_answers, speller
from sugar_cli.study.labelling.sheets.contents import Contents
from sugar_cli.study.labelling.sheets.keys import Draw
from sugar_cli.study.labelling.sheets.sheet import NOTES, is_untouched, new_sheet
from sugar_cli.tables.files.formats import open_source
from sugar_cli.tables.files.source import Hints
from sugar_cli.tables.files.writing import format_of, write_table
from sugar_cli.tables.reader import Options, read_table

FIXTURES = Path(__file__).parents[1] / "cli" / "fixtures" / "sheets"
STORED = ["keyless", "keyless-id", "keyless-recheck", "format-1", "format-1-id"]


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


TABLE = read(FIXTURES / "table.csv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents_of(frame, name="table.csv", id=None, **options):
    ending = Path(name).suffix
    {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}[ending](
        name, index=False
    )
    return Contents(read_table(Path(name), Options(**options), label="kind", id=id))


def save(block, name="sheet.csv"):
    with Path(name).open("wb") as file:
        write_table(file, format_of(Path(name)), [block], for_excel=True)
    return Path(name)


def sheet_of(frame, rows, draw=Draw.CHOSEN, labels=None, **options):
    """Each line is answered with the name of its row, which is the row's index in the frame."""
    block = new_sheet(contents_of(frame, **options), np.array(rows), [draw] * len(rows), labels)
    return read(save(block)).assign(kind=[f"row {frame.index[row]}" for row in rows])


def stored(name):
    sheet = read(FIXTURES / f"{name}.csv")
    return sheet.assign(kind="row " + sheet.id.str[-2:].str.lstrip("0"))


def answers(frame, *sheets, **options):
    paths = [Path(f"sheet{number}.csv") for number in range(len(sheets))]
    for sheet, path in zip(sheets, paths, strict=True):
        sheet.to_csv(path, index=False)
    contents = contents_of(frame, **options)
    return read_answers(paths, contents, contents.table.texts["label"], pytest.fail)


def assert_follows(frame, sheet, **options):
    found = answers(frame, sheet, **options)
    assert sorted(f"row {frame.index[each.row]}" for each in found) == sorted(sheet.kind)
    assert all(each.label == f"row {frame.index[each.row]}" for each in found)


def as_excel_saves(frame):
    days = pd.to_datetime(frame.day)
    return frame.assign(
        id=frame.id.str[:15] + "0",
        price=frame.price.str.rstrip("0").str.rstrip("."),
        share=[f"{float(cell):.9f}" for cell in frame.share],
        day=[f"{day.month}/{day.day}/{day.year}" for day in days],
        ages=frame.ages.map({"10-20": "Oct-20", "1-9": "9-Jan"}),
        paid=frame.paid.str.upper(),
    )


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


CHANGES = {
    "none": lambda t: t,
    "sorted": shuffled,
    "rows added and deleted": lambda t: pd.concat([t[:1].assign(id="1", price="5"), t[3:]]),
    "labels filled in": lambda t: t.assign(kind="cheap"),
    "columns moved and added": lambda t: shuffled(t).assign(a=1, b="x").iloc[:, ::-1],
    "ids given out again": lambda t: t.assign(id=np.roll(t.id, 1)),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", STORED)
def test_stored_sheets_follow_their_rows_with_any_flags(name, change):
    frame, sheet = CHANGES[change](TABLE), stored(name)
    assert_follows(frame, sheet)
    assert_follows(frame, as_excel_saves(sheet), id="id", drop=["town"], categorical=["share"])
    if "sheet_key" in sheet:
        keys = sheet[["kind"]].assign(sheet_key=sheet.sheet_key.str.upper())
        assert_follows(frame, keys, id="id", drop=["town", "day", "ages", "paid"])


@pytest.mark.parametrize("name", STORED)
def test_the_table_may_be_saved_by_a_spreadsheet_or_lose_a_column(name):
    saved = as_excel_saves(TABLE).assign(day=pd.to_datetime(TABLE.day).dt.strftime("%d-%b-%y"))
    assert_follows(shuffled(saved), stored(name), id="id")
    assert_follows(shuffled(TABLE).drop(columns="share"), stored(name))


@pytest.mark.parametrize("name", ["table.xlsx", "table.parquet"])
def test_a_key_alone_finds_its_row_in_another_format(name):
    typed = pd.read_csv(FIXTURES / "table.csv", parse_dates=["day"], keep_default_na=False)
    typed = shuffled(typed[typed.town != "=Ayr"])  # pandas would write that as a formula
    sheet = sheet_of(TABLE, typed.index[:8].tolist())
    assert_follows(typed, sheet[["sheet_key", "kind"]], name=name)


def test_fingerprints_never_change():
    same = [["1.50", "1.5", "15e-1"], ["0", "-0.0"], ["True", "TRUE"], ["é  a", "e\u0301 a"]]
    same += [["2024-05-06", "2024-05-06 00:00:00.000"], ["0.30000000000000004", "0.3"]]
    same += [[cell] for cell in ("7", "007", "É a", "", "7700000000001001", "7700000000001002")]
    prints = [set(fingerprints.of_strings(cells).tolist()) for cells in same]
    assert all(len(each) == 1 for each in prints)
    assert len(set.union(*prints)) == len(same)
    assert sum(set.union(*prints)) == 102087081278517052299
    assert is_untouched(open_source(FIXTURES / "format-1.csv", Hints()))


@pytest.mark.parametrize("name", STORED)
def test_an_answer_whose_row_has_changed_or_gone_is_named(name):
    sheet = stored(name)
    first, second = (int(label[4:]) for label in sheet.kind[:2])
    frame = TABLE.copy()
    frame.loc[first, "town"] = "Bonn"
    with pytest.raises(SugarError, match=r"(?s)2 answers.*line 2: .*in 'town'.*line 3: its row"):
        answers(frame.drop(second), sheet)
    assert_follows(frame, sheet, drop=["town"])
    sheet.loc[0, "town"] = "Bonn"
    assert_follows(frame, sheet)


def test_a_few_cells_do_not_stand_in_for_a_key_that_finds_no_row():
    frame = pd.DataFrame({"a": ["x", "x", "y"], "b": [5, 7, 9], "kind": ""})
    with pytest.raises(SugarError, match="line 2: its row has changed or gone"):
        answers(frame[1:], sheet_of(frame, [0]).drop(columns="b"))


def test_without_a_key_cells_that_fit_several_rows_are_refused():
    with pytest.raises(SugarError, match=r"its cells fit \d+ different rows"):
        answers(shuffled(TABLE), stored("keyless")[["row", "kind", "town"]])
    with pytest.raises(SugarError, match=r"its cells fit \d+ different rows"):
        answers(TABLE, as_excel_saves(stored("keyless-id"))[["id", "kind"]], id="id")


def test_a_sheet_that_has_lost_its_keys_is_not_taken_to_count_from_0():
    assert_follows(TABLE, stored("format-1").drop(columns="sheet_key"))


@pytest.mark.parametrize("column", ["sheet_key", "price", "id", "row"])
def test_a_sheet_may_be_sorted_but_not_one_of_its_columns(column):
    sheet = sheet_of(TABLE, [31, 25, 33, 28], id=None if column == "row" else "id")
    assert_follows(TABLE, sheet.sort_values(column))
    with pytest.raises(SugarError, match="sorted without the rest"):
        answers(TABLE, sheet.assign(**{column: sorted(sheet[column])}))


COPIES = pd.DataFrame({"a": list("xyxyxyxz"), "b": 5.5, "kind": ""})


def test_each_answer_gets_a_copy_of_its_own():
    sheet = sheet_of(COPIES, [4, 2])
    assert_follows(COPIES, sheet)
    frame = COPIES.sort_values("a", ascending=False)
    for sheets in [sheet], [sheet[:1], sheet[1:]], [sheet, sheet]:
        found = {each.row: each.label for each in answers(frame, *sheets)}
        assert sorted(found.values()) == ["row 2", "row 4"]
        assert set(frame.a.iloc[list(found)]) == {"x"}
    with pytest.raises(SugarError, match="labels the same row"):
        answers(COPIES.drop_duplicates(), sheet)


def test_a_correction_reaches_the_copy_that_had_the_wrong_label():
    frame = COPIES.assign(kind=["ash", "", "elm", "", "ash", "", "ash", ""])
    sheet = sheet_of(frame, [2], Draw.RECHECK, ["elm"])
    assert_follows(frame.iloc[[1, 3, 0, 4, 5, 6, 2, 7]], sheet)


def test_ids_tell_copies_apart_and_a_counter_may_be_renumbered():
    frame = COPIES.assign(name=list("abcdefgh"))
    sheet = sheet_of(frame, [4, 2], id="name")
    assert_follows(shuffled(frame), sheet)
    with pytest.raises(SugarError, match="line 2: its row has gone, and only copies"):
        answers(frame.drop(4), sheet, id="name")
    sheet = sheet_of(TABLE.assign(n=range(36)), [30, 25])
    for lines in sheet, sheet[["sheet_key", "kind"]]:
        assert_follows(shuffled(TABLE).assign(n=range(36)), lines)


def test_how_a_row_was_drawn_comes_back():
    sheets = [sheet_of(TABLE, [row], draw) for row, draw in enumerate(Draw)]
    found = answers(TABLE, *sheets, stored("keyless")[:1])
    assert [each.draw for each in found] == [*Draw, None]


@pytest.mark.parametrize("rows", [[], [4, 9]])
@pytest.mark.parametrize("name", ["s.csv", "s.xlsx", "s.parquet"])
def test_a_sheet_of_labels_to_recheck_is_untouched_until_it_is_corrected(name, rows):
    given, notes = ["=dear"] * len(rows), dict.fromkeys(NOTES, ["0.5"] * len(rows))
    contents, draws = contents_of(TABLE), [Draw.RECHECK] * len(rows)
    block = new_sheet(contents, np.array(rows, int), draws, given, notes, typed=name != "s.csv")
    assert is_untouched(open_source(save(block, name), Hints()))
    found = read_answers([Path(name)], contents, [""] * 36, lambda _: None)
    assert [(each.row, each.label) for each in found] == [(row, "=dear") for row in rows]
    corrected = block.set_column(1, "kind", block["town"])
    assert is_untouched(open_source(save(corrected, name), Hints())) == (not rows)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8", "cp1251"])
def test_a_sheet_is_in_unicode_or_in_the_encoding_of_its_table(encoding):
    sheet = sheet_of(COPIES, [7]).assign(kind="ясень")
    sheet.to_csv("a.csv", index=False, encoding=encoding)
    [found] = read_answers([Path("a.csv")], contents_of(COPIES), [""] * 8, pytest.fail, "cp1251")
    assert found.label == "ясень"


@pytest.mark.parametrize(
    ("cell", "saved", "others"),
    [
        ("1200.5", ["1,200.50", "1.200,5", "$1,200.50", "1.2005E+03"], ["1200", "1200.6", ""]),
        ("7700000000001027", ["7700000000001020", "7.7E+15"], ["7700000000001040", "7.8E+15"]),
        ("0.123456789", ["0.123457", "12.3457%"], ["0.123458", "0.1"]),
        ("2024-05-16 14:30:20", ["5/16/24 2:30 PM", "16.05.2024 14:30"], ["5/16/24 2:30"]),
        ("2024-05-06", ["6-May-24", "45418", "2024-05-06 00:00:00"], ["2024-06-05", "45419"]),
        ("Zürich", ["ZÃ¼rich", "ZÜRICH"], ["Zurich"]),
        ("1234567890123456781", ["1234567890123450000"], ["1234567890123456782"]),
        ("007", ["7"], ["70", "7.3"]),
    ],
)
def test_what_a_spreadsheet_does_to_a_cell_is_allowed_and_no_more(cell, saved, others):
    readings = np.array([likeness.reading(other) for other in (*saved, *others)])
    assert likeness.alike(cell, readings).tolist() == [True] * len(saved) + [False] * len(others)


@pytest.mark.parametrize(
    ("answer", "meant"),
    [
        *[("5-Jan", "1-5"), ("01-May", "1-5"), ("2026-01-05", "1-5"), ("01/05/26", "1-5")],
        *[("Oct-20", "10-20"), ("2020-10-01", "10-20"), ("5.00%", "5%"), ("0.05", "5%")],
        *[("1,1", "1.1"), ("$20.00", "$20")],
        *[(new, new) for new in ("5-1", "1.10", "€20", "6-Jan", "2026-02-05", "none", "6%")],
    ],
)
def test_an_answer_that_a_spreadsheet_converted_is_its_class(answer, meant):
    assert speller(["", "1-5", "10-20", "5%", "1.1", "$20", "NA"])(answer) == meant
