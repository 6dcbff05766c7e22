import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.store.plain_yaml import parse_setting, parse_yaml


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


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[1e-3, .5e3, 010, 1_000]", [0.001, 500, 10, 1000]),
        ("[yes, no, 2024-01-01, 0x10, 12:30]", ["yes", "no", "2024-01-01", "0x10", "12:30"]),
        ("{grid:{c:[1, 10]}}", {"grid": {"c": [1, 10]}}),
        ("{<<: [{b: 2, c: 2}, {a: 1, b: 1}], c: 3}", {"a": 1, "b": 2, "c": 3}),
        ("%YAML 1.1\n---\n{y: no}", {"y": "no"}),
    ],
)
def test_what_released_specs_may_hold(text, value):
    assert parse_yaml(text, "spec") == value


def test_a_repeated_key_is_refused_beside_a_merge():
    with pytest.raises(SugarError, match="the key 'b' is repeated"):
        parse_yaml("{<<: {a: 1}, b: 1, b: 2}", "spec")
