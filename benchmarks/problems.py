"""Generated rows of MNIST's size and range, so that the benchmarks need no download."""

import numpy as np

from sugar_cli.core.dataset import Split
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Problem

PIXELS, CLASSES = 784, 10


def digit_like(rows: int, valid_rows: int = 0) -> Problem:
    """Random rows in which each class has its own set of about a fifth of the pixels non-zero."""
    random = np.random.default_rng(0)
    templates = (random.random((CLASSES, PIXELS)) < 0.2).astype(np.float32)

    def split(count: int) -> Split:
        labels = random.integers(CLASSES, size=count)
        x = random.random((count, PIXELS), np.float32)
        for label, template in enumerate(templates):
            x[labels == label] *= template
        return Split(x, labels)

    train = split(rows)
    return Problem(train.x, Supervision(np.arange(rows), train.y, CLASSES), split(valid_rows))
