"""On its defaults, the classifier stays near logistic regression where a graph misleads."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from benchmarks.hard_tables import KINDS, LABELS, hard_table
from sugar_cli import SugarClassifier


@pytest.mark.parametrize("kind", KINDS)
def test_the_blend_and_its_network_are_within_five_points_of_logistic_regression(kind):
    table = hard_table(kind, 800, seed=0)
    given = np.where(np.arange(800) < LABELS, table.y, -1)
    classifier = SugarClassifier().fit(table.x, given)
    model = classifier._model
    for predicted in (
        classifier.predict(table.x),
        model.trained.network.predict(model.encoding(table.x)),
    ):
        assert table.error(predicted) < table.logistic_error() + 5


def test_twenty_random_labels_go_far_on_digits():
    x, y = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))[:1000]
    x, y = x[order], y[order]
    accuracy = SugarClassifier().fit(x[:20], y[:20], unlabelled=x[20:]).score(x, y)
    assert accuracy > LogisticRegression().fit(x[:20] / 16, y[:20]).score(x / 16, y) + 0.1
