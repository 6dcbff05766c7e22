"""Skipping the zeros among a network's inputs changes no prediction."""

import numpy as np
import pytest

from sugar_cli.features.encoding import Encoding
from sugar_cli.methods.nn.activations import RELU
from sugar_cli.methods.nn.network import Layer, Network
from sugar_cli.methods.plus.blend import Blend
from sugar_cli.methods.plus.network import PlusNetwork
from sugar_cli.model import sparse_layer
from sugar_cli.model.model import Model
from sugar_cli.model.sparse_layer import SparseLayer, with_sparse_layers

RANDOM = np.random.default_rng(0)
# The rows have from no nonzero feature to about a dozen.
X = RANDOM.normal(size=(60, 41)).astype(np.float32)
X *= RANDOM.random(X.shape) < np.linspace(0, 0.3, 60)[:, None]
LAYERS = [
    Layer(*(RANDOM.normal(0, 0.3, shape).astype(np.float32) for shape in ((units, inputs), units)))
    for inputs, units in ((41, 19), (19, 7), (7, 3))
]
NETWORK = Network(RELU, LAYERS[:2], LAYERS[2])


@pytest.fixture(autouse=True)
def on_few_rows(monkeypatch):
    monkeypatch.setattr(sparse_layer, "_LEAST_WORK", 41 * 19 * 60)


@pytest.mark.parametrize("exponent", [1, 0.5])
def test_a_model_gives_the_probabilities_of_plain_float64_products(exponent):
    arrays = PlusNetwork(RELU, LAYERS[:2], LAYERS[2], exponent).to_arrays()
    model = Model("sugar-plus", {"widths": [19, 7]}, 0, Encoding.learn(X, "none"), arrays)
    z = X.astype(np.float64)
    z = z if exponent == 1 else np.maximum(z, 1e-6) ** exponent
    for layer in LAYERS[:2]:
        z = np.maximum(z @ layer.weights.T + layer.bias, 0)
    odds = np.exp(z @ LAYERS[2].weights.T + LAYERS[2].bias)
    expected = odds / odds.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.probabilities(X), expected, rtol=1e-13)
    np.testing.assert_allclose(model.probabilities(X[30:]), expected[30:], rtol=1e-13)


def test_only_many_rows_of_mostly_zeros_get_sparse_layers():
    assert with_sparse_layers(NETWORK, 59, lambda: X) is NETWORK
    assert with_sparse_layers(NETWORK, 60, lambda: X + 1) is NETWORK
    blend = with_sparse_layers(Blend(NETWORK, None, None, None), 60, lambda: X)
    assert list(map(type, blend.network.hidden)) == [SparseLayer] * 2
    assert list(map(type, NETWORK.hidden)) == [Layer] * 2


def test_weights_of_the_wrong_width_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        SparseLayer(LAYERS[1].weights, LAYERS[1].bias)(X)
