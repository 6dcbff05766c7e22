"""results/reference holds exactly the trials that the shipped specs lead to.

A failure means that a spec, a selection or a key has changed. If that was meant, run the
experiment again and commit its results. If not, stored results would silently be orphaned.
"""

import csv
from pathlib import Path

import pytest

from sugar_cli.experiment.plan.course import advance_from_start
from sugar_cli.experiment.runner import load_experiments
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
    courses = folder.courses(experiment.cells, experiment.asked, folder.ledger.stored)
    advance_from_start(courses)
    return {
        (course.cell.entry.shown_name, course.cell.entry.variant or "", trial.id)
        for course in courses
        if course.cell.entry.method in PRESETS
        for trial in course.reported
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
    records = {path.stem for path in (REFERENCE / name / "records").glob("*.json")}
    assert {trial_id for *_, trial_id in trials} <= records
