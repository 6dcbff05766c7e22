"""The log of answers: what is added to it is what `--answers` reads, whatever happens between."""

import errno
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sugar_cli import Study
from sugar_cli.core.errors import SugarError
from sugar_cli.study.labelling.sheets.contents import Contents
from sugar_cli.study.labelling.sheets.keys import Draw
from sugar_cli.study.labelling.sheets.log import Action
from sugar_cli.study.labelling.sheets.log_file import LogFile
from sugar_cli.tables.reader import read_table

FIXTURES = Path(__file__).parents[1] / "cli" / "fixtures" / "sheets"
LOG, LABEL = Path("log.csv"), Action("label")
TABLE = pd.DataFrame(
    {
        "name": [f"t{row}" for row in range(12)],
        "note": ['=1+1, "so"\nsaid the man', "שלום עולם", *(f"a b {n % 3}" for n in range(10))],
        "size": [3.5, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
        "kind": [""] * 9 + ["oak", "oak", "elm"],
    }
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def opened(frame=TABLE, warn=pytest.fail, label="kind"):
    frame.to_csv("table.csv", index=False)
    table = read_table(Path("table.csv"), label=label)
    return LogFile(LOG, Contents(table), table.texts["label"], warn)


def add(log, *step):
    with log.locked():
        return log.add(*step)


def as_fit_reads(column="label", warn=pytest.fail):
    return Study("table.csv", "kind", id="name", answers=LOG, warn=warn).labels[column].to_dict()


def test_every_kind_of_step_reaches_a_study():
    log = opened()
    assert not LOG.exists()
    add(log, LABEL, "=ash", 0, Draw.RANDOM)
    add(log, LABEL, "elm", 1)
    add(log, LABEL, "oak", 0, Draw.RECHECK)
    add(log, Action("skip"), "", 2)
    add(log, Action("remove"), "", 11)
    add(log, Action("undo", str(add(log, LABEL, "elm", 9).number)))
    add(log, Action("rename", "oak"), "Oak")
    assert as_fit_reads() == {"t0": "Oak", "t1": "elm", "t9": "Oak", "t10": "Oak"}
    assert list(as_fit_reads("origin").values()) == ["random", "chosen", "table", "table"]
    assert opened().replay.skipped == [2]
    assert "'=ash" in LOG.read_text(encoding="utf-8")

    merge = add(log, Action("rename", "Oak"), "elm")
    assert set(as_fit_reads().values()) == {"elm"}
    assert log.replay.renamed == {"oak": "elm", "Oak": "elm"}
    add(log, Action("undo", str(merge.number)))
    assert as_fit_reads()["t9"] == "Oak"


def test_any_steps_give_the_same_labels_when_read_again_from_a_sorted_table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"size": np.arange(12) % 4 + 0.5, "kind": ["oak"] * 3 + [""] * 9})
    log, names = opened(frame), ["oak", "elm", "ash"]
    for _ in range(60):
        row, (name, other) = int(random.integers(12)), random.choice(names, 2).tolist()
        steps = [(LABEL, name, row), (Action("remove"), "", row), (Action("rename", name), other)]
        step = add(log, *steps[random.choice(3, p=[0.8, 0.15, 0.05])])
        if random.random() < 0.2:
            add(log, Action("undo", str(step.number)))
    assert opened(frame).replay.labels == log.replay.labels
    shuffled = frame.sample(frac=1, random_state=1)
    found = zip(shuffled["size"], opened(shuffled).replay.labels, strict=True)
    assert sorted(found) == sorted(zip(frame["size"], log.replay.labels, strict=True))


def test_a_line_that_is_torn_anywhere_loses_no_other():
    log, warnings = opened(warn=lambda text: None), []
    add(log, LABEL, "ash", 0)
    start = LOG.stat().st_size
    add(log, LABEL, "élm", 1)
    whole = LOG.read_bytes()
    for end in [*range(start, len(whole), 7), start + 3, len(whole) - 1]:
        LOG.write_bytes(whole[:end] + b"\0" * (end % 2) * (end < len(whole) - 21))
        add(log, LABEL, "yew", 2)
        log._read()
        kept = "élm" if end > whole.rindex(b",") else ""
        assert log.replay.labels[:3] == ["ash", kept, "yew"]
    LOG.write_bytes(whole[: start + 3])
    assert as_fit_reads(warn=warnings.append).keys() == {"t0", "t9", "t10", "t11"}
    assert "line 3 was cut short" in warnings[0]


def test_a_full_disk_changes_nothing(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    log = opened()
    add(log, LABEL, "ash", 0)
    before = LOG.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(SugarError, match="No space left"):
        patch.setattr(os, "fsync", full)
        add(log, LABEL, "elm", 1)
    assert (LOG.read_bytes(), log.replay.labels[1]) == (before, "")
    add(log, LABEL, "yew", 2)
    assert opened().replay.labels[:3] == ["ash", "", "yew"]


def test_two_writers_lose_nothing():
    logs = opened(), opened()
    for row in range(6):
        add(logs[row % 2], LABEL, "ash", row)
    assert logs[1].replay.labels[:6] == opened().replay.labels[:6] == ["ash"] * 6


def test_an_answer_whose_row_has_gone_waits_for_it():
    log, warnings = opened(), []
    add(log, LABEL, "ash", 0)
    add(log, LABEL, "yew", 1)
    add(opened(TABLE[1:], warnings.append), LABEL, "fir", 1)
    assert "An answer has no row" in warnings[0]
    assert opened().replay.labels[:3] == ["ash", "yew", "fir"]
    with pytest.raises(SugarError, match="3 answers have no row"):
        opened(TABLE[3:])


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_log_that_a_spreadsheet_sorted_and_saved_carries_on(end):
    log = opened()
    add(log, LABEL, "ash", 0)
    add(log, LABEL, "yew", 0)
    lines = pd.read_csv(LOG, dtype=str)[::-1]
    lines.to_csv(LOG, sep=";", index=False, lineterminator=end)
    add(log, LABEL, "fir", 1)
    assert opened().replay.labels[:2] == ["yew", "fir"]
    lines = lines.astype({"answer_step": float}).drop(columns="answer_time")
    lines.to_excel("log.xlsx", index=False)
    assert Study("table.csv", "kind", answers="log.xlsx").labels.label[0] == "yew"


def test_no_other_file_is_added_to():
    add(opened(), LABEL, "ash", 0)
    with pytest.raises(SugarError, match="answers for the column 'note'"):
        opened(label="note")
    LOG.write_text("name,kind\nt0,ash\n")
    with pytest.raises(SugarError, match="is left alone"):
        opened()


def test_a_stored_log_is_read():
    labels = Study(FIXTURES / "table.csv", "kind", id="id", answers=FIXTURES / "log-1.csv").labels
    answered = labels[labels.origin != "table"]
    assert answered.label.tolist() == ["first", "merged"]
    assert answered.origin.tolist() == ["random", "chosen"]
