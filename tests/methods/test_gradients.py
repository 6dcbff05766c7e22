"""Each step against finite differences of its objective, written out here in float64."""

import numpy as np
import pytest
from scipy.special import log_softmax

from sugar_cli.methods.baselines.gated_softmax import GatedModel, GatedSoftmax
from sugar_cli.methods.nn.activations import ACTIVATIONS
from sugar_cli.methods.nn.finetuning import finetune_step
from sugar_cli.methods.nn.network import Layer, Network
from sugar_cli.methods.sugar.autoencoder import AutoencoderSettings, MainNetwork
from tests.methods import oracle
from tests.methods.oracle import finite_differences, sigmoid

FUNCTIONS = {"sigmoid": sigmoid, "tanh": np.tanh}
ROWS, FEATURES, UNITS, CLASSES = 7, 6, 4, 3


@pytest.fixture
def random():
    return np.random.default_rng(0)


def some_layer(inputs, units, random):
    layer = Layer.random(inputs, units, 1, random)
    layer.bias += random.normal(0, 0.3, units)
    return layer


def assert_descends(objective, before, after, rate):
    for old, new in zip(before, after, strict=True):
        gradient = finite_differences(objective, old)
        assert np.abs(gradient).max() > 1e-3
        np.testing.assert_allclose((old - new) / rate, gradient, rtol=1e-3, atol=1e-5)


def jacobian_norm(encode, row):
    steps = 1e-3 * np.identity(len(row))
    return np.square((encode(row + steps) - encode(row - steps)) / 2e-3).sum()


@pytest.mark.parametrize("activation", FUNCTIONS)
@pytest.mark.parametrize(
    ("loss", "decoder"),
    [("cross-entropy", "sigmoid"), ("squared", "sigmoid"), ("squared", "linear")],
)
@pytest.mark.parametrize(
    "extra",
    [{}, {"masking": 0.3}, {"gaussian_noise": 0.2}, {"contraction": 0.5}, {"weight_decay": 0.1}],
    ids=str,
)
@pytest.mark.parametrize("signed", [False, True])
def test_main_network(random, activation, loss, decoder, extra, signed):
    alpha, l1, rate = 0.7, 0.02, 0.5
    settings = AutoencoderSettings(
        activation=activation, loss=loss, decoder=decoder, pretrain_rate=rate, **extra
    )
    x = random.uniform(-signed, 1, (ROWS, FEATURES)).astype(np.float32)
    layer = some_layer(FEATURES, UNITS, random)
    main = MainNetwork(layer, settings, np.random.default_rng(5), alpha=alpha, l1=l1, signed=signed)
    main.decoder_bias += random.normal(0, 0.3, FEATURES)
    arrays = layer.weights, layer.bias, main.decoder_bias
    w, b, c = before = [values.astype(np.float64) for values in arrays]

    noise, seen = np.random.default_rng(5), x.astype(np.float64)
    if settings.masking:
        seen = np.where(noise.random(x.shape, np.float32) < settings.masking, 0, seen)
    if settings.gaussian_noise:
        seen = seen + settings.gaussian_noise * noise.standard_normal(x.shape, np.float32)
    target = (x + 1) / 2 if signed and decoder == "sigmoid" else x

    def encode(rows):
        return FUNCTIONS[activation](rows @ w.T + b)

    def objective():
        out = encode(seen) @ w + c
        out = sigmoid(out) if decoder == "sigmoid" else out
        if loss == "squared":
            total = np.square(out - target).sum() / 2
        else:
            total = -(target * np.log(out) + (1 - target) * np.log(1 - out)).sum()
        if settings.contraction:
            total += settings.contraction * sum(jacobian_norm(encode, row) for row in seen)
        penalties = l1 * np.sqrt(w**2 + oracle.SMOOTHING) + settings.weight_decay * w**2 / 2
        return alpha * total / ROWS + penalties.sum()

    main.step(x)
    assert_descends(objective, before, arrays, rate)


@pytest.mark.parametrize("activation", FUNCTIONS)
@pytest.mark.parametrize("widths", [(4,), (5, 3, 4)])
@pytest.mark.parametrize("decay", [0, 0.05])
def test_finetuning(random, activation, widths, decay):
    x = random.random((ROWS, FEATURES), np.float32)
    labels = random.integers(CLASSES, size=ROWS)
    sizes = FEATURES, *widths, CLASSES
    layers = [some_layer(sizes[i], sizes[i + 1], random) for i in range(len(sizes) - 1)]
    arrays = [values for layer in layers for values in (layer.weights, layer.bias)]
    before = [values.astype(np.float64) for values in arrays]

    def objective():
        codes = x
        for w, b in zip(before[::2], before[1::2], strict=True):
            scores = codes @ w.T + b
            codes = FUNCTIONS[activation](scores)
        penalty = decay * sum(np.square(w).sum() for w in before[::2]) / 2
        return penalty - log_softmax(scores, axis=1)[range(ROWS), labels].mean()

    finetune_step(Network(ACTIVATIONS[activation], layers[:-1], layers[-1]), x, labels, 0.5, decay)
    assert_descends(objective, before, arrays, 0.5)


@pytest.mark.parametrize("factors", [None, 5])
def test_gated_softmax(random, factors):
    x, labels = random.random((ROWS, FEATURES)), random.integers(CLASSES, size=ROWS)
    settings = GatedSoftmax(style_units=UNITS, factors=factors, finetune_decay=0.1)
    shapes = settings.start(x, CLASSES, random)
    p = {name: random.normal(size=values.shape) for name, values in shapes.items()}
    mean = x.mean(axis=0)

    def objective():
        if factors:
            inputs = np.einsum("kf,cf,fd,nd->nck", p["H"], p["V"], p["U"], x - mean)
        else:
            inputs = np.einsum("ckd,nd->nck", p["W"].reshape(CLASSES, UNITS, -1), x - mean)
        scores = p["b"] + np.logaddexp(0, inputs + p["d"]).sum(axis=2)
        penalty = 0.05 * sum(np.square(p[name]).sum() for name in p if name.isupper())
        return penalty - log_softmax(scores, axis=1)[range(ROWS), labels].mean()

    model = GatedModel({name: values.copy() for name, values in p.items()}, mean)
    settings.optimiser(model.arrays, ROWS)(model.gradients(x, labels))
    assert_descends(objective, p.values(), model.arrays.values(), settings.finetune_rate)


def test_the_oracles_own_gradients(random):
    alpha, epsilon, l1 = 0.3, 0.2, 0.05
    w, p = random.normal(size=(2, UNITS, FEATURES))
    b, c = random.normal(size=UNITS), random.normal(size=FEATURES)
    x = random.random((FEATURES, ROWS))
    pair_weights = oracle.omega(random.integers(CLASSES, size=ROWS)) / ROWS**2

    def bridge():
        return epsilon * np.square(p - w).sum() / 2

    def j1():
        return (alpha - 1) * np.trace(p @ x @ pair_weights @ x.T @ p.T) / 2 + bridge()

    def j2():
        out = sigmoid(w.T @ sigmoid(w @ x + b[:, None]) + c[:, None])
        loss = -(x * np.log(out) + (1 - x) * np.log(1 - out)).sum() / ROWS
        return alpha * loss + bridge() + l1 * np.sqrt(w**2 + oracle.SMOOTHING).sum()

    on_p = oracle.hashing_gradient(p, w, x, pair_weights, alpha, epsilon)
    np.testing.assert_allclose(on_p, finite_differences(j1, p), atol=1e-7)
    gradients = oracle.main_gradients(w, b, c, p, x, alpha, epsilon, l1)
    for gradient, array in zip(gradients, (w, b, c), strict=True):
        np.testing.assert_allclose(gradient, finite_differences(j2, array), atol=1e-7)
