"""Stored files. Those under fixtures/ were written by `sugar run`, and are never to be updated."""

import lzma
import shutil
from pathlib import Path

import numpy as np
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.report.results.trials import read_trials
from sugar_cli.lab.store.history import read_history
from sugar_cli.lab.store.records import Records, StoredArray, read_plot_data
from sugar_cli.lab.store.selection import Choice, read_choices, write_choices
from sugar_cli.lab.store.stages import StageCache, StageResult

FIXTURES = Path(__file__).with_name("fixtures") / "format-1"
TRIAL, STAGE = "842754db9122f37c", "441a4e1594373ca6434a9c65e41152fb"


@pytest.fixture
def out(tmp_path):
    shutil.copytree(FIXTURES / "study", tmp_path / "study")
    shutil.copytree(FIXTURES / "stages", tmp_path / ".stages")
    return tmp_path


def test_a_record_of_format_1(out):
    record = Records(out / "study", pytest.fail).get(TRIAL)
    assert (record.status, record.valid_error, record.settings["epsilon"]) == ("ok", 67, 1e-6)
    plot_data = read_plot_data(out / "study", TRIAL)
    assert plot_data["valid_curve"].tolist() == [67, 67, 67]
    assert (plot_data["filters"].dtype, plot_data["filters"].shape) == (np.int8, (2, 16))
    mistakes = plot_data["test_mistakes"]
    assert (mistakes.dtype, len(mistakes), mistakes.sum()) == (bool, 101, 69)


def test_an_archive_of_format_1_holds_the_same_record(out):
    packed = Records(FIXTURES.with_name("archive-1"), pytest.fail).get(TRIAL)
    assert packed == Records(out / "study", pytest.fail).get(TRIAL)


def test_a_damaged_archive_is_named_once_and_a_newer_one_is_refused(tmp_path):
    path, notices = tmp_path / "records.jsonl.xz", []
    path.write_bytes((FIXTURES.with_name("archive-1") / path.name).read_bytes()[:-20])
    records = Records(tmp_path, notices.append)
    assert records.get(TRIAL) is records.get("other") is None
    assert notices == [f"{path} is damaged. What it held counts as not done."]
    path.write_bytes(lzma.compress(b'{"format": 2}\n'))
    with pytest.raises(SugarError, match=r"has format 2.*Upgrade"):
        records.get("another")


def test_a_stage_of_format_1(out):
    stage = StageCache(out, pytest.fail).get(STAGE)
    assert stage.arrays["layer1_weights"].shape == (4, 16)
    assert (stage.status, stage.metrics["layer1_epochs"]) == ("ok", 1)
    assert (stage.plot_data["filters"] == read_plot_data(out / "study", TRIAL)["filters"]).all()


def test_the_derived_files_of_format_1(out):
    [choice] = read_choices(out / "study/selected.yaml")
    assert (choice.method, choice.at, choice.data_origin) == (
        "sugar/full",
        {"labels": 60},
        "rebuilt",
    )
    assert choice.settings == {"epsilon": 1e-6}
    history = read_history(out / "study", pytest.fail)
    assert [run.label for run in history.runs] == ["paper"]
    assert history.datasets["rectangles"].test_rows == 200
    [trial] = read_trials(out / "study/trials.csv")
    assert (trial.trial_id, trial.selected, trial.get("epsilon")) == (TRIAL, True, 1e-6)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        (f"records/{TRIAL}.json", lambda folder: Records(folder, pytest.fail).get(TRIAL)),
        ("runs.json", lambda folder: read_history(folder, pytest.fail)),
        ("selected.yaml", lambda folder: read_choices(folder / "selected.yaml")),
    ],
)
def test_a_newer_format_is_refused(out, name, read):
    path = out / "study" / name
    path.write_text(path.read_text().replace(": 1", ": 2", 1))
    with pytest.raises(SugarError, match=r"has format 2.*Upgrade"):
        read(out / "study")


def test_a_newer_stage_is_refused_and_kept(out, monkeypatch):
    cache = StageCache(out, pytest.fail)
    with monkeypatch.context() as patch:
        patch.setattr("sugar_cli.lab.store.stages.FORMAT", 2)
        cache.put("new", StageResult())
    with pytest.raises(SugarError, match="has format 2"):
        cache.get("new")
    assert cache.path("new").exists()


def test_no_changed_byte_in_a_stage_gives_other_numbers(out):
    notices = []
    cache = StageCache(out, notices.append)
    content, sound = cache.path(STAGE).read_bytes(), cache.get(STAGE)
    for place in range(0, len(content), 5):
        changed = bytearray(content)
        changed[place] ^= 0x10
        cache.path(STAGE).write_bytes(changed)
        if found := cache.get(STAGE):
            np.testing.assert_equal(vars(found), vars(sound))
    assert len(notices) > 200


def test_a_record_under_another_name_is_not_believed(out):
    (out / f"study/records/{TRIAL}.json").rename(out / "study/records/other.json")
    notices = []
    assert Records(out / "study", notices.append).get("other") is None
    assert "other.json is damaged" in notices[0]


def test_plot_data_is_read_only_from_the_records_folder(out):
    assert read_plot_data(out / "study", "absent") == read_plot_data(out / "study", "../runs") == {}


@pytest.mark.parametrize("values", [np.zeros(0, bool), np.eye(3, dtype=bool), np.eye(3)[:, ::2]])
def test_a_stored_array_comes_back_as_it_was(values):
    np.testing.assert_array_equal(StoredArray.of(values).array(), values, strict=True)


def test_a_selection_keeps_text_as_text(tmp_path):
    settings = {"a": "1e-6", "b": 1e-6, "c": "no", "d": None, "e": [1, 2], "f": "010", "g": ""}
    choice = Choice(method="1e3", dataset="é: #", data_origin="user", settings=settings)
    write_choices(tmp_path / "selected.yaml", [choice])
    assert read_choices(tmp_path / "selected.yaml") == [choice]


@pytest.mark.parametrize("text", ["", "[", "format: 1\nselected: [{method: a}]"])
def test_a_broken_selection_names_the_file_and_the_remedy(tmp_path, text):
    (tmp_path / "selected.yaml").write_text(text)
    with pytest.raises(SugarError, match=r"selected.yaml.*delete it"):
        read_choices(tmp_path / "selected.yaml")
