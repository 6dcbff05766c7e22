from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sugar_cli.core.dataset import Dataset, Split
from sugar_cli.lab.data import recipes
from sugar_cli.lab.data.catalogue import CATALOGUE, Sizes
from sugar_cli.lab.data.photographs import random_patches

DIGITS = np.zeros((70, 28, 28), np.float32)
DIGITS[:, 3:14, 12:16] = np.linspace(0.5, 1, 70)[:, None, None]  # a clock's hand at noon
ROWS = Split(DIGITS.reshape(70, 784), np.arange(70) % 10)
MNIST = Dataset("mnist", "user", "", 10, *map(ROWS.take, np.split(np.arange(70), [50, 60])))

# Each recipe's mean pixel on the left half. When one changes, raise fetch.RECIPE_REVISION.
FINGERPRINTS = {
    "rectangles": 0.07674,
    "rectangles-images": 0.45143,
    "convex": 0.46700,
    "mnist-basic": 0.04047,
    "mnist-rot": 0.03783,
    "mnist-back-rand": 0.51427,
    "mnist-back-image": 0.47912,
    "mnist-rot-back-image": 0.46241,
}


def build(name, sizes=(10, 2, 50)):
    entry = replace(CATALOGUE[name], sizes=Sizes(*sizes))
    return recipes.build_digits(entry, MNIST) if entry.from_digits else recipes.build_shapes(entry)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_a_recipe_is_seeded(name):
    splits = build(name)
    assert [split.x.shape for split in splits] == [(10, 784), (2, 784), (50, 784)]
    images = np.concatenate([split.x for split in splits]).reshape(-1, 28, 28)
    assert images.dtype == np.float32
    assert 0 <= images.min() < images.max() <= 1
    assert images[:, :, :14].mean() == pytest.approx(FINGERPRINTS[name], abs=1e-4)


def test_mnist_basic_is_mnist_in_order_with_no_row_used_twice():
    splits = build("mnist-basic")
    assert_array_equal(np.concatenate([split.x for split in splits]), ROWS.x[:62])
    assert_array_equal(np.concatenate([split.y for split in splits]), ROWS.y[:62])


def test_a_short_mnist_scales_the_splits_down():
    assert [len(split) for split in build("mnist-basic", (200, 100, 400))] == [20, 10, 40]


def clock_angles(images):
    row, column = np.mgrid[:28, :28] - 13.5
    return np.angle((images.reshape(-1, 28, 28) * (row + 1j * column)).sum(axis=(1, 2)), deg=True)


def test_each_turning_digit_goes_round_once_from_its_own_start():
    entry = replace(CATALOGUE["mnist-turning"], sizes=Sizes(3 * 36, 4, 99))
    train, valid, test = recipes.build_turning(entry, MNIST)
    assert_array_equal(train.y, np.repeat(MNIST.train.y[:3], 36))
    angles = clock_angles(train.x).reshape(3, 36)
    assert_allclose(np.diff(angles) % 360, 10, atol=0.5)
    assert_allclose(angles[:, 0], [94.2, -66.6, 46.4], atol=0.5)  # a fingerprint, as above
    # A digit is known by its amount of ink.
    for turned, source in (valid, MNIST.valid.take(np.arange(4))), (test, MNIST.test):
        assert_array_equal(turned.y, source.y)
        assert_allclose(turned.x.sum(axis=1), source.x.sum(axis=1), rtol=0.05)
        assert np.ptp(clock_angles(turned.x)) > 90


def test_g50c_is_two_gaussians_that_overlap_by_a_twentieth():
    rows, labelled = recipes.build_g50c(CATALOGUE["g50c"])
    assert (rows.x.shape, rows.y.sum(), labelled.shape) == ((550, 50), 275, (10, 50))
    assert np.diff(labelled).min() > 0
    assert np.mean((rows.x.sum(axis=1) > 0) != rows.y) == pytest.approx(0.05, abs=0.02)
    assert rows.x[:, :25].mean() == pytest.approx(0.00091, abs=1e-5)  # a fingerprint, as above


def test_rotation_covers_the_circle_and_keeps_the_ink(rng):
    turned = recipes.rotate(np.repeat(DIGITS[-1:], 400, axis=0), rng)
    assert_allclose(turned.sum(axis=(1, 2)), DIGITS[-1].sum(), rtol=0.05)
    assert_allclose(np.histogram(clock_angles(turned), 4, (-180, 180))[0], 100, atol=30)


@pytest.mark.parametrize("over", [recipes.over_noise, recipes.over_photographs])
def test_a_background_never_darkens_the_digit(rng, over):
    images = over(DIGITS, rng)
    assert (images >= DIGITS).all()
    assert images[DIGITS == 0].mean() == pytest.approx(0.5, abs=0.1)


def test_patches_are_stretched_over_the_full_range(rng):
    patches = random_patches(200, rng)
    assert patches.shape == (200, 28, 28)
    assert_array_equal(patches.min(axis=(1, 2)), 0)
    assert_array_equal(patches.max(axis=(1, 2)), 1)
