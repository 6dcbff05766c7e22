import io
import json
import zipfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.model import model_file
from sugar_cli.model.model_file import model_bytes, read_model
from tests.study.tables import refusal, succeed

FIXTURES = Path(__file__).with_name("fixtures")
MODEL = FIXTURES / "format-1.sugar"  # never to be rewritten: users have files like it
ENCODED = FIXTURES / "format-3.sugar"


def altered(path, name, content, model=MODEL):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            if member != name or content is not None:
                new.writestr(member, content if member == name else old.read(member))
    return path


def header(**changes):
    with zipfile.ZipFile(MODEL) as archive:
        return json.dumps(json.loads(archive.read("model.json")) | changes)


def npy_with_header(text):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + bytes(12)


def stored(name, path=MODEL):
    with np.load(path) as arrays:
        return arrays[name]


def npy(values):
    np.save(content := io.BytesIO(), values)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "table"),
    [("format-1", 1), ("format-2", 1), ("format-3", 3), ("format-3-blend", 3), ("format-4", 4)],
)
def test_a_file_of_each_format_still_gives_its_predictions(name, table):
    data = FIXTURES / f"format-{table}-table.csv"
    output = succeed("predict", FIXTURES / f"{name}.sugar", data).stdout
    expected = pd.read_csv(FIXTURES / f"{name}-predictions.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(output)), expected, atol=1e-6)


def test_a_model_of_an_older_format_says_that_it_cannot_fill_a_gap(tmp_path):
    table = pd.read_csv(FIXTURES / "format-1-table.csv")
    table.assign(mass=np.nan).to_csv(tmp_path / "t.csv", index=False)
    assert "'mass' has a missing value" in refusal("predict", MODEL, tmp_path / "t.csv")


@pytest.mark.parametrize("path", [MODEL, ENCODED, FIXTURES / "format-4.sugar"])
def test_writing_and_reading_lose_nothing(tmp_path, path):
    first = read_model(path)
    (tmp_path / "copy").write_bytes(model_bytes(first))
    second = read_model(tmp_path / "copy")
    assert (second.columns, second.classes) == (first.columns, first.classes)
    assert second.model.settings == first.model.settings
    np.testing.assert_equal(second.model.arrays, first.model.arrays)
    np.testing.assert_equal(asdict(second.model.encoding), asdict(first.model.encoding))


def test_a_newer_format_is_refused_as_such(tmp_path):
    with pytest.raises(SugarError, match=r"newer release .*format 5"):
        read_model(altered(tmp_path / "m", "model.json", '{"format": 5}'))


DAMAGE = {
    "no header": ("model.json", None),
    "not an object": ("model.json", "[]"),
    "a class too many": ("model.json", header(classes=["a", "b", "c", "d"])),
    "no settings": ("model.json", header(settings={})),
    "no array": ("output_bias.npy", None),
    "not finite": ("output_bias.npy", npy(np.full(3, np.nan))),
    "a pickle": ("output_bias.npy", npy(np.array([print] * 3, object))),
    "text": ("output_bias.npy", npy(np.array(["a"] * 3))),
    "one bias for all": ("output_bias.npy", npy(np.zeros(1))),
    "a number for a matrix": ("layer1_weights.npy", npy(np.float32(1))),
    "huge weights": ("output_weights.npy", npy(np.full(stored("output_weights").shape, 1e308))),
    "an unclosed .npy header": ("output_bias.npy", npy_with_header("{'descr': '<f4', 'shape': (3")),
    "a huge shape": (
        "output_bias.npy",
        npy_with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({10**15},)}}"),
    ),
    "a repeated class": ("model.json", header(classes=["a", "b", "a"])),
    "a repeated column": ("model.json", header(columns={"features": ["a"] * 4, "named": True})),
    "a column too few": ("model.json", header(columns={"features": list("abc"), "named": True})),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_parts_that_do_not_fit_are_refused(tmp_path, damage):
    with pytest.raises(SugarError, match="damaged"):
        read_model(altered(tmp_path / "m", *DAMAGE[damage]))


@pytest.mark.parametrize(
    "change",
    [
        {"with_gaps": [99]},
        {"dates": {"3": ["century"]}},
        {"vocabularies": []},
        {"vocabularies": [{"kind": "text", "terms": ["a"], "own": 0, "shared": 10**12}] * 2},
        {"emphasised": [10**6]},
    ],
)
def test_an_encoding_that_does_not_fit_is_refused(tmp_path, change):
    with zipfile.ZipFile(ENCODED) as archive:
        content = json.loads(archive.read("model.json"))
    content["encoding"] |= change
    with pytest.raises(SugarError, match="damaged"):
        read_model(altered(tmp_path / "m", "model.json", json.dumps(content), ENCODED))


def test_a_repeated_array_is_refused(tmp_path):
    with (
        zipfile.ZipFile(altered(tmp_path / "m", None, None), "a") as archive,
        pytest.warns(UserWarning, match="Duplicate"),
    ):
        archive.writestr("output_bias.npy", npy(np.zeros(3)))
    with pytest.raises(SugarError, match="damaged"):
        read_model(tmp_path / "m")


def test_a_method_of_a_later_release_is_named(tmp_path):
    with pytest.raises(SugarError, match=r"'sugar-next'.*Upgrade"):
        read_model(altered(tmp_path / "m", "model.json", header(method="sugar-next")))


@pytest.mark.parametrize("command", ["predict", "encode"])
def test_a_model_that_overflows_gives_an_error_and_no_nan(tmp_path, command):
    saved = read_model(FIXTURES / "format-2.sugar")
    saved.model.arrays["input_exponent"] = np.array([-1000.0])
    (tmp_path / "m").write_bytes(model_bytes(saved))
    assert "overflows" in refusal(command, tmp_path / "m", FIXTURES / "format-1-table.csv")


def test_a_changed_byte_is_refused_or_changes_nothing(tmp_path):
    content, path, x = MODEL.read_bytes(), tmp_path / "m", np.eye(4)
    expected, refused = read_model(MODEL).model.probabilities(x), 0
    for place in range(0, len(content), 7):
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x1D]) + content[place + 1 :])
        try:
            assert np.array_equal(read_model(path).model.probabilities(x), expected)
        except SugarError:
            refused += 1
    assert refused > len(content) / 7 / 2


def test_a_file_is_measured_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    with pytest.raises(SugarError, match="limit"):
        read_model(MODEL)
