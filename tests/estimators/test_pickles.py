"""scikit-learn's users store estimators as pickles, so those of every release must load.

The fixture was written by the release in its name, and is the project's only pickle.
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

FIXTURE = Path(__file__).with_name("fixtures") / "estimators-dc66242.pickle"
EXPECTED = json.loads(FIXTURE.with_suffix(".json").read_text())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", EXPECTED["outputs"])
def test_a_released_estimator_predicts_as_it_did(name):
    estimator = pickle.loads(FIXTURE.read_bytes())[name]
    apply = estimator.transform if name == "encoder" else estimator.predict_proba
    found = apply(pd.DataFrame(EXPECTED["rows"]))
    np.testing.assert_allclose(found, EXPECTED["outputs"][name], atol=1e-6)
    assert estimator.get_params()["random_state"] == 0
    assert type(estimator).__name__ in repr(estimator)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_released_classifier_is_cloned_and_trained_again_without_a_class_weight():
    estimators = pickle.loads(FIXTURE.read_bytes()).values()
    old = next(each for each in estimators if type(each).__name__ == "SugarClassifier")
    assert "class_weight" not in vars(old)
    new, rows = clone(old), pd.DataFrame(EXPECTED["rows"])
    assert new.get_params()["class_weight"] is None
    labels = np.arange(len(rows)) % 2
    found, expected = (each.fit(rows, labels).predict_proba(rows) for each in (old, new))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_released_classifier_still_skips_minus_one_in_its_score():
    estimators = pickle.loads(FIXTURE.read_bytes()).values()
    old = next(each for each in estimators if type(each).__name__ == "SugarClassifier")
    rows = pd.DataFrame(EXPECTED["rows"])
    assert old.score(rows, [-1, None, *old.predict(rows)[2:].tolist()]) == 1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_released_estimator_is_cloned_without_n_jobs():
    for old in pickle.loads(FIXTURE.read_bytes()).values():
        assert "n_jobs" not in vars(old)
        assert clone(old).n_jobs is None
