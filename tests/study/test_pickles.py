"""scikit-learn's users store estimators as pickles, so those of every release must load.

Each fixture was written by the release, or in the format, in its name. They are the project's only
pickles.
"""

import copy
import json
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from sugar_cli import SugarClassifier, load
from sugar_cli.core.errors import SugarError
from tests.study.nearest import nearest  # noqa: F401
from tests.study.tables import blobs, table

FIXTURE = Path(__file__).parents[1] / "model" / "fixtures" / "estimators-dc66242.pickle"
EXPECTED = json.loads(FIXTURE.with_suffix(".json").read_text())


@pytest.mark.parametrize("release", ["dc66242", "a92ce6e9", "format-1"])
def test_a_released_estimator_predicts_as_it_did(release, tmp_path):
    path = FIXTURE.with_stem(f"estimators-{release}")
    expected = json.loads(path.with_suffix(".json").read_text())
    for name, loaded in pickle.loads(path.read_bytes()).items():
        loaded.save(tmp_path / name)
        for estimator in loaded, pickle.loads(pickle.dumps(loaded)), load(tmp_path / name):
            apply = estimator.transform if name == "encoder" else estimator.predict_proba
            found = apply(pd.DataFrame(expected["rows"]))
            np.testing.assert_allclose(found, expected["outputs"][name], atol=1e-6)
    assert estimator.get_params()["random_state"] == 0
    assert type(estimator).__name__ in repr(estimator)


def test_a_released_classifier_is_cloned_and_trained_again_without_a_class_weight():
    estimators = pickle.loads(FIXTURE.read_bytes()).values()
    old = next(each for each in estimators if type(each).__name__ == "SugarClassifier")
    new, rows = clone(old), pd.DataFrame(EXPECTED["rows"])
    assert new.get_params()["class_weight"] is None
    labels = np.arange(len(rows)) % 2
    found, expected = (each.fit(rows, labels).predict_proba(rows) for each in (old, new))
    np.testing.assert_array_equal(found, expected)


def test_a_setting_that_is_gone_is_dropped_on_loading(tmp_path):
    estimators = pickle.loads(FIXTURE.with_stem("estimators-a92ce6e9").read_bytes()).values()
    old = next(each for each in estimators if each.method_ == "sugar-blend")
    assert "chosen_labels" not in old.settings_
    old.settings = {"chosen_labels": True, "hard_rows": 0.1, "reconstruction": 0.1, "steps": 5}
    old._saved.parameters.literals["settings"] = repr(old.settings)
    old.save(tmp_path / "m")
    for new in pickle.loads(pickle.dumps(old)), load(tmp_path / "m"):
        assert new.settings == {"steps": 5}


def test_a_released_classifier_still_skips_minus_one_in_its_score():
    estimators = pickle.loads(FIXTURE.read_bytes()).values()
    old = next(each for each in estimators if type(each).__name__ == "SugarClassifier")
    rows = pd.DataFrame(EXPECTED["rows"])
    assert old.score(rows, [-1, None, *old.predict(rows)[2:].tolist()]) == 1


def test_a_released_estimator_is_cloned_without_n_jobs():
    for old in pickle.loads(FIXTURE.read_bytes()).values():
        assert clone(old).n_jobs is None


def test_a_pickle_names_nothing_of_ours_but_the_public_class():
    for old in pickle.loads(FIXTURE.with_stem("estimators-a92ce6e9").read_bytes()).values():
        codes = pickletools.genops(pickle.dumps(old, protocol=3))
        named = {name for code, name, _ in codes if code.name == "GLOBAL" and "sugar" in name}
        assert named == {f"sugar_cli {type(old).__name__}"}


class Mine(SugarClassifier):
    def __init__(self, method="nearest", settings=None, random_state=0):
        super().__init__(method=method, settings=settings, random_state=random_state)


def test_a_subclass_keeps_its_class_and_its_own_attributes():
    x, y = blobs()
    model = Mine().fit(x, y)
    model.note_ = "mine"
    for each in pickle.loads(pickle.dumps(model)), copy.deepcopy(model):
        assert (type(each), each.note_, each.score(x, y)) == (Mine, "mine", 1)


def test_a_loaded_estimator_still_finds_columns_by_name_once_pickled(tmp_path):
    x = (frame := table(labelled=90)).drop(columns=["name", "kind"])
    Mine().fit(x, frame.kind).save(tmp_path / "m")
    assert pickle.loads(pickle.dumps(load(tmp_path / "m"))).score(x.iloc[:, ::-1], frame.kind) == 1


def test_a_pickle_of_a_newer_release_is_refused():
    with pytest.raises(SugarError, match="newer release"):
        Mine().__setstate__({"_pickle_format": 2})
