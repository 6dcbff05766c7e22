"""DataFrames, missing labels and separate unlabelled rows in the estimators."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, KFold

from sugar_cli import EmbedNNClassifier, SugarClassifier, SugarEncoder
from tests.study.tables import blobs
from tests.tables.samples import mixed

# With no neighbours there is no committee, which would take most of the time.
BRIEF = {"method": "sugar-plus", "widths": 16, "settings": {"steps": 30, "neighbours": 0}}
FRAME = mixed()
LABELS = ["a", "b"] * 10 + [None] * 40
X, Y = blobs()
KNOWN = np.arange(90) < 30


def probabilities(frame, **arguments):
    model = SugarClassifier(**BRIEF).fit(frame, **{"y": LABELS} | arguments)
    return pickle.loads(pickle.dumps(model)).predict_proba(frame)


@cache
def usual_probabilities():
    return probabilities(FRAME)


@cache
def usual_score_and_codes(class_count):
    numbered = np.where(KNOWN, np.minimum(Y, class_count - 1), -1)
    score = SugarClassifier(**BRIEF).fit(X, numbered).score(X, numbered)
    return score, SugarEncoder(**BRIEF).fit_transform(X, numbered)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"city": "category", "mass": "Float64", "note": "string"}),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.assign(joined=frame.joined.dt.tz_localize("CET")),
        lambda frame: frame.assign(joined=frame.joined.dt.to_period("D")),
        lambda frame: frame.astype(str),
        lambda frame: frame.to_numpy(),
        lambda frame: pl.from_pandas(frame),
        lambda frame: pl.from_pandas(frame).cast({"city": pl.Categorical, "joined": pl.Date}),
    ],
)
def test_a_table_gives_the_same_model_in_any_container(convert):
    np.testing.assert_array_equal(probabilities(convert(FRAME)), usual_probabilities())


def test_a_categorical_type_makes_categories_of_numbers_and_intervals():
    frame = pd.DataFrame({"zone": pd.Categorical(Y), "size": pd.qcut(X[:, 0], 4)})
    model = SugarClassifier(**BRIEF).fit(frame, Y)
    assert [len(reader.terms) for reader in model._model.encoding.readers[-2:]] == [3, 4]
    as_floats = model.predict_proba(frame.astype({"zone": float}))
    np.testing.assert_array_equal(as_floats, model.predict_proba(frame))


def test_what_is_left_out_or_new_gives_a_warning_and_a_typo_an_error():
    frame = FRAME.assign(customer_id=np.arange(60) * 7)
    with pytest.warns(UserWarning, match=r"left out: 'customer_id' \(it is an id\)"):
        encoder = SugarEncoder(**BRIEF).fit(frame, LABELS)
    with pytest.warns(UserWarning, match="'lima' in 'city'") as caught:
        assert encoder.transform(frame.assign(city="Lima")).shape == (60, 16)
    assert len(caught) == 1
    with pytest.raises(ValueError, match="X, row 59, column 'mass': '1O' is not a number"):
        encoder.transform(frame.assign(mass=[*range(59), "1O"]))


def test_a_matrix_may_have_gaps():
    x = np.where(np.arange(90)[:, None] % 9 == np.arange(4), np.nan, X)
    assert SugarClassifier().fit(x, Y).score(x, Y) > 0.9


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (np.where(KNOWN, Y, np.nan), [0.0, 1.0, 2.0]),
        (pd.Series(Y, dtype="Int64").where(KNOWN), [0, 1, 2]),
        (pl.Series([int(y) if row < 30 else None for row, y in enumerate(Y)]), [0, 1, 2]),
        (pd.Series(Y.astype(str), dtype="category").where(KNOWN), ["0", "1", "2"]),
        (pd.Series(Y.astype(str), dtype="string").where(KNOWN), ["0", "1", "2"]),
        (pd.Series(Y > 0, dtype="boolean").where(KNOWN), [False, True]),
        (pd.Series(Y > 0, dtype=object).where(KNOWN, -1), [False, True]),
        ([*(Y[:30] > 0).tolist(), *[None] * 60], [False, True]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_missing_label_means_unlabelled_and_the_classes_keep_their_type(y, classes):
    model, (score, codes) = SugarClassifier(**BRIEF).fit(X, y), usual_score_and_codes(len(classes))
    assert repr(model.classes_.tolist()) == repr(classes)
    assert model.score(X, y) == score
    np.testing.assert_array_equal(SugarEncoder(**BRIEF).fit_transform(X, y), codes)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, -1.0])
def test_a_missing_label_that_became_text_is_pointed_out(gap):
    with pytest.warns(UserWarning, match=f"{str(gap)!r} in y is taken as a class"):
        SugarClassifier(**BRIEF).fit(X, np.where(KNOWN, Y.astype(str), str(gap)))


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, -1])
def test_text_labels_with_gaps_can_be_searched_on_folds_that_are_not_stratified(gap):
    names = np.where(KNOWN, np.array(["ash", "beech", "cedar"], object)[Y], np.array(gap, object))
    folds = KFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(SugarClassifier(**BRIEF), {"widths": [32]}, cv=folds, error_score="raise")
    assert search.fit(X, names).best_score_ > 0.9


def test_separate_unlabelled_rows_give_the_model_of_one_table():
    rest = FRAME[20:].astype({"visits": float, "city": "category"})
    found = probabilities(FRAME[:20], y=LABELS[:20], unlabelled=rest)
    np.testing.assert_array_equal(found, usual_probabilities()[:20])
    x, model = sparse.csr_array(X), EmbedNNClassifier(finetune_epochs=1)
    apart = model.fit(x[:30], Y[:30], unlabelled=x[30:]).predict_proba(x)
    np.testing.assert_array_equal(apart, model.fit(x, np.where(KNOWN, Y, -1)).predict_proba(x))


def test_with_separate_unlabelled_rows_scikit_learn_scores_and_calibrates_rightly():
    frame = pd.DataFrame(X).add_prefix("x").assign(site=["north", "south"] * 45)
    names = np.array(["ash", "beech", "cedar"])[Y]
    data = {"X": frame[:30], "y": names[:30], "unlabelled": frame[30:]}
    search = GridSearchCV(SugarClassifier(**BRIEF), {"widths": [32]}, scoring="accuracy", cv=2)
    assert search.fit(**data).best_score_ > 0.9
    calibrated = CalibratedClassifierCV(search.best_estimator_, cv=2).fit(**data)
    assert calibrated.classes_.tolist() == ["ash", "beech", "cedar"]
    assert calibrated.score(frame, names) > 0.9
