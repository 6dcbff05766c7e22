"""The steps of the papers' methods, on digit-like rows. Each case takes its batch size."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.problems import CLASSES, PIXELS, digit_like
from benchmarks.steps import torch_autograd as autograd
from benchmarks.steps import torch_compiled as compiled
from benchmarks.steps import torch_manual as manual
from benchmarks.steps.case import Case, Program, cpu_seconds, parameters
from benchmarks.steps.torch_products import LIBRARIES, Blas
from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.methods.base import Problem, Streams
from sugar_cli.methods.cost import weight_count
from sugar_cli.methods.embednn.method import Embedding
from sugar_cli.methods.embednn.step import EmbeddingTrainer
from sugar_cli.methods.nn.batches import endless
from sugar_cli.methods.nn.finetuning import Finetuning, finetune_step
from sugar_cli.methods.pairs import pair_batches
from sugar_cli.methods.sugar.layer import SugarLayer, SugarTrainer

EPOCH_ROWS = 10_000  # Table 3's usual training rows; torch-lazy projects once per such epoch


@cache
def _problem() -> Problem:
    return digit_like(EPOCH_ROWS)


def _batches(size: int) -> Iterator[Integers]:
    return endless(EPOCH_ROWS, size, Streams.of(0, 0).batches)


def _pairs(size: int) -> Iterator[tuple[Integers, Floats]]:
    return pair_batches(_problem().supervision, size, Streams.of(0, 0).pairs)


def _round_steps(size: int) -> int:
    """A multiple of 5, so that the rounds together are whole periods of the bridge."""
    return 5 * max(2, 100 // size)


def _on_batches(step: Callable[[Integers], Any], size: int) -> Callable[[], Any]:
    batches = _batches(size)
    return lambda: step(next(batches))


def _by_hand(program: Callable[[type[Blas]], Program]) -> dict[str, Program]:
    return {name: program(library) for name, library in LIBRARIES.items()}


def sugar_step(size: int, **changes: Any) -> Case:
    settings, x = SugarLayer(**{"widths": (500,), "batch_size": size} | changes), _problem().x
    ours = SugarTrainer(settings, x, _pairs(size), Streams.of(0, 0))
    layer = ours.main.layer
    literal = autograd.TorchSugar(settings, layer.weights, ours.projection)
    lazy = autograd.TorchSugar(settings, layer.weights, ours.projection)

    def steps(peer: Any, project: Callable[[], None] = lambda: None) -> Callable[[], None]:
        pairs = _pairs(size)

        def step(rows: Integers) -> None:
            labelled, omega = next(pairs)
            peer.hashing_step(x[labelled] - ours.centre, omega)
            project()
            peer.step(x[rows])

        return _on_batches(step, size)

    def our_arrays() -> list[Floats]:
        ours.flush()
        return [layer.weights, layer.bias, ours.projection]

    def manual_program(library: type[Blas]) -> Program:
        peer = manual.ManualSugar(settings, layer.weights, ours.projection, library)

        def arrays() -> list[Any]:
            if peer.pending_steps:
                peer.flush()
            return [peer.weights, peer.bias, peer.projection]

        return Program(steps(peer), arrays)

    def lazy_seconds(count: int) -> float:
        return cpu_seconds(lazy_step, count) + cpu_seconds(lazy.project, 1) * size / EPOCH_ROWS

    literal_step, lazy_step = steps(literal, literal.project), steps(lazy)
    return Case(
        size * 8 * layer.weights.size,
        _round_steps(size),
        Program(_on_batches(ours.step, size), our_arrays),
        {
            **_by_hand(manual_program),
            "torch-lazy": Program(lazy_step, None, lazy_seconds),
            # Its float32 eigenproblem moves P by more than a step does, so it is not compared.
            "torch": Program(literal_step, None, lambda _: cpu_seconds(literal_step, 2)),
        },
    )


def ae_step(size: int) -> Case:
    settings, x = SugarLayer(widths=(500,), batch_size=size, alpha=1, epsilon=0), _problem().x
    ours = SugarTrainer(settings, x, _pairs(size), Streams.of(0, 0))
    layer = ours.main.layer

    def program(peer: Any) -> Program:
        step = _on_batches(lambda rows: peer.step(x[rows]), size)
        return Program(step, lambda: [peer.weights, peer.bias])

    return Case(
        size * 5 * layer.weights.size,
        _round_steps(size),
        Program(_on_batches(ours.step, size), lambda: [layer.weights, layer.bias]),
        {
            **_by_hand(lambda it: program(manual.ManualAutoencoder(settings, layer.weights, it))),
            **compiled.peers(program, compiled.Autoencoder, settings, layer.weights),
            "torch": program(autograd.TorchAutoencoder(settings, layer.weights)),
        },
    )


def finetuning_step(size: int) -> Case:
    stage = Finetuning(widths=(500, 500, 1000))
    x, labels, rate = _problem().x, _problem().supervision.labels, stage.finetune_rate
    network = stage.start({}, PIXELS, CLASSES, np.random.default_rng(0))
    scikit = MLPClassifier(
        stage.widths, "logistic", solver="sgd", batch_size=size, learning_rate_init=rate
    ).set_params(momentum=0, nesterovs_momentum=False, alpha=0, max_iter=1, warm_start=True)

    def our_step(rows: Integers) -> None:
        finetune_step(network, x[rows], labels[rows], rate)

    def program(peer: Any) -> Program:
        step = _on_batches(lambda rows: peer.step(x[rows], labels[rows]), size)
        return Program(step, lambda: peer.parameters)

    def scikit_epoch() -> None:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            scikit.fit(x[: steps * size], labels[: steps * size])

    steps = _round_steps(size)
    return Case(
        size * (3 * weight_count([PIXELS, *stage.widths, CLASSES]) - PIXELS * stage.widths[0]),
        steps,
        Program(_on_batches(our_step, size), lambda: parameters(network)),
        {
            **_by_hand(lambda it: program(manual.ManualClassifier(parameters(network), rate, it))),
            **compiled.peers(program, compiled.Classifier, parameters(network), rate),
            "torch": program(autograd.TorchClassifier(parameters(network), rate)),
            "sklearn": Program(scikit_epoch, None, lambda _: cpu_seconds(scikit_epoch, 1) / steps),
        },
    )


def embednn_step(size: int) -> Case:
    stage = Embedding(widths=(100,), batch_size=size, margin=3, finetune_rate=0.003)
    problem, rate = _problem(), stage.finetune_rate
    # A step takes as long with any graph.
    neighbours = np.random.default_rng(0).integers(EPOCH_ROWS, size=(EPOCH_ROWS, 10))
    graph: Arrays = {"neighbours": neighbours, "distances": np.ones(neighbours.shape, np.float32)}
    streams = Streams.of(0, 0)
    ours = EmbeddingTrainer(stage, problem, stage.pairs(problem, graph, streams), streams)

    def program(peer: Any) -> Program:
        source = stage.pairs(problem, graph, Streams.of(0, 0))

        def step(labelled: Integers) -> None:
            assert source
            pairs = next(source)
            rows = np.concatenate((labelled, pairs.rows))
            peer.step(problem.x[rows], problem.supervision.labels[labelled], pairs)

        return Program(_on_batches(step, size), lambda: peer.parameters)

    start = parameters(ours.network)
    return Case(
        size * 3 * (2 * PIXELS + 3 * CLASSES) * stage.widths[0],
        2 * _round_steps(size),
        Program(lambda: ours.step(rate), lambda: parameters(ours.network)),
        {
            **_by_hand(lambda it: program(manual.ManualEmbedNN(stage, start, rate, it))),
            **compiled.peers(program, compiled.EmbedNN, stage, start, rate),
            "torch": program(autograd.TorchEmbedNN(stage, start, rate)),
        },
    )
