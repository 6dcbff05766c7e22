"""What `fit` cannot obey is refused, and what was probably not meant is pointed out."""

from pathlib import Path

import pytest

from tests.study.tables import refusal, succeed, table

FIT = "fit", "table.csv", "--label", "kind", "-o", "model.sugar", "--method", "nnet"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("setting", "message"),
    [("widths=8,4", "would train with widths=8."), ("patience=3", "no validation rows")],
)
def test_a_setting_that_would_be_ignored_is_refused(setting, message):
    table().to_csv("table.csv", index=False)
    assert message in refusal(*FIT, "--set", setting)
    assert not Path("model.sugar").exists()


def test_a_mistyped_class_is_pointed_out_and_unicode_forms_are_one_class():
    kinds = ["oka", "red\N{NO-BREAK SPACE}elm", *["oak", "red elm"] * 6] + [""] * 76
    table(rows=90).assign(kind=kinds).to_csv("table.csv", index=False)
    fitted = succeed(*FIT, "--set", "finetune_epochs=1")
    assert "'oka' has only 1 label, and resembles 'oak'" in fitted.stderr
    assert "in 3 classes" in fitted.stdout


def test_two_values_for_one_setting_are_refused():
    table().to_csv("table.csv", index=False)
    assert "widths both '8' and '4'" in refusal(*FIT, "--set", "widths=8", "--set", "widths=4")
