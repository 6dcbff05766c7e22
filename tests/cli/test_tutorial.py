"""docs/tutorial.md, block by block."""

import re
import shlex
from pathlib import Path

import pytest

from tests.study.tables import succeed

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
DECIMAL = r"\d+\.\d+"
SHARES = r"(?<=Shares:).*\n( {6,}.*\n)*"  # their order may turn on a rounding
RECALLS = r"(?<=found:\n)(  .*\n)*"


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, printed = {}, []
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if kind == "python":
            exec(block, names)
        elif kind == "sh":
            printed = [succeed(*shlex.split(line)[1:]).stdout for line in block.splitlines()]
        else:  # another processor may round its way to one more mistake
            variable = f"{SHARES}|{RECALLS}|{DECIMAL}"
            assert re.sub(variable, "", printed[0]) == re.sub(variable, "", block)
            shown, found = (list(map(float, re.findall(DECIMAL, t))) for t in (block, printed[0]))
            assert found == pytest.approx(shown, abs=5)

    right, sure = names["right"], names["sure"]
    found = right.sum(), len(right), right[sure].sum(), sure.sum()
    shown = re.search(r"that (\d+) of (\d+) are right, and (\d+) of the (\d+) sure", PAGE).groups()
    assert found == pytest.approx(tuple(map(int, shown)), abs=3)
    assert len(right) == 178 - 40
    assert "labels are answers" in Path("wine.html").read_text(encoding="utf-8")
