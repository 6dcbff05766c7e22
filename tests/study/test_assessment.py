import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import confusion_matrix

from sugar_cli.methods.base import no_progress
from sugar_cli.model.choices import Choices
from sugar_cli.model.training import Examples, Training
from sugar_cli.study.assess import assessment, plain_models
from sugar_cli.study.assess.held_out import HeldOut, Mistakes, clearly_better
from sugar_cli.tables.pairs import Pairs
from tests.study.tables import blobs, some_pairs

QUICK = Choices("sugar-auto", {"pretrain_epochs": 1, "finetune_epochs": 5}, 0)


@pytest.fixture
def trained_on(monkeypatch):
    seen = []

    def spy(examples, choices):
        seen.append(examples)
        return Training(examples, choices)

    monkeypatch.setattr(assessment, "Training", spy)
    monkeypatch.setattr(plain_models, "_MOST_TREES", 1)
    return seen


def with_pairs(x, y, labels):
    pairs = some_pairs(y, 60)
    return Examples(x, labels, labels.max() + 1, Pairs(pairs[:, :2], pairs[:, 2] == 1))


@pytest.mark.parametrize("count", [0, 10, 100])
def test_the_interval_is_wilsons_for_half_as_many_rows(count):
    expected = binomtest(count // 2, 50).proportion_ci(method="wilson")
    assert Mistakes(count, 100).interval == pytest.approx(tuple(expected))


def test_labels_that_can_only_be_memorised_are_estimated_at_chance():
    random = np.random.default_rng(0)
    examples = Examples(random.normal(size=(60, 80)), np.arange(60) % 2, 2)
    choices = Choices("sugar-auto", {"pretrain_epochs": 1}, 0)
    assert (Training(examples, choices).run().predict(examples.x) == examples.labels).all()
    estimate = assessment.estimate_error(examples, choices, 5, no_progress)
    held_out = estimate.held_out
    for predictions in held_out.predictions, *estimate.plain.values():
        assert held_out.mistakes_of(predictions).count > 18


def test_each_label_is_held_out_once_with_its_row_and_its_pairs(trained_on):
    x, y = blobs()
    x[:, 0] = np.arange(90)
    examples = with_pairs(x, y, np.where(np.arange(90) < 30, y, -1))
    held_out = assessment.estimate_error(examples, QUICK, 5, no_progress).held_out
    assert sorted(held_out.rows) == list(range(30))
    assert held_out.labels.tolist() == y[held_out.rows].tolist()
    last = Training(trained_on[-1], QUICK).run().probabilities(x[held_out.rows[-6:]])
    np.testing.assert_array_equal(held_out.probabilities[-6:], last)
    absent = [set(range(90)) - set(fold.x[:, 0]) for fold in trained_on]
    assert sorted(row for rows in absent for row in rows) == list(range(30))
    for fold, rows in zip(trained_on, absent, strict=True):
        untouched = [pair for pair in examples.pairs.rows.tolist() if not rows & set(pair)]
        assert fold.x[fold.pairs.rows, 0].tolist() == untouched


def test_a_lone_label_of_its_class_is_never_held_out(trained_on):
    x, y = blobs(rows=31)
    y[30] = 3
    estimate = assessment.estimate_error(Examples(x, y, 4), QUICK, 5, no_progress)
    assert sorted(estimate.held_out.rows) == list(range(30))
    assert all(3 in fold.labels for fold in trained_on)


def test_each_pair_is_held_out_once(trained_on):
    examples = with_pairs(*blobs(), np.full(90, -1))
    plan = assessment.auc_plan(examples, QUICK, 5)
    assert plan.estimate([task(no_progress) for task in plan.tasks]).pairs == 60
    used = np.concatenate([fold.pairs.rows for fold in trained_on])
    assert np.unique(used, axis=0, return_counts=True)[1].tolist() == [4] * 60


def test_a_long_training_is_repeated_only_once():
    short = Training(Examples(*blobs(), 3), QUICK)
    long = Training(Examples(*blobs(), 3), Choices("sugar-1", {"pretrain_epochs": 100_000}, 0))
    assert list(map(assessment.affordable_folds, (short, long))) == [5, 1]


def test_the_confusion_matrix_is_scikit_learns():
    random = np.random.default_rng(0)
    labels, probabilities = random.integers(3, size=50), random.dirichlet([1] * 4, size=50)
    expected = confusion_matrix(labels, probabilities.argmax(axis=1))
    np.testing.assert_array_equal(HeldOut(np.arange(50), labels, probabilities).confusion, expected)


@pytest.mark.parametrize(
    ("wins", "losses", "clear"), [(6, 0, True), (5, 0, False), (7, 1, False), (0, 0, False)]
)
def test_clearly_better_is_a_sign_test(wins, losses, clear):
    # Six wins in six have the chance 1/64, five in five 1/32, and seven or more in eight 9/256.
    wrong = np.array([False] * wins + [True] * losses + [True, False] * 10)
    other = np.array([True] * wins + [False] * losses + [True, False] * 10)
    assert clearly_better(wrong, other) == clear


def test_the_forest_predicts_as_scikit_learns_does():
    x = np.random.default_rng(0).normal(size=(1200, 6))
    y = (x[:, 0] + x[:, 1] + x[:, 3] > 0) + (x[:, 2] > 1) * 1
    ours = plain_models.forest_predictions(x[:200], y[:200], x[200:], seed=0)
    theirs = RandomForestClassifier(random_state=0).fit(x[:200], y[:200]).predict(x[200:])
    assert np.mean(ours == theirs) > 0.9
    assert np.mean(ours == y[200:]) == pytest.approx(np.mean(theirs == y[200:]), abs=0.03)
