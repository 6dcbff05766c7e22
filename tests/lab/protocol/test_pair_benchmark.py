import numpy as np
import pytest

from sugar_cli.core.dataset import Dataset, Split
from sugar_cli.core.errors import SugarError
from sugar_cli.lab.protocol.fixed_split import FixedSplit
from sugar_cli.lab.protocol.pair_benchmark import (
    auc,
    draw_pairs,
    precision,
    score_codes,
    with_pairs_if_given,
)
from sugar_cli.methods.registry import ENCODERS
from tests.methods.problems import blobs


@pytest.mark.parametrize("seed", range(5))
def test_drawn_pairs_are_what_they_say_and_more_extend_fewer(seed):
    classes = np.append(np.random.default_rng(seed).choice([0, 2, 5], 30), 7)
    pairs, similar = draw_pairs(classes, 2000, [seed])
    np.testing.assert_array_equal(classes[pairs[:, 0]] == classes[pairs[:, 1]], similar)
    assert similar.sum() == 1000
    assert (pairs[:, 0] != pairs[:, 1]).all()
    assert len(np.unique(pairs)) == len(classes)
    np.testing.assert_array_equal(draw_pairs(classes, 10, [seed])[0], pairs[:10])


def test_one_class_gives_no_pairs():
    with pytest.raises(SugarError, match="two classes"):
        draw_pairs(np.zeros(5, int), 4, [0])


def test_a_method_gets_the_stated_mistakes_and_no_label():
    problem = blobs()
    train = Split(problem.x, problem.supervision.labels)
    data = Dataset("blobs", "user", "", 3, train, problem.valid, problem.valid)
    counts = {"train_rows": len(train), "valid_rows": 9, "given_pairs": 200, "wrong_pairs": 20}
    given = with_pairs_if_given(FixedSplit(data), counts).rows(counts, seed=3).problem
    known, classes = given.supervision, problem.supervision.labels
    assert (len(known.rows), len(known.labels), len(given.valid)) == (0, 0, 0)
    assert np.sum((classes[known.pairs[:, 0]] == classes[known.pairs[:, 1]]) != known.similar) == 20


def test_the_scores_of_four_points_worked_by_hand():
    # On a line: a at 0, a at 1, b at 3, b at 7. Only the first b is nearest to the other class.
    codes = Split(np.array([[0], [1], [3], [7]], np.float32), np.array([0, 0, 1, 1]))
    assert precision(codes, "euclidean") == 75
    # The similar gaps are 1 and 4, and the others 2, 3, 6 and 7: six of eight orders are right.
    assert auc(codes, "euclidean", seed=0) == pytest.approx(6 / 8, abs=0.01)


def test_codes_that_are_all_equal_score_as_chance_even_in_a_sorted_table():
    rows = Split(np.ones((2000, 2), np.float32), np.arange(2000) // 500)
    _, error, scores = score_codes(np.asarray, rows, rows, seed=0)
    assert (error, scores["auc"]) == (pytest.approx(75, abs=1), 0.5)


def test_validation_alone_chooses_the_distance():
    random = np.random.default_rng(0)
    y = np.arange(400) % 2
    lengths = np.exp(random.normal(0, 6, (400, 1)))
    by_angle = Split((np.eye(2)[y] * lengths).astype(np.float32), y)
    by_length = Split(np.array([[1, 1], [10, 10]], np.float32)[y], y)
    assert score_codes(np.asarray, by_angle, by_length, 0)[2]["cosine"] == 1
    assert score_codes(np.asarray, by_length, by_angle, 0)[2]["cosine"] == 0


def test_every_encoder_runs_on_pairs_and_is_drawn(project):
    short = {"widths": [8, 6, 6], "pretrain_epochs": 1, "steps": 20, "finetune_epochs": 1}
    short |= {"epoch_steps": 10, "pair_source": "given", "embed_layer": 3}
    entries = [{"method": name, "variant": "pairs-only"} for name in ENCODERS]
    project.write(*entries, name="beyond", settings=short | {"given_pairs": 1000})
    project.call("run", "beyond.yaml", "--jobs", "1")
    project.results = project.folder / "results" / "beyond"
    rows = {row["method"]: row for row in project.rows()}
    assert rows.keys() == set(ENCODERS)
    assert {(row["labels"], row["status"]) for row in rows.values()} == {("0", "ok")}
    assert (rows["raw"]["metric_precision"], rows["raw"]["test_error"]) == ("100", "0")
    assert "| Raw pixels" in project.call("plot", "beyond-pairs").stdout


def test_other_pairs_are_another_trial_even_for_a_cached_layer(project):
    guided = {"widths": 4, "pretrain_epochs": 2, "epsilon": 1, "alpha": 0.1, "given_pairs": 40}
    project.write("sugar", settings=guided, sweep={"wrong_pair_fraction": [0, 0.5]})
    project.run_here()
    right, wrong = project.rows()
    assert (right["wrong_pairs"], wrong["wrong_pairs"]) == ("0", "20")
    assert right["metric_layer1_hashing_after"] != wrong["metric_layer1_hashing_after"]


@pytest.mark.parametrize(
    ("method", "settings", "cause"),
    [
        ("svm-rbf", {"given_pairs": 10}, "a method that has codes"),
        ("pca", {}, "set given_pairs"),
        ("ae", {"given_pairs": 10, "labels": 5}, "has no labels"),
        ("ae", {"wrong_pair_fraction": 0.1}, "needs `given_pairs`"),
    ],
)
def test_a_spec_that_cannot_use_pairs_is_refused(project, method, settings, cause):
    project.write(method, settings=settings)
    assert cause in project.run_here(status=1).output


def test_validation_rows_can_be_withheld(project):
    project.write("sugar-plus", settings={"valid_rows": 0, "steps": 50, "labels": 9})
    project.run_here()
    (row,) = project.rows()
    assert (row["valid_labels"], row["valid_error"], row["metric_best_epoch"]) == ("0", "", "10")
