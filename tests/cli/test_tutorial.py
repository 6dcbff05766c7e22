"""The second part of docs/tutorial.md, block by block. The browser tests follow the first."""

import re
import shlex
from pathlib import Path

import pytest

from tests.study.tables import succeed

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"
PAGE = TUTORIAL.read_text(encoding="utf-8").partition("\n## Without a browser")[2]
DECIMAL = r"\d+\.\d+"
LISTS = r"(Members:|finds:|table:).*\n(  .*\n)*"  # their order may turn on a rounding


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, printed = {}, []
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if kind == "python":
            exec(block, names)
        elif kind == "sh":
            printed = [succeed(*shlex.split(line)[1:]).stdout for line in block.splitlines()]
        else:  # another processor may round its way to one more mistake
            fit = printed[0]
            shown, found = (re.sub(LISTS, "", text) for text in (block, fit))
            assert re.sub(r"[\d.]+", "", found) == re.sub(r"[\d.]+", "", shown)
            shown, found = (list(map(float, re.findall(DECIMAL, t))) for t in (shown, found))
            assert found == pytest.approx(shown, abs=5)

    right = names["right"]
    shown = re.search(r"that (\d+) of (\d+) are right", PAGE).groups()
    assert (right.sum(), len(right)) == pytest.approx(tuple(map(int, shown)), abs=3)
    accepted = names["accepted"]
    shown = re.search(r"the (\d+) accepted predictions, (\d+) are right", PAGE).groups()
    assert (len(accepted), accepted.sum()) == pytest.approx(tuple(map(int, shown)), abs=15)
    assert accepted.mean() >= 0.9
    estimate, low, high = map(float, re.findall(DECIMAL, re.search("  sugar-blend .*", fit)[0]))
    true = 100 - 100 * right.mean()
    assert low <= true <= high
    assert estimate == pytest.approx(true, abs=5)
    assert "Warning" not in Path("wine.html").read_text(encoding="utf-8")
