"""A new column reader is one class and one registry line, even for a column that looks like ids."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sugar_cli import load
from sugar_cli.features.reader import Reader
from sugar_cli.features.registry import READERS, has_own_reader
from sugar_cli.model.model_file import read_model
from sugar_cli.study.assess.reliance import column_reliance
from sugar_cli.tables.reader import Options, read_table
from tests.study.tables import cells, succeed


def domains_of(cells):
    return [address.partition("@")[2] for address in cells.raw[:, 0]]


@dataclass(frozen=True)
class Domains(Reader):
    """A flag for each domain of a column of e-mail addresses. Letter case counts."""

    domains: tuple[str, ...]

    @classmethod
    def takes(cls, column):
        return column.columns[0].has_words and all(domains_of(column))

    @classmethod
    def learn(cls, cells, scaling):
        return cls(tuple(sorted(set(domains_of(cells)))))

    @property
    def kinds(self):
        return ["category"] * len(self.domains)

    def __call__(self, cells):
        return np.array(domains_of(cells), str)[:, None] == self.domains


@pytest.fixture(autouse=True)
def table(monkeypatch, tmp_path):
    """Only the letter case of the domain tells the class."""
    monkeypatch.chdir(tmp_path)
    rows = range(60)
    columns = {
        "mail": [f"user{row}@{['a.example', 'A.example'][row % 2]}" for row in rows],
        "code": [f"k{row}" for row in rows],
        "size": np.random.default_rng(0).random(60),
        "kind": [["small", "capital"][row % 2] if row < 30 else "" for row in rows],
    }
    pd.DataFrame(columns).to_csv("t.csv", index=False)


def test_it_is_fitted_saved_loaded_and_used(monkeypatch, tmp_path):
    others = dict(READERS)
    monkeypatch.setitem(READERS, "domains", Domains)
    for name in others:  # they move behind it
        READERS[name] = READERS.pop(name)
    quick = "--method", "sugar-plus", "--set", "steps=100", "--set", "widths=16,8", "--jobs", 1
    succeed("fit", "t.csv", "--label", "kind", *quick, "-o", "m.sugar")
    saved = read_model(tmp_path / "m.sugar")
    assert saved.columns.left_out == ("code",)
    assert saved.model.encoding.readers[0] == Domains(("A.example", "a.example"))

    new = pd.DataFrame({"mail": ["Ann@A.example", "Bo@a.example"], "size": 0.5})
    new.to_csv("new.csv", index=False)
    predicted = cells(succeed("predict", "m.sugar", "new.csv").stdout)
    assert predicted.prediction.tolist() == ["capital", "small"]
    assert load("m.sugar").predict(new).tolist() == ["capital", "small"]
    reliance = column_reliance(saved, read_table(tmp_path / "t.csv", like=saved.columns).x)
    assert reliance["mail"] > 5 * reliance["size"]


def test_without_it_the_column_is_left_out(tmp_path):
    table = read_table(tmp_path / "t.csv", Options(keep=has_own_reader), label="kind")
    assert table.columns.left_out == ("mail", "code")


def test_the_example_of_the_manual(tmp_path):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
    names = {"__name__": __name__}
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], names)
    (tmp_path / "paint.csv").write_text("paint,size\n#FF0033,5\n,2\n#00ff00,7\n")
    x = read_table(tmp_path / "paint.csv", Options(keep=names["Colours"].takes)).x
    paint, size = x.of_columns([0]), x.of_columns([1])
    assert (names["Colours"].takes(paint), names["Colours"].takes(size)) == (True, False)
    features = names["Colours"].learn(paint, "auto")(paint)
    assert features == pytest.approx(np.array([[1, 0, 0.2], [0.5, 0.5, 0.1], [0, 1, 0]]))
