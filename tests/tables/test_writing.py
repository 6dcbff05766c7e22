import csv
import gzip
import io
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from sugar_cli.core.errors import SugarError
from sugar_cli.core.spreadsheet import guard
from sugar_cli.tables.files import xlsx
from sugar_cli.tables.files.spelling import spelled
from sugar_cli.tables.files.writing import format_of, write_table

TEXT = [
    "007",
    "=1+1",
    "'=a",
    "-1",
    "-x",
    'a "b", c',
    "a\tb",
    "a\r\nb",
    "<&>",
    "Zürich 木",
    "#N/A",
    "",
]
BLOCK = pa.record_batch({"+id": TEXT, "n": range(12), "x": [*(np.arange(11) / 8), None]})


def written(name, blocks=(BLOCK[:5], BLOCK[5:])):
    write_table(file := io.BytesIO(), format_of(Path(name)), blocks)
    return file.getvalue()


@pytest.mark.parametrize("name", ["t.csv", "t.TSV", "t.csv.gz", "t.tsv.gz", "t.out", "t"])
def test_a_text_file_is_read_back_by_the_csv_module_with_formulas_guarded(name):
    data = gzip.decompress(written(name)) if name.endswith(".gz") else written(name)
    separator = "\t" if "tsv" in name.lower() else ","
    header, *rows = csv.reader(io.StringIO(data.decode(), newline=""), delimiter=separator)
    assert header == ["'+id", "n", "x"]
    assert [row[0] for row in rows] == list(map(guard, TEXT))
    assert [row[1:] for row in rows[-2:]] == [["10", "1.25"], ["11", ""]]


def test_in_a_workbook_and_in_parquet_text_is_text_and_numbers_are_numbers():
    assert parquet.read_table(io.BytesIO(written("t.parquet"))).equals(pa.table(BLOCK))
    header, *rows = openpyxl.load_workbook(io.BytesIO(written("t.xlsx"))).active.rows
    assert [cell.value for cell in header] == BLOCK.schema.names
    assert [[cell.value for cell in row] for row in rows] == [
        [text or None, n, x] for text, n, x in zip(*BLOCK.to_pydict().values(), strict=True)
    ]
    assert {row[0].data_type for row in rows[:-1]} == {"s"}


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_rounded_numbers_are_spelled_as_printf_spells_them(kind):
    random = np.random.default_rng(0)
    values = random.normal(size=5000) * 10.0 ** random.integers(-44, 12, 5000)
    edges = [0, 1, 0.5, 1e-4, 1e-5, 0.99999996, 9.9999999e-5, 9999999.6, 1234567, 2.0**-11]
    values = np.append(values, edges).astype(kind)
    assert spelled(pa.array(values), 7).to_pylist() == [f"{v:.7g}" for v in values.tolist()]


@pytest.mark.parametrize("name", ["t.xls", "t.json", "t.xlsx.gz", "t.csv.zip", "t.npy"])
def test_an_ending_of_a_format_that_is_not_written_is_refused(name):
    with pytest.raises(SugarError, match="Give it the ending"):
        format_of(Path(name))


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["a\x07"], "a control character"), (["a" * 2**15], "32,767"), (list("abcd"), "of 3 rows")],
    ids=range(3),
)
def test_what_a_workbook_cannot_hold_is_refused(cells, message, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 3)
    assert written("t.xlsx", [BLOCK[:3]])
    with pytest.raises(SugarError, match=message):
        written("t.xlsx", [pa.record_batch({"id": cells})])
