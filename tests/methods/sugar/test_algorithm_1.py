"""The fast path against the literal float64 Algorithm 1, on the same batches."""

from functools import cache
from itertools import islice

import numpy as np
import pytest

from sugar_cli.methods.base import Streams
from sugar_cli.methods.compute.products import working_copy
from sugar_cli.methods.nn.batches import endless
from sugar_cli.methods.pairs import pair_batches
from sugar_cli.methods.sugar import layer as sugar_layer
from sugar_cli.methods.sugar.bridge import Bridge, orthonormalise
from sugar_cli.methods.sugar.hashing import _inverse_root_factor, hashing_step
from sugar_cli.methods.sugar.layer import SugarLayer, SugarTrainer
from tests.methods import oracle
from tests.methods.problems import blobs

STEPS, FEATURES = 500, 48
NARROW, SQUARE, WIDE = 20, 48, 60
PROBLEM = blobs(features=FEATURES)
SETTINGS = {"alpha": 0.2, "l1": 1e-3}


def batches():
    pairs = pair_batches(PROBLEM.supervision, 10, np.random.default_rng(1))
    rows = endless(len(PROBLEM.x), 10, np.random.default_rng(2))
    return list(islice(pairs, STEPS)), list(islice(rows, STEPS))


def trainer_for(units, epsilon, scale):
    settings = SugarLayer(widths=(units,), epsilon=epsilon, hashing_scale=scale, **SETTINGS)
    return SugarTrainer(settings, PROBLEM.x, iter(batches()[0]), Streams.of(0, 0))


def fast(units, epsilon, scale="algorithm-1"):
    trainer = trainer_for(units, epsilon, scale)
    for rows in batches()[1]:
        trainer.step(rows)
    trainer.flush()
    return trainer.main.layer.weights.astype(np.float64), trainer.projection


@cache
def start(units):
    weights = trainer_for(units, 0, "algorithm-1").main.layer.weights.astype(np.float64)
    return weights, oracle.polar(weights)


@cache
def literal(units, epsilon, scale="algorithm-1"):
    pairs, rows = batches()
    weights, _, projection = oracle.algorithm_1(
        start(units)[0],
        PROBLEM.x,
        PROBLEM.supervision.labels,
        zip((labelled for labelled, _ in pairs), rows, strict=True),
        rate=0.01,
        epsilon=epsilon,
        divide_by_m2=scale == "algorithm-1",
        **SETTINGS,
    )
    return weights, projection


def gaps(units, epsilon, scale="algorithm-1"):
    """How far W and P are from the oracle's, relative to how far the oracle's moved."""
    runs = fast(units, epsilon, scale), literal(units, epsilon, scale), start(units)
    return [
        np.linalg.norm(ours - exact) / np.linalg.norm(exact - first)
        for ours, exact, first in zip(*runs, strict=True)
        if ours.size  # at K ≥ D and ε 0 the fast path needs no P
    ]


@pytest.mark.parametrize("scale", ["algorithm-1", "equation-6"])
@pytest.mark.parametrize("epsilon", [0, 1e-6, 1e-3, 1e-2, 1])
def test_w_and_p_follow_the_oracle(epsilon, scale):
    w_gap, p_gap = gaps(NARROW, epsilon, scale)
    assert w_gap < 1e-2
    assert p_gap < 1e-2


@pytest.mark.parametrize("units", [SQUARE, WIDE])
def test_a_layer_as_wide_as_its_input_follows_the_oracle(units):
    assert gaps(units, 0)[0] < 1e-2
    assert gaps(units, 1e-6)[0] < 1e-2
    assert max(gaps(units, 1e-2)) < 1e-2


def test_the_comparison_fails_without_the_hashing_step(monkeypatch):
    monkeypatch.setattr(sugar_layer, "hashing_step", lambda *_: None)
    assert gaps(NARROW, 0)[1] > 0.5


@pytest.mark.parametrize("units", [NARROW, WIDE])
def test_the_comparison_fails_without_the_bridge(monkeypatch, units):
    monkeypatch.setattr(Bridge, "flush", lambda _: None)
    assert min(gaps(units, 1e-2)) > 1e-2


@pytest.mark.parametrize("units", [NARROW, WIDE])
def test_the_papers_epsilon_is_not_lost_to_rounding(units):
    ours = fast(units, 1e-6)[0] - fast(units, 0)[0]
    exact = literal(units, 1e-6)[0] - literal(units, 0)[0]
    assert np.linalg.norm(ours - exact) < 0.2 * np.linalg.norm(exact)


@pytest.mark.parametrize("seed", range(20))
def test_a_hashing_step_is_a_gradient_step_and_a_projection(seed):
    random = np.random.default_rng(seed)
    units, m = random.integers(1, 30), random.integers(2, 25)
    p = oracle.polar(random.normal(size=(units, units + random.integers(1, 40))))
    # Drawn with replacement: repeated rows make the m × m problem singular.
    x = random.normal(size=(m, p.shape[1]))[random.integers(m, size=m)].astype(np.float32)
    weighted = 0.02 * oracle.omega(random.integers(3, size=m))
    ours = working_copy(p)
    hashing_step(ours, x, weighted)
    np.testing.assert_allclose(ours, oracle.polar(p + p @ x.T @ weighted @ x), atol=2e-6)


@pytest.mark.parametrize("size", [0, 1e-9, 1e-4, 0.019, 0.021, 0.5])
def test_the_inverse_root_is_exact_after_short_and_long_steps(size):
    random = np.random.default_rng(0)
    codes, middle = random.normal(size=(8, 5)), random.normal(size=(5, 5))
    middle += middle.T
    middle *= size / np.linalg.norm(middle @ codes.T @ codes)
    values, vectors = np.linalg.eigh(codes @ middle @ codes.T)
    expected = vectors * np.expm1(-0.5 * np.log1p(values)) @ vectors.T
    ours = codes @ _inverse_root_factor(middle, codes.T @ codes) @ codes.T
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-8 * size)


@pytest.mark.parametrize("shape", [(5, 9), (9, 5), (7, 7)])
@pytest.mark.parametrize("defect", [1e-4, 0.03, 2])
def test_orthonormalising_gives_the_polar_factor(shape, defect):
    random = np.random.default_rng(0)
    near = oracle.polar(random.normal(size=shape)) + defect * random.normal(size=shape)
    ours = working_copy(near)
    orthonormalise(ours)
    np.testing.assert_allclose(ours, oracle.polar(near), atol=1e-4)
