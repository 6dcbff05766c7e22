"""Iterating over rows: in random batches for training, and in blocks to limit memory."""

from collections.abc import Callable, Iterator

import numpy as np

from sugar_cli.core.arrays import Floats, Integers, Rows
from sugar_cli.core.parallel import each

BLOCK_ROWS = 1000


def epoch(count: int, size: int, random: np.random.Generator) -> Iterator[Integers]:
    """Each of `count` rows once, in random order. The last batch may be short."""
    order = random.permutation(count)
    for start in range(0, count, size):
        yield order[start : start + size]


def endless(count: int, size: int, random: np.random.Generator) -> Iterator[Integers]:
    """Yields full batches without end, none with a repeated row. With no rows, they are empty."""
    size = min(size, count)
    while True:
        order = random.permutation(count)
        for start in range(0, count - size + 1, size or 1):
            yield order[start : start + size]


def blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS))


def map_blocks(function: Callable[[Rows], Floats], x: Rows) -> Floats:
    """Applies a row-wise `function` to `x` in blocks, so that temporary arrays stay small."""
    empty = function(x[:0])
    out = np.empty((x.shape[0], *empty.shape[1:]), empty.dtype)

    def fill(block: slice) -> None:
        out[block] = function(x[block])

    each(fill, blocks(x.shape[0]))
    return out
