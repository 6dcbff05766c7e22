"""The step of sugar-plus, with the settings that it chooses for a table and for digits."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from benchmarks.problems import CLASSES, digit_like
from benchmarks.steps import torch_compiled as compiled
from benchmarks.steps.case import Case, Program, parameters
from benchmarks.steps.torch_plus import ManualPlus
from benchmarks.steps.torch_products import LIBRARIES
from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.base import Streams
from sugar_cli.methods.cost import weight_count
from sugar_cli.methods.plus.fused import FusedTrainer
from sugar_cli.methods.plus.settings import ResolvedSettings
from sugar_cli.methods.plus.step import Batch

_ROWS = 10_000
_BATCHES = 39  # drawn in advance, since that is no part of the step
_RATE = 0.003  # the mean of the default schedule


def narrow_step() -> Case:
    """30 standardised columns, and three classes that overlap."""
    random = np.random.default_rng(0)
    labels = random.integers(3, size=_ROWS)
    x = random.normal(0, 0.3, (3, 30))[labels] + random.normal(size=(_ROWS, 30))
    settings = ResolvedSettings(
        widths=(128, 64), steps=3000, batch_size=128, masking=0, adversarial=0.07
    )
    return _case(settings, x.astype(np.float32), labels, 3, round_steps=100)


def wide_step() -> Case:
    problem = digit_like(_ROWS)
    settings = ResolvedSettings(
        widths=(512, 256),
        steps=3000,
        batch_size=256,
        masking=0.25,
        adversarial=0.1,
    )
    return _case(settings, problem.x, problem.supervision.labels, CLASSES, round_steps=5)


def _case(
    settings: ResolvedSettings, x: Floats, labels: Integers, classes: int, round_steps: int
) -> Case:
    trainer = FusedTrainer(settings, x, classes, Streams.of(0, 0))
    start, size = parameters(trainer.network), settings.batch_size
    ours = _batches(labels, classes, size)

    def arguments() -> tuple[ResolvedSettings, Floats, list[Floats], np.random.Generator, float]:
        return settings, x, start, Streams.of(0, 0).noise, _RATE

    def program(peer: ManualPlus) -> Program:
        batches = _batches(labels, classes, size)
        return Program(lambda: peer.step(next(batches)), lambda: peer.parameters)

    # Two passes, each forward and back. The first needs no gradient of the weights, and the
    # second none of the inputs.
    weights = weight_count([x.shape[1], *settings.widths, classes])
    a_row = 5 * weights - x.shape[1] * settings.widths[0] + 2 * size * settings.widths[-1]
    return Case(
        size * a_row,
        round_steps,
        Program(lambda: trainer.step(next(ours), _RATE), lambda: parameters(trainer.network)),
        {name: program(ManualPlus(*arguments(), it)) for name, it in LIBRARIES.items()}
        | compiled.peers(program, compiled.Plus, *arguments()),
    )


def _batches(labels: Integers, classes: int, size: int) -> Iterator[Batch]:
    """Rows with soft targets, as the guessed labels are."""
    random = np.random.default_rng(0)
    batches = []
    for rows in random.permutation(len(labels))[: _BATCHES * size].reshape(-1, size):
        doubt = random.dirichlet(np.ones(classes), size)
        targets = (0.8 * np.eye(classes)[labels[rows]] + 0.2 * doubt).astype(np.float32)
        batches.append(Batch(rows, targets @ targets.T, np.empty(0, bool), targets))
    return cycle(batches)
