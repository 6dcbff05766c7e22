"""The authors' auxiliary network against a literal float64 statement of it."""

from itertools import islice

import numpy as np

from sugar_cli.methods.base import Streams
from sugar_cli.methods.compute.products import working_copy
from sugar_cli.methods.nn.batches import endless
from sugar_cli.methods.pairs import pair_batches
from sugar_cli.methods.sugar.authors import authors_step, invert_singular_values
from sugar_cli.methods.sugar.layer import SugarLayer, SugarTrainer
from tests.methods import oracle
from tests.methods.problems import blobs


def hashing_term(p, x, labels):
    signs = np.where(labels[:, None] == labels, 1, -1)
    return np.trace(p @ x.T @ signs @ x @ p.T) / np.sum(p**2) / len(x) ** 2 / 2


def slope(p, x, labels):
    return oracle.finite_differences(lambda: hashing_term(p, x, labels), p)


def test_a_step_ascends_the_authors_hashing_term():
    random = np.random.default_rng(0)
    p, x, labels = random.normal(size=(4, 9)), random.random((6, 9)), random.integers(3, size=6)
    ours = working_copy(p)
    authors_step(ours, x.astype(np.float32), oracle.omega(labels), 5.0)
    np.testing.assert_allclose(ours - p, 5 * slope(p, x, labels), atol=1e-6)


def test_singular_values_are_inverted_and_the_tiniest_dropped():
    p = working_copy(np.diag([4, 2e-4, 5e-5]))
    invert_singular_values(p)
    np.testing.assert_allclose(p, np.diag([0.25, 5000, 0]), rtol=1e-6)


def test_two_epochs_follow_the_literal_program():
    problem, rate, alpha, epsilon, l1 = blobs(features=8), 0.003, 0.2, 0.05, 1e-3
    x, labels = problem.x.astype(np.float64), problem.supervision.labels
    epoch = len(x) // 10
    pairs = list(islice(pair_batches(problem.supervision, 10, np.random.default_rng(1)), 2 * epoch))
    settings = SugarLayer(
        widths=(3,),
        hashing_scale="authors-code",
        pretrain_rate=rate,
        alpha=alpha,
        epsilon=epsilon,
        l1=l1,
    )
    trainer = SugarTrainer(settings, problem.x, iter(pairs), Streams.of(0, 0))
    w, p = trainer.main.layer.weights.astype(np.float64), trainer.projection.astype(np.float64)
    assert abs(np.corrcoef(w.ravel(), p.ravel())[0, 1]) < 0.6
    b, c = np.zeros(3), np.zeros(8)
    batches = endless(len(x), 10, np.random.default_rng(2))
    for step, ((labelled, _), rows) in enumerate(zip(pairs, batches, strict=False)):
        trainer.step(rows)
        gradients = oracle.main_gradients(w, b, c, p, x[rows].T, alpha, epsilon, l1)
        p = p + rate * ((1 - alpha) * slope(p, x[labelled], labels[labelled]) - epsilon * (p - w))
        if step % epoch == 0:
            p = np.linalg.solve(p @ p.T, p)
        w, b, c = (old - rate * each for old, each in zip((w, b, c), gradients, strict=True))
    np.testing.assert_allclose(trainer.projection, p, atol=1e-3)
    np.testing.assert_allclose(trainer.main.layer.weights, w, atol=1e-4)
