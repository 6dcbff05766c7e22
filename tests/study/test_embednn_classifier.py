import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

from sugar_cli import EmbedNNClassifier, SugarEncoder
from tests.study.tables import FEATURES, blobs

X, Y = blobs()
SOME = np.where(np.arange(len(Y)) % 4 == 0, Y, -1)


def documents(words, rows=300):
    """Counts of 12 words a row, drawn from the 60 of the row's topic."""
    random = np.random.default_rng(0)
    topics = np.arange(rows) % 2
    columns = random.integers(60, size=(rows, 12)) + 60 * topics[:, None]
    cells = np.repeat(np.arange(rows), 12), columns.ravel()
    return sparse.coo_array((np.ones(12 * rows), cells), shape=(rows, words)), topics


def test_unlabelled_documents_teach_it_words_that_no_labelled_one_has():
    x, topics = documents(200)
    y = np.where(np.arange(len(topics)) < 2, topics, -1)
    assert EmbedNNClassifier().fit(x, y).score(x, topics) > 0.97
    assert EmbedNNClassifier(method="nn").fit(x, y).score(x, topics) < 0.9


def test_sparse_rows_are_never_filled_in():
    x, topics = documents(100_000, rows=1000)
    model = EmbedNNClassifier(widths=4, finetune_epochs=1)
    model.fit(*documents(200))  # so that compiling is not counted
    tracemalloc.start()
    score = model.fit(x, topics).score(x, topics)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert score > 0.9
    assert peak < 100e6  # dense, the rows alone take 400 MB


@pytest.mark.parametrize("trained_on", [np.asarray, sparse.csc_matrix])
def test_a_model_answers_alike_for_sparse_and_dense_rows(trained_on):
    model = EmbedNNClassifier(finetune_epochs=1).fit(trained_on(X), SOME)
    np.testing.assert_allclose(model.predict_proba(sparse.csr_array(X)), model.predict_proba(X))


def test_a_search_over_a_pipeline_can_be_given_all_rows():
    pipeline = make_pipeline(MaxAbsScaler(), EmbedNNClassifier(finetune_epochs=2))
    grid = {"embednnclassifier__method": ["embednn-i", "embednn-all"]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise")
    assert search.fit(pd.DataFrame(X, columns=FEATURES), SOME).best_score_ > 0.9


def test_given_pairs_take_the_place_of_neighbours():
    pairs = [(0, 3, 1), (0, 1, 0)]
    model = EmbedNNClassifier(finetune_epochs=1)
    assert model.fit(X, SOME, pairs).settings_["pair_source"] == "given"
    assert model.fit(X, SOME).settings_["pair_source"] == "neighbours"
    with pytest.warns(UserWarning, match="pair_source=given"):
        model.set_params(settings={"pair_source": "sequence"}).fit(X, SOME, pairs)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"method": "sugar"}, "must be one of embednn-o"),
        ({"pair_loss": "hinge"}, "pair_loss: should be 'margin'"),
        ({"settings": {"pair_source": "given"}}, "needs pairs"),
        ({"settings": {"scaling": "standard"}}, "would fill sparse rows in"),
        ({"settings": {"embed_layer": 2}}, "past the last"),
    ],
)
def test_a_mistake_is_a_value_error(parameters, message):
    with pytest.raises(ValueError, match=message):
        EmbedNNClassifier(**parameters).fit(sparse.csr_array(X), SOME)


@pytest.mark.parametrize("method", ["embednn-o", "embednn-i", "embednn-a", "embednn-all"])
@pytest.mark.parametrize("pair_loss", ["margin", "margin-squared", "mds", "eigenmaps"])
def test_the_defaults_suit_every_loss_in_every_mode(method, pair_loss):
    model = EmbedNNClassifier(method=method, pair_loss=pair_loss, finetune_epochs=2)
    assert model.fit(X, SOME).score(X, Y) > 0.9


@pytest.mark.parametrize("method", ["embednn-o", "embednn-all"])
def test_two_rows_a_class_are_enough(method):
    assert EmbedNNClassifier(method=method).fit(X[:6], Y[:6]).score(X, Y) > 0.8


def test_with_no_labels_the_pair_loss_trains_the_top_layer():
    encoder = SugarEncoder(method="embednn-i", widths=(8, 2), finetune_epochs=1).fit(X)
    assert encoder.settings_["embed_layer"] == 2
    with pytest.raises(ValueError, match="above embed_layer"):
        encoder.set_params(settings={"embed_layer": 1}).fit(X)
    with pytest.raises(ValueError, match="learns from similar pairs"):
        encoder.set_params(settings={"pair_loss": "eigenmaps"}).fit(X, pairs=[(0, 1, 0)])
