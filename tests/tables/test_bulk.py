"""Arrow reads the bulk of a CSV file exactly as Python's `csv` and our rules for lines do."""

import random

import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.files import bulk, source
from sugar_cli.tables.files.source import Block, Hints
from sugar_cli.tables.files.text import TextSource

CELLS = ["1", "2.5", "", " a b ", "é\u00a0", '"x,;\ty"', '"say ""no"""', '5" disk', '""', "\ufeffz"]
ODD_LINES = [
    *("", " ", ",,", '"","",""', "\x1c,\u2003,", "```,,", "a,b,c", " a, b, c", "---,--,-"),
    *("1,2", "1,2,3,", "1,2,3,4", '1, "2,5",3', '1, "2",3', '1,"2" ,3', '"1"x,2,3', "1,\0,3"),
    *('1,"two\nlines",3', '1,"2,3', '1,",3\n4,",6', "1,2,3\uffff", "Total,5,6", "A short note,,"),
]


def write(path, seed):
    draw = random.Random(seed)
    sign, end = draw.choice(",;\t|"), draw.choice(["\n", "\r\n", "\r"])
    lines = [
        sign.join([draw.choice(CELLS), str(row), draw.choice(CELLS)])
        for row in range(draw.randrange(600, 900))
    ]
    odd = ODD_LINES[seed % len(ODD_LINES)].replace(",", sign)
    lines.insert(draw.randrange(210, 450), odd)
    lines += draw.choice([[], [odd], ["", f"Total{sign}5{sign}6", "Made by hand"]])
    text = end.join([sign.join("abc"), *lines]) + draw.choice(["", end])
    path.write_text(text, "utf-8", newline="")


def outcome(path):
    table = TextSource(path, Hints(("a", "b", "c")))
    try:
        return table.remarks, [
            (block.places.tolist(), [cells.to_pylist() for cells in block.cells.values()])
            for block in table.blocks([0, 2], [1])
        ]
    except SugarError as error:
        return str(error)


@pytest.mark.parametrize("seed", range(2 * len(ODD_LINES)))
def test_cells_lines_blocks_and_messages_are_the_same_without_arrow(tmp_path, monkeypatch, seed):
    write(path := tmp_path / "t.csv", seed)
    monkeypatch.setattr(source, "BLOCK_CELLS", 1)  # so 500 rows a block
    monkeypatch.setattr(bulk, "_MOST_LINES", 170)
    without = outcome(path)
    monkeypatch.setattr(bulk, "_FEWEST_LINES", 120)
    parts = TextSource(path, Hints(("a", "b", "c"))).parts([0])
    assert any(isinstance(part, Block) for part in parts)
    assert outcome(path) == without
