import numpy as np
import pytest

from sugar_cli.tables.scaling import Scaling

RANDOM = np.random.default_rng(0)
MEASUREMENTS = RANDOM.normal([0, 1.7e9, -5], [1, 2, 1e-3], (200, 3))


def test_measurements_are_standardised_and_a_timestamp_keeps_its_digits():
    expected = (MEASUREMENTS - MEASUREMENTS.mean(axis=0)) / MEASUREMENTS.std(axis=0)
    assert Scaling.learn(MEASUREMENTS, "auto")(MEASUREMENTS) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("x", [RANDOM.integers(17, size=(200, 5)), RANDOM.random((200, 5))])
def test_pixels_and_shares_go_from_zero_to_one(x):
    scaled = Scaling.learn(x, "auto")(x)
    assert (scaled.min(axis=0).tolist(), scaled.max(axis=0).tolist()) == ([0] * 5, [1] * 5)


@pytest.mark.parametrize(("name", "top"), [("standard", 6), ("range", 1)])
def test_a_wild_value_is_clipped_and_a_constant_column_is_ignored(name, top):
    scaling = Scaling.learn(np.array([[1, 0.1], [2, 0.1], [3, 0.1]]), name)
    assert scaling(np.array([[1e20, 7.0]])).tolist() == [[top, 0]]
