import numpy as np
import pytest
from scipy.stats import iqr

from sugar_cli.features.scaling import Scaling

RANDOM = np.random.default_rng(0)
MEASUREMENTS = RANDOM.normal([0, 1.7e9, -5], [1, 2, 1e-3], (200, 3))


def scaled(x, name="auto"):
    return Scaling.learn(x, name)(x)


def test_measurements_are_standardised_and_a_timestamp_keeps_its_digits():
    expected = (MEASUREMENTS - MEASUREMENTS.mean(axis=0)) / MEASUREMENTS.std(axis=0)
    assert scaled(MEASUREMENTS, "standard") == pytest.approx(expected, abs=1e-5)


def test_measurements_are_scaled_robustly_while_flags_beside_them_stay_flags():
    flags = RANDOM.integers(2, size=(200, 9))
    z = (MEASUREMENTS - np.median(MEASUREMENTS, axis=0)) / (iqr(MEASUREMENTS, axis=0) / 1.35)
    expected = np.column_stack((z / np.sqrt(1 + z**2 / 9), flags))
    assert scaled(np.column_stack((MEASUREMENTS, flags + 1))) == pytest.approx(expected, abs=1e-5)


def test_a_column_that_is_mostly_zero_is_scaled_by_its_other_values():
    x = np.array([0] * 95 + [2, 4, 4, 6, 1e9])[:, None]
    assert scaled(x)[[0, 96, 99], 0] == pytest.approx([0, 3 / 10**0.5, 3])


@pytest.mark.parametrize("wild", [0, -999, 9999])
def test_pixels_keep_their_common_scale_whatever_lies_beside_them(wild):
    pixels = RANDOM.integers(17, size=(200, 12)) // np.repeat([1, 4], [10, 2])
    x = np.column_stack((pixels, MEASUREMENTS[:, 1]))
    x[0] = wild
    found = scaled(x)[1:]
    assert found[:, :12] == pytest.approx(pixels[1:] / 16)
    assert 0.7 < found[:, 12].std() < 1


def test_a_pixel_that_is_seldom_lit_is_still_a_pixel():
    pixels = RANDOM.integers(17, size=(200, 12)).astype(float)
    pixels[:, 0] = np.r_[13, 14, np.zeros(198)]
    assert scaled(pixels) == pytest.approx(pixels / 16)


def test_many_measurements_in_one_unit_are_no_pixels():
    assert Scaling.learn(RANDOM.normal(size=(5000, 40)), "auto").robust.all()


@pytest.mark.parametrize("name", ["auto", "standard", "range"])
def test_gaps_take_no_part(name):
    with_gaps = np.vstack((MEASUREMENTS, np.full((50, 3), np.nan)))
    assert scaled(with_gaps, name)[:200] == pytest.approx(scaled(MEASUREMENTS, name), abs=1e-5)


@pytest.mark.parametrize(("name", "top"), [("standard", 6), ("range", 1)])
def test_a_wild_value_is_clipped_and_a_constant_column_is_ignored(name, top):
    scaling = Scaling.learn(np.array([[1, 0.1], [2, 0.1], [3, 0.1]]), name)
    assert scaling(np.array([[1e20, 7.0]])).tolist() == [[top, 0]]
