"""results/reference holds exactly the trials that the shipped specs lead to.

A failure means that a spec, a selection or a key has changed. If that was meant, run the
experiment again and commit its results. If not, stored results would silently be orphaned.
"""

import csv
from pathlib import Path

import pytest

from sugar_cli.lab.plan.cell_run import advance_from_start
from sugar_cli.lab.runner import load_experiments
from sugar_cli.lab.store.archive import read_archive
from sugar_cli.methods.registry import PRESETS

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results" / "reference"
SHIPPED = sorted(
    path.stem for path in (ROOT / "experiments").glob("*.yaml") if "." not in path.stem
)


def planned(name):
    """The entry and id of each trial. runs.json describes the data, so none is needed."""
    [experiment] = load_experiments([name], "paper", [], [], Path("no-data"), REFERENCE)
    folder = experiment.folder
    cell_runs = folder.cell_runs(experiment.cells, experiment.asked, folder.trial_log.stored)
    advance_from_start(cell_runs)
    return {
        (cell_run.cell.entry.shown_name, cell_run.cell.entry.variant or "", trial.id)
        for cell_run in cell_runs
        if cell_run.cell.entry.method in PRESETS
        for trial in cell_run.reported
    }


def committed(name):
    with (REFERENCE / name / "trials.csv").open(encoding="utf-8") as file:
        return {
            (row["method"], row["variant"], row["trial_id"])
            for row in csv.DictReader(file)
            if row["profile"] == "paper" and row["method"] in PRESETS
        }


@pytest.mark.parametrize("name", SHIPPED)
def test_the_paper_trials_are_the_committed_ones(name):
    trials = planned(name)
    assert trials
    assert trials == committed(name), __doc__
    packed = read_archive(REFERENCE / name).keys()
    assert {trial_id for *_, trial_id in trials} <= packed, "Run: make pack"
