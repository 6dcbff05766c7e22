import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from benchmarks.recheck import average_precision


def test_a_whole_ranking_has_scikit_learns_average_precision():
    random = np.random.default_rng(0)
    wrong, doubt = random.random(50) < 0.2, random.random(50)
    expected = 100 * average_precision_score(wrong, doubt)
    assert average_precision(np.argsort(-doubt), wrong) == pytest.approx(expected)


def test_a_wrong_label_that_is_not_listed_counts_against_the_list():
    wrong = np.array([True, False, True, False])
    assert average_precision(np.array([1, 2]), wrong) == 25
