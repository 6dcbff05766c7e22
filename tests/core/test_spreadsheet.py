import pytest

from sugar_cli.core.spreadsheet import guard, unguard


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-x", "@SUM(A1)", "\t=1", "-1+2", "'=1"])
def test_a_formula_becomes_text_and_comes_back(text):
    assert guard(text) == "'" + text
    assert unguard(guard(text)) == text


@pytest.mark.parametrize("text", ["", "-1", "+2.5", "-1e-6", "007", "cat", "'tis", "a=b"])
def test_numbers_and_plain_text_are_left_alone(text):
    assert guard(text) == unguard(text) == text
