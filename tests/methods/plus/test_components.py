"""Training on principal components, in place of the columns."""

import numpy as np
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.methods.plus.components import component_axes
from sugar_cli.methods.registry import build
from tests.methods.plus.test_normalised import literal_loss, same_noise, trainer_and_batch
from tests.methods.plus.test_plus_maths import differences
from tests.methods.problems import blobs, few_labels, train


def test_the_components_are_uncorrelated_partly_whitened_and_keep_their_total_variance():
    random = np.random.default_rng(0)
    x = random.normal(size=(500, 6)) * [9, 5, 3, 2, 1, 0.5] @ random.normal(size=(6, 6))
    variances = np.linalg.eigvalsh(np.cov(x.T))[::-1][:4]
    expected = variances**0.7 * variances.sum() / (variances**0.7).sum()
    components = x @ component_axes(x, 4, random).T
    np.testing.assert_allclose(np.cov(components.T), np.diag(expected), atol=1e-6)


@pytest.mark.parametrize("varying", [0, 2])
def test_constant_columns_and_too_many_components_give_moderate_axes(varying):
    random, x = np.random.default_rng(0), np.ones((30, 5), np.float32)
    x[:, :varying] = random.random((30, varying))
    axes = component_axes(x, 100, random)
    assert (axes.shape, axes.dtype) == ((5, 5), np.float32)
    assert np.abs(axes).max() < 5


def test_the_finished_network_reads_the_columns():
    trainer, batch = trainer_and_batch(input_components=4)
    for _ in range(2):  # it is finished again at every checkpoint
        trainer.finish()
    assert (trainer.hidden[0].weights.shape[1], trainer.x.shape[1]) == (4, 6)
    np.testing.assert_allclose(
        trainer.network.probabilities(trainer.x), trainer.probabilities(batch.rows), atol=1e-6
    )


def test_the_exponent_follows_the_loss_through_the_components_and_the_normalisation(monkeypatch):
    trainer, batch = trainer_and_batch(input_components=4, learn_exponent=True, adversarial=0)
    log_power, seen = np.log([1.7]), []
    trainer.network.exponent = 1.7
    monkeypatch.setattr(trainer.gaussian, "added_to", same_noise)

    def loss():
        return literal_loss(trainer, trainer.x ** np.exp(log_power) @ trainer.axes.T, batch)

    expected = differences(loss, log_power)
    monkeypatch.setattr(trainer.exponent_optimiser, "step", lambda slope, _: seen.append(slope))
    trainer.step(batch, 0.01)
    np.testing.assert_allclose(seen[0], expected, atol=1e-6)


def test_it_learns_from_few_labels():
    problem = few_labels(blobs(features=120), 20)
    settings = {"batch_norm": True, "input_components": 10, "widths": (32, 16), "steps": 150}
    outcome = train("sugar-plus", problem, **settings)[-1]
    assert np.mean(outcome.predict(problem.valid.x) != problem.valid.y) < 0.05


def test_only_a_long_training_has_a_revision_of_its_own():
    short, long = (build("sugar-plus", {"long": long}).stages()[-1] for long in (False, True))
    assert short.long_revision == 0 < long.long_revision


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "input_components needs batch_norm"),
        ({"batch_norm": True, "field": 3}, "cannot be combined with input_components"),
    ],
)
def test_settings_that_do_not_go_with_them_are_refused(settings, message):
    with pytest.raises(SugarError, match=message):
        train("sugar-plus", few_labels(blobs(), 9), neighbours=0, input_components=4, **settings)
