import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import confusion_matrix

from sugar_cli.features.encoding import Encoding
from sugar_cli.methods.plus.graph import PrincipalGraph
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.training import Training
from sugar_cli.study.assess import assessment, folds, plain_models
from sugar_cli.study.assess.folds import Fold
from sugar_cli.study.assess.held_out import HeldOut, clearly_better
from sugar_cli.tables.pairs import Pairs
from sugar_cli.tables.reader import read_table
from tests.study.tables import blobs, some_pairs
from tests.tables.samples import mixed

QUICK = Choices("sugar-auto", {"pretrain_epochs": 1, "finetune_epochs": 5}, 0)


@pytest.fixture
def trained_on(monkeypatch):
    seen = []

    def spy(training, *arguments):
        seen.append(fewer := with_fewer(training, *arguments))
        return fewer

    with_fewer = Training.with_fewer
    monkeypatch.setattr(Training, "with_fewer", spy)
    monkeypatch.setattr(plain_models, "_MOST_TREES", 1)
    return seen


def with_pairs(x, y, labels):
    pairs = some_pairs(y, 60)
    return Examples(x, labels, labels.max() + 1, Pairs(pairs[:, :2], pairs[:, 2] == 1))


def test_labels_that_can_only_be_memorised_are_estimated_at_chance():
    random = np.random.default_rng(0)
    examples = Examples(random.normal(size=(60, 80)), np.arange(60) % 2, 2)
    choices = Choices("sugar-auto", {"pretrain_epochs": 1}, 0)
    assert (Training(examples, choices).run().predict(examples.x) == examples.labels).all()
    estimate = assessment.train_and_assess(examples, choices, print).estimate
    held_out = estimate.held_out
    for predictions in held_out.predictions, *estimate.plain.values():
        assert (predictions != held_out.labels).sum() > 18


@pytest.mark.parametrize("labels", [30, 90])
def test_each_label_is_held_out_once_with_its_pairs_and_its_row_if_none_is_unlabelled(
    trained_on, monkeypatch, labels
):
    x, y = blobs()
    x[:, 0] = np.arange(90)
    monkeypatch.setattr(folds, "matched_groups", lambda *arguments: (None, 0))
    examples = with_pairs(x, y, np.where(np.arange(90) < labels, y, -1))
    choices = Choices("sugar-plus", {"steps": 10, "scaling": "none"}, 0)
    held_out = assessment.train_and_assess(examples, choices, print).estimate.held_out
    assert sorted(held_out.rows) == list(range(labels))
    assert held_out.labels.tolist() == y[held_out.rows].tolist()
    for fold, rows in zip(trained_on, np.split(held_out.rows, 5), strict=True):
        known, numbers = fold.problem.supervision, fold.problem.x[:, 0]
        assert sorted([*numbers[known.rows], *rows]) == list(range(labels))
        assert len(numbers) == (90 if labels == 30 else 72)
        untouched = [pair for pair in examples.pairs.rows.tolist() if not set(rows) & set(pair)]
        assert numbers[known.pairs].tolist() == untouched
    np.testing.assert_array_equal(
        held_out.probabilities[-len(rows) :], fold.run().probabilities(x[rows])
    )


def test_a_fold_that_shares_its_work_gets_the_model_of_a_training_of_its_own(write, monkeypatch):
    values = read_table(write(mixed(120).to_csv(index=False))).x
    labels = np.where(np.arange(120) < 70, values.words[:, 0] == "", -1)
    choices = Choices("sugar-plus", {"steps": 10}, 0)
    whole = Training(Examples(values, labels, 2), choices)
    fold = assessment.without_fold(whole, Fold(np.arange(10), np.arange(10)))
    alone = Training(fold.examples, choices).run()
    assert alone.encoding.emphasised
    whole.shared_arrays()
    monkeypatch.setattr(PrincipalGraph, "run", None)
    monkeypatch.setattr(Encoding, "__call__", None)
    np.testing.assert_equal(fold.run().arrays, alone.arrays)


def test_a_lone_label_of_its_class_counts_as_a_mistake_as_a_class_with_no_label_would():
    x, y = blobs(rows=31)
    y[30] = 3
    estimate = assessment.train_and_assess(Examples(x, y, 4), QUICK, print).estimate
    assert sorted(estimate.held_out.rows) == list(range(31))
    assert estimate.held_out.wrong[estimate.held_out.rows == 30].all()


def test_each_pair_is_held_out_once(trained_on):
    examples = with_pairs(*blobs(), np.full(90, -1))
    choices = Choices("sugar-auto", {"pretrain_epochs": 1}, 0)
    assert assessment.train_and_assess(examples, choices, print).pair_estimate.pairs == 60
    used = np.concatenate([fold.examples.pairs.rows for fold in trained_on])
    assert np.unique(used, axis=0, return_counts=True)[1].tolist() == [4] * 60


def test_a_long_training_is_repeated_only_once():
    short = Training(Examples(*blobs(), 3), QUICK)
    long = Training(Examples(*blobs(), 3), Choices("sugar-1", {"pretrain_epochs": 100_000}, 0))
    assert list(map(assessment.affordable_folds, (short, long))) == [5, 1]


def test_the_confusion_matrix_is_scikit_learns():
    random = np.random.default_rng(0)
    labels, probabilities = random.integers(3, size=50), random.dirichlet([1] * 4, size=50)
    expected = confusion_matrix(labels, probabilities.argmax(axis=1))
    np.testing.assert_array_equal(
        HeldOut(np.arange(50), labels, probabilities).confusion(), expected
    )


@pytest.mark.parametrize(
    ("wins", "losses", "clear"), [(6, 0, True), (5, 0, False), (7, 1, False), (0, 0, False)]
)
def test_clearly_better_is_a_sign_test(wins, losses, clear):
    # Six wins in six have the chance 1/64, five in five 1/32, and seven or more in eight 9/256.
    wrong = np.array([False] * wins + [True] * losses + [True, False] * 10)
    other = np.array([True] * wins + [False] * losses + [True, False] * 10)
    rows = np.arange(len(wrong))
    assert clearly_better(wrong, other, rows) == clear
    assert clearly_better(wrong.repeat(9), other.repeat(9), rows.repeat(9)) == clear


def test_the_forest_predicts_as_scikit_learns_does():
    x = np.random.default_rng(0).normal(size=(1200, 6))
    y = (x[:, 0] + x[:, 1] + x[:, 3] > 0) + (x[:, 2] > 1) * 1
    ours = plain_models.forest_predictions(x[:200], y[:200], x[200:], seed=0)
    theirs = RandomForestClassifier(random_state=0).fit(x[:200], y[:200]).predict(x[200:])
    assert np.mean(ours == theirs) > 0.9
    assert np.mean(ours == y[200:]) == pytest.approx(np.mean(theirs == y[200:]), abs=0.03)
