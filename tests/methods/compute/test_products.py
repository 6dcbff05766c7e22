"""Both implementations of the products against float64, at every edge of a tile."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from sugar_cli.methods import compute
from sugar_cli.methods.compute import products
from sugar_cli.methods.compute.products import (
    activate,
    activate_backward,
    combine,
    combine_and_update,
    project,
    softmax_error,
    update,
    working_copy,
)


@pytest.fixture
def chosen_afresh(monkeypatch):
    monkeypatch.delenv("SUGAR_NO_SIMD", raising=False)
    choices = products._kernels, products._activation_kernels
    for choice in choices:
        choice.cache_clear()
    yield
    for choice in choices:
        choice.cache_clear()


@pytest.fixture(params=["kernels", "numpy_kernels"])
def either_implementation(request, monkeypatch, chosen_afresh):
    if request.param == "numpy_kernels":
        monkeypatch.setenv("SUGAR_NO_SIMD", "1")
    assert products._kernels().__name__.endswith(f".{request.param}")


def check_products(seed):
    random = np.random.default_rng(seed)
    m, k, d = (int(random.integers(1, limit)) for limit in (45, 140, 150))
    w, x, z = (random.standard_normal(shape, np.float32) for shape in ((k, d), (m, d), (m, k)))
    exact = w.astype(np.float64)
    np.testing.assert_allclose(project(x, working_copy(w)), x @ exact.T, atol=1e-4)
    np.testing.assert_allclose(combine(z, working_copy(w)), z @ exact, atol=1e-4)
    for decay, l1 in (0, 0), (0.1, 0), (0, 0.05), (random.random(k, np.float32), 0.05):
        ours = working_copy(w)
        update(ours, z, x, decay, l1)
        pull = np.reshape(decay, (-1, 1)) + l1 / np.sqrt(exact**2 + 1e-8)
        np.testing.assert_allclose(ours, exact + z.T @ x - pull * exact, atol=1e-4)


def test_products_match_numpy(either_implementation):
    for seed in range(60):
        check_products(seed)


@pytest.mark.parametrize("decay", [0, 0.1])
@pytest.mark.parametrize(("m", "k"), [(1, 3), (10, 1303), (41, 101)])
def test_one_pass_back_gives_what_two_do(either_implementation, m, k, decay):
    random = np.random.default_rng(0)
    w, x, z = (random.standard_normal(shape, np.float32) for shape in ((k, 83), (m, 83), (m, k)))
    once, twice = working_copy(w), working_copy(w)
    np.testing.assert_array_equal(combine_and_update(once, z, x, decay), combine(z, twice))
    update(twice, z, x, decay)
    np.testing.assert_array_equal(once, twice)


def test_a_batch_may_be_given_as_row_numbers(either_implementation):
    random, rows = np.random.default_rng(0), np.array([8, 0, 3, 3, 5, 1, 2])
    w, x, z = (random.standard_normal(shape, np.float32) for shape in ((6, 83), (9, 83), (7, 6)))
    ours = working_copy(w)
    np.testing.assert_allclose(project(x, ours, rows), x[rows] @ w.T, atol=1e-4)
    update(ours, z, x, rows=rows)
    np.testing.assert_allclose(ours, w + z.T @ x[rows], atol=1e-4)
    with pytest.raises(IndexError):
        project(x, ours, rows + 1)


def test_the_softmax_error_matches_its_formula(either_implementation):
    random = np.random.default_rng(0)
    scores, bias = 20 * random.standard_normal((9, 4), np.float32), random.random(4, np.float32)
    labels = random.integers(4, size=9, dtype=np.int32)
    expected = -0.1 * (softmax(scores.astype(float) + bias, axis=1) - np.eye(4)[labels])
    moved = bias + expected.sum(axis=0)
    np.testing.assert_allclose(softmax_error(scores, bias, labels, -0.1), expected, atol=1e-6)
    np.testing.assert_allclose(bias, moved, atol=1e-6)


@pytest.mark.parametrize("logistic", [True, False])
def test_activations_match_their_formulas(either_implementation, logistic):
    random = np.random.default_rng(0)
    values = np.linspace(-25, 25, 7 * 301, dtype=np.float32).reshape(7, -1)
    bias, error = random.random(301, np.float32), random.random(values.shape, np.float32)
    exact = values.astype(np.float64) + bias
    exact = 1 / (1 + np.exp(-exact)) if logistic else np.tanh(exact)
    codes = activate(values, bias, logistic)
    np.testing.assert_allclose(codes, exact, atol=5e-7, rtol=0)
    expected = error * (exact * (1 - exact) if logistic else 1 - exact**2)
    moved = bias + expected.sum(axis=0)
    np.testing.assert_allclose(activate_backward(error, codes, bias, logistic), expected, atol=1e-6)
    np.testing.assert_allclose(bias, moved, atol=5e-6)


def test_an_activation_saturates_and_passes_nan_on(either_implementation):
    values = np.array([[-np.inf, -1e30, 1e30, np.inf, np.nan]], np.float32)
    codes = activate(values, np.zeros(5, np.float32), logistic=True)
    np.testing.assert_allclose(codes[0], [0, 0, 1, 1, np.nan], atol=2e-7)


def test_numpy_takes_over_when_numbas_internals_have_moved(chosen_afresh, monkeypatch):
    for name in "kernels", "simd":
        monkeypatch.delitem(sys.modules, f"{compute.__name__}.{name}", raising=False)
        monkeypatch.delattr(compute, name, raising=False)
    monkeypatch.delattr("numba.core.codegen.get_host_cpu_features")
    with pytest.warns(UserWarning, match="get_host_cpu_features.*uses NumPy"):
        check_products(0)


def test_numpy_takes_over_when_the_compiled_code_is_wrong(chosen_afresh, monkeypatch):
    monkeypatch.setattr(f"{compute.__name__}.kernels.update", lambda *_: None)
    with pytest.warns(UserWarning, match="wrong results"):
        check_products(0)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_a_read_only_install_on_a_processor_with_no_wide_vectors(tmp_path):
    """Two cases in one test, because each must compile everything."""
    copy = tmp_path / "compute"
    shutil.copytree(Path(compute.__file__).parent, copy, ignore=shutil.ignore_patterns("__py*"))
    # Not even root can create a folder where a file is in the way.
    blocked = copy / "__pycache__"
    blocked.touch()
    code = f"""
from sugar_cli.methods import compute
compute.__path__ = [{str(copy)!r}]
from sugar_cli.methods.compute import simd, sparse_kernels
from tests.methods.compute.test_layers import check_layer
from tests.methods.compute.test_products import check_products
assert simd.LANES == 4
for seed in range(30): check_products(seed), check_layer(seed)
"""
    machine = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    machine["NUMBA_CPU_NAME"] = "generic"
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | machine, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("set NUMBA_CACHE_DIR") == 1
    assert "uses NumPy" not in done.stderr


def test_an_update_writes_nothing_beside_its_matrix(either_implementation):
    whole = np.zeros((9, 40), np.float32)
    update(whole[1:8, :21], np.ones((3, 7), np.float32), np.ones((3, 21), np.float32), l1=0.1)
    expected = np.zeros((9, 40))
    expected[1:8, :21] = 3
    np.testing.assert_array_equal(whole, expected)


def test_a_decaying_weight_never_becomes_denormal(either_implementation):
    weights = working_copy(np.full((5, 16), 1e-3))
    for _ in range(300):
        update(weights, np.zeros((1, 5), np.float32), np.zeros((1, 16), np.float32), decay=0.5)
    assert ((weights == 0) | (np.abs(weights) > 1e-30)).all()
    assert np.abs(weights).max() < 1e-15


def test_shapes_that_do_not_match_are_refused(either_implementation):
    weights, wrong = working_copy(np.ones((4, 6))), np.ones((2, 5), np.float32)
    for call in project, combine, lambda x, w: update(w, x, x):
        with pytest.raises(ValueError, match=r"shapes|mismatch"):
            call(wrong, weights)
