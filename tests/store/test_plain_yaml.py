import pytest

from sugar_cli.store.plain_yaml import parse_setting


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("widths", "200,100", [200, 100]),
        ("widths", "200, 100", [200, 100]),
        ("widths", "[200, 100]", [200, 100]),
        ("widths", "200", 200),
        ("widths", "null", None),
        ("seeds", "3", [3]),
        ("seeds", "0,1", [0, 1]),
        ("patience", "", None),
        ("l1", "1e-3", 0.001),
        ("separator", "1,2", "1,2"),
    ],
)
def test_the_value_of_a_set_option(name, text, value):
    assert parse_setting(name, text) == value
