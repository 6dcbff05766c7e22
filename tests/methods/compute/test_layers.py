"""The compiled passes through a layer against float64, at every edge of a tile."""

import numpy as np
import pytest
from scipy.special import softmax

from sugar_cli.methods.compute import layers, row_kernels
from sugar_cli.methods.compute.layers import backward, forward, weight_gradient


def check_layer(seed):
    random = np.random.default_rng(seed)
    m, k, d = (int(random.integers(1, limit)) for limit in (40, 280, 280))
    shapes = (k, d), (m, d), (m, d), (m, k), k
    w, x, start, error, bias = (random.standard_normal(s, np.float32) for s in shapes)
    share = random.choice([0, 0.1, 0.3, 1])
    x, error = (values * (random.random(values.shape) < share) for values in (x, error))
    exact = w.astype(np.float64)
    for ours, expected in (
        (forward(x, w), x @ exact.T),
        (forward(x, w, bias, relu=True), np.maximum(x @ exact.T + bias, 0)),
        (backward(error, w), error @ exact),
        (backward(error, w, x, start), (start + error @ exact) * (x > 0)),
        (weight_gradient(error, x), error.T.astype(np.float64) @ x),
    ):
        np.testing.assert_allclose(ours, expected, atol=2e-4)


def test_dense_and_sparse_products_match_numpy():
    assert layers._kernels(np.dtype(np.float32)).__name__.endswith(".layer_kernels")
    for seed in range(100):
        check_layer(seed)


def test_a_row_gets_the_same_result_among_dense_rows_as_among_sparse_ones():
    x, w = np.random.default_rng(0).standard_normal((2, 256, 100), np.float32)
    x[0] *= x[0] > 1
    np.testing.assert_array_equal(forward(x, w)[0], forward(x * (x > 1), w)[0])


def test_nan_passes_through_a_relu_so_that_divergence_is_noticed():
    x, w = np.zeros((4, 16), np.float32), np.ones((256, 16), np.float32)
    x[0, 3] = np.nan
    assert np.isnan(forward(x, w, relu=True)[0]).all()


def test_shapes_that_do_not_match_are_refused():
    x, w = np.ones((2, 5), np.float32), np.ones((4, 5), np.float32)
    for call in (
        lambda: backward(x, w),
        lambda: forward(x, w, x[0]),
        lambda: backward(w[:, :4].copy(), w, below=x),
    ):
        with pytest.raises(ValueError, match="shapes"):
            call()


def test_the_compiled_softmax_holds_for_scores_far_apart():
    scores = np.random.default_rng(0).standard_normal((50, 7), np.float32) * 20
    found = row_kernels.cross_entropy_gradient(scores.copy(), np.zeros_like(scores), 1.0)
    np.testing.assert_allclose(found, softmax(scores.astype(float), axis=1), 2e-5, 1e-12)


@pytest.mark.parametrize("exponent", [0.4, 1.0, 20.0])
def test_the_compiled_powers_hold_from_zero_to_one(exponent):
    x = np.r_[0, np.geomspace(1e-7, 1, 500), np.linspace(0, 1, 499)].astype(np.float32)
    expected = np.maximum(np.maximum(x.astype(float), 1e-6) ** exponent, np.exp(-30))
    found, logs = row_kernels.powers(x.reshape(20, 50), exponent)
    np.testing.assert_allclose(found.ravel(), expected, 3e-5, 1e-15)
    np.testing.assert_allclose(logs.ravel(), np.log(expected), 1e-6, 1e-6)
