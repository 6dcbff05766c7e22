import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import roc_auc_score

from sugar_cli import SugarClassifier, SugarEncoder
from sugar_cli.data.user_scaling import Scaling
from sugar_cli.estimators.training import METHODS, Choices, Examples, Training
from sugar_cli.methods import auto, registry
from sugar_cli.methods.base import Streams
from tests.estimators.tables import blobs, hidden_classes, some_pairs

SHOWN = ["widths", "loss", "pretrain_epochs", "finetune_epochs", "pretrain_rate", "finetune_rate"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (auto.Traits(150, 4, 15, 0, False), [(64,), "squared", 250, 300, 0.02, 0.1]),
        (auto.Traits(150, 4, 0, 50, False), [(2,), "squared", 250, 300, 0.02, 0.1]),
        (auto.Traits(1200, 64, 240, 0, True), [(128,), "cross-entropy", 67, 83, 0.3, 0.5]),
        (
            auto.Traits(50_000, 784, 50_000, 0, True),
            [(500,), "cross-entropy", 5, 20, 60 / 784, 0.2],
        ),
    ],
)
def test_the_rules_are_those_of_their_revision(data, expected):
    settings = auto.suited_settings(data, {})
    assert (auto.RULES_REVISION, [settings[name] for name in SHOWN]) == (1, expected)


def test_a_spec_trains_the_very_model_that_fit_does():
    x, y = blobs()
    y[20:] = -1
    training = Training(Examples(x, y, 3), Choices("sugar-auto", {}, seed=7))
    arrays = {}
    for place, stage in enumerate(registry.build("sugar-auto", {}).stages()):
        arrays = stage.run(training.problem, arrays, Streams.of(7, place)).arrays
    np.testing.assert_equal(training.run().arrays, arrays)


def test_the_defaults_learn_iris_from_a_fifth_of_its_labels():
    x, y = load_iris(return_X_y=True)
    given = np.arange(len(y)) % 5 == 0
    assert SugarClassifier().fit(x, np.where(given, y, -1)).score(x[~given], y[~given]) > 0.85


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_a_table_of_measurements(method):
    x, y = blobs()
    pretraining = 3 if "pretrain_epochs" in registry.setting_names(method) else None
    model = SugarClassifier(method=method, pretrain_epochs=pretraining, finetune_epochs=40).fit(
        x, y
    )
    assert model.score(*blobs(seed=1)) > 0.9


def test_a_name_decides_its_own_noise_and_widths():
    problem = Training(Examples(*blobs(), 3), Choices("sugar", {}, 0)).problem
    plain, denoising, deep = (
        Choices(n, {}, 0).resolve(problem) for n in ("sugar", "dae", "sugar-2")
    )
    assert (plain.masking, plain.gaussian_noise, plain.widths) == (0, 0, (64,))
    assert (denoising.masking, deep.widths) == (0.1, (500, 500))


def test_asking_for_cross_entropy_scales_the_columns_to_suit_it():
    training = Training(Examples(*blobs(), 3), Choices("sugar-auto", {"loss": "cross-entropy"}, 0))
    assert (training.problem.x.min(), training.problem.x.max()) == (0, 1)
    assert training.settings["decoder"] == "sigmoid"


@pytest.mark.parametrize("similar_only", [False, True])
def test_with_pairs_alone_it_is_the_pairs_that_improve_the_features(similar_only):
    x, y = hidden_classes()
    pairs = some_pairs(y, 400)
    pairs = pairs[pairs[:, 2] == 1] if similar_only else pairs
    new, new_y = hidden_classes(seed=1)
    first, second, similar = some_pairs(new_y, 2000).T

    def auc(rows):
        return roc_auc_score(similar, -np.linalg.norm(rows[first] - rows[second], axis=1))

    guided, shuffled = (
        auc(SugarEncoder(settings={"shuffle_labels": shuffle}).fit(x, pairs=pairs).transform(new))
        for shuffle in (False, True)
    )
    assert guided > 0.05 + max(shuffled, auc(Scaling.learn(x, "auto")(new)))
