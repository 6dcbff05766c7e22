"""How the estimators read `y`, and an X that is only texts."""

import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sugar_cli import EmbedNNClassifier, SugarClassifier, SugarEncoder
from sugar_cli.core.errors import SugarError

Y = np.arange(60) % 3 - 1
X = 5.0 * Y[:, None] + np.random.default_rng(0).normal(size=(60, 2))
HALF = np.where(np.arange(60) < 30, Y, None)
TEXTS = [f"{word} film number {i}" for i, word in enumerate(["good", "awful"] * 20)]
MOODS = ["glad", "sad"] * 20


def quick(**more):
    return SugarClassifier(method="nnet", widths=8, finetune_epochs=60, **more)


@pytest.mark.parametrize("model", [quick(), EmbedNNClassifier(settings={"epoch_steps": 30})])
@pytest.mark.parametrize(
    "given", [{"X": X, "y": HALF}, {"X": X[:30], "y": Y[:30], "unlabelled": X[30:]}]
)
def test_minus_one_is_a_class_if_unlabelled_rows_are_shown_in_another_way(model, given):
    model.fit(**given)
    assert model.classes_.tolist() == [-1, 0, 1]
    wrong = np.where(Y == 0, -1, Y)
    assert model.score(X, wrong) == np.mean(model.predict(X) == wrong) < 0.7


def test_minus_one_marks_a_gap_if_nothing_else_does():
    model = quick().fit(X, Y)
    assert model.classes_.tolist() == [0, 1]
    assert model.score(X, Y) == model.score(X, HALF) == 1


def test_a_model_that_saw_no_minus_one_scores_by_the_same_rule():
    model = quick().fit(X[Y >= 0], Y[Y >= 0], unlabelled=X)
    assert model.score(X, Y) == 1
    assert model.score(X, HALF) == pytest.approx(2 / 3)


def test_minus_one_and_one_are_two_classes_but_suggest_needs_unlabelled_rows():
    signs = np.where(Y > 0, 1, -1)
    assert quick().fit(X, signs).score(X, -signs) < 0.1
    assert (signs[quick().suggest(X, signs, 5)] == -1).all()
    with pytest.raises(SugarError, match="y has 1 class"):
        quick().fit(X, [True, -1] * 30)


def test_suggest_recheck_and_weights_agree_with_fit():
    assert (quick().suggest(X, HALF, 10) >= 30).all()
    model = quick().fit(X, Y, unlabelled=X[:5])
    first = model.recheck(X, np.where(np.arange(60) == 2, -1, Y)).iloc[0]
    assert (first.row, first.label, first.likelier) == (2, -1, 1)
    with pytest.raises(SugarError, match="Every row has a label"):
        model.suggest(X, Y)
    assert quick(class_weight={-1: 0}).fit(X, HALF).classes_.tolist() == [0, 1]


def test_the_encoder_reads_minus_one_as_the_classifiers_do():
    encoder = SugarEncoder(method="nnet", widths=3, finetune_epochs=2)
    shifted = np.where(np.arange(60) < 30, Y + 1, None)
    np.testing.assert_array_equal(encoder.fit_transform(X, HALF), encoder.fit_transform(X, shifted))


def test_measurements_are_refused_and_ratings_are_not():
    with pytest.raises(SugarError, match=r"y looks like a continuous .* many_classes=True"):
        quick().fit(X, X[:, 0])
    with pytest.raises(SugarError, match="y looks like an id"):
        quick().recheck(X, [f"r{i}" for i in range(60)])
    assert len(quick(many_classes=True).fit(X, X[:, 0]).classes_) == 60
    model = quick().fit(X, Y + 1.5)
    assert model.classes_.tolist() == [0.5, 1.5, 2.5] and model.score(X, Y + 1.5) > 0.9


def test_unicode_forms_are_one_class_and_a_slip_is_pointed_out():
    other = unicodedata.normalize("NFD", "café")
    y = np.where(Y > 0, "café", "tea").astype(object)
    y[[0, 2]] = "tae", other
    with pytest.warns(UserWarning, match="'tae' has only 1 label, and resembles 'tea'"):
        model = quick(class_weight={other: 1}).fit(X, y)
    assert model.classes_.tolist() == ["café", "tae", "tea"]
    assert model.score(X[Y > 0], [other] * 20) == 1


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series, pl.Series])
def test_a_sequence_of_texts_is_one_text_column(container):
    model = quick().fit(container(TEXTS[:20]), MOODS[:20], unlabelled=container(TEXTS[20:]))
    frame = quick().fit(pd.DataFrame({"review": TEXTS}), MOODS[:20] + [None] * 20)
    new = container(["an awful film number 99", "a good film number 98"])
    assert model.predict(new).tolist() == ["sad", "glad"]
    np.testing.assert_array_equal(model.predict_proba(new), frame.predict_proba(new))
    assert model.n_features_in_ == 1


@pytest.mark.filterwarnings("ignore:.*missing")
def test_texts_pass_through_a_pipeline_and_suggest():
    lower = FunctionTransformer(lambda texts: [text and text.lower() for text in texts])
    pipeline = make_pipeline(lower, quick()).fit([None, *TEXTS[1:]], MOODS)
    assert pipeline.predict(["AWFUL FILM NUMBER", "GOOD FILM NUMBER", None])[:2].tolist() == [
        "sad",
        "glad",
    ]
    assert len(quick().suggest(TEXTS, count=2)) == 2
    with pytest.raises(SugarError, match="list of texts"):
        pipeline[-1].predict("good")
