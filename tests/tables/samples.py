"""A table with every kind of column, and helpers to read one."""

import numpy as np
import pandas as pd

from sugar_cli.tables.cells.kinds import kind_of
from sugar_cli.tables.cells.parser import Parser
from sugar_cli.tables.files.frame import FrameSource
from sugar_cli.tables.reader import Stream
from sugar_cli.tables.values import Values

KINDS = {
    "mass": "number",
    "visits": "number",
    "member": "boolean",
    "city": "category",
    "joined": "date",
    "note": "text",
}
WORDS = ["the", "parcel", "came", "late", "early", "box", "was", "fine", "wet", "and", "we", "paid"]


def mixed(rows=60, seed=0):
    """Random columns, each with gaps but for the last two."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "mass": random.normal(1500, 900, rows).round(2),
            "visits": pd.array(random.poisson(3, rows), "Int64"),
            "member": pd.array(random.random(rows) < 0.5, "boolean"),
            "city": random.choice(["Oslo", "São Paulo", "Rome"], rows),
            "joined": pd.Timestamp("2022") + pd.to_timedelta(random.integers(730, size=rows), "D"),
            "note": [" ".join(random.choice(WORDS, 6)) for _ in range(rows)],
        }
    )
    for first, name in enumerate(["mass", "visits", "member", "city"]):
        frame.loc[first + 1 :: 11, name] = None
    return frame


def streamed(path, columns):
    return Values.joined([x for x, _ in Stream(path, columns)])


def assert_same(first, second):
    assert [(c.name, c.kind) for c in first.columns] == [(c.name, c.kind) for c in second.columns]
    np.testing.assert_array_equal(first.numbers, second.numbers)
    assert first.words.tolist() == second.words.tolist()


def parsed(cells, column=None):
    """The values of one column of a DataFrame, and the remarks. `column` is a model's."""
    source = FrameSource(pd.DataFrame({"a": cells}))
    block = source.whole()
    column = column or kind_of("a", block.cells[0], source.declared.get(0), find_ids=True)
    return Parser(source, {0: column}, lambda: [block]).values(block), source.remarks
