"""Which rows, labels and pairs each kind of estimator is given when a spec names it."""

import json

import pytest
from sklearn.decomposition import PCA

from sugar_cli.lab.plan.pipelines import PipelineFactory
from sugar_cli.lab.protocol.pair_benchmark import score_codes
from sugar_cli.lab.protocol.source import DataSource
from tests.lab.project import splits

# Each estimator logs its name, its rows, its labels of -1, and the pairs that it was given.
ESTIMATORS = """
import json

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading

from sugar_cli import SugarClassifier


class Logged:
    def fit(self, X, y, pairs=None):
        self.classes_ = np.arange(3)
        given = None if pairs is None else pairs.tolist()
        with open("log", "a") as log:
            print(json.dumps([len(X), int(np.sum(y == -1)), given]), file=log)
        return self

    def predict(self, X):
        return np.zeros(len(X), int)

    def predict_proba(self, X):
        return np.eye(3)[self.predict(X)]

    def transform(self, X):
        return X


class Supervised(Logged, ClassifierMixin, BaseEstimator):
    pass


class Declared(Logged):
    semi_supervised = True


class Spreading(Logged, LabelSpreading):
    pass


class Sugar(Logged, SugarClassifier):
    pass


class Apart(Sugar):
    def fit(self, X, y, x_unlabelled):
        super().fit(X, y)


class Piped(Pipeline):
    def __init__(self, steps=None, **options):
        super().__init__(steps or [("scale", StandardScaler()), ("model", Sugar())], **options)


class PairsOnly(Logged):
    def fit(self, x, pairs):
        super().fit(x, None, pairs)


class NoPairs(Logged):
    def fit(self, x):
        super().fit(x, None)


class Flat(Logged):
    def transform(self, X):
        return X[:, 0]


def nested():
    return make_pipeline(StandardScaler(), make_pipeline(Spreading()))


def supervised_pipeline():
    return make_pipeline(StandardScaler(), Supervised())


def searched():
    return GridSearchCV(Sugar(), {"widths": [4]}, cv=2)


def bagged():
    return BaggingClassifier(Spreading(), n_estimators=1)
"""


def logged(project):
    return [json.loads(line) for line in (project.folder / "log").read_text().splitlines()]


def test_semi_supervised_estimators_get_every_row(project):
    (project.folder / "mine.py").write_text(ESTIMATORS)
    every_row = ["Declared", "Spreading", "Sugar", "Piped", "nested"]
    labelled_rows = ["Supervised", "Apart", "supervised_pipeline", "bagged"]
    names = [*every_row, *labelled_rows, "searched"]
    project.write(*(f"mine.py:{name}" for name in names), settings={"labels": 30})
    notes = project.run_here().stderr

    *others, _, _, refit = logged(project)
    assert others == [[90, 60, None]] * 5 + [[30, 0, None]] * 4
    assert refit == [90, 60, None]
    noted = [name for name in names if f":{name} is given only the labelled rows" in notes]
    assert noted == ["Supervised", "supervised_pipeline", "bagged"]


def test_pairs_reach_the_method_and_its_codes_are_scored(project):
    project.save("rectangles", parts=splits(noise=0.4))
    (project.folder / "mine.py").write_text(ESTIMATORS)
    project.write(
        *(f"mine.py:{name}" for name in ("Supervised", "Piped", "PairsOnly", "NoPairs", "Flat")),
        {"method": "sklearn.decomposition.PCA", "settings": {"n_components": 2, "valid_rows": 0}},
        settings={"given_pairs": 20},
    )
    errors = project.run_here(status=1).stderr
    assert "`transform` must give a dense array" in errors
    assert errors.count("is not given the pairs") == errors.count("NoPairs is not given") == 1

    protocol = DataSource(project.folder / "data").load("rectangles")
    log, classes = logged(project), protocol.data.train.y
    pairs = log[0][2]
    assert log[:4] == [[90, 90, pairs], [90, 90, pairs], [90, 0, pairs], [90, 0, None]]
    assert len(pairs) == 20
    assert all(similar == (classes[first] == classes[second]) for first, second, similar in pairs)

    counts = {"labels": 90, "train_rows": 90, "valid_rows": 1, "test_rows": 200}
    rows = protocol.rows(counts, 0)
    expected = score_codes(PCA(2).fit(rows.problem.x).transform, rows.valid, rows.test(), 0)[1]
    assert float(project.rows(method="PCA")[0]["test_error"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("sklearn.svm.SVC", {"given_pairs": 10}, "has no `transform`"),
        ("sklearn.decomposition.PCA", {}, "set given_pairs"),
    ],
)
def test_a_method_that_cannot_be_scored_is_refused(project, method, settings, message):
    project.write(method, settings=settings)
    assert message in project.run_here(status=1).stderr


RELEASED = """
from sklearn.semi_supervised import LabelSpreading
from sugar_cli import SugarClassifier
import helper
class Plain:
    def __init__(self, depth=1): pass
    def fit(self, x, y, pairs=None): pass
    def predict(self, x): pass
class Spreading(LabelSpreading): pass
class Sugar(SugarClassifier): pass
"""


@pytest.mark.parametrize(
    ("name", "released_identity", "kept"),
    [
        ("Plain", "b32d6a1f502fc1ff50533a0d7dff3de7", True),
        ("Spreading", "05540fce5d54cd88b68efd64ad5d78a4", True),
        ("Sugar", "2943ffb5f8b7bec484ec4e40c06c7fcb", False),
    ],
)
def test_keys_change_only_where_the_inputs_were_wrong(tmp_path, name, released_identity, kept):
    """The identities are those that the release dc66242 gives."""
    (tmp_path / "mine.py").write_text(RELEASED)
    (tmp_path / "helper.py").write_text("DEPTH = 2\n")
    pipeline, _ = PipelineFactory(f"mine.py:{name}", tmp_path).resolve({})
    assert (pipeline.identities == [released_identity]) == kept
