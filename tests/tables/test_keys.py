"""The keys of categories and text, and the raw cells beside them."""

import random

import numpy as np
import pyarrow as pa

from sugar_cli.tables.cells import words
from sugar_cli.tables.reader import read_table
from sugar_cli.tables.values import Column, Values


def test_whole_columns_get_the_keys_that_their_cells_get_one_by_one():
    draw = random.Random(0)
    pieces = [*"07.,- eE?\t\x1f\x7fÉß’７", "NA", "n/a", "None", "Rome", "  "]
    cells = ["".join(draw.choices(pieces, k=draw.randrange(5))) for _ in range(3000)]
    keys, raw = words.keys_and_cells(pa.array(cells, pa.large_string()), Column("a", "category"))
    assert keys.tolist() == list(map(words._key, cells))
    assert raw.tolist() == cells
    assert all(key is cell for key, cell in zip(keys, raw, strict=True) if key == cell)


def test_raw_cells_follow_their_rows_and_columns(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,n,b\nNew  York,1,007x\nNA,5,B\n Rome ,2,B\n")
    x = read_table(path).x
    assert x.words.tolist() == [["new york", "007x"], ["", "b"], ["rome", "b"]]
    assert x.raw.tolist() == [["New  York", "007x"], ["NA", "B"], ["Rome", "B"]]
    assert Values.joined([x[2:], x[:1]]).of_columns([1, 2]).raw.tolist() == [["B"], ["007x"]]
    moved = x.with_column_from(2, np.array([1, 0, 0]))
    assert moved.raw.tolist() == [["New  York", "B"], ["NA", "007x"], ["Rome", "007x"]]
    assert moved.words[:, 1].tolist() == ["b", "007x", "007x"]
    assert x.with_column_from(1, np.array([1, 0, 0])).numbers[:, 0].tolist() == [5, 1, 1]
    assert (x.raw[0, 1], x.numbers[0, 0]) == ("007x", 1)
