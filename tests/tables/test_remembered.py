"""What a model remembers of its columns, and how it reads new tables by that."""

import datetime
import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pydantic import TypeAdapter

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.cells.ranges import usual_range
from sugar_cli.tables.columns import Columns
from sugar_cli.tables.files import source
from sugar_cli.tables.reader import Stream, read_table
from sugar_cli.tables.values import Column
from tests.study.tables import succeed
from tests.tables.samples import parsed, streamed

AMOUNTS = 5003 + 397 * np.arange(60)
DAYS = pd.date_range("2024-01-01", periods=60, freq="5D")


@pytest.fixture
def workbook(tmp_path):
    def workbook(cells, number_format=None):
        book = openpyxl.Workbook()
        book.active.append(["a", "other"])
        for row, cell in enumerate(cells, 2):
            book.active.append([cell, 2 * row])
            if number_format:
                book.active.cell(row, 1).number_format = number_format
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return workbook


def trained_on(cells):
    """The column as it comes back from a model file."""
    adapter = TypeAdapter(Column)
    return adapter.validate_json(adapter.dump_json(parsed(cells)[0].columns[0]))


def read_by(column, cells):
    return parsed(cells, column)[0].numbers[:, 0].tolist()


def test_numbers_that_show_no_mark_take_that_of_training():
    german, english = (trained_on([f"{n}{mark}5" for n in AMOUNTS]) for mark in ",.")
    assert read_by(german, ["14.927"]) == read_by(english, ["14,927"]) == [14927]
    assert read_by(german, ["14.927", "3.5"]) == [14.927, 3.5]
    assert read_by(trained_on(["1,5", "2,25"]), ["1,234"]) == [1.234]
    with pytest.raises(SugarError, match="is far from the training table's numbers"):
        read_by(english, ["14.927"])


def test_where_training_showed_no_mark_the_size_of_its_numbers_tells():
    assert read_by(trained_on(AMOUNTS), ["14.927"]) == [14927]
    assert read_by(trained_on(AMOUNTS / 1000), ["14.927"]) == [14.927]


def test_another_unit_is_refused():
    with pytest.raises(SugarError, match="'5 lb' is not a number in kg"):
        read_by(trained_on([f"{n} kg" for n in range(9)]), ["5 lb"])
    with pytest.raises(SugarError, match="'5k' is not a number"):
        read_by(trained_on(AMOUNTS), ["5k"])
    with pytest.raises(SugarError, match="'90' is not a duration"):
        read_by(trained_on(["30:00:00", "1:00:00"]), [90])


def test_durations_are_the_same_however_they_come():
    days = trained_on([f"{n} days" for n in range(9)])
    assert read_by(days, ["1 days 12:00:00"]) == read_by(days, [pd.Timedelta("36h")]) == [1.5]
    for column in trained_on(["10:30:00", "1:00:00"]), trained_on(pd.to_timedelta([1, 2], "h")):
        assert read_by(column, ["PT1H", "1200:00:00"]) == [3600, 1200 * 3600]
        assert read_by(column, pd.to_timedelta([2], "h")) == [7200]


@pytest.mark.parametrize(
    ("cells", "number_format", "export"),
    [
        (np.arange(1, 61) / 100, "0%", [f"{n}%" for n in range(1, 61)]),
        ([0.01234, -0.07], "0.000%;(0.000%)", ["1.234%", "(7.000%)"]),
        ([5, 7], "0\\%", ["5%", "7%"]),
        (AMOUNTS, '"$"#,##0_);[Red]\\("$"#,##0\\)', [f"${n:,} " for n in AMOUNTS]),
        (AMOUNTS, "#,##0.00\\ [$€-407]", [f"{n},00 €" for n in AMOUNTS]),
        (AMOUNTS, '0 "kg"', [f"{n} kg" for n in AMOUNTS]),
        ([50, 1.5 / 86_400], "[h]:mm:ss.0", ["1200:00:00.0", "0:00:01.5"]),
        ([datetime.date(2018, 1, 1), datetime.date(2019, 5, 1)], "mmm-yy", ["Jan-18", "May-19"]),
    ],
)
def test_a_workbook_and_its_export_are_read_alike(workbook, write, cells, number_format, export):
    rows = (f'"{cell}",{2 * row}\n' for row, cell in enumerate(export, 2))
    paths = workbook(cells, number_format), write("a,other\n" + "".join(rows))
    expected = read_table(paths[1]).x.numbers
    for training, new in paths, paths[::-1]:
        table = read_table(training)
        np.testing.assert_array_equal(table.x.numbers, expected)
        np.testing.assert_array_equal(streamed(new, table.columns).numbers, expected)


def test_a_model_of_a_workbook_takes_its_percentages_as_pandas_reads_them(workbook):
    column = read_table(workbook([0.05, 0.07], "0%")).x.columns[0]
    assert read_by(column, [0.07, 1.0]) == [7, 100]
    with pytest.raises(SugarError, match="'7' has no % sign"):
        read_by(column, [7])


def test_serial_numbers_are_dates_where_dates_are_expected(workbook):
    seconds = [day.timestamp() for day in DAYS]
    assert read_by(trained_on(DAYS), [45292, 45292.375]) == [seconds[0], seconds[0] + 9 * 3600]
    assert read_by(trained_on([f"{hour}:30" for hour in range(24)]), ["0,75"]) == [18 * 3600]
    with pytest.raises(SugarError, match="'12345' is not a date"):
        read_by(trained_on(DAYS), [12345])
    cells = [45292 + 5 * row if row % 4 else day for row, day in enumerate(DAYS)]
    assert read_table(workbook(cells)).x.numbers[:, 0].tolist() == seconds


def test_day_and_month_that_excel_swapped_are_swapped_back(workbook):
    def cells(convert):
        return [convert(day) if day.day <= 12 else day.strftime("%d/%m/%Y") for day in DAYS]

    table = read_table(workbook(cells(lambda day: datetime.date(2024, day.day, day.month))))
    assert table.x.numbers[:, 0].tolist() == [day.timestamp() for day in DAYS]
    assert "swapped back" in table.source.remarks[0]
    few = read_table(workbook([datetime.date(2024, 3, 1), "15/03/2024"]))
    assert few.x.numbers[0, 0] == pd.Timestamp("2024-03-01").timestamp()
    assert "Check them" in few.source.remarks[0]
    assert not read_table(workbook([*DAYS, "15/03/2024"])).source.remarks


def test_times_in_utc_are_pointed_out_to_a_model_of_local_times():
    column = trained_on(DAYS.tz_localize("Asia/Tokyo"))
    assert "are in UTC, but" in parsed(DAYS.tz_localize("UTC"), column)[1][0]
    assert not parsed(DAYS.tz_localize("Asia/Kolkata"), column)[1]


def test_a_long_code_is_the_same_category_as_a_float():
    column = trained_on(pd.Categorical([4001234500010, 4001234500011]))
    for cells in [4001234500010, None], ["4.00123450001e+12", "#WERT!"]:
        assert parsed(cells, column)[0].words[:, 0].tolist() == ["4001234500010", ""]


@pytest.mark.parametrize("seed", range(5))
def test_the_usual_range_is_coarse_and_fits_ordinary_rows_only(seed):
    random = np.random.default_rng(seed)
    for values in (
        random.integers(18, 90, 400).astype(float),
        random.normal(0, 1, 400),
        -random.lognormal(8, 1, 400),
        random.exponential(5000, 400) * (random.random(400) < 0.2),
    ):
        usual = usual_range(values[:200])
        ends = {usual.low, usual.high, usual.small} - {0}
        assert all(float(f"{end:.2g}") == end for end in ends)
        assert not ends & {values[:200].min(), values[:200].max()}
        column = trained_on(values[:200])
        for rows in values[200:], values[200:210], values[200:201]:
            assert not parsed(rows, column)[1]
        for factor in 1000, 0.001:
            assert (
                "far from those that the model saw in 'a'" in parsed(values * factor, column)[1][0]
            )


@pytest.mark.parametrize(("odd_rows", "warned"), [(500, False), (1100, True)])
def test_a_far_column_is_judged_by_all_blocks(file_of, monkeypatch, odd_rows, warned):
    monkeypatch.setattr(source, "BLOCK_CELLS", 1)  # so 500 rows a block
    columns = read_table(file_of(a=AMOUNTS)).columns
    stream = Stream(file_of(a=[7] * odd_rows + [7000] * (1500 - odd_rows)), columns)
    list(stream)
    assert ["'a'" in remark for remark in stream.source.remarks].count(True) == warned


def test_a_stored_model_reads_as_its_release_did(workbook):
    """Its columns have none of the later fields."""
    date, number, category = Column("a", "date"), Column("a"), Column("a", "category")
    noon = pd.Timestamp("2024-01-31 12:00+02:00")
    assert read_by(date, [noon]) == read_by(date, [noon.isoformat()]) == [noon.timestamp()]
    assert read_by(number, ["14.927"]) == [14.927]
    assert read_by(number, ["5,-"]) == [-5]
    assert parsed([4001234500010.0], category)[0].words[0, 0] == "4.00123450001e+12"
    assert parsed(["#REF!"], category)[0].words[0, 0] == "#ref!"
    assert parsed(["좋아요"], Column("a", "text"))[0].words[0, 0] == "좋아요"
    for column, cell, form, value in (number, 0.05, "0%", 0.05), (date, 1.4 / 86_400, "[h]:mm", 1):
        assert streamed(workbook([cell], form), Columns((column,), True)).numbers[0, 0] == value


def test_a_model_file_of_format_3_predicts_as_it_did():
    """Its table has offsets, percent cells, fractions of a second, Korean and an error value."""
    stem = Path(__file__).parents[1] / "model" / "fixtures" / "format-3-spellings"
    output = succeed("predict", f"{stem}.sugar", f"{stem}.xlsx").stdout
    expected = pd.read_csv(f"{stem}-predictions.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(output)), expected, atol=1e-6)
