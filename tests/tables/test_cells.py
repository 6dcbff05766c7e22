"""The kind that a column gets, and the values of its cells."""

import datetime

import numpy as np
import pandas as pd
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files import source
from sugar_cli.tables.reader import Options, read_table
from tests.tables.samples import streamed

RANDOM = np.random.default_rng(0)
AGES = list(map(str, RANDOM.integers(18, 90, 100)))
MEASURED = [f"{value:.2f}" for value in RANDOM.normal(5, 1, 100)]
DAYS = pd.date_range("2021-03-05", periods=100, freq="9D")


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["True", "FALSE", "true", "NA"], "boolean"),
        (["yes", "N", "Y", "no", "?"], "boolean"),
        (["t", "f"], "boolean"),
        (["f", "n"], "category"),
        (["yes", "none"], "category"),
        (["F", ""], "category"),
        (["yes", "no", "maybe"], "category"),
        (["0", "1", "2", "3+"] * 5, "category"),
        (["1st", "2nd", "3rd", "3rd", "3rd"], "category"),
        (["2WD", "4WD"], "category"),
        (["20240131", "20231105.0"] * 3, "date"),
        (["20240131", "20231305"] * 3, "number"),
        (["none", "low", "high"], "category"),
        (["1.2.10", "2.0.11"], "category"),
        (["New York", "San Jose", "Rio de Janeiro"] * 9, "category"),
        ([*AGES, *(f"PC {age}" for age in AGES[:30])], "category"),
        ([f"Smith{age}, Mr. John" for age in AGES], "text"),
        ([f"包裹来晚了{age}" for age in AGES], "text"),
        (["12:30", "7:05 pm", "7:05 a.m."], "date"),
        (["08/2022", "12/2021"], "date"),
    ],
)
def test_a_column_gets_its_kind(file_of, cells, kind):
    assert read_table(file_of(a=cells)).x.columns[1].kind == kind


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", "", "NA", "n/a", "NaN", "?", "#N/A", "null", "-", "."], [1] + [np.nan] * 9),
        (["+1e3", ".5", "7."], [1000, 0.5, 7]),
        (["1,234.5", "1,200", "12"], [1234.5, 1200, 12]),
        (["1.234,5", "1.200", "1\u00a0000,25"], [1234.5, 1200, 1000.25]),
        (["\u22125", "(6.5)", "7-"], [-5, -6.5, -7]),
        (["$1,200.50", "-$3", "($4)", "5"], [1200.5, -3, -4, 5]),
        (["3,5 €", "4 €"], [3.5, 4]),
        (["R$ 3,50", "-R$ 4,00"], [3.5, -4]),
        ([f"USD {amount}.5" for amount in range(6)], np.arange(6) + 0.5),
        (["12.5°", "-3°"], [12.5, -3]),
        (["12,34,567", "5,000", "200"], [1234567, 5000, 200]),
        (["12%", "7.5 %"], [12, 7.5]),
        ([f"{months} months" for months in range(6)], range(6)),
        (["1,234E-01", "2"], [0.1234, 2]),
        (["Yes", "no", "1", "unknown"], [1, 0, 1, np.nan]),
    ],
)
def test_numbers_and_gaps_are_read_in_their_usual_spellings(file_of, cells, numbers):
    np.testing.assert_array_equal(read_table(file_of(a=cells)).x.numbers[:, 1], numbers)


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y%m%dT%H%M%S",
        "%Y/%m/%d %H:%M:%S",
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%y %I:%M:%S %p",
        "%d.%m.%Y, %H:%M:%S",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%B %d, %Y %H:%M:%S",
        "%Y-%m-%d %H:%M:%S%z",
        "%Y-%m-%d %H:%M:%S CEST",
        "%a %b %d %H:%M:%S %Y",
        "%a %b %d %H:%M:%S %z %Y",
        "%d/%b/%Y:%H:%M:%S %z",
        "%d%b%Y:%H:%M:%S",
        "%Y-%b-%d %H:%M:%S",
        "%b %d, %Y at %I:%M:%S %p",
        "%Y年%m月%d日 %H:%M:%S",
    ],
)
def test_dates_are_read_as_python_writes_them(file_of, pattern):
    seconds = RANDOM.integers(0, 2**31, 200).tolist()
    zone = datetime.timezone(datetime.timedelta(minutes=-210 if "%z" in pattern else 0))
    cells = [datetime.datetime.fromtimestamp(s, zone).strftime(pattern) for s in seconds]
    local = np.add(seconds, zone.utcoffset(None).total_seconds())
    assert read_table(file_of(a=cells)).x.numbers[:, 1].tolist() == local.tolist()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*AGES, "4O"], "line 102, column 'a': '4O' is not a number"),
        (["1", "2", "1", "l"], "line 5, column 'a': 'l' is not a number"),
        ([*AGES, *["refused"] * 20], "line 102, .* The column has 19 more"),
        ([*MEASURED, *["<0.5"] * 150], "line 102, column 'a': '<0.5'"),
        ([*(f"{age} kg" for age in AGES), *(f"{age} lb" for age in AGES[:40])], "number in kg"),
        (["5%", "7%", "0.3"], "line 4, column 'a': '0.3' has no % sign"),
        (["2024-01-31", "2024-02-30", "2024-03-01"], "line 3, .* is not a date"),
        ([*DAYS.strftime("%Y-%m-%d"), *["never"] * 200], "line 102, .* 'never' is not a date"),
        ([*DAYS.strftime("%Y-%m-%d"), "12:30"], "line 102, .* is a time among dates"),
        (DAYS.strftime("%y/%m/%d"), "line 2, .* may have the year first or last"),
        (DAYS.strftime("%y-%m-%d %H:%M"), "line 2, .* may have the year first or last"),
        (["01/01/2024", "01/02/2024"], "line 3, column 'a': '01/02/2024' may have the day first"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "line 4, .* not a date with the day first"),
    ],
)
def test_a_slip_is_an_error_and_makes_no_categories(file_of, cells, message):
    with pytest.raises(SugarError, match=message):
        read_table(file_of(a=cells))


@pytest.mark.parametrize(
    ("cells", "remark"),
    [
        (["22/03/51", "23/03/89"], "read as 1969 to 2068"),
        (["22/03/21", "23/03/89"], None),
        ([f"31/12/{year:02}" for year in range(27)], None),
        (["360", "1.280", "1.024"], "'.' is read as the decimal mark"),
        (["360", "1.281", "1.024"], None),
        (["360", "1.280", "1.5"], None),
    ],
)
def test_a_doubtful_century_or_decimal_mark_is_pointed_out(file_of, cells, remark):
    remarks = read_table(file_of(a=cells)).source.remarks
    assert [remark in found for found in remarks] == ([True] if remark else [])


def test_all_bad_columns_are_named_at_once_and_options_overrule_them(file_of):
    path = file_of(a=["1", "x", "3"], b=["1.5", "2", "y"], c=["01/02/24", "02/02/24", "03/02/24"])
    with pytest.raises(SugarError) as error:
        read_table(path)
    assert [line.split("'")[1] for line in str(error.value).splitlines()] == ["a", "b", "c"]
    table = read_table(path, Options(drop=["B"], categorical=["a", "c"]))
    assert [column.kind for column in table.x.columns] == ["number", "category", "category"]


def test_case_spacing_and_a_decimal_point_split_no_category(file_of):
    cells = ["São Paulo", " SA\u0303O  PAULO", "são\u00a0paulo", "7", "7.0", "007", "N/A"]
    found = read_table(file_of(a=cells), Options(categorical=["a"])).x.words[:, 0]
    assert found.tolist() == ["são paulo"] * 3 + ["7"] * 3 + [""]


def test_ids_and_columns_with_nothing_in_them_are_left_out(file_of):
    unique = RANDOM.permutation(10_000)[:30]
    table = read_table(
        file_of(
            number=range(1, 31),
            PatientId=unique,
            code=[f"u{number}@park" for number in unique],
            client=[f"Client {number}" for number in unique],
            empty=["NA"] * 30,
            same=["park"] * 30,
            paid=unique,
            year=range(1990, 2020),
            shop_id=[1, 2, 3] * 10,
        )
    )
    assert table.columns.left_out == ("number", "PatientId", "code", "client", "empty", "same")


def test_a_counter_is_kept_if_it_is_all_that_there_is(write):
    table = read_table(write("x,kind\n" + "".join(f"{i},a\n" for i in range(9))), label="kind")
    assert table.columns.feature_names == ["x"]


def test_a_late_row_settles_the_date_order_and_the_decimal_mark(file_of, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_CELLS", 1)  # so 500 rows a block
    columns = read_table(file_of(a=["01/31/2024"], b=["1.5"])).columns
    x = streamed(
        file_of(a=["01/02/1970"] * 600 + ["13/02/1970"], b=["1.200"] * 600 + ["0,5"]), columns
    )
    assert x.numbers[0, 1:].tolist() == [31 * 86_400, 1200]


def test_new_dates_that_show_no_order_take_that_of_training_or_are_refused(file_of):
    trained = [read_table(file_of(a=[date])).columns for date in ("31/01/2024", "2024-01-31")]
    path = file_of(a=["01/02/1970"])
    assert streamed(path, trained[0]).numbers[0, 1] == 31 * 86_400
    with pytest.raises(SugarError, match="may have the day first or the month first"):
        streamed(path, trained[1])


def test_flags_may_be_spelled_otherwise_than_in_training(file_of):
    columns = read_table(file_of(a=["0", "1"], b=["yes", "no"])).columns
    x = streamed(file_of(a=["True", "False"], b=["0", "maybe"]), columns)
    np.testing.assert_array_equal(x.numbers[:, 1:], [[1, 0], [0, np.nan]])
