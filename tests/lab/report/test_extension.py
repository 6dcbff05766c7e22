"""Specs that extend a shipped experiment, and what tables say about tuning."""

import csv

import pytest
from click.testing import CliRunner

from sugar_cli.cli.main import main
from sugar_cli.lab.report.claims import SUGAR_CLAIMS, judge
from sugar_cli.lab.report.outputs import PAPER_OUTPUTS, own_output
from sugar_cli.lab.report.results.runs import load_run
from sugar_cli.lab.store.declaration import Extension, write_extension
from sugar_cli.lab.store.tuning import SelectedOn, TuningCaveat, write_caveats
from tests.lab.report.synthetic import as_in_slides, as_published, audit_rows, rows, write_trials
from tests.lab.report.test_tables import grid


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my study"


def extended(folder, base, table, added=("Mine",)):
    write_trials(folder, table)
    write_extension(folder, Extension(extends=base, added=list(added)))
    return own_output(folder.name).tables(load_run(folder))


def two_sets_of_table3():
    table = [r for r in as_published()["table3"] if r["dataset"] in ("convex", "mnist-rot")]
    table += rows("Mine", 16, 16, 16, dataset="convex")
    return table + rows("Mine", 10.53, 10.53, 10.53, dataset="mnist-rot")


def test_table_3_gains_a_column_with_paired_differences_and_a_label(folder):
    made = extended(folder, "table3", two_sets_of_table3())
    errors, changes = map(grid, made.tables[: made.leading])
    assert list(errors) == ["convex (original)", "mnist-rot (original)", "Average (2 comparable)"]
    assert list(errors["convex (original)"].values())[-2:] == ["17.00 (17.00)", "16.00"]
    assert [row["SUGAR-3"][:5] for row in changes.values()] == ["−1.00", "+1.00", "0.00 "]

    done = CliRunner().invoke(main, ["plot", "--results", str(folder.parent)])
    assert "Test error of Mine minus" in done.stdout
    latex = (folder.parent / "figures" / "my study.tex").read_text(encoding="utf-8")
    assert r"\label{tab:my-study}" in latex
    assert r"\label{tab:my-study-2}" in latex
    with (folder.parent / "figures" / "my study.csv").open(encoding="utf-8") as file:
        mine = [record for record in csv.DictReader(file) if record["method"] == "Mine"]
    assert [record["test_error"] for record in mine[:2]] == ["16", "10.53"]
    assert len(mine) == 2 + 3 * 8


def test_a_column_whose_differences_rest_on_one_seed_is_named(folder):
    table = [row for row in two_sets_of_table3() if row["method"] != "nnet" or row["seed"] == 0]
    assert extended(folder, "table3", table).tables[1].notes[-1].endswith("one seed only: NNet.")


def test_an_untuned_column_is_marked_in_that_profile_only(folder):
    caveat = TuningCaveat(profile="paper", method="Mine", dataset="convex")
    write_caveats(folder, [caveat, TuningCaveat(profile="quick", method="nnet", dataset="convex")])
    errors, changes, _, with_intervals = extended(folder, "table3", two_sets_of_table3()).tables
    for table in (errors, with_intervals):
        assert [name for name in table.header if "untuned" in name] == ["Mine (untuned)"]
        assert "untuned for Mine on convex" in table.notes[0]
    assert "Mine (untuned)" in changes.title


def test_borrowed_settings_are_disclosed_in_the_table_the_csv_and_the_verdicts(tmp_path):
    source = SelectedOn(dataset="mnist-rot", origin="rebuilt")
    caveats = [
        TuningCaveat(profile="paper", method="sugar-3", dataset="mnist-rot", borrowed_from=source)
    ]
    caveats.append(TuningCaveat(profile="paper", method="nnet", dataset="mnist-back-image"))
    write_trials(tmp_path, as_published()["table3"])
    write_caveats(tmp_path, caveats)
    run = load_run(tmp_path)
    made = PAPER_OUTPUTS[0].tables(run)
    sentence = "Settings selected on mnist-rot (rebuilt) were borrowed for sugar-3 on mnist-rot."
    assert (
        made.tables[0].notes[0].endswith(f"{sentence} Settings on the stand-in sets are untuned.")
    )
    assert "NNet" in made.tables[0].header
    assert {r["tuning"] for r in made.records} == {None, "untuned", f"borrowed from {source}"}
    found = [f for claim in SUGAR_CLAIMS for f in judge(claim, {"table3": run}).judged.values()]
    assert found
    assert all(sentence in finding.evidence for finding in found)


def test_a_slides_table_gains_a_row_even_for_a_method_with_no_layers(folder):
    table = as_in_slides()["embed-deep"] + rows("Mine", 20, 20, 20, labels=100, variant="big")
    errors, changes, _ = map(grid, extended(folder, "embed-deep", table, ["Mine/big"]).tables)
    assert errors["Mine/big"]["15 layers"] == "20.00 (–)"
    assert changes["2 layers"]["NN"].startswith("−6.00")


def test_the_small_sets_that_a_spec_leaves_out_are_not_shown(folder):
    table = [row for row in as_in_slides()["embed-small"] if row["dataset"] == "text"]
    table += [row | {"method": "Mine"} for row in table if row["method"] == "svm"]
    errors, changes = extended(folder, "embed-small", table).tables
    assert errors.header == ["Method", "text", "Validation labels"]
    assert list(grid(changes)) == ["text"]


def test_the_differences_from_the_audits_arms_stand_in_one_row(folder):
    table = audit_rows({"sugar/as-printed": 11}) + rows("Mine", 12, 12, 12)
    [row] = grid(extended(folder, "audit", table).tables[1]).values()
    changes = {arm: text[:5] for arm, text in row.items() if arm.startswith("sugar")}
    assert (changes["sugar, full"], changes["sugar, as-printed"]) == ("+2.00", "+1.00")


def test_a_figures_table_keeps_its_published_values(folder):
    table = as_published(lambda _, error: error - 1)["fig5b"] + rows("Mine", 12, 12, labels=1000)
    errors, changes, _ = map(grid, extended(folder, "fig5b", table).tables)
    assert errors["1000"]["ae"].startswith("13.37 (14.37)")
    assert list(changes) == ["1000"]
    assert changes["1000"]["ae"].startswith("−1.37")


@pytest.mark.parametrize("base", ["audit", "beyond", "own-data", "fig5c", "fig7"])
def test_any_other_experiment_shows_the_added_method(folder, base):
    table = audit_rows({}) if base == "audit" else rows("sugar-plus", 10, 10)
    made = extended(folder, base, table + rows("Mine", 12.34, 12.34))
    errors, changes = (str(grid(table)) for table in made.tables[: made.leading])
    assert "12.34" in errors
    assert "+2.34" in changes
