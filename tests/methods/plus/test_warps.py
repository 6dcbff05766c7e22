"""The map of the columns, and the warps on it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial import procrustes

from sugar_cli.core.dataset import Split
from sugar_cli.methods.plus.column_map import ColumnMap, column_map
from sugar_cli.methods.plus.settings import PlusSettings
from sugar_cli.methods.plus.warps import Warps
from sugar_cli.methods.registry import build
from sugar_cli.methods.traits import Traits
from sugar_cli.methods.unused_settings import unused_settings
from tests.methods.problems import blobs, few_labels, strokes, train

SIDE = 14
GRID = np.indices((SIDE, SIDE)).reshape(2, -1).T.astype(float)


def smooth_noise(*shape):
    noise = np.random.default_rng(0).normal(size=(800, *shape))
    return gaussian_filter(noise, (0, *[1] * len(shape))).reshape(800, -1)


@pytest.mark.parametrize("seed", range(3))
def test_the_map_of_shuffled_pixels_is_their_grid(seed):
    order = np.random.default_rng(seed).permutation(SIDE**2)
    found = column_map(smooth_noise(SIDE, SIDE)[:, order])
    assert len(found.columns) == SIDE**2
    assert procrustes(GRID[order], found.points)[2] < 0.02
    assert np.mean(np.sum(found.points**2, axis=1)) == pytest.approx(1)


def test_the_order_of_the_columns_does_not_matter():
    x, order = strokes().x, np.random.default_rng(0).permutation(SIDE**2)
    plain, shuffled = column_map(x), column_map(x[:, order])
    places = np.argsort(order[shuffled.columns])
    np.testing.assert_array_equal(order[shuffled.columns][places], plain.columns)
    np.testing.assert_allclose(shuffled.points[places], plain.points, atol=1e-4)


def test_constant_and_unrelated_columns_are_left_out():
    others = np.random.default_rng(1).normal(0, [0] * 5 + [0.3] * 20, (800, 25))
    found = column_map(np.hstack([smooth_noise(SIDE, SIDE), others]))
    np.testing.assert_array_equal(found.columns, np.arange(SIDE**2))


def factors(count):
    random = np.random.default_rng(count)
    common = random.normal(size=(800, count)) @ random.normal(size=(count, 200))
    return common + random.normal(0, 0.5, common.shape)


@pytest.mark.parametrize(
    "x",
    [
        *map(factors, (1, 2, 3, 10)),
        blobs(features=200).x,
        smooth_noise(200),
        smooth_noise(6, 6, 6),
        np.ones((50, 200)),
        np.tile(smooth_noise(2), 100),
        smooth_noise(SIDE, SIDE)[:1],
        smooth_noise(SIDE, SIDE)[:2],
    ],
)
def test_other_tables_have_no_map(x):
    assert column_map(x) is None


def test_a_warp_moves_a_ramp_as_an_affine_map_would_and_leaves_other_columns():
    points = GRID - GRID.mean(axis=0)
    points /= np.sqrt(np.mean(np.sum(points**2, axis=1)))
    layout = ColumnMap(np.arange(SIDE**2), points)
    rows = np.tile(np.append(points[:, 0], 7), (500, 1))
    warped = Warps(layout, SIDE**2 + 1, 0.1, np.random.default_rng(0))(rows)
    np.testing.assert_allclose(warped[:, -1], 7, rtol=1e-6)

    inner = np.flatnonzero(np.abs(points).max(axis=1) < 0.8)
    basis, moves = np.c_[points[inner], np.ones(len(inner))], (warped - rows)[:, inner].T
    coefficients = np.linalg.lstsq(basis, moves)[0]
    assert np.std(moves - basis @ coefficients) < 0.25 * np.std(moves)
    np.testing.assert_allclose(coefficients.std(axis=1), [0.1, 0.1, 0.07], rtol=0.2)


def test_only_labelled_pictures_are_warped_unasked():
    def warp(problem, **settings):
        return build("sugar-plus", settings).for_table(problem).warp

    pictures = few_labels(strokes(), 30)
    assert (warp(pictures), warp(pictures, warp=0), warp(strokes())) == (0.1, 0, 0.1)
    assert not warp(few_labels(pictures, 0))
    assert not warp(blobs(features=200))
    assert not warp(replace(pictures, kinds=("number",) * SIDE**2))


def test_only_warped_pictures_with_a_background_get_an_exponent_unasked():
    def exponent(problem, **settings):
        return build("sugar-plus", settings).for_table(problem).learn_exponent

    on_black = few_labels(strokes(), 30)
    on_grey = replace(on_black, x=0.3 + 0.7 * on_black.x)
    assert exponent(on_grey)
    assert not any([exponent(on_black), exponent(on_grey, warp=0)])
    assert not exponent(on_grey, learn_exponent=False)


@pytest.mark.parametrize(
    ("given", "normalised", "components"),
    [
        ({}, True, 80),
        ({"field": 60}, False, 0),
        ({"field": 60, "batch_norm": True}, True, 0),
        ({"batch_size": 8}, False, 0),
        ({"batch_norm": False}, False, 0),
    ],
)
def test_the_defaults_of_warped_rows_give_way_to_any_given_setting(given, normalised, components):
    resolved = PlusSettings(warp=0.1, **given).resolve(Traits(2000, 784, 100, 0, True))
    resolved.require_trainable(labelled=True)
    assert (resolved.batch_norm, resolved.input_components) == (normalised, components)


def test_a_warp_of_other_columns_is_an_unused_setting():
    problem, given = blobs(features=200), {"warp": 0.1}
    method = build("sugar-plus", given).for_table(problem)
    assert unused_settings(method, problem, given) == {"warp": "the columns do not form a picture"}


def test_warps_carry_few_labels_further_though_the_pixels_are_shuffled():
    problem, order = strokes(), np.random.default_rng(0).permutation(SIDE**2)
    x, valid = (np.ascontiguousarray(each[:, order]) for each in (problem.x, problem.valid.x))
    problem = few_labels(replace(problem, x=x, valid=Split(valid, problem.valid.y)), 30)
    small = {"widths": (64, 32), "steps": 400, "batch_norm": False, "masking": 0, "neighbours": 0}

    def error(warp):
        outcome = train("sugar-plus", problem, warp=warp, **small)[-1]
        return np.mean(outcome.predict(valid) != problem.valid.y)

    assert error(0.2) < 0.5 * error(0)
