"""Each loss and its gradient, against the paper's equations written out in float64."""

import numpy as np
import pytest
import torch

from sugar_cli.methods.modern.base import Batch
from sugar_cli.methods.modern.network import Gaussian, Network
from sugar_cli.methods.registry import build

SIZES, NOISE = (7, 6, 5, 4, 3), (0.3, 0.2, 0.2, 0.2, 0.1)


class Recorded(Gaussian):
    """Keeps the noise of each pass, in the order in which it was drawn."""

    def __init__(self):
        self.random, self.drawn = np.random.default_rng(1), []

    def like(self, x):
        self.drawn.append(torch.from_numpy(self.random.normal(size=x.shape)))
        return self.drawn[-1]

    def passes(self):
        return [self.drawn[at : at + len(SIZES)] for at in range(0, len(self.drawn), len(SIZES))]


def shake(*modules):
    """Moves the parameters from their initial values, many of which are 0."""
    with torch.no_grad():
        for parameter in torch.nn.ModuleList(modules).double().parameters():
            parameter += 0.3 * torch.randn_like(parameter)


def prepare(name, step=0, done=0.5, noise_after_relu=False, **settings):
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    network = Network(SIZES, NOISE, random, Recorded(), torch.float64, noise_after_relu).double()
    objective = build(name, settings).objective(network, random)
    shake(network, *objective.helpers)
    x, unlabelled = torch.rand(15, SIZES[0], dtype=torch.float64).split([6, 9])
    return network, objective, Batch(x, torch.arange(6) % 3, unlabelled, step, done)


def standardised(x):
    mean = x.mean(0)
    deviation = (((x - mean) ** 2).mean(0) + 1e-10).sqrt()
    return (x - mean) / deviation, mean, deviation


def encoder(network, x, noise=(0,) * 5):
    """Algorithm 1 of Rasmus et al.: the class probabilities, and each layer's z, μ and σ."""
    h = x + NOISE[0] * noise[0]
    layers = [(h, 0, 1)]
    for place in range(1, len(SIZES)):
        z, mean, deviation = standardised(h @ network.layers[place - 1].weight.T)
        z = z + NOISE[place] * noise[place]
        layers.append((z, mean, deviation))
        h = (z + network.shifts[place - 1]).clamp(min=0)
    return (network.scale * (z + network.shifts[-1])).softmax(1), layers


def log_loss(probabilities, y):
    return -probabilities[range(len(y)), y].log().mean()


def assert_same(found, expected, *modules, tolerance=1e-8):
    parameters = list(torch.nn.ModuleList(modules).parameters())
    assert found.item() == pytest.approx(expected.item(), rel=tolerance)
    ours, literal = (torch.autograd.grad(loss, parameters) for loss in (found, expected))
    torch.testing.assert_close(ours, literal, rtol=tolerance, atol=tolerance)


def test_ladder():
    network, objective, batch = prepare("ladder", denoising_weights=(5, 2, 0.5))
    [decoder], found = objective.helpers, objective.loss(batch)
    for_labelled, for_unlabelled = network.gaussian.passes()
    expected = log_loss(encoder(network, batch.x, for_labelled)[0], batch.y)
    above, noisy = encoder(network, batch.unlabelled, for_unlabelled)
    clean = encoder(network, batch.unlabelled)[1]
    for place, weight in zip((4, 3, 2, 1, 0), (0.5, 0.5, 0.5, 2, 5), strict=True):
        u = standardised(above if place == 4 else above @ decoder.layers[place].weight.T)[0]
        a = decoder.denoisers[place]
        m = a[0] * (a[1] * u + a[2]).sigmoid() + a[3] * u + a[4]
        v = a[5] * (a[6] * u + a[7]).sigmoid() + a[8] * u + a[9]
        above = (noisy[place][0] - m) * v + m
        z, mean, deviation = clean[place]
        distances = (((above - mean) / deviation - z) ** 2).sum(1)
        expected = expected + weight * distances.mean() / SIZES[place]
    assert_same(found, expected, network, decoder)


def test_supervised():
    network, objective, batch = prepare("supervised")
    found, [noise] = objective.loss(batch), network.gaussian.passes()
    assert_same(found, log_loss(encoder(network, batch.x, noise)[0], batch.y), network)


@pytest.mark.parametrize(
    ("done", "weight", "threshold"), [(0.05, 0, 0), (0.35, 1.5, 0), (0.9, 3, 0), (0.9, 3, 0.6)]
)
def test_pseudo_label(done, weight, threshold):
    network, objective, batch = prepare("pseudo-label", done=done, threshold=threshold)
    found, noises = objective.loss(batch), network.gaussian.passes()
    expected = log_loss(encoder(network, batch.x, noises[0])[0], batch.y)
    clean = encoder(network, batch.unlabelled)[0]
    noisy = encoder(network, batch.unlabelled, noises[1])[0] if weight else clean
    kept = [row for row in range(9) if clean[row].max() >= threshold]
    assert 0 < len(kept) < 9 or not threshold
    for row in kept:
        expected = expected - weight * noisy[row, clean[row].argmax()].log() / 9
    assert_same(found, expected, network)


@pytest.mark.parametrize(("done", "weight"), [(20 / 150, 100 * np.exp(-1.25)), (0.5, 100)])
def test_mean_teacher(done, weight):
    network, objective, batch = prepare("mean-teacher", step=500, done=done)
    found, noises = objective.loss(batch), network.gaussian.passes()
    targets = encoder(objective.predictor, batch.unlabelled, noises[0])[0]
    expected = log_loss(encoder(network, batch.x, noises[1])[0], batch.y)
    student = encoder(network, batch.unlabelled, noises[2])[0]
    assert_same(found, expected + weight * ((student - targets) ** 2).sum() / (9 * 3), network)


def test_the_teacher_is_the_mean_of_the_first_students_and_then_their_moving_average():
    network, objective, batch = prepare("mean-teacher", teacher_decay=0.75)
    students = []
    for step in range(5):
        shake(network)
        students.append(torch.nn.utils.parameters_to_vector(network.parameters()).detach())
        objective.loss(batch._replace(step=step))
    teacher = torch.nn.utils.parameters_to_vector(objective.predictor.parameters())
    torch.testing.assert_close(teacher, 0.75 * sum(students[:4]) / 4 + 0.25 * students[4])


def test_the_noise_can_come_after_a_scaled_relu():
    network, objective, batch = prepare("supervised", noise_after_relu=True)
    found, [noise] = objective.loss(batch), network.gaussian.passes()
    h = batch.x + NOISE[0] * noise[0]
    for place, scale in enumerate(network.hidden_scales):
        z = standardised(h @ network.layers[place].weight.T)[0]
        h = (scale * (z + network.shifts[place])).clamp(min=0) + 0.2 * noise[place + 1]
    z = standardised(h @ network.layers[3].weight.T)[0] + NOISE[4] * noise[4]
    probabilities = (network.scale * (z + network.shifts[3])).softmax(1)
    assert_same(found, log_loss(probabilities, batch.y), network)


@pytest.mark.parametrize("shared", [False, True])
def test_vat_steps_along_the_hessian_times_a_random_direction(shared):
    settings = {"radius": 0.4, "probe_radius": 1e-6, "unlabelled_weight": 2, "shared_noise": shared}
    network, objective, batch = prepare("vat", **settings)
    found, direction = objective.loss(batch), network.gaussian.drawn.pop(5 if shared else 0)
    for_labelled, for_unlabelled = network.gaussian.passes()[:: -1 if shared else 1]
    for_target = for_unlabelled if shared else (0,) * 5
    target = encoder(network, batch.unlabelled, for_target)[0].detach()

    def divergence(step, noise=for_target):
        return (target * (target / encoder(network, batch.unlabelled + step, noise)[0]).log()).sum()

    def unit(rows):
        return rows / (rows**2).sum(1, keepdim=True).sqrt()

    hessian = torch.autograd.functional.hessian(divergence, torch.zeros_like(direction))
    step = 0.4 * unit(torch.einsum("ijkl,kl->ij", hessian, unit(direction)))
    expected = log_loss(encoder(network, batch.x, for_labelled)[0], batch.y)
    expected = expected + 2 * divergence(step, for_unlabelled) / 9
    assert_same(found, expected, network, tolerance=1e-4)


def test_vat_can_normalise_the_labelled_rows_together_with_the_others():
    network, objective, batch = prepare("vat", joint_batch=True, radius=1e-12)
    found, _ = objective.loss(batch), network.gaussian.drawn.pop(0)
    noise = [torch.cat(layer) for layer in zip(*network.gaussian.passes(), strict=True)]
    target = encoder(network, batch.unlabelled)[0].detach()
    rows = torch.cat((batch.x, batch.unlabelled))
    labelled, others = encoder(network, rows, noise)[0].split([6, 9])
    expected = log_loss(labelled, batch.y) + (target * (target / others).log()).sum() / 9
    assert_same(found, expected, network)


@pytest.mark.parametrize("noisy", [False, True])
def test_predictions_are_normalised_by_the_reference_rows(noisy):
    network, _, batch = prepare("supervised")
    noise = network.draw_noise(batch.x) if noisy else None
    h, layers = batch.unlabelled, encoder(network, batch.x, noise or (0,) * 5)[1]
    for place, (_, mean, deviation) in enumerate(layers[1:]):
        unbiased = deviation * (6 / 5) ** 0.5
        z = (h @ network.layers[place].weight.T - mean) / unbiased + network.shifts[place]
        h = z.clamp(min=0)
    found = network.classifier(batch.x, noise)(batch.unlabelled)
    torch.testing.assert_close(found, network.scale * z)
