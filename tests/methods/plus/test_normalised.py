"""The normalised network, against a literal float64 statement of it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax

from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Streams
from sugar_cli.methods.plus.normalised import GaussianNoise, NormalisedTrainer
from sugar_cli.methods.plus.settings import PlusSettings
from sugar_cli.methods.plus.step import Batch
from sugar_cli.methods.traits import Traits
from tests.methods.plus.test_plus_maths import differences
from tests.methods.problems import blobs, few_labels, train

ROWS, FEATURES, CLASSES = 12, 6, 3


def trainer_and_batch(dtype=float, **settings):
    random = np.random.default_rng(0)
    x = random.random((ROWS, FEATURES)).astype(dtype)
    asked = PlusSettings(widths=(7, 5), batch_norm=True, **settings)
    resolved = asked.resolve(Traits(ROWS, FEATURES, ROWS, 0, True))
    trainer = NormalisedTrainer(resolved, x, CLASSES, Streams.of(0, 0))
    for optimiser in trainer.optimisers:
        optimiser.values += random.normal(0.1, 0.3, optimiser.values.shape)
    targets = random.dirichlet(np.ones(CLASSES), ROWS).astype(dtype)
    weights = random.uniform(0.1, 3, (ROWS, 1)).astype(dtype)
    return trainer, Batch(np.arange(ROWS), targets @ targets.T, np.zeros(0, bool), targets, weights)


def normalised(sums):
    return (sums - sums.mean(axis=0)) / np.sqrt(sums.var(axis=0) + 1e-5)


def same_noise(values):
    return values + np.random.default_rng(values.shape).normal(0, 0.3, values.shape)


def literal_loss(trainer, values, batch):
    for layer in trainer.hidden:
        values = np.maximum(same_noise(normalised(values @ layer.weights.T)) + layer.bias, 0)
    scores = values @ trainer.output.weights.T + trainer.output.bias
    return -(batch.weights * batch.targets * log_softmax(scores, axis=1)).sum(axis=1).mean()


def test_the_gradients_are_those_of_the_loss(monkeypatch):
    trainer, batch = trainer_and_batch()
    monkeypatch.setattr(trainer.gaussian, "added_to", same_noise)
    found, _ = trainer.gradients(trainer.x, batch)
    for optimiser, gradient in zip(trainer.optimisers, found, strict=True):
        expected = differences(lambda: literal_loss(trainer, trainer.x, batch), optimiser.values)
        np.testing.assert_allclose(gradient, expected, atol=1e-6)


def test_the_compiled_float32_gradients_follow_those_in_float64():
    pairs = (trainer_and_batch(dtype) for dtype in (float, np.float32))
    exact, quick = (trainer.gradients(trainer.x, batch)[0] for trainer, batch in pairs)
    for ours, expected in zip(quick, exact, strict=True):
        assert ours.dtype == np.float32
        np.testing.assert_allclose(ours, expected, atol=1e-4)


def test_the_finished_network_is_plain_and_gives_the_same_scores_and_slopes():
    trainer, batch = trainer_and_batch()
    trainer.finish()
    x, network = trainer.x, trainer.network
    np.testing.assert_allclose(
        network.probabilities(x), trainer.probabilities(batch.rows), atol=1e-6
    )
    expected = differences(lambda: -(batch.targets * np.log(network.probabilities(x))).sum(), x)
    np.testing.assert_allclose(trainer.input_gradient(x, batch.targets), expected, atol=1e-5)


def test_the_noise_has_its_size_and_differs_each_time():
    noise = GaussianNoise(0.3, np.dtype(np.float32), np.random.default_rng(0))
    first, second = (noise.added_to(np.ones((200, 100), np.float32)) for _ in range(2))
    assert (first.mean(), first.std()) == pytest.approx((1, 0.3), abs=0.01)
    assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.03


@pytest.mark.parametrize("labels", [3, 20, 199, 200])
@pytest.mark.parametrize("settings", [{"batch_norm": True}, {"long": True}])
def test_it_learns_from_any_number_of_labels(labels, settings):
    problem = blobs(features=120)
    if labels == 3:
        rows = np.sort(np.unique(problem.supervision.labels, return_index=True)[1])
        problem = replace(
            problem, supervision=Supervision(rows, problem.supervision.labels[rows], 3)
        )
    problem = few_labels(problem, labels)
    outcome = train("sugar-plus", problem, widths=(32, 16), steps=150, **settings)[-1]
    assert np.mean(outcome.predict(problem.valid.x) != problem.valid.y) < 0.05
    assert labels > 3 or outcome.metrics["trust"] == 1


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        (9, {"layer_noise": 1}, "layer_noise needs batch_norm"),
        (0, {"batch_norm": True, "pair_weight": 1}, "needs labels"),
        (9, {"batch_norm": True, "batch_size": 2}, "batch_size of 16"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(labels, settings, message):
    with pytest.raises(SugarError, match=message):
        train("sugar-plus", few_labels(blobs(), labels), neighbours=0, **settings)
