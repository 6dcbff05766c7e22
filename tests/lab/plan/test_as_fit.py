"""One name means one model: on a user's table, a spec trains what the estimators train."""

import numpy as np
import pandas as pd
import pytest

from sugar_cli import SugarClassifier
from sugar_cli.lab.execute import task
from sugar_cli.lab.plan.cell_run import advance_from_start
from sugar_cli.lab.protocol.user_table import UserTable
from sugar_cli.lab.runner import load_experiments
from sugar_cli.lab.store.stages import StageResult
from sugar_cli.methods.plus.method import SugarPlus

RANDOM = np.random.default_rng(0)
Y = np.arange(150) % 3
X = (RANDOM.normal(size=(150, 3)) + Y[:, None]).round(2) * [1, 100, 0.5]
GIVEN_LABELS = np.where(np.arange(150) < 30, Y, -1)[:90]
SHORT = {"pretrain_epochs": 2, "finetune_epochs": 5}


def write(project, *methods, table=(), **keys):
    """The first 90 rows train, 30 of them with a label, and 30 each validate and test."""
    kinds = [*(f"k{y}" if y >= 0 else "" for y in GIVEN_LABELS), *(f"k{y}" for y in Y[90:])]
    parts = ["train"] * 90 + ["valid"] * 30 + ["test"] * 30
    frame = pd.DataFrame(X, columns=list("abc")).assign(kind=kinds, part=parts)
    frame.to_csv(project.folder / "mine.csv", index=False)
    entry = {"file": "mine.csv", "label": "kind", "split_column": "part"} | dict(table)
    project.write(*methods, datasets=["mine"], data={"mine": entry}, seeds=[3], **keys)


def only_trial(project):
    spec = str(project.folder / "study.yaml")
    [experiment] = load_experiments([spec], "paper", [], [], project.folder, project.folder)
    experiment.prepare()
    runs = experiment.folder.cell_runs(experiment.cells, experiment.asked, lambda _: None)
    [(_, [trial])] = advance_from_start(runs)
    return trial, experiment.source.load("mine")


@pytest.mark.parametrize(
    ("method", "settings", "table"),
    [
        ("embednn-o", {"epoch_steps": 5}, {}),
        ("sugar", SHORT, {"scaling": "standard"}),
        ("dae", SHORT | {"loss": "cross-entropy"}, {}),
        ("sugar-auto", SHORT, {}),
        ("sugar-blend", {"steps": 10}, {}),
    ],
)
def test_a_spec_and_the_estimator_give_the_same_probabilities(
    project, monkeypatch, method, settings, table
):
    found, score = [], UserTable.score

    def recording(self, outcome, rows, seed):
        found.append(outcome.probabilities(rows.test().x))
        return score(self, outcome, rows, seed)

    monkeypatch.setattr(UserTable, "score", recording)
    monkeypatch.setattr(SugarPlus, "max_unlabelled_rows", 40)
    write(project, {"method": method, "settings": settings}, table=table)
    trial, protocol = only_trial(project)
    [stage] = trial.steps
    data = "mine", trial.data.content_hash, trial.counts, trial.seed
    rest = StageResult(), trial.pipeline.scaling
    done = task.run_task(task.Task("", stage, 1, 0, True, False, *data, *rest), protocol)
    assert done.result.status == "ok", done.result.cause
    model = SugarClassifier(method=method, settings=settings | table, random_state=3)
    expected = model.fit(X[:90], GIVEN_LABELS).predict_proba(X[120:])
    np.testing.assert_allclose(found[0], expected, atol=1e-5)


def test_the_scaling_is_part_of_the_key_and_other_methods_keep_theirs(project):
    def trial(method, **table):
        write(project, method, table=table)
        return only_trial(project)[0]

    assert trial("nnet").id != trial("nnet", scaling="range").id
    assert trial("svm").id == trial("svm", scaling="range").id


def test_searches_and_pairs_go_on_top_of_the_settings_of_fit(project):
    # The second round improves on nothing, so its setting stays open.
    rounds = [{"grid": {"finetune_epochs": [30]}}, {"grid": {"finetune_rate": [1e-9]}}]
    pairs = {"method": "sugar-plus", "settings": {"given_pairs": 20, "steps": 10}}
    write(project, {"method": "nnet", "search": rounds}, pairs, profiles={"quick": {}})
    project.run_here("--profile", "search")
    assert project.selected()[0]["settings"] == {"finetune_epochs": 30, "finetune_rate": None}
    assert project.rerun().stderr.count("other grids") == 0
    [paired] = project.rows(method="sugar-plus", profile="paper")
    assert (paired["scaling"], paired["status"]) == ("auto", "ok")
    assert float(paired["metric_precision"]) > 40
