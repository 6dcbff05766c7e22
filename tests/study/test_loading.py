"""`load`, and the estimators' `save`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone

from sugar_cli import EmbedNNClassifier, SugarClassifier, SugarEncoder, load
from sugar_cli.core.errors import SugarError
from sugar_cli.core.spreadsheet import unguard
from tests.study.nearest import nearest  # noqa: F401
from tests.study.tables import blobs, cells, succeed, table

FIXTURES = Path(__file__).parents[1] / "model" / "fixtures"
X, Y = blobs()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def round_trip(estimator):
    estimator.save("m")
    return load("m")


def written(command, data):
    return cells(succeed(command, "m", data).stdout).filter(regex=r"_").astype(float)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("name", "data"), [("1", 1), ("2", 1), ("3", 3), ("3-blend", 3), ("4", 4)])
def test_a_model_of_any_format_predicts_a_frame_as_it_did_the_file(name, data):
    model, frame = (
        load(FIXTURES / f"format-{name}.sugar"),
        pd.read_csv(FIXTURES / f"format-{data}-table.csv"),
    )
    expected = pd.read_csv(FIXTURES / f"format-{name}-predictions.csv", dtype={"prediction": str})
    for each in model, round_trip(model):
        assert list(each.predict(frame.iloc[:, ::-1])) == list(expected.prediction.map(unguard))
        found = each.predict_proba(frame)
        np.testing.assert_allclose(found, expected.filter(like="probability_"), atol=1e-6)


@pytest.mark.parametrize(
    "classes", [[2, 10, 33], [False, True], [0.5, 2.0], ["1", "2"], np.array([-1, 1], np.int8)]
)
def test_classes_keep_their_order_and_their_type(classes):
    y = np.asarray(classes)[Y % len(classes)]
    loaded = round_trip(model := SugarClassifier(method="nearest").fit(X, y))
    assert repr(loaded.classes_.tolist()) == repr(model.classes_.tolist())
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert loaded.score(X, y) == model.score(X, y)


def test_parameters_are_kept_and_a_random_state_becomes_its_seed():
    model = SugarClassifier(
        method="sugar-plus",
        widths=(16, np.int64(16)),
        class_weight={0: 2},
        settings={"steps": 10},
        random_state=np.random.RandomState(0),
    )
    loaded = round_trip(model.fit(X, Y))
    assert loaded.get_params() == model.get_params() | {"random_state": model._model.seed}
    np.testing.assert_array_equal(clone(loaded).fit(X, Y).predict_proba(X), model.predict_proba(X))


def test_a_model_of_sparse_rows_takes_them_again_and_the_command_reads_it():
    x = sparse.csr_array(X * (X > 1))
    model = EmbedNNClassifier(widths=4, finetune_epochs=1, settings={"epoch_steps": 5}).fit(x, Y)
    np.testing.assert_array_equal(round_trip(model).predict_proba(x), model.predict_proba(x))
    np.save("x.npy", x.toarray())
    np.testing.assert_allclose(written("predict", "x.npy"), model.predict_proba(x), atol=1e-5)


def test_an_encoder_finds_its_columns_by_name_once_loaded():
    (frame := table().drop(columns="kind")).to_csv("t.csv", index=False)
    with pytest.warns(UserWarning, match="left out: 'name'"):
        encoder = SugarEncoder(widths=3, pretrain_epochs=1).fit(frame)
    loaded = round_trip(encoder).set_output(transform="pandas")
    np.testing.assert_array_equal(loaded.transform(frame.iloc[:, ::-1]), encoder.transform(frame))
    np.testing.assert_allclose(written("encode", "t.csv"), encoder.transform(frame), 1e-6)
    with pytest.warns(UserWarning, match="ignored: 'more'"):
        loaded.transform(frame.assign(more=1))
    with pytest.raises(SugarError, match="no column 'age'"):
        loaded.transform(frame.drop(columns="age"))


def test_a_model_of_texts_takes_a_list_of_them():
    texts = [f"the {word} is here" for word in ("cat", "dog", "eel")] * 30
    loaded = round_trip(SugarClassifier(method="nearest").fit(texts, Y))
    assert loaded.predict(["a dog", "an eel"]).tolist() == [1, 2]


def test_a_model_of_an_array_with_a_label_column_takes_it_with_or_without():
    np.save("x.npy", whole := np.column_stack((Y, X)))
    succeed("fit", "x.npy", "--label", 1, "--method", "nearest", "--jobs", 1, "-o", "m")
    assert list(load("m").predict(whole)) == list(load("m").predict(X)) == list(map(str, Y))


def test_save_replaces_only_a_model():
    model = SugarClassifier(method="nearest").fit(X, Y)
    round_trip(round_trip(model))
    Path("notes").write_text("mine")
    for path, message in ("notes", "is not a model"), ("t.csv", "like a table"), (".", "regular"):
        with pytest.raises(SugarError, match=message):
            model.save(path)
    assert Path("notes").read_text() == "mine"
