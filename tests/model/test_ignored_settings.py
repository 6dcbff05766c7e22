"""A setting is refused exactly if the model would be the same without it."""

import numpy as np
import pytest

from sugar_cli import EmbedNNClassifier, SugarClassifier, SugarEncoder
from sugar_cli.core.errors import SugarError
from sugar_cli.methods import registry
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.training import Training
from sugar_cli.tables.pairs import Pairs

X = np.random.default_rng(0).random((40, 6))
Y = np.where(np.arange(40) < 18, np.arange(40) % 5 // 3, -1)
PAIRS = Pairs(np.array([[0, 1], [20, 21], [22, 23], [0, 3]]), np.array([True, True, False, False]))
EXAMPLES = {
    "labels": Examples(X, Y, 2),
    "all labels": Examples(X[:18], Y[:18], 2),
    "pairs": Examples(X, np.full(40, -1), 0, PAIRS),
    "nothing": Examples(X, np.full(40, -1), 0),
}
# For each setting, a value that is not its default.
CHANGED = {
    **dict.fromkeys(["finetune_rate", "finetune_decay", "pretrain_rate", "weight_decay"], 0.011),
    **dict.fromkeys(["masking", "gaussian_noise", "contraction", "alpha", "epsilon", "l1"], 0.21),
    **dict.fromkeys(["pair_weight", "margin", "heat", "adversarial", "rate", "decay"], 0.9),
    **dict.fromkeys(["finetune_epochs", "pretrain_epochs", "patience", "filters", "field"], 3),
    **dict.fromkeys(["batch_size", "finetune_batch_size", "neighbours", "epoch_steps"], 4),
    **dict.fromkeys(["head_units", "head_outputs"], 4),
    **dict.fromkeys(["shuffle_labels", "average_heads", "picture"], True),
    **dict.fromkeys(["long", "learn_exponent"], True),
    "loss": "squared",
    "decoder": "linear",
    "class_loss": "hinge",
    "metric": "cosine",
    "pair_loss": "mds",
    "pair_source": "sequence",
    "anneal": False,
    "reconstruction": 0.5,
    "class_weight": "balanced",
}
EMBEDNN = {"widths": (4, 3), "finetune_epochs": 1, "epoch_steps": 3}
PLUS = {"widths": 16, "steps": 10}
# These are read, but make no difference on so small a table.
BY_CHANCE = {("pair_loss", "embednn-i", "pairs"), ("neighbours", "sugar-plus", "labels")}


def is_refused(training):
    try:
        training.choices.refuse_ignored(training.method, training.problem)
    except SugarError:
        return True
    return False


@pytest.mark.parametrize(
    ("method", "known", "base"),
    [
        ("nnet", "labels", {"widths": 4, "finetune_epochs": 2}),
        ("nnet", "labels", {"widths": 4, "finetune_epochs": 2, "finetune_batch_size": 5}),
        ("dae", "nothing", {"widths": 4, "pretrain_epochs": 2}),
        (
            "sugar",
            "labels",
            {"widths": 4, "pretrain_epochs": 2, "finetune_epochs": 2, "epsilon": 1},
        ),
        ("sugar", "pairs", {"widths": 4, "pretrain_epochs": 2, "alpha": 0}),
        ("sugar-auto", "pairs", {"widths": 8, "pretrain_epochs": 2}),
        ("sugar-auto", "nothing", {"widths": 4, "pretrain_epochs": 2, "epsilon": 1}),
        ("nn", "labels", EMBEDNN),
        ("embednn-o", "labels", EMBEDNN),
        ("embednn-o", "labels", EMBEDNN | {"pair_loss": "mds"}),
        ("embednn-i", "pairs", EMBEDNN),
        ("embednn-a", "nothing", EMBEDNN),
        ("embednn-all", "labels", EMBEDNN),
        ("sugar-plus", "labels", PLUS),
        ("sugar-plus", "all labels", PLUS),
        ("sugar-plus", "pairs", PLUS),
        ("sugar-blend", "nothing", PLUS),
    ],
)
def test_a_setting_is_refused_exactly_if_it_leaves_the_model_as_it_was(method, known, base):
    def training(settings):
        return Training(EXAMPLES[known], Choices(method, {"scaling": "none"} | settings, 0))

    plain = training(base)
    assert not is_refused(plain)
    arrays, wrong = plain.run().arrays, []
    for name in sorted(registry.setting_names(method) & CHANGED.keys()):
        if plain.settings[name] == CHANGED[name] or (name, method, known) in BY_CHANCE:
            continue
        changed = training(base | {name: CHANGED[name]})
        found = changed.run().arrays
        same = all(np.array_equal(arrays[key], found.get(key)) for key in arrays)
        wrong += [name] * (same != is_refused(changed))
    assert not wrong


@pytest.mark.parametrize(
    ("estimator", "y", "message"),
    [
        (SugarClassifier(method="nnet", widths=(8, 4)), Y, "widths=8,4, and would train with"),
        (SugarClassifier(method="sugar-2", widths=(8, 4, 2)), Y, "would train with widths=8,4\\."),
        (SugarClassifier(settings={"field": 6}), Y, "field=6, because .* features, 6"),
        (SugarClassifier(epsilon=1, settings={"drop_auxiliary": True}), Y, "epsilon=1.0, because"),
        (SugarEncoder(finetune_epochs=7), None, "finetune_epochs=7, because no row has a label"),
        (EmbedNNClassifier(method="nn", margin=2), Y, "nn would ignore margin=2.0, because it has"),
        (EmbedNNClassifier(settings={"embed_layer": 2}, widths=(4, 4)), Y, "embed=output"),
    ],
)
def test_the_message_names_the_setting_and_the_cause(estimator, y, message):
    with pytest.raises(SugarError, match=message):
        estimator.fit(X, y)


@pytest.mark.parametrize("method", registry.table_methods())
def test_the_settings_of_a_model_can_be_given_again(method):
    first = Training(EXAMPLES["labels"], Choices(method, {}, 0))
    assert not is_refused(first)
    assert not is_refused(Training(EXAMPLES["labels"], Choices(method, first.settings, 0)))
