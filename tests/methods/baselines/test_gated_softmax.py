"""The gated softmax's generative objective, its filter normalisation, and Adam."""

from dataclasses import replace

import numpy as np
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.methods.baselines.gated_softmax import GatedModel, GatedSoftmax, normalise_filters
from tests.methods.oracle import finite_differences, sigmoid
from tests.methods.problems import blobs, train

CLASSES, UNITS, FACTORS, FEATURES = 3, 4, 5, 6
SHAPES = {
    "unfactored": {"W": (CLASSES * UNITS, FEATURES)},
    "factored": {"U": (FACTORS, FEATURES), "V": (CLASSES, FACTORS), "H": (UNITS, FACTORS)},
}


@pytest.mark.parametrize("form", SHAPES)
def test_contrastive_divergence_is_the_gradient_of_the_gap_in_free_energy(form):
    random = np.random.default_rng(0)
    shapes = SHAPES[form] | {"b": (CLASSES,), "d": (UNITS,), "v": (FEATURES,)}
    p = {name: random.normal(0, 0.7, shape) for name, shape in shapes.items()}
    x, mean = random.random((7, FEATURES)), random.random(FEATURES)
    labels = np.array([0, 0, 0, 1, 2, 2, 2])  # sorted, so that both forms draw the same noise

    def weights():
        """Those of each row's own class: rows × style units × features."""
        if form == "unfactored":
            return p["W"].reshape(CLASSES, UNITS, FEATURES)[labels]
        return np.einsum("kf,nf,fd->nkd", p["H"], p["V"][labels], p["U"])

    def inputs(rows):
        return np.einsum("nkd,nd->nk", weights(), rows - mean) + p["d"]

    def free_energy(rows):
        return np.mean(-(rows - mean) @ p["v"] - np.logaddexp(0, inputs(rows)).sum(axis=1))

    drawn = np.random.default_rng(1).random((7, UNITS), np.float32) < sigmoid(inputs(x))
    remade = sigmoid(np.einsum("nk,nkd->nd", drawn, weights()) + p["v"])

    model = GatedModel({name: values.copy() for name, values in p.items()}, mean)
    gradients = model.generative_gradients(x, labels, np.random.default_rng(1))
    assert set(gradients) == set(p) - {"b"}
    for name, gradient in gradients.items():
        expected = finite_differences(lambda: free_energy(x) - free_energy(remade), p[name])
        np.testing.assert_allclose(gradient, expected, atol=1e-5)


def test_filters_get_the_running_mean_of_their_lengths():
    filters = np.array([[3.0, 4.0], [0.0, 1.0]])
    assert normalise_filters(filters, None) == pytest.approx(3)
    np.testing.assert_allclose(filters, [[1.8, 2.4], [0, 3]])
    assert normalise_filters(filters, 1.0) == pytest.approx(0.95 * 1 + 0.05 * 3)
    np.testing.assert_allclose(np.linalg.norm(filters, axis=1), 1.1)


def test_adam_follows_its_schedule_and_decays_only_the_weights():
    settings = GatedSoftmax(adam=True, finetune_rate=0.1, finetune_decay=2, finetune_epochs=10)
    arrays = {"W": np.ones((1, 1), np.float32), "d": np.ones(1, np.float32)}
    step, weight, bias = settings.optimiser(arrays, rows=150), 1.0, 1.0
    # Two batches an epoch. Under a constant gradient, Adam moves by exactly its rate.
    for rate in [0.05, 0.1, *np.linspace(0.1, 0, 18, endpoint=False)]:
        step({name: np.full_like(values, 7) for name, values in arrays.items()})
        weight, bias = weight * (1 - 2 * rate) - rate, bias - rate
        assert (arrays["W"].item(), arrays["d"].item()) == pytest.approx((weight, bias), abs=1e-5)


@pytest.mark.parametrize("adam", [False, True])
@pytest.mark.parametrize("name", ["gsm", "nongsm"])
def test_the_hybrid_objective_learns(name, adam):
    problem = blobs()
    settings = {"style_units": 4, "batch_size": 20, "finetune_epochs": 10}
    settings |= {"adam": adam, "random_gates": adam}
    (outcome,) = train(name, problem, generative_weight=1, normalise_filters=True, **settings)
    assert np.mean(outcome.predict(problem.valid.x) != problem.valid.y) < 0.05
    lengths = np.linalg.norm(outcome.arrays["U" if name == "gsm" else "W"], axis=1)
    np.testing.assert_allclose(lengths, lengths[0], rtol=1e-4)


def test_the_generative_objective_refuses_rows_outside_the_unit_range():
    problem = blobs()
    with pytest.raises(SugarError, match="generative objective"):
        train("nongsm", replace(problem, x=3 * problem.x), generative_weight=1)
