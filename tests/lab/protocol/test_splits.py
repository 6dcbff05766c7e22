"""Transductive sets: published splits, and cross-validation in place of validation rows."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sugar_cli.core.dataset import Split
from sugar_cli.lab.execute.task import Task, run_task
from sugar_cli.lab.forecast import stage_cost
from sugar_cli.lab.plan.trials import Pipeline, Trial
from sugar_cli.lab.protocol.settings import ProtocolSettings, shape_of
from sugar_cli.lab.protocol.source import DataSource
from sugar_cli.lab.store.stages import StageResult
from sugar_cli.methods.base import Outcome, Stage
from sugar_cli.methods.registry import build
from tests.lab.project import SMALL, probe, transductive

ROWS, LABELLED = transductive()


@pytest.fixture
def source(project):
    project.save_transductive(ROWS, LABELLED)
    return DataSource(project.folder / "data")


def trial_of(source, stages, **protocol):
    data = source.load("g50c").summary()
    return Trial(
        Pipeline("any", {}, stages), "g50c", data, ProtocolSettings(**protocol).counts(data), 0
    )


def test_a_split_labels_its_rows_and_tests_on_the_others(source):
    def rows(**protocol):
        counts = ProtocolSettings(split=4, **protocol).counts(source.load("g50c").summary())
        drawn = source.load("g50c").rows(counts, seed=1)
        problem, test = drawn.problem, drawn.test
        assert_array_equal(problem.x, ROWS.x.astype(np.float32))
        assert_array_equal(problem.supervision.labels, ROWS.y[problem.supervision.rows])
        assert not len(problem.valid)
        return problem.supervision.rows, test()

    labelled, test = rows(labels=1000, valid_rows=1000)
    assert_array_equal(labelled, LABELLED[4])
    assert_array_equal(test.x, np.delete(ROWS.x, LABELLED[4], axis=0).astype(np.float32))
    fewer, sample = rows(labels=7, test_rows=30)
    assert (len(fewer), len(sample)) == (7, 30)
    assert set(fewer) < set(labelled)


def test_each_split_has_its_own_search_and_shares_what_reads_no_labels(project, source):
    search = [{"grid": {"finetune_rate": [0.01, 1]}}]
    project.write(
        {"method": "ae", "settings": SMALL | {"widths": 8}, "search": search},
        probe(settings={"trouble": "dump"}),
        datasets=["g50c"],
        sweep={"split": [0, 9]},
    )
    assert "0 trials done, 6 left" in project.run_here("--dry-run").stdout
    project.run_here()
    assert [choice["at"] for choice in project.selected()] == [{"split": 0}, {"split": 9}]
    assert len(project.stamps(".stages/*.npz")) == 1
    rows = project.rows(selected="true")
    assert sorted(row["split"] for row in rows) == ["0", "0", "9", "9"]
    assert {(r["labels"], r["valid_labels"], r["n_test"]) for r in rows} == {("20", "0", "70")}
    assert all(row["valid_error"] and "setting_split" not in row for row in rows)
    # A user's method gets the held-out rows among the unlabelled ones.
    seen = sorted(path.name for path in project.folder.glob("saw-*"))
    assert seen == ["saw-0-16-74-0.npz", "saw-0-20-70-0.npz"]
    project.rerun("--only", "split=9")


def test_scrambling_the_test_labels_changes_no_choice(project):
    search = [{"grid": {"finetune_rate": [0.01, 0.3, 1], "alpha": [0.1, 1]}}]
    entry = {"method": "sugar-2", "settings": SMALL | {"epsilon": 0.3}, "search": search}
    project.write(entry, datasets=["g50c"], settings={"split": 2})
    scrambled = np.random.default_rng(0).permutation(ROWS.y)
    scrambled[LABELLED[2]] = ROWS.y[LABELLED[2]]
    found = []
    for labels in (ROWS.y, scrambled):
        project.save_transductive(Split(ROWS.x, labels), LABELLED)
        project.run_here()
        rows = project.rows()
        chosen = [(row["setting_id"], row["valid_error"], row["selected"]) for row in rows]
        found.append((project.selected(), chosen, [row["test_error"] for row in rows]))
    assert found[0][:2] == found[1][:2]
    assert len({error for _, error, _ in found[0][1]}) > 1
    assert found[0][2] != found[1][2]


class Memory(Stage):
    """Passes on every label that its chain has read, and predicts no other row rightly."""

    kind = "memory"
    revision = 1

    reads: bool

    @property
    def reads_labels(self):
        return self.reads

    def run(self, problem, parent, streams, progress):
        known = parent.get("known", np.full(len(problem.x), -1)).copy()
        if self.reads:
            known[problem.supervision.rows] = problem.supervision.labels

        def predict(x):
            return known[(x[:, None] == problem.x).all(axis=2).argmax(axis=1)]

        return Outcome({"known": known}, {"known": (known >= 0).sum()}, predict=predict)

    def cost(self, _):
        raise NotImplementedError


@pytest.mark.parametrize("reads", [(True,), (False, True, True), (True, False, False)])
@pytest.mark.parametrize("labels", [20, 3])
def test_no_stage_has_seen_a_held_out_label(source, reads, labels):
    stages = tuple(Memory(reads=flag) for flag in reads)
    trial, parent = trial_of(source, stages, labels=labels), StageResult()
    for place, stage in enumerate(stages):
        where = place, place == len(stages) - 1, trial.cross_validates(place)
        task = Task("", stage, 1, *where, "g50c", trial.data.content_hash, trial.counts, 0, parent)
        done = run_task(task, source.load("g50c"))
        parent = done.result
    assert (done.valid_error, done.test_error, parent.metrics) == (100, 100, {"known": labels})


def test_the_estimate_counts_the_folds(source):
    stages = build("ae", {}).stages()
    trial = trial_of(source, stages)
    shape = shape_of(trial.data, trial.counts)
    first, last = (stage_cost(trial, i).seconds / stages[i].cost(shape).seconds for i in (0, 1))
    assert first == 1
    assert 5 <= last <= 6


def test_a_stage_that_costs_nothing_is_not_taken_for_a_users_method(project, source):
    remark = "no estimate for 1 trial"
    project.write({"method": "nn"}, datasets=["g50c"])
    assert remark not in project.run_here("--dry-run").stdout
    project.write(probe(), datasets=["g50c"])
    assert remark in project.run_here("--dry-run").stdout


@pytest.mark.parametrize(
    ("dataset", "keys", "message"),
    [
        ("g50c", {"sweep": {"split": [9, 10]}}, "sweep.split: g50c has the splits 0 to 9, and no"),
        ("text", {"settings": {"split": -1}}, "settings.split: "),
        ("rectangles", {"sweep": {"split": [0, 1]}}, "sweep.split: rectangles has no split 1"),
        ("uspst", {"settings": {"train_rows": 100}}, "train_rows: uspst is transductive"),
    ],
)
def test_what_a_set_does_not_have_is_refused_before_any_work(project, dataset, keys, message):
    project.write("nnet", datasets=[dataset], **keys)
    assert message in project.run_here(status=1).stderr
    assert not project.results.exists()


def test_a_skipped_set_keeps_its_splits_apart(project):
    project.write("nnet", datasets=["text"], sweep={"split": [3, 4]})
    project.run_here(status=1)
    assert [row["split"] for row in project.rows(status="skipped")] == ["3", "4"]
