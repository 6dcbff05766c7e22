"""The statistics of the error, the shares and the thresholds, on probabilities that are made up."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import binom, binomtest

from sugar_cli.model.cutoffs import cutoff_for
from sugar_cli.study.assess.acceptance import cutoffs
from sugar_cli.study.assess.calibration import Calibration
from sugar_cli.study.assess.estimates import Errors
from sugar_cli.study.assess.evidence import Evidence
from sugar_cli.study.assess.held_out import HeldOut
from sugar_cli.study.assess.intervals import design_effect, wilson
from sugar_cli.study.assess.shares import class_shares


def evidence_of(second, y, rows, chosen=False):
    """`second` is each row's probability of the second class. The `rows` have labels."""
    p, others = np.column_stack((1 - second, second)), np.delete(np.arange(len(y)), rows)
    held_out, counts = HeldOut(rows, y[rows], p[rows]), np.bincount(y[rows], minlength=2)
    chosen = np.broadcast_to(chosen, len(rows))
    return Evidence(held_out, rows, chosen, p[others], p[others], counts, len(others))


def too_sure(seed, rows=2000):
    """A model whose log-odds are half as large again as they should be. A fifth are positive."""
    random = np.random.default_rng(seed)
    odds = random.normal(-2.3, 2.5, rows)
    return expit(1.5 * odds), (random.random(rows) < expit(odds)).astype(int)


def test_the_interval_is_wilsons():
    for count in 0, 10, 50:
        rate, expected = wilson(count / 50, 50), binomtest(count, 50).proportion_ci(method="wilson")
        assert (rate.low, rate.high) == pytest.approx(tuple(expected))


def test_rows_that_are_wrong_together_count_as_one_and_independent_ones_as_themselves():
    residuals, groups = np.random.default_rng(0).normal(size=(2000, 1)), np.arange(2000) // 5
    assert design_effect(residuals[groups], groups) == pytest.approx(5, rel=0.02)
    assert design_effect(residuals, groups) == pytest.approx(1, abs=0.15)


def test_the_curve_is_the_mode_of_its_posterior():
    p, y = too_sure(0, rows=80)
    p, chosen = p.clip(0.01, 0.99), np.arange(80) % 2 == 0

    def loss(w):
        odds = w[0] + w[1] * logit(p) + w[2] * chosen
        prior = np.square((w - [0, 1, 0.2]) / [1.5, 0.5, 0.4]).sum() / 2
        return (np.logaddexp(0, odds) - y * odds).sum() + prior

    curve = Calibration.fit(p[:, None], y[:, None] == 1, chosen, np.arange(80), 0.2)
    assert curve.weights[0] == pytest.approx(minimize(loss, np.zeros(3)).x, abs=1e-4)


def test_hard_rows_among_the_labels_mislead_neither_the_error_nor_the_recall_nor_the_shares():
    found = []
    for seed in range(40):
        p, y = too_sure(seed)
        rows = np.concatenate((np.arange(100), 100 + np.argsort(abs(p[100:] - 0.5))[:300:3]))
        evidence = evidence_of(p, y, rows, np.arange(200) >= 100)
        errors, share = Errors.of(evidence), class_shares(evidence)[1]
        wrong, rest = np.delete((p > 0.5) != y, rows), np.delete(y, rows)
        recall = errors.right_among(evidence.held_out.labels == 1)
        assert 1 - errors.confusion.trace() == pytest.approx(errors.error.estimate)
        pairs = (
            (errors.error, wrong.mean()),
            (share, y.mean()),
            (recall, 1 - wrong[rest == 1].mean()),
        )
        found.append([(r.estimate - true, r.low <= true <= r.high) for r, true in pairs])
        assert evidence.held_out.wrong.mean() > wrong.mean() + 0.05
    bias, coverage = np.mean(found, axis=0).T
    assert (abs(bias) < [0.02, 0.02, 0.05]).all()
    assert (coverage >= 0.9).all()


def test_a_good_model_narrows_a_share_and_a_useless_one_leaves_it():
    p, y = too_sure(0)
    alone = wilson(y[:200].mean(), 200)
    good, useless = (class_shares(evidence_of(q, y, np.arange(200)))[1] for q in (p, p[::-1]))
    assert good.high - good.low < 0.9 * (alone.high - alone.low)
    assert (useless.low, useless.high) == pytest.approx((alone.low, alone.high), abs=0.015)


def test_labels_that_were_sought_for_their_class_widen_its_share_to_the_truth():
    random = np.random.default_rng(0)
    y = (np.arange(2000) < 130).astype(int)
    p = expit(2 * (random.normal(size=2000) + 2 * y) - 2)  # right for equal classes
    share = class_shares(evidence_of(p, y, np.arange(100, 160)))[1]
    assert share.low < y.mean() < share.high


@pytest.mark.parametrize(("rows", "mistakes"), [(45, 0), (77, 1), (105, 2)])
def test_accepting_takes_as_many_rows_as_a_binomial_test_does(rows, mistakes):
    assert binom.cdf(mistakes, rows, 0.05) <= 0.1 < binom.cdf(mistakes, rows - 1, 0.05)
    y = (np.arange(500) >= mistakes).astype(int)
    enough, too_few = (
        cutoff_for(cutoffs(evidence_of(np.full(500, 0.99), y, np.arange(count))), 0.95)
        for count in (rows, rows - 1)
    )
    assert (enough.share, too_few.share, too_few.threshold) == (1, 0, None)
    assert 20 <= too_few.more_labels <= 100


def test_a_model_that_is_always_just_short_is_seldom_accepted():
    random, accepted = np.random.default_rng(0), []
    for _ in range(300):
        y = (random.random(220) > 0.055).astype(int)
        evidence = evidence_of(random.uniform(0.9, 1, 220), y, np.arange(200))
        accepted.append(cutoffs(evidence, np.array([0.95]))[0].share > 0)
    assert np.mean(accepted) <= 0.1


def test_lower_accuracies_accept_more_and_groups_fewer():
    p, y = too_sure(1)
    evidence = evidence_of(p, y, np.arange(600))
    found = cutoffs(evidence)
    assert np.all(np.diff([each.share for each in found]) <= 0)
    cutoff = cutoff_for(found, 0.95)
    assert cutoff_for(found, 0.945) == cutoff
    accepted = cutoff.accepts(evidence.by_model)
    assert accepted.mean() == pytest.approx(cutoff.share, abs=1e-4)
    assert cutoff.share > 0.3
    assert ((p > 0.5) == y)[600:][accepted].mean() >= 0.95
    copies = np.arange(600) // 20
    grouped = replace(evidence, held_out=evidence.held_out.take(copies), groups=copies)
    assert not cutoff_for(cutoffs(grouped), 0.95).share
