"""scikit-learn's users store estimators as pickles, so those of every release must load.

Each fixture was written by the release in its name. They are the project's only pickles.
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

FIXTURE = Path(__file__).parents[1] / "model" / "fixtures" / "estimators-dc66242.pickle"
EXPECTED = json.loads(FIXTURE.with_suffix(".json").read_text())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("release", ["dc66242", "a92ce6e9"])
def test_a_released_estimator_predicts_as_it_did(release):
    path = FIXTURE.with_stem(f"estimators-{release}")
    expected = json.loads(path.with_suffix(".json").read_text())
    for name, loaded in pickle.loads(path.read_bytes()).items():
        for estimator in loaded, pickle.loads(pickle.dumps(loaded)):
            apply = estimator.transform if name == "encoder" else estimator.predict_proba
            found = apply(pd.DataFrame(expected["rows"]))
            np.testing.assert_allclose(found, expected["outputs"][name], atol=1e-6)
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
