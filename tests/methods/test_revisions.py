"""Stored results are reused while a stage's `revision` stands, so its maths must stand too.

If this fails after a change that was meant: raise the stage's `revision`, then add the new
revision's fingerprints with `python -m tests.methods.test_revisions`.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from sugar_cli.methods.registry import PRESETS, build
from sugar_cli.methods.sugar import autoencoder
from tests.methods.problems import blobs, few_labels, train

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
    "sugar-plus": {"steps": 20, "field": 5, "learn_exponent": True, "reconstruction": 0.1},
    "sugar-blend": {"steps": 20, "neighbours": 0},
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
ALL_CASES = [*CASES, *(f"{name} wide" for name in WIDE_CASES), "sugar-plus no-graph"]


def fingerprint(outcome, problem):
    """Random projections of all that a stage made. Unlike a hash, they survive rounding."""
    random = np.random.default_rng(0)
    parts = [outcome.arrays[name].ravel() for name in sorted(outcome.arrays)]
    if "blend_power" in outcome.arrays:  # they hold eigenvectors, whose signs are arbitrary
        parts = [outcome.probabilities(problem.valid.x).ravel()]
    apply = outcome.predict or outcome.encode
    values = np.concatenate(parts or [np.ravel(apply(problem.valid.x)) if apply else []])
    return [round(float(values @ random.normal(size=len(values))), 5) for _ in range(3)]


def fingerprints(case):
    """For each stage, under the revisions of the stages up to it."""
    name, _, wide = case.partition(" ")
    problem, settings = (WIDE_PROBLEM, WIDE_CASES[name]) if wide else (PROBLEM, CASES[name])
    if wide == "no-graph":
        settings = settings | {"neighbours": 0}
    stages, outcomes = build(name, settings).stages(), train(name, problem, **settings)
    revisions = [f"{stage.kind} {stage.revision}" for stage in stages]
    return {
        f"{case}: {', '.join(revisions[: place + 1])}": fingerprint(outcome, problem)
        for place, outcome in enumerate(outcomes)
    }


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


def test_every_kind_of_stage_has_a_case():
    def kinds(names):
        return {stage.kind for name in names for stage in build(name, {}).stages()}

    assert kinds(CASES) == kinds(PRESETS)


if __name__ == "__main__":
    old = json.loads(FILE.read_text()) if FILE.exists() else {}
    new = {chain: values for name in ALL_CASES for chain, values in fingerprints(name).items()}
    # A revision's fingerprints are never rewritten: new maths needs a new revision.
    lines = (f"  {json.dumps(chain)}: {old.get(chain, new[chain])}" for chain in new)
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
