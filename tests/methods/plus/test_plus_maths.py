"""sugar-plus's pieces, each against a literal float64 statement of it."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import log_expit, log_softmax, logsumexp

from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Streams
from sugar_cli.methods.nn.adam import Adam, scheduled
from sugar_cli.methods.plus.batches import with_labels
from sugar_cli.methods.plus.fields import FieldPenalty, correlated_fields
from sugar_cli.methods.plus.settings import PlusSettings
from sugar_cli.methods.plus.step import Batch, PlusTrainer
from sugar_cli.methods.plus.targets import PseudoLabels, Targets
from sugar_cli.methods.traits import Traits

ROWS, FEATURES, FREE = 10, 7, 6
SIMILAR = np.array([True, False])


def trainer_and_batch(classes=3, weighted=False, dtype=float, **settings):
    random = np.random.default_rng(0)
    x = random.random((ROWS, FEATURES)).astype(dtype)
    asked = PlusSettings(widths=(9, 8), **settings)
    resolved = asked.resolve(Traits(ROWS, FEATURES, classes, 2, True))
    trainer = PlusTrainer(resolved, x, classes, Streams.of(0, 0))
    for optimiser in trainer.optimisers:
        optimiser.values += random.normal(0.1, 0.1, optimiser.values.shape)
    affinity = random.random((FREE, FREE))
    affinity += affinity.T
    affinity[2] = affinity[:, 2] = 0
    targets = random.dirichlet(np.ones(classes), ROWS) if classes else None
    weights = random.uniform(0.1, 3, (ROWS, 1)) if weighted else None
    return trainer, Batch(np.arange(ROWS), affinity, SIMILAR, targets, weights)


def codes_of(trainer, x):
    for layer in trainer.network.hidden:
        x = np.maximum(x @ layer.weights.T + layer.bias, 0)
    return x


def class_loss(trainer, x, targets):
    output = trainer.network.output
    scores = codes_of(trainer, x) @ output.weights.T + output.bias
    return -(targets * log_softmax(scores, axis=1)).sum(axis=1).mean()


def literal_loss(trainer, noisy, batch):
    codes, settings = codes_of(trainer, noisy), trainer.settings
    u = codes / np.linalg.norm(codes, axis=1, keepdims=True)
    contrast = 0
    for i in range(FREE):
        others = [j for j in range(FREE) if j != i]
        if total := batch.affinity[i, others].sum():
            scores = u[others] @ u[i] / 0.2
            contrast -= batch.affinity[i, others] @ (scores - logsumexp(scores)) / total / FREE
    margins = np.array([u[6] @ u[7] - 0.5, 0.5 - u[8] @ u[9]]) / 0.2
    weights = 1 if batch.weights is None else batch.weights
    return (
        0 if batch.targets is None else class_loss(trainer, noisy, weights * batch.targets)
    ) + settings.pair_weight * (contrast - 3 * log_expit(margins).mean())


def differences(loss, values, step=1e-6):
    slopes = np.empty_like(values)
    for place in np.ndindex(values.shape):
        values[place] += step
        above = loss()
        values[place] -= 2 * step
        slopes[place] = (above - loss()) / (2 * step)
        values[place] += step
    return slopes


@pytest.mark.parametrize("case", [{}, {"weighted": True}, {"pair_weight": 0}, {"classes": 0}])
def test_the_gradients_are_those_of_the_loss(case):
    trainer, batch = trainer_and_batch(**case)
    noisy = trainer.x
    found, _ = trainer.gradients(noisy, batch)
    for optimiser, gradient in zip(trainer.optimisers, found, strict=True):
        expected = differences(lambda: literal_loss(trainer, noisy, batch), optimiser.values)
        np.testing.assert_allclose(gradient, expected, atol=1e-6)


@pytest.mark.parametrize("case", [{}, {"classes": 0}, {"learn_exponent": True, "field": 3}])
def test_the_compiled_float32_steps_follow_those_in_float64(case):
    (exact, batch), (quick, _) = (trainer_and_batch(dtype=t, **case) for t in (float, np.float32))
    single = {"affinity": batch.affinity.astype(np.float32)}
    if batch.targets is not None:
        single["targets"] = batch.targets.astype(np.float32)
    for _ in range(5):
        exact.step(batch, 0.01)
        quick.step(replace(batch, **single), 0.01)
    for ours, expected in zip(quick.optimisers, exact.optimisers, strict=True):
        assert ours.values.dtype == np.float32
        np.testing.assert_allclose(ours.values, expected.values, atol=1e-5)


def test_the_adversarial_step_has_its_length_and_goes_up_the_class_loss(monkeypatch):
    trainer, batch = trainer_and_batch(masking=0, adversarial=0.2)
    x, seen, gradients = trainer.x, [], trainer.gradients
    slope = differences(lambda: class_loss(trainer, x, batch.targets), x)
    monkeypatch.setattr(trainer, "gradients", lambda *args: seen.append(args) or gradients(*args))
    trainer.step(batch, 0.01)
    length = 0.2 * np.sqrt(np.mean(np.sum((x - x.mean(axis=0)) ** 2, axis=1)))
    expected = length * slope / np.linalg.norm(slope, axis=1, keepdims=True)
    np.testing.assert_allclose(seen[0][0] - x, expected, atol=1e-5)


def test_the_exponent_follows_the_loss(monkeypatch):
    trainer, batch = trainer_and_batch(masking=0, adversarial=0, learn_exponent=True)
    log_power, seen = np.log([1.7]), []
    trainer.network.exponent = 1.7
    expected = differences(
        lambda: literal_loss(trainer, trainer.x ** np.exp(log_power), batch), log_power
    )
    monkeypatch.setattr(trainer.exponent_optimiser, "step", lambda slope, _: seen.append(slope))
    trainer.step(batch, 0.01)
    np.testing.assert_allclose(seen[0], expected, atol=1e-7)


def test_adam_is_the_published_algorithm():
    random = np.random.default_rng(0)
    expected = random.normal(size=5)
    adam, mean, square = Adam(expected.copy(), decay=0.1), 0, 0
    for step in range(1, 120):
        gradient = random.normal(size=5)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        move = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        expected = expected - 0.01 * (move + 0.1 * expected)
        adam.step(gradient, 0.01)
    np.testing.assert_allclose(adam.values, expected, rtol=1e-10)


def test_the_rate_rises_for_a_tenth_of_the_steps_and_then_falls():
    rates = [scheduled(done, 100) for done in (0, 4, 9, 10, 55, 99)]
    assert rates == pytest.approx([0.1, 0.5, 1, 1, 0.5, 1 / 90])


def test_a_field_is_a_group_of_correlated_columns_wherever_they_stand():
    random = np.random.default_rng(0)
    group = random.permutation(np.arange(12) % 3)
    x = random.normal(size=(500, 3))[:, group] + random.normal(0, 0.5, (500, 12))
    found = {tuple(group[field]) for field in correlated_fields(x, 30, 4, random)}
    assert found == {(0,) * 4, (1,) * 4, (2,) * 4}


def test_only_weights_outside_the_field_shrink_and_never_past_zero():
    weights = np.ones((1, 4))
    penalty = FieldPenalty(weights, np.array([[True, False, False, False]]))
    assert weights.tolist() == [[2, 0, 0, 0]]
    weights[0, 1:] = 1, -1, 0.01
    penalty.step(rate=0.1)
    np.testing.assert_allclose(weights, [[2, 0.97, -0.97, 0]])


def known_with(weights):
    return Supervision(np.arange(4), np.array([0, 0, 0, 1]), 3, weights=weights)


@pytest.mark.parametrize(
    ("weights", "balanced", "expected"),
    [
        (None, True, [2 / 3, 2 / 3, 2 / 3, 2, 2 / 3 * 0.5 + 2 * 0.5]),
        ([0.5, 0.5, 2, 1], True, [1 / 3, 1 / 3, 4 / 3, 2, 2 / 3 * 0.5 + 2 * 0.5]),
        ([0.25, 0.25, 1, 2.5], False, [0.25, 0.25, 1, 2.5, 0.5 * 0.5 + 2.5 * 0.5]),
    ],
)
def test_a_guessed_row_weighs_as_its_classes_do(weights, balanced, expected):
    known, rows = known_with(weights and np.array(weights)), np.arange(5)
    targets = Targets(5, known, PseudoLabels(np.array([[0.5, 0.5, 0]]), None, 0), balanced)
    np.testing.assert_allclose(targets.weighted(rows, targets.fixed(rows))[1][:, 0], expected, 1e-6)


def test_revised_guesses_follow_the_trust_and_keep_the_committees_class_shares():
    guesses = np.tile([0.8, 0.2, 0], (6, 1))
    x, rows = np.array([0, 0, 0, 0, 0.01, 0.01, 0.01, 0.01, 0.01, 0.25])[:, None], np.arange(10)

    def network(rows):
        return np.hstack([1 - x, x, 0 * x])[rows]

    def revised(trust):
        targets = Targets(10, known_with(None), PseudoLabels(guesses, None, trust), False)
        return [targets.self_trained(rows, network, 0.5) for _ in range(200)][-1][4:]

    np.testing.assert_allclose(revised(0), guesses)
    # The network's mean is 0.95 : 0.05, so the odds are raised by 19 / 4 before they are squared.
    odds = (0.25 / 0.75 * 19 / 4) ** 2
    assert revised(1)[-1, 1] == pytest.approx(odds / (1 + odds), abs=1e-3)
    np.testing.assert_allclose(revised(0.5), (guesses + revised(1)) / 2, atol=1e-6)


@pytest.mark.parametrize(("wrong", "last_self_trained"), [(False, 999), (True, 202)])
def test_self_training_ends_once_the_network_gets_its_labels_wrong(wrong, last_self_trained):
    known = known_with(None)
    guesses = np.tile([0.4, 0.6, 0], (6, 1))
    predictions = np.full((10, 3), 1 / 3)
    predictions[known.rows] = np.eye(3)[(known.labels + wrong) % 3]
    trainer = SimpleNamespace(
        x=predictions,
        settings=SimpleNamespace(steps=1000, batch_size=10, shuffle_labels=False),
        predictor=lambda _: predictions.__getitem__,
    )
    targets = Targets(10, known, PseudoLabels(guesses, None, 1), False)
    batches = with_labels(trainer, known, {}, targets, Streams.of(0, 0))
    changed = [step for step, b in enumerate(batches) if (b.targets != targets.fixed(b.rows)).any()]
    # Guessing gets a quarter wrong. The running mean passes half of that at 1 − 0.95³.
    assert changed == list(range(200, last_self_trained + 1))
