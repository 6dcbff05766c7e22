"""The loop that the later methods share."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import torch

from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.methods.modern import training
from sugar_cli.methods.modern.network import Gaussian
from sugar_cli.methods.registry import NEED_TORCH, build
from tests.lab.project import Project
from tests.methods.problems import blobs, few_labels, train
from tests.methods.test_revisions import projections

PROBLEM = few_labels(blobs(rows=120), 30)
SMALL = {"widths": (16, 8), "steps": 100, "rate": 0.02, "input_noise": 0.05, "hidden_noise": 0.1}
# As in test_revisions.py: new maths needs a new revision, and then new numbers here.
FINGERPRINTS = {
    ("supervised", 1): [-1.38845, -5.00242, -1.0019],
    ("pseudo-label", 1): [-1.4823, -5.05, -1.39978],
    ("mean-teacher", 1): [-2.83142, -9.0348, -2.00473],
    ("vat", 1): [0.08651, -5.49506, -1.67784],
    ("ladder", 1): [-0.95172, -6.29345, -2.27113],
}


def trained(name, problem=PROBLEM, **settings):
    own = {"radius": 0.2, "probe_radius": 0.05} if name == "vat" else {}
    return train(name, problem, **SMALL | own | settings)[-1]


def error(outcome):
    return 100 * np.mean(outcome.predict(PROBLEM.valid.x) != PROBLEM.valid.y)


@pytest.mark.parametrize("name", NEED_TORCH)
@pytest.mark.parametrize("bfloat16", [False, True])
def test_every_method_learns_repeatably_in_either_precision(name, bfloat16, monkeypatch):
    monkeypatch.setattr(training, "_has_bfloat16", lambda device: True)
    first, second = (trained(name, bfloat16=bfloat16, steps=60) for _ in range(2))
    assert error(first) < 10
    assert first.metrics["bfloat16"] == bfloat16
    assert (first.probabilities(PROBLEM.x) == second.probabilities(PROBLEM.x)).all()


@pytest.mark.parametrize("name", NEED_TORCH)
def test_the_maths_is_that_of_its_revision(name):
    outcome = trained(name, steps=8, rate=0.005, bfloat16=False, keep_best=False)
    found = projections(outcome.probabilities(PROBLEM.valid.x).ravel())
    assert found == pytest.approx(FINGERPRINTS.get((name, build(name, {}).revision)), abs=5e-3)


def test_a_budget_of_time_takes_the_place_of_the_steps():
    by_time = build("vat", {"cpu_seconds": 8, "steps": 2})
    assert list(training.schedule(by_time, count(100, 2).__next__)) == [0, 0.25, 0.5, 0.75]
    assert list(training.schedule(build("vat", {"steps": 2}))) == [0, 0.5]
    assert trained("supervised", cpu_seconds=1e-9).metrics["steps"] >= 1


def test_the_rate_holds_and_then_falls_linearly():
    method = build("ladder", {"rate": 2, "anneal_share": 0.4})
    rates = [training.rate_at(method, done) for done in (0, 0.6, 0.7, 0.9)]
    assert rates == pytest.approx([2, 2, 1.5, 0.5])
    assert training.rate_at(build("ladder", {"rate": 2, "anneal_share": 0}), 0.99) == 2


def test_steps_too_small_for_bfloat16_add_up():
    weight = torch.ones(3, dtype=torch.bfloat16, requires_grad=True)
    optimiser = training.MixedAdam([weight])
    for _ in range(250):
        optimiser.step(weight.sum(), 0.001)  # with a constant gradient, Adam moves by the rate
    assert weight.tolist() == [0.75] * 3


@pytest.mark.parametrize(("momentum", "beta"), [(None, 0.9), (0.5, 0.5)])
def test_the_momentum_is_adams_first_beta(momentum, beta):
    weight = torch.zeros(1, requires_grad=True)
    optimiser = training.MixedAdam([weight], momentum)
    optimiser.step(weight.sum(), 1)
    optimiser.step(-weight.sum(), 1)
    assert weight.item() == pytest.approx(-1 + (1 - beta) / (1 + beta), abs=1e-4)


def test_vat_learns_in_its_authors_form():
    assert error(trained("vat", noise_after_relu=True, shared_noise=True, momentum=0.5)) < 10


def test_the_best_checkpoint_or_the_last_is_kept():
    # With wrong validation labels, training makes the validation error worse.
    misled = replace(PROBLEM, valid=replace(PROBLEM.valid, y=(PROBLEM.valid.y + 1) % 3))
    best, last = (trained("supervised", misled, steps=10, keep_best=k) for k in (True, False))
    curve = best.plot_data["valid_curve"]
    assert len(curve) == len(best.plot_data["valid_seconds"]) == 10
    assert curve.min() < curve[-1]
    for outcome, expected in (best, curve.min()), (last, curve[-1]):
        wrong = outcome.predict(misled.valid.x) != misled.valid.y
        assert 100 * wrong.mean() == pytest.approx(expected)
    alone = replace(PROBLEM, valid=PROBLEM.valid.take(np.arange(0)))
    unvalidated = trained("supervised", alone, steps=10)
    assert (unvalidated.probabilities(PROBLEM.x) == last.probabilities(PROBLEM.x)).all()


def test_the_supervised_network_ignores_the_unlabelled_rows():
    x = np.zeros_like(PROBLEM.x)
    x[PROBLEM.supervision.rows] = PROBLEM.x[PROBLEM.supervision.rows]
    first, second = (trained("supervised", p, steps=5) for p in (PROBLEM, replace(PROBLEM, x=x)))
    assert (first.probabilities(x) == second.probabilities(x)).all()


def test_the_pooled_noise_is_standard_normal_and_fresh():
    gaussian = Gaussian(np.random.default_rng(0))
    draws = np.array([gaussian.like(torch.empty(2, 3)).ravel().numpy() for _ in range(4000)])
    assert draws.mean(axis=0) == pytest.approx(0, abs=0.06)
    assert np.cov(draws.T) == pytest.approx(np.eye(6), abs=0.08)


def test_what_cannot_be_trained_is_refused():
    with pytest.raises(SugarError, match="at least two labels"):
        trained("ladder", few_labels(PROBLEM, 1))
    with pytest.raises(DivergedError):
        trained("ladder", rate=1e38, steps=10)


def test_a_spec_runs_them(tmp_path):
    project = Project(tmp_path)
    project.write("ladder", "mean-teacher", settings=SMALL | {"widths": [16, 8], "labels": 30})
    project.run()
    assert [float(row["test_error"]) < 10 for row in project.rows()] == [True, True]
