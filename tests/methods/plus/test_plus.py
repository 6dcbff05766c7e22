"""sugar-plus as a whole: what each kind of supervision does for it."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics import roc_auc_score

from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Problem
from sugar_cli.methods.plus.network import PlusNetwork
from sugar_cli.methods.plus.settings import PlusSettings
from tests.methods.problems import blobs, train

SMALL = {"widths": (32, 16), "steps": 200}


def trained(problem, **settings):
    return train("sugar-plus", problem, **SMALL | settings)[-1]


def error(outcome, split):
    return np.mean(outcome.predict(split.x) != split.y)


def test_the_graph_carries_twenty_labels_along_two_moons():
    x, y = make_moons(600, noise=0.06, random_state=0)
    x = ((x - x.mean(axis=0)) / x.std(axis=0)).astype(np.float32)
    problem = Problem(x[:400], Supervision(np.arange(20), y[:20], 2), Split(x[:0], y[:0]))
    unseen = Split(x[400:], y[400:])
    assert error(trained(problem, widths=None, steps=None), unseen) < 0.02
    assert error(trained(problem, widths=None, steps=None, neighbours=0), unseen) > 0.05


def test_labels_shape_the_codes_through_the_pair_loss_unless_it_gets_them_shuffled():
    problem = blobs(noise=0.6)

    def separation(**settings):
        network = PlusNetwork.restored(trained(problem, neighbours=0, **settings).arrays)
        codes, y = network.encode(problem.valid.x), problem.valid.y
        cosines, same = codes @ codes.T, y[:, None] == y
        return cosines[same].mean() - cosines[~same].mean()

    assert separation() > separation(pair_weight=0) + 0.1
    assert separation() > separation(shuffle_labels=True) + 0.3


def test_without_validation_rows_the_last_step_is_kept():
    problem = blobs()
    outcome = trained(replace(problem, valid=problem.valid.take(np.arange(0))), steps=95)
    assert outcome.metrics["best_epoch"] == outcome.metrics["epochs"] == 10
    assert error(outcome, problem.valid) < 0.05


def test_the_exponent_rises_to_quieten_a_noisy_background():
    random = np.random.default_rng(0)
    patterns, y = random.random((3, 30)) < 0.15, random.integers(3, size=600)
    x = np.where(patterns[y], 1, random.random((600, 30))).astype(np.float32)
    problem = Problem(x, Supervision(np.arange(600), y, 3), Split(x[:0], y[:0]))
    assert trained(problem, learn_exponent=True).metrics["exponent"] > 1.2
    with pytest.raises(SugarError, match=r"learn_exponent needs inputs in \[0, 1\]"):
        trained(replace(problem, x=x - 1), learn_exponent=True)


def test_it_stays_in_float32_and_leaves_its_inputs_alone():
    problem = blobs()
    problem.x.flags.writeable = False
    options = {"field": 5, "learn_exponent": True, "steps": 10}
    assert {v.dtype.name for v in trained(problem, **options).arrays.values()} == {"float32"}


@pytest.mark.parametrize("seed", range(12))
def test_any_small_problem_gives_finite_codes_and_probabilities(seed):
    random = np.random.default_rng(seed)
    rows, features = random.integers(2, 40), random.choice([1, 3, 60])
    x = random.integers(0, 2, (rows, features)).astype(np.float32)  # with many equal rows
    labelled = random.permutation(rows)[: random.integers(0, rows + 1) * (seed % 3 > 0)]
    pairs = random.integers(rows, size=(random.integers(4), 2))
    known = Supervision(labelled, labelled % 3, 3, pairs, random.random(len(pairs)) < 0.5)
    settings = {"steps": 20, "batch_size": int(random.choice([1, 2, 128])), "field": seed % 2 * 2}
    settings["neighbours"] = int(random.choice([0, 10]))
    arrays = trained(Problem(x, known, Split(x[:0], labelled[:0])), **settings).arrays
    network = PlusNetwork.restored(arrays)
    assert np.linalg.norm(network.encode(x), axis=1).max() <= 1 + 1e-5
    assert bool(network.output) == bool(len(labelled))
    if network.output:
        np.testing.assert_allclose(network.probabilities(x).sum(axis=1), 1, rtol=1e-5)


def test_a_rare_class_with_half_the_labels_is_not_spread_over_half_the_rows():
    random = np.random.default_rng(1)
    y = (np.arange(1000) % 20 == 0).astype(int)
    x = (random.normal(size=(1000, 5)) + 2.2 * y[:, None]).astype(np.float32)
    rows = np.concatenate([np.flatnonzero(y == each)[:15] for each in (0, 1)])
    problem = Problem(x, Supervision(rows, y[rows], 2), Split(x[:0], y[:0]))
    assert error(trained(problem), Split(x, y)) < 0.08


def test_many_pairs_overrule_a_graph_that_disagrees_with_them():
    random = np.random.default_rng(1)
    y, x = np.arange(600) % 2, random.normal(size=(600, 8)).astype(np.float32)
    x[:, 0] = x[:, 0] / 2 + 2 * y
    pairs = random.integers(600, size=(2000, 2))
    known = Supervision(y[:0], y[:0], 0, pairs, y[pairs[:, 0]] == y[pairs[:, 1]])
    codes = trained(Problem(x, known, Split(x[:0], y[:0])), masking=0).encode(x)
    cosines, same = codes @ codes.T, y[:, None] == y
    assert roc_auc_score(same.ravel(), cosines.ravel()) > 0.9


@pytest.mark.parametrize("neighbours", [0, 10])
def test_values_too_large_to_square_are_refused(neighbours):
    problem = blobs()
    with pytest.raises(SugarError, match="scaling"):
        trained(replace(problem, x=problem.x * 1e20), neighbours=neighbours)


def test_no_labels_and_no_loss_is_refused():
    problem = blobs()
    none = problem.valid.y[:0]
    with pytest.raises(SugarError, match="nothing to learn"):
        trained(replace(problem, supervision=Supervision(none, none, 0)), pair_weight=0)


def test_the_default_step_is_at_most_a_quarter_of_the_gap_between_classes():
    # The rows lie 5 from their mean, and the classes' means are 0.4 apart.
    x = np.array([[-0.2, 5], [-0.2, -5], [0.2, 5], [0.2, -5]], np.float32)
    y = np.array([0, 0, 1, 1])
    problem = Problem(x, Supervision(np.arange(4), y, 2), Split(x[:0], y[:0]))
    assert PlusSettings().resolve_for(problem).adversarial == pytest.approx(0.1 / 5, abs=1e-4)
    assert PlusSettings(adversarial=0.5).resolve_for(problem).adversarial == 0.5
