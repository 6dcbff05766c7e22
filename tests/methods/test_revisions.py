"""Stored results are reused while a stage's `revision` stands, so its maths must stand too.

If this fails after a change that was meant: raise the stage's `revision`, then add the new
revision's fingerprints with `python -m tests.methods.test_revisions`.
"""

import json
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from sugar_cli.lab.protocol import labelling
from sugar_cli.methods.plus import rules, selection
from sugar_cli.methods.registry import NEED_TORCH, PRESETS, build
from sugar_cli.methods.sugar import autoencoder
from sugar_cli.methods.traits import Traits
from tests.methods.problems import blobs, few_labels, strokes, train

FILE = Path(__file__).with_name("fingerprints.json")
PROBLEM = blobs(rows=60, features=20, noise=0.8)
# Wide rows take other paths: principal components before a graph, and other tiles in a product.
WIDE_PROBLEM = few_labels(blobs(rows=120, features=700, noise=0.8), 30)
SHORT = {"widths": (8, 10), "pretrain_epochs": 3, "pretrain_rate": 0.1, "finetune_epochs": 3}
GATED = {"style_units": 4, "finetune_epochs": 3, "batch_size": 10, "finetune_decay": 0.01}
EMBED = {"widths": (8, 6), "finetune_epochs": 2, "epoch_steps": 10, "finetune_decay": 0.01}
EMBED |= {"finetune_rate": 0.03, "margin": 1}
CASES = {
    "sugar": SHORT | {"epsilon": 0.3, "alpha": 0.2, "l1": 0.01, "finetune_decay": 0.01},
    "sugar-dae": SHORT | {"epsilon": 0.3, "hashing_scale": "equation-6", "shuffle_labels": True},
    "cae": SHORT | {"activation": "tanh", "loss": "squared", "weight_decay": 0.01},
    "ae": SHORT | {"gaussian_noise": 0.2, "loss": "squared", "decoder": "linear"},
    "rbm": SHORT | {"weight_decay": 0.01},
    "sugar-auto": {"pretrain_epochs": 3, "finetune_epochs": 3},
    "sugar-plus": {"steps": 20, "field": 5, "learn_exponent": True},
    "sugar-blend": {"steps": 20, "neighbours": 0},
    "sugar-views": {},
    "pca": {"components": 3},
    "nnet": {"widths": 8, "finetune_epochs": 3},
    "gsm": GATED | {"factors": 6},
    "nongsm": GATED,
    "svm-rbf": {"gamma": 0.3, "refit": True},
    "svm-poly": {"gamma": 0.3, "centre": True},
    "tsvm": {"gamma": 0.1, "unlabelled_rows": 40, "basis_rows": 20, "components": 6},
    "lapsvm": {"gamma": 0.3, "neighbours": 5, "heat": 1, "laplacian_power": 2, "graph_weight": 3},
    "label-propagation": {"neighbours": 5, "heat": 1},
    "rbm-linear": {"widths": 8, "pretrain_epochs": 30, "pretrain_rows": 50},
    "sesm": {"widths": 8, "pretrain_epochs": 3, "pretrain_rows": 50},
    "dbn-nca": SHORT | {"finetune_batch_size": 20, "finetune_decay": 0.01},
    "dbn-rnca": SHORT | {"finetune_batch_size": 20, "reconstruction": 0.3},
    "majority": {},
    "logistic": {"c": 1},
    "views-logistic": {},
    "extra-trees": {"trees": 5, "max_features": 0.5, "min_samples_leaf": 1},
    "gradient-boosting": {"rounds": 3, "max_features": 1, "min_samples_leaf": 5},
    "svm-calibrated": {"c": 3, "gamma_scale": 1},
    "label-spreading": {"kernel": "rbf", "gamma_scale": 10, "alpha": 0.2},
    "self-training": {"base": "logistic", "c": 1, "threshold": 0.9},
    "nn": EMBED,
    "embednn-o": EMBED | {"class_loss": "log", "heat": 1, "anneal": True},
    "embednn-i": EMBED | {"pair_loss": "eigenmaps", "metric": "cosine"},
    "embednn-a": EMBED | {"pair_loss": "mds", "pair_source": "sequence"},
    "embednn-all": EMBED | {"pair_loss": "margin-squared"},
}
WIDE_CASES = {
    "sugar": CASES["sugar"] | {"pretrain_rate": 0.01},
    "sugar-auto": CASES["sugar-auto"],
    "sugar-plus": {"steps": 20, "widths": (32, 16)},
    "sugar-blend": {"steps": 20, "widths": (32, 16)},
    "rbm": CASES["rbm"] | {"pretrain_rate": 0.01},
    "gsm": CASES["gsm"],
    "pca": CASES["pca"],
    "tsvm": CASES["tsvm"] | {"gamma": 0.003},
    "label-propagation": CASES["label-propagation"],
    "sesm": CASES["sesm"],
    "dbn-nca": CASES["dbn-nca"] | {"pretrain_rate": 0.01},
    "embednn-o": EMBED | {"finetune_rate": 0.003},
}
SMALL = {"steps": 12, "widths": (16, 8), "batch_size": 32}
# Normalisation magnifies rounding, so these take short steps.
NORMALISED = SMALL | {"batch_norm": True, "layer_noise": 0.2, "rate": 0.002}
PIXELS = few_labels(blobs(rows=120, features=110, noise=0.8), 30)
# Enough labels and pixels for short trial runs to choose the noise.
SELECTION = blobs(rows=500, features=240, noise=0.8)
PLUS_CASES = {
    "no-graph": (WIDE_PROBLEM, WIDE_CASES["sugar-plus"] | {"neighbours": 0}),
    "batch-norm": (PIXELS, NORMALISED | {"input_components": 3}),
    "warp": (few_labels(strokes(), 30), SMALL | {"neighbours": 0, "batch_norm": False}),
    "long": (PIXELS, SMALL | {"long": True, "neighbours": 0}),
    "selection": (SELECTION, SMALL | {"neighbours": 0}),
    "long-selection": (SELECTION, SMALL | {"neighbours": 0, "long": True, "rate": 0.001}),
}
TRAININGS = (
    {name: (PROBLEM, settings) for name, settings in CASES.items()}
    | {f"{name} wide": (WIDE_PROBLEM, settings) for name, settings in WIDE_CASES.items()}
    | {f"sugar-plus {name}": case for name, case in PLUS_CASES.items()}
)
RULES = {"rules": {}, "rules batch-norm": {"batch_norm": True}, "rules long": {"long": True}}
RULES["rules warp"] = {"warp": rules.WARP}
CHOOSERS = "suggest", "margin", "k-means", "balanced"
ALL_CASES = [*TRAININGS, *RULES, *CHOOSERS]


def projections(values):
    """Unlike a hash, random projections survive rounding."""
    random = np.random.default_rng(0)
    return [round(float(values @ random.normal(size=len(values))), 5) for _ in range(3)]


def revision_of(stage):
    long = getattr(stage, "long_revision", 0)
    return f"{stage.kind} {stage.revision}" + (f" long {long}" if long else "")


def fingerprint(outcome, problem):
    """Of all that a stage made."""
    parts = [outcome.arrays[name].ravel() for name in sorted(outcome.arrays)]
    if "blend_power" in outcome.arrays:  # they hold eigenvectors, whose signs are arbitrary
        parts = [outcome.probabilities(problem.valid.x).ravel()]
    apply = outcome.predict or outcome.encode
    return projections(np.concatenate(parts or [np.ravel(apply(problem.valid.x)) if apply else []]))


def of_training(case):
    """For each stage, under the revisions of the stages up to it."""
    name, (problem, settings) = case.split()[0], TRAININGS[case]
    stages, outcomes = build(name, settings).stages(), train(name, problem, **settings)
    revisions = list(map(revision_of, stages))
    return {
        f"{case}: {', '.join(revisions[: place + 1])}": fingerprint(outcome, problem)
        for place, outcome in enumerate(outcomes)
    }


def of_rules(case):
    """The settings that sugar-plus would try and choose, on tables too large to train on here."""
    stage, numbers = build("sugar-plus", RULES[case]).stages()[-1], []
    sizes = product((900, 9000, 60_000, 10**6), (30, 150, 784), (0, 0.01, 1), (0, 50), (0, 1))
    for rows, columns, labelled, pairs, unit_range in sizes:
        chosen = stage.resolve(Traits(rows, columns, int(labelled * rows), pairs, bool(unit_range)))
        for settings in (
            chosen.model_dump(),
            selection.pilot_size(chosen),
            *selection.candidates(bool(chosen.warp)),
        ):
            numbers += [v for _, v in sorted(settings.items()) if not isinstance(v, str | None)]
    numbers += [stage.resolve(Traits(900, 300, 90, 0, True, background=True)).learn_exponent]
    numbers += stage.resolve(Traits(900, 300, 90, 0, True, other_kinds=300, words=290)).widths
    values = np.hstack(numbers)
    # Logarithms make a small rate count as much as a large number of steps.
    return {f"{case}: {revision_of(stage)}": projections(np.log(values[values > 0]))}


def of_chooser(chooser):
    """The rows of a first round, and of a second that knows their labels.

    The model's own revisions are in a round's key. This one is quick, and rounding hardly moves it.
    """
    random = np.random.default_rng(0)
    y = random.integers(3, size=80)
    pool, rows = labelling.Pool(2 * np.eye(3)[y] + random.normal(size=(80, 3)), y), None
    with patch.object(labelling, "MODEL", "sugar-auto"):
        for before in (0,) if chooser == "k-means" else (0, 8):
            step = labelling.LabellingRound(chooser=chooser, before=before, count=8, identities=())
            rows = step.choose(pool, rows, 0)
    return {f"{chooser}: {revision_of(step)}": rows.tolist()}


def fingerprints(case):
    return (of_training if case in TRAININGS else of_rules if case in RULES else of_chooser)(case)


def changed(name):
    stored = json.loads(FILE.read_text())
    return [
        chain
        for chain, values in fingerprints(name).items()
        # Processors round float32 differently, by an amount that grows with the values.
        if values != pytest.approx(stored.get(chain), abs=max(1e-3, 2e-6 * max(map(abs, values))))
    ]


@pytest.mark.parametrize("name", ALL_CASES)
def test_the_maths_is_that_of_its_revision(name):
    assert not changed(name), __doc__


def test_a_small_change_of_maths_is_noticed(monkeypatch):
    update = autoencoder.update
    monkeypatch.setattr(autoencoder, "update", lambda *args: update(*args[:-1], args[-1] * 1.02))
    assert changed("sugar")


def test_a_change_to_the_rules_of_long_is_noticed_there_alone(monkeypatch):
    monkeypatch.setattr(rules, "_LONG_PASSES", 81)
    assert [case for case in RULES if changed(case)] == ["rules long"]


def test_every_kind_of_stage_has_a_case():
    def kinds(names):
        return {stage.kind for name in names for stage in build(name, {}).stages()}

    # Those that need PyTorch have their cases in tests/methods/modern.
    assert kinds(CASES) == kinds(PRESETS.keys() - NEED_TORCH)


if __name__ == "__main__":
    old = json.loads(FILE.read_text()) if FILE.exists() else {}
    new = {chain: values for name in ALL_CASES for chain, values in fingerprints(name).items()}
    # A revision's fingerprints are never rewritten: new maths needs a new revision.
    lines = (f"  {json.dumps(chain)}: {old.get(chain, new[chain])}" for chain in new)
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
