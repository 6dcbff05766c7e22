"""Options that the commands share."""

from pathlib import Path

import pytest

from tests.study.tables import QUICK, cells, refusal, succeed, table


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("words", "option"),
    [
        ("fit t.csv --label a --many-classes --label=b -o m", "--label"),
        ("predict m t.csv -oa --output b", "--output"),
        ("run table3 --profile a --profile b", "--profile"),
    ],
)
def test_two_values_for_an_option_that_takes_one_are_refused(words, option):
    assert f"{option} takes one value, but was given both 'a' and 'b'" in refusal(*words.split())


def test_the_encoding_of_the_table_can_be_named_and_a_value_repeated():
    frame = table(labelled=18, classes=("ясень", "бук", "кедр")).rename(columns={"age": "возраст"})
    frame.assign(name="я" + frame.name).to_csv("t.csv", index=False, encoding="cp1251")
    Path("p.csv").write_text("яt30,яt33,similar", "cp1251")
    encoding = "--encoding", "cp1251"
    uses = "--label", "kind", "--label", "kind", "--id", "name", "--pairs", "p.csv"
    succeed("fit", "t.csv", *uses, *encoding, *QUICK, "-o", "m")
    found = cells(succeed("predict", "m", "t.csv", *encoding).stdout)
    assert list(found.prediction[:3]) == ["ясень", "бук", "кедр"]
    assert len(cells(succeed("encode", "m", "t.csv", *encoding).stdout)) == 90
    assert "not a text encoding" in refusal("predict", "m", "t.csv", "--encoding", "hex")
