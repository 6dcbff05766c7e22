"""Walking through rows: in random batches to train, and in blocks to bound memory."""

from collections.abc import Callable, Iterator

import numpy as np

from sugar_cli.core.arrays import Floats, Integers, Rows

BLOCK_ROWS = 1000


def epoch(count: int, size: int, random: np.random.Generator) -> Iterator[Integers]:
    """Each of `count` rows once, in random order. The last batch may be short."""
    order = random.permutation(count)
    for start in range(0, count, size):
        yield order[start : start + size]


def endless(count: int, size: int, random: np.random.Generator) -> Iterator[Integers]:
    """Full batches, with no row twice in one, for ever. With no rows, empty batches."""
    size = min(size, count)
    while True:
        order = random.permutation(count)
        for start in range(0, count - size + 1, size or 1):
            yield order[start : start + size]


def blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS))


def map_blocks(function: Callable[[Rows], Floats], x: Rows) -> Floats:
    """`function(x)`, for a function of each row, with small temporary arrays."""
    empty = function(x[:0])
    out = np.empty((x.shape[0], *empty.shape[1:]), empty.dtype)
    for block in blocks(x.shape[0]):
        out[block] = function(x[block])
    return out
