import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import roc_auc_score

from sugar_cli import SugarClassifier, SugarEncoder
from sugar_cli.features.scaling import Scaling
from sugar_cli.methods import registry
from sugar_cli.methods.base import Streams
from sugar_cli.methods.plus import method as plus_method
from sugar_cli.methods.plus.method import SugarPlus
from sugar_cli.methods.sugar import auto, rules, stacks
from sugar_cli.methods.traits import Traits
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.training import Training
from sugar_cli.tables.pairs import Pairs
from tests.study.tables import blobs, hidden_classes, some_pairs

SHOWN = ["widths", "loss", "pretrain_epochs", "finetune_epochs", "pretrain_rate", "finetune_rate"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (Traits(150, 4, 15, 0, False), [(64,), "squared", 250, 300, 0.02, 0.1]),
        (Traits(150, 4, 0, 50, False), [(2,), "squared", 250, 300, 0.02, 0.1]),
        (Traits(1200, 64, 240, 0, True), [(128,), "cross-entropy", 67, 83, 0.3, 0.5]),
        (
            Traits(50_000, 784, 50_000, 0, True),
            [(500,), "cross-entropy", 5, 20, 60 / 784, 0.2],
        ),
    ],
)
def test_the_rules_are_those_of_their_revision(data, expected):
    settings = rules.default_settings(data, {})
    assert (rules.RULES_REVISION, [settings[name] for name in SHOWN]) == (1, expected)


@pytest.mark.parametrize("method", ["sugar-auto", "sugar-plus"])
def test_a_spec_trains_the_very_model_that_fit_does(method):
    x, y = blobs()
    y[20:] = -1
    training = Training(Examples(x, y, 3), Choices(method, {}, seed=7))
    arrays = {}
    for place, stage in enumerate(registry.build(method, {}).stages()):
        arrays = stage.run(training.problem, arrays, Streams.of(7, place)).arrays
    np.testing.assert_equal(training.run().arrays, arrays)


def test_the_defaults_learn_iris_from_a_fifth_of_its_labels():
    x, y = load_iris(return_X_y=True)
    given = np.arange(len(y)) % 5 == 0
    assert SugarClassifier().fit(x, np.where(given, y, -1)).score(x[~given], y[~given]) > 0.85


@pytest.mark.parametrize("method", registry.table_methods())
def test_every_method_learns_a_table_of_measurements(method):
    x, y = blobs()
    short = {"pretrain_epochs": 3, "finetune_epochs": 40, "epoch_steps": 10, "steps": 100}
    settings = {name: short[name] for name in short.keys() & registry.setting_names(method)}
    model = SugarClassifier(method=method, settings=settings).fit(x, y)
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

    def learned(method, **settings):
        encoder = SugarEncoder(method=method, settings=settings)
        return auc(encoder.fit(x, pairs=pairs).transform(new))

    guided, columns = learned("sugar-auto"), auc(Scaling.learn(x, "auto")(new))
    assert guided > 0.05 + max(learned("sugar-auto", shuffle_labels=True), columns)
    control = learned("sugar-plus", shuffle_labels=True, steps=100)
    assert learned("sugar-plus", steps=100) > max(control, guided + 0.05)


def test_the_default_method_is_the_one_that_has_the_settings_and_something_to_learn_from(
    monkeypatch,
):
    x, y = blobs()

    def stop(training, progress):
        raise StopIteration(training.choices.method)

    def chosen(estimator, *arguments, **keywords):
        with pytest.raises(StopIteration) as stopped:
            estimator.fit(x, *arguments, **keywords)
        return stopped.value.value

    monkeypatch.setattr(Training, "run", stop)
    assert chosen(SugarClassifier(widths=16), y) == "sugar-blend"
    assert chosen(SugarEncoder(widths=(50, 2)), y) == "sugar-auto"
    assert chosen(SugarEncoder(), pairs=[(0, 3, 1)]) == "sugar-plus"
    assert chosen(SugarClassifier(alpha=0.5), y) == "sugar-auto"
    assert chosen(SugarEncoder()) == "sugar-auto"
    assert chosen(SugarEncoder(settings={"steps": 10})) == "sugar-plus"
    with pytest.raises(
        ValueError, match="steps is a setting of sugar-blend, and alpha of sugar-auto"
    ):
        SugarClassifier(alpha=0.5, settings={"steps": 10}).fit(x, y)


def test_a_table_too_large_for_a_graph_keeps_every_row_with_a_label_or_a_pair(monkeypatch):
    monkeypatch.setattr(plus_method, "GRAPH_ROWS", 20)
    monkeypatch.setattr(SugarPlus, "max_unlabelled_rows", 20)
    x, y = blobs()
    pairs = Pairs(np.array([[80, 89]]), np.array([True]))

    def training(labels):
        examples = Examples(x, np.where(np.arange(90) < labels, y, -1), 3, pairs)
        return Training(examples, Choices("sugar-plus", {"scaling": "none"}, 0))

    few, many = training(6), training(60)
    assert (len(few.problem.x), few.settings["neighbours"]) == (6 + 2 + 20, 4)
    assert (len(many.problem.x), many.settings["neighbours"]) == (60 + 2 + 20, 0)
    known = few.problem.supervision
    np.testing.assert_allclose(
        few.problem.x[[*known.rows, *known.pairs[0]]], x[[*range(6), 80, 89]]
    )


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (Traits(150, 4, 15, 0, False), [(128, 64), 300, 128, 0, 0.07]),
        (Traits(5000, 400, 50, 0, False), [(512, 256), 1171, 128, 0, 0.02]),
        (Traits(5000, 264, 50, 0, True, 264, 264), [(128, 64), 1171, 128, 0, 0.1]),
        (Traits(50_000, 784, 100, 0, True), [(512, 256), 3000, 256, 0.25, 0.1]),
        (Traits(150, 4, 0, 50, False), [(128, 32), 300, 128, 0.25, 0.07]),
    ],
)
def test_the_rules_of_sugar_plus_are_those_of_the_manual(data, expected):
    suited = dict(registry.build("sugar-plus", {}).resolve(data))
    found = [suited[name] for name in ("widths", "steps", "batch_size", "masking", "adversarial")]
    assert found == expected


def test_sugar_auto_has_every_setting_of_sugar():
    assert list(auto.AutoSugar.model_fields) == list(stacks.StackedSugars.model_fields)
