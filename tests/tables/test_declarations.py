"""What ARFF and Parquet files declare about their columns is used."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.columns import Columns
from sugar_cli.tables.files.java_dates import DateFormat
from sugar_cli.tables.reader import Options, read_table
from sugar_cli.tables.values import Column
from tests.tables.samples import streamed


def seconds(*moment):
    return datetime(*moment, tzinfo=UTC).timestamp()


def kinds(table):
    return {column.name: column.kind for column in table.columns.features}


def model_of(**kinds):
    return Columns(tuple(Column(name, kind) for name, kind in kinds.items()), named=True)


@pytest.mark.parametrize(
    ("pattern", "text", "iso"),
    [
        # The first eight are the examples of Java's own documentation.
        ("yyyy.MM.dd G 'at' HH:mm:ss z", "2001.07.04 AD at 12:08:56 PDT", "2001-07-04T12:08:56"),
        ("EEE, MMM d, ''yy", "Wed, Jul 4, '01", "2001-07-04T00:00:00"),
        ("h:mm a", "12:08 PM", "12:08:00"),
        ("hh 'o''clock' a, zzzz", "12 o'clock PM, Pacific Daylight Time", "12:00:00"),
        ("K:mm a, z", "0:08 PM, PDT", "12:08:00"),
        ("yyyyy.MMMMM.dd GGG hh:mm aaa", "02001.July.04 AD 12:08 PM", "2001-07-04T12:08:00"),
        ("yyMMddHHmmssZ", "010704120856-0700", "2001-07-04T12:08:56-07:00"),
        (
            "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
            "2001-07-04T12:08:56.235-07:00",
            "2001-07-04T12:08:56.235000-07:00",
        ),
        ("MM/dd/yy hh:mm a", "1/2/99 12:30 am", "1999-01-02T00:30:00"),
        ("yyyy DDD", "2024 060", "2024-02-29T00:00:00"),
        ("yyyy", "1850", "1850-01-01T00:00:00"),
    ],
)
def test_a_java_date_format_is_followed(pattern, text, iso):
    assert DateFormat(pattern).iso(text) == iso


def arff_of_dates(write, pattern, *cells):
    head = f"@attribute due DATE '{pattern}' % a comment\n@attribute kind {{a,b}}\n@DATA\n"
    return write(head + "".join(f"{cell},a\n" for cell in cells), "t.arff")


@pytest.mark.parametrize(("pattern", "day"), [("dd/MM/yyyy", (2, 1)), ("MM/dd/yyyy", (1, 2))])
def test_an_arff_date_is_read_by_its_format(write, pattern, day):
    table = read_table(arff_of_dates(write, pattern, "01/02/2020", "?", "03/03/2020"), label="kind")
    expected = [seconds(2020, *day), np.nan, seconds(2020, 3, 3)]
    np.testing.assert_array_equal(table.x.numbers[:, 0], expected)


def test_an_arff_date_that_does_not_fit_its_format_is_named(write):
    with pytest.raises(SugarError, match="line 5, column 'due': '12/31/2020' is not a date in the"):
        read_table(arff_of_dates(write, "dd/MM/yyyy", "01/02/2020", "12/31/2020"), label="kind")


def test_an_arff_date_stays_as_written_where_no_date_is_wanted(write):
    path = arff_of_dates(write, "yyyy", "1999", "2004")
    assert streamed(path, model_of(due="number")).numbers.tolist() == [[1999], [2004]]
    table = read_table(path, Options(categorical=["due"]), label="kind")
    assert table.x.words.tolist() == [["1999"], ["2004"]]


HEAD = "@attribute a real\n@attribute zip STRING\n@attribute kind {x y 'z 1'} % note\n@data\n"


@pytest.mark.parametrize(
    ("data", "weighted"),
    [
        ("0 1 x\n2.5\t'2', 'z 1'\n", False),
        ("0,1,x, {1}\n2.5,2,'z 1',{0.5} % heavy\n", True),
        ("{1 1} % it's late\n{0 2.5, 1 2, 2 'z 1'}%\n", False),
        ("{1 1}, {2}\n{0 2.5 1 2 2 'z 1'} {3}\n", True),
    ],
)
def test_arff_rows_are_split_as_weka_splits_them(write, data, weighted):
    table = read_table(write(HEAD + data, "t.arff"), label="kind")
    assert (table.x.numbers.tolist(), table.x.words.tolist()) == ([[0], [2.5]], [["1"], ["2"]])
    assert table.texts["label"] == ["x", "z 1"]
    assert ["weights" in remark for remark in table.source.remarks] == [True] * weighted


@pytest.fixture
def parquet(tmp_path):
    def save(frame):
        frame.to_parquet(tmp_path / "t.parquet")
        return tmp_path / "t.parquet"

    return save


def test_a_categorical_of_any_type_gives_categories(parquet):
    frame = pd.DataFrame(
        {"ward": [10, 20], "dose": [0.5, 2], "day": pd.date_range("2020", periods=2)}
    )
    assert set(kinds(read_table(parquet(frame.astype("category")))).values()) == {"category"}


@pytest.mark.parametrize("index", [pd.Index([7, 3, 12]), pd.RangeIndex(5, 20, 5)])
def test_an_index_is_no_feature_but_can_be_asked_for(parquet, index):
    path = parquet(pd.DataFrame({"a": [0.5, 1, 2]}, index.rename("patient")))
    table = read_table(path)
    assert (kinds(table), table.columns.left_out) == ({"a": "number"}, ("patient",))
    assert read_table(path, id="patient").texts["id"] == list(map(str, index))
    assert kinds(read_table(path, Options(categorical=["patient"])))["patient"] == "category"
    model = model_of(a="number", patient="number")
    for columns in model, replace(model, named=False):
        assert streamed(path, columns).numbers[:, 1].tolist() == list(index)


def test_periods_are_dates_and_intervals_are_categories(parquet):
    quarters = pd.PeriodIndex(["2020Q1", None, "2021Q3"], freq="Q")
    path = parquet(pd.DataFrame({"quarter": quarters, "band": pd.interval_range(0, 3)}))
    x = read_table(path).x
    expected = [seconds(2020, 1, 1), np.nan, seconds(2021, 7, 1)]
    np.testing.assert_array_equal(x.numbers[:, 0], expected)
    assert x.words[:, 0].tolist() == ["(0, 1]", "(1, 2]", "(2, 3]"]
    assert read_table(path, label="quarter").texts["label"] == ["2020Q1", "", "2021Q3"]
    assert streamed(path, model_of(quarter="number")).numbers[0, 0] == 4 * (2020 - 1970)


@pytest.mark.parametrize("notes", ["{", "[]", '{"index_columns": ["gone", 3]}'])
def test_faulty_notes_of_pandas_are_ignored(tmp_path, notes):
    pq.write_table(pa.table({"a": [0.5, 2]}, metadata={"pandas": notes}), tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").x.numbers.tolist() == [[0.5], [2]]


def test_int96_times_may_be_far_off(tmp_path):
    table = pa.table({"ends": [datetime(9999, 12, 31), datetime(1500, 1, 1)]})
    path = tmp_path / "t.parquet"
    pq.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    assert read_table(path).x.numbers[:, 0].tolist() == [seconds(9999, 12, 31), seconds(1500, 1, 1)]
