import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sugar_cli.lab.data import shapes


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def extents(masks):
    return masks.any(axis=2).sum(axis=1), masks.any(axis=1).sum(axis=1)


def test_outlines_follow_the_recipe(rng):
    images, labels = shapes.rectangle_outlines(4000, rng)
    height, width = extents(images)
    assert_array_equal(labels, height > width)
    assert_array_equal(images.sum(axis=(1, 2)), 2 * (height + width) - 4)
    assert set(height) == set(width) == set(range(4, 29))
    assert abs(height - width).min() == 3
    assert images.mean() == pytest.approx(0.0766, abs=0.001)  # the real set's


def test_rectangles_of_patches_follow_the_recipe(rng, monkeypatch):
    shades = iter([1, 0])
    monkeypatch.setattr(shapes, "random_patches", lambda *_: next(shades))
    images, labels = shapes.rectangles_of_patches(2000, rng)
    height, width = extents(images)
    assert_array_equal(labels, height > width)
    assert_array_equal(images.sum(axis=(1, 2)), height * width)
    assert (np.minimum(height, width).min(), abs(height - width).min()) == (10, 5)
    assert 0.25 <= images.mean(axis=(1, 2)).min() < images.mean(axis=(1, 2)).max() <= 0.75


def test_a_dent_is_told_from_a_convex_outline():
    row, column = np.mgrid[:28, :28]
    disc = np.hypot(row - 13, column - 13) < 9
    triangle, ring = row > column, disc & (np.hypot(row - 13, column - 13) > 3)
    corner, apart = (row > 20) | (column > 20), (row < 3) | (row > 24)
    found = shapes.has_dent(np.array([disc, triangle, ring, corner, apart]))
    assert_array_equal(found, [False, False, True, True, True])


def test_convex_labels_are_true_and_area_does_not_give_them_away(rng):
    images, labels = shapes.convex_or_not(2000, rng)
    assert_array_equal(shapes.has_dent(images), labels == 0)
    areas = images.sum(axis=(1, 2))
    real_quartiles = {0: (94, 252, 487), 1: (74, 245, 504)}
    for label, quartiles in real_quartiles.items():
        below = (areas[labels == label, None] < quartiles).mean(axis=0)
        assert_allclose(below, [0.25, 0.5, 0.75], atol=0.05)
