import doctest
import subprocess
import sys
from inspect import getdoc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from sugar_cli import EmbedNNClassifier, SugarClassifier, SugarEncoder
from tests.study.tables import FEATURES, blobs

SHORT = {"pretrain_epochs": 2, "finetune_epochs": 20}
SHORT_EMBEDDING = {"finetune_epochs": 1, "settings": {"epoch_steps": 30}}
X, Y = blobs()
SOME = np.where(np.arange(len(Y)) % 4 == 0, Y, -1)
FRAME = pd.DataFrame(X, columns=FEATURES, index=np.arange(len(X)) + 100)


def expected_failures(estimator):
    failures = {}
    if isinstance(estimator, SugarClassifier):
        failures |= dict.fromkeys(
            [
                "check_class_weight_classifiers",
                "check_sample_weight_equivalence_on_dense_data",
                "check_sample_weights_not_overwritten",
            ],
            "These settings choose sugar-auto, which refuses weights. See test_weights.py.",
        )
    return failures


@estimator_checks.parametrize_with_checks(
    [SugarClassifier(**SHORT), SugarEncoder(**SHORT), EmbedNNClassifier(**SHORT_EMBEDDING)],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
    ],
)
def test_scikit_learns_checks_with_data_frames(check):
    check("SugarEncoder", SugarEncoder(**SHORT))


def test_the_package_and_its_help_load_no_numerical_library():
    code = """
import sys, sugar_cli.cli.main as cli
for command in "fit", "predict", "encode":
    cli.main([command, "--help"], standalone_mode=False)
assert not {"numpy", "pandas", "scipy", "sklearn"} & set(sys.modules)
"""
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert shown.stdout.count("Example") == 3


@pytest.mark.parametrize("container", [list, lambda y: np.array(y, object), pd.Series])
def test_minus_one_is_unlabelled_among_text_too(container):
    names = np.array(["ash", "beech", "cedar"])
    y = container([str(names[label]) if label >= 0 else -1 for label in SOME])
    model = SugarClassifier(**SHORT).fit(X, y)
    assert model.classes_.tolist() == names.tolist()
    assert np.mean(model.predict(X) == names[Y]) > 0.9
    assert model.score(X, y) > 0.9


def test_unlabelled_rows_are_learned_from():
    known = SOME >= 0
    settings = {"settings": {"scaling": "none", "pretrain_rate": 0.01}, **SHORT}
    x = (X - X.mean(axis=0)) / X.std(axis=0)
    with_all = SugarClassifier(**settings).fit(x, SOME).predict_proba(x)
    assert not np.allclose(
        with_all, SugarClassifier(**settings).fit(x[known], Y[known]).predict_proba(x)
    )


def test_a_search_can_be_given_all_rows():
    grid = {"widths": [np.int64(32), np.array([16, 8])], "alpha": np.array([0.5])}
    search = GridSearchCV(SugarClassifier(**SHORT), grid, cv=2, error_score="raise").fit(
        FRAME, SOME
    )
    assert search.best_score_ > 0.9
    assert search.best_estimator_.settings_["alpha"] == 0.5


def test_the_encoder_feeds_a_pipeline_with_named_columns():
    pipeline = make_pipeline(SugarEncoder(widths=5, **SHORT), LogisticRegression())
    pipeline = clone(pipeline).set_output(transform="pandas").fit(FRAME, Y)
    codes = pipeline[0].transform(FRAME)
    assert codes.columns.tolist() == [f"sugarencoder{unit}" for unit in range(5)]
    assert codes.index.equals(FRAME.index)
    assert pipeline.score(FRAME, Y) > 0.9


def test_the_encoder_says_that_it_does_not_use_a_measurement_as_labels():
    with pytest.warns(UserWarning, match="not used"):
        pipeline = make_pipeline(SugarEncoder(**SHORT), Ridge()).fit(X, X[:, 0])
    assert np.array_equal(
        pipeline[0].transform(X), SugarEncoder(pretrain_epochs=2).fit_transform(X)
    )


def test_pairs_that_cannot_be_used_give_a_warning():
    with pytest.warns(UserWarning, match="must be narrower"):
        SugarClassifier(**SHORT).fit(X, SOME, pairs=[(0, 3, True), (0, 1, False)])


@pytest.mark.parametrize(
    ("parameters", "arguments", "message"),
    [
        ({}, {"y": np.full(90, -1)}, "0 classes"),
        ({}, {"y": ["a", None, ""] * 30}, "1 class"),
        ({}, {"y": SOME[1:]}, "inconsistent numbers of samples"),
        ({}, {"unlabelled": X[:, 1:]}, "has 3 features"),
        ({}, {"pairs": [(0, 3, 1), (0, 90, 1)]}, r"pairs\[1\] .* from 0 to 89"),
        ({}, {"pairs": [(0, 3, "similar")]}, r"pairs\[0\] .* 1 for similar"),
        ({}, {"pairs": [(1, 2, 1), (2, 1, 0)]}, r"pairs\[1\]: .* contradicts pairs\[0\]"),
        ({}, {"pairs": [(0, 3)]}, "shape"),
        ({"alpha": 2}, {}, "alpha: should be less than or equal to 1"),
        ({"l1": 0, "settings": {"l1": 1}}, {}, "l1 is given twice"),
        ({"method": "svm-rbf"}, {}, "must be one of sugar-blend, sugar-plus"),
    ],
)
def test_a_mistake_is_a_value_error_that_says_what_to_do(parameters, arguments, message):
    with pytest.raises(ValueError, match=message):
        SugarClassifier(**parameters).fit(X, **{"y": SOME} | arguments)


@pytest.mark.parametrize("estimator", [SugarClassifier, SugarEncoder, EmbedNNClassifier])
def test_the_docstring_describes_every_parameter_and_its_example_runs(estimator):
    for name, default in estimator().get_params().items():
        [line] = (line for line in getdoc(estimator).splitlines() if line.startswith(f"{name} : "))
        assert line.endswith(f"default={default!r}".replace("'", '"'))
    example = doctest.DocTestParser().get_doctest(estimator.__doc__, {}, "example", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
