"""The compiled products against numpy, at shapes that reach every edge of a tile."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from sugar_cli.methods.compute.products import combine, project, update, working_copy


def check_products(seed):
    random = np.random.default_rng(seed)
    m, k, d = (int(random.integers(1, limit)) for limit in (24, 140, 150))
    w, x, z = (random.standard_normal(shape, np.float32) for shape in ((k, d), (m, d), (m, k)))
    exact = w.astype(np.float64)
    np.testing.assert_allclose(project(x, working_copy(w)), x @ exact.T, atol=1e-4)
    np.testing.assert_allclose(combine(z, working_copy(w)), z @ exact, atol=1e-4)
    for decay, l1 in (0, 0), (0.1, 0), (0, 0.05), (random.random(k, np.float32), 0.05):
        ours = working_copy(w)
        update(ours, z, x, decay, l1)
        pull = np.reshape(decay, (-1, 1)) + l1 / np.sqrt(exact**2 + 1e-8)
        np.testing.assert_allclose(ours, exact + z.T @ x - pull * exact, atol=1e-4)


@pytest.mark.parametrize("seed", range(60))
def test_products_match_numpy(seed):
    check_products(seed)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_products_match_numpy_on_a_processor_with_no_wide_vectors(tmp_path):
    code = (
        "from sugar_cli.methods.compute.simd import LANES; assert LANES == 4\n"
        "from tests.methods.compute.test_products import check_products\n"
        "for seed in range(30): check_products(seed)"
    )
    processor = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | processor, check=False)
    assert done.returncode == 0


def test_an_update_writes_nothing_beside_its_matrix():
    whole = np.zeros((9, 40), np.float32)
    update(whole[1:8, :21], np.ones((3, 7), np.float32), np.ones((3, 21), np.float32), l1=0.1)
    expected = np.zeros((9, 40))
    expected[1:8, :21] = 3
    np.testing.assert_array_equal(whole, expected)


def test_a_decaying_weight_never_becomes_denormal():
    weights = working_copy(np.full((5, 16), 1e-3))
    for _ in range(300):
        update(weights, np.zeros((1, 5), np.float32), np.zeros((1, 16), np.float32), decay=0.5)
    assert ((weights == 0) | (np.abs(weights) > 1e-30)).all()
    assert np.abs(weights).max() < 1e-15


def test_shapes_that_do_not_match_are_refused():
    weights, wrong = working_copy(np.ones((4, 6))), np.ones((2, 5), np.float32)
    for call in project, combine, lambda x, w: update(w, x, x):
        with pytest.raises(ValueError, match="shapes"):
            call(wrong, weights)
