import numpy as np

from sugar_cli.core.dataset import Split
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Problem, Streams
from sugar_cli.methods.registry import build


def blobs(rows=200, features=30, classes=3, valid_rows=60, noise=0.25, seed=0):
    """Noisy copies of one pattern a class, in [0, 1], all labelled."""
    random = np.random.default_rng(seed)
    patterns = random.random((classes, features)) < 0.4
    y = random.integers(classes, size=rows + valid_rows)
    x = np.clip(patterns[y] + random.normal(0, noise, (len(y), features)), 0, 1).astype(np.float32)
    supervision = Supervision(np.arange(rows), y[:rows], classes)
    return Problem(x[:rows], supervision, Split(x[rows:], y[rows:]))


def strokes(rows=600, side=14, valid_rows=300, seed=0):
    """Pictures of a short stroke in any place. Its direction, one of three, is the class."""
    random, count = np.random.default_rng(seed), rows + valid_rows
    y = random.integers(3, size=count)
    angles = (y * np.pi / 3 + random.normal(0, 0.1, count))[:, None]
    centres = random.uniform(2, side - 3, (2, count, 1))
    down, right = np.indices((side, side)).reshape(2, 1, -1) - centres
    along = down * np.cos(angles) + right * np.sin(angles)
    across = right * np.cos(angles) - down * np.sin(angles)
    x = np.exp(-(along**2) / 12 - across**2 / 2).astype(np.float32)
    return Problem(x[:rows], Supervision(np.arange(rows), y[:rows], 3), Split(x[rows:], y[rows:]))


def few_labels(problem, count):
    """The same problem, with only its first `count` labels."""
    known = problem.supervision
    kept = Supervision(known.rows[:count], known.labels[:count], known.class_count)
    return Problem(problem.x, kept, problem.valid)


def train(name, problem, seed=0, **settings):
    """The outcome of each stage of the named method."""
    outcomes = []
    for place, stage in enumerate(build(name, settings).stages()):
        parent = outcomes[-1].arrays if outcomes else {}
        outcomes.append(stage.run(problem, parent, Streams.of(seed, place)))
    return outcomes
