"""SESM, the belief network and NCA: each step against finite differences in float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit

from sugar_cli.core.errors import DivergedError
from sugar_cli.methods.base import Streams
from sugar_cli.methods.baselines.belief_layer import BeliefLayer
from sugar_cli.methods.baselines.linear_readout import LinearReadout
from sugar_cli.methods.baselines.nca import NcaFinetuning
from sugar_cli.methods.baselines.sesm import SesmLayer
from sugar_cli.methods.nn.network import Layer
from sugar_cli.methods.registry import build
from tests.methods.oracle import SMOOTHING, finite_differences, sigmoid
from tests.methods.problems import blobs, train


@pytest.fixture
def random():
    return np.random.default_rng(0)


def some_layer(inputs, units, random):
    layer = Layer.random(inputs, units, 2, random)
    layer.bias += random.normal(0, 0.3, units)
    return layer


def assert_descends(objective, before, after, rate):
    for old, new in zip(before, after, strict=True):
        assert_allclose((old - new) / rate, finite_differences(objective, old), 1e-3, 1e-5)


def test_a_sesm_descends_its_energy_in_the_codes_and_then_in_the_weights(random):
    x, layer = random.random((7, 6), np.float32), some_layer(6, 4, random)
    arrays = layer.weights, layer.bias, random.random(6, np.float32)
    w, b, c = before = [values.astype(np.float64) for values in arrays]
    stage = SesmLayer(pretrain_rate=0.5, l1=0.01)
    given = layer(x), x - arrays[2], layer.weights
    codes = stage.infer(*given)
    z = codes.astype(np.float64)

    def energies():
        s = sigmoid(7 * z)
        code_terms = (z - x @ w.T - b) ** 2 + 0.2 * np.log(1 + s**2)
        return code_terms.sum(axis=1) + ((x - s @ w - c) ** 2).sum(axis=1)

    energy, gradient = stage.energy(codes, *given)
    assert_allclose(energy, energies(), 1e-5)
    assert_allclose(gradient, finite_differences(lambda: energies().sum(), z), 1e-3, 1e-4)
    assert (energy < stage.energy(layer(x), *given)[0]).all()
    stage.step(layer, arrays[2], x)
    assert_descends(
        lambda: energies().mean() + 0.01 * np.sqrt(w**2 + SMOOTHING).sum(), before, arrays, 0.5
    )


def test_the_code_penalty_makes_codes_sparse():
    def activity(penalty):
        problem = blobs()
        arrays = train("sesm", problem, widths=12, code_penalty=penalty)[0].arrays
        return sigmoid(problem.x @ arrays["layer1_weights"].T + arrays["layer1_bias"]).mean()

    assert activity(1) < 0.7 * activity(0)


def test_linear_hidden_units_descend_the_gap_in_free_energy(random):
    x, layer = random.random((7, 6), np.float32), some_layer(6, 4, random)
    arrays = layer.weights, layer.bias, random.standard_normal(6, np.float32)
    w, b, c = before = [values.astype(np.float64) for values in arrays]
    drawn = x @ w.T + b + np.random.default_rng(1).standard_normal((7, 4), np.float32)
    remade = sigmoid(drawn @ w + c)

    def free_energy(v):
        return np.mean(-v @ c - ((v @ w.T + b) ** 2).sum(axis=1) / 2)

    BeliefLayer(pretrain_rate=10).linear_step(layer, arrays[2], x, np.random.default_rng(1))
    assert_descends(lambda: free_energy(x) - free_energy(remade), before, arrays, 0.3)


@pytest.mark.parametrize("share", [0, 0.3])
def test_nca_descends_its_objective(random, share):
    x, labels = random.random((8, 6), np.float32), np.arange(8) % 3
    others = random.random((5 if share else 0, 6), np.float32)
    encoder = [some_layer(6, 5, random), some_layer(5, 3, random)]
    decoder = [some_layer(3, 5, random), some_layer(5, 6, random)] if share else []
    arrays = [values for layer in encoder + decoder for values in (layer.weights, layer.bias)]
    before = [values.astype(np.float64) for values in arrays]

    def through(rows, w1, b1, w2, b2):
        return sigmoid(rows @ w1.T + b1) @ w2.T + b2

    def objective():
        z = through(x, *before[:4])
        near = np.exp(-((z[:, None] - z) ** 2).sum(axis=2)) * (1 - np.identity(8))
        right = ((near * (labels[:, None] == labels)).sum(axis=1) / near.sum(axis=1)).mean()
        value = 0.01 / 2 * sum((w**2).sum() for w in before[::2]) - (1 - share) * right
        if share:
            logits = through(through(others, *before[:4]), *before[4:])
            value += share * (np.logaddexp(0, logits) - others * logits).sum(axis=1).mean()
        return value

    stage = NcaFinetuning(reconstruction=share, finetune_rate=0.5, finetune_decay=0.01)
    stage.step(encoder, decoder, x, labels, others)
    assert_descends(objective, before, arrays, 0.5)


def test_the_unrolled_network_reconstructs_before_any_fine_tuning():
    problem = blobs(noise=0.1)
    stack = train("dbn-nca", problem, widths=(20, 6), pretrain_epochs=60, finetune_epochs=1)[1]
    (first, top), (back, last) = NcaFinetuning(reconstruction=0.01).unroll(stack.arrays)
    rebuilt = sigmoid(last(sigmoid(back(top(sigmoid(first(problem.x)))))))
    assert np.mean((rebuilt - problem.x) ** 2) < 0.3 * problem.x.var(axis=0).mean()


def test_both_kinds_of_nca_share_a_stack_that_reads_no_labels():
    plain, mixed = (build(name, {}).stages() for name in ("dbn-nca", "dbn-rnca"))
    assert plain[:-1] == mixed[:-1]
    assert [stage.linear for stage in plain[:-1]] == [False, False, False, True]
    assert [stage.reads_labels for stage in plain] == [False] * 4 + [True]
    for name in "rbm-linear", "sesm", "tsvm", "lapsvm", "label-propagation":
        assert not any(stage.reads_labels for stage in build(name, {}).stages()[:-1])


@pytest.mark.parametrize(
    ("name", "rate"), [("sesm", {"pretrain_rate": 1e3}), ("dbn-rnca", {"finetune_rate": 1e30})]
)
def test_divergence_is_reported_as_such(name, rate):
    with pytest.raises(DivergedError):
        train(name, blobs(), widths=(8, 4), **rate)


@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize("c", [0.05, 20])
def test_the_readout_minimises_the_log_loss_weighted_by_c(c):
    problem = blobs(rows=60, features=4, classes=2, valid_rows=2000, noise=1.0)
    identity = {"layer1_weights": 4 * np.eye(4, dtype=np.float32), "layer1_bias": np.zeros(4)}
    predict = LinearReadout(c=c).run(problem, identity, Streams.of(0, 0)).predict

    def scores(w, x):
        return expit(4 * x) @ w[1:] + w[0]

    def objective(w):
        margins = (2 * problem.supervision.labels - 1) * scores(w, problem.x)
        return c * np.logaddexp(0, -margins).sum() + w[1:] @ w[1:] / 2

    expected = scores(minimize(objective, np.zeros(5)).x, problem.valid.x) > 0
    assert np.mean(predict(problem.valid.x) == expected) > 0.99
