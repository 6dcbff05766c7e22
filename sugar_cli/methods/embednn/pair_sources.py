"""Where EmbedNN's pairs come from: a neighbour graph, a sequence, or the user."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sugar_cli.core.arrays import Arrays, Booleans, Floats, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision

_CHUNK_PAIRS = 5000  # sampled at once, since each call to the generator has an overhead
# Given a shape, samples that many similar pairs: their first rows, second rows and weights.
_Draw: TypeAlias = Callable[[tuple[int, int]], tuple[Integers, Integers, Floats]]


@dataclass(frozen=True)
class PairBatch:
    """Pair p is `rows[first[p]]` and `rows[second[p]]`. Its weight W is 0 unless it is `similar`.

    `signs` (pairs × rows) has 1 at a pair's first row and −1 at its second, so that a product
    with it takes the pairs' differences, and one with its transpose sums their gradients.
    """

    rows: Integers
    weights: Floats
    similar: Booleans
    first: Integers
    second: Integers
    signs: Floats


def from_graph(
    graph: Arrays, heat: float | None, size: int, random: np.random.Generator
) -> Iterator[PairBatch]:
    """Pairs of neighbours. W is 1, or exp(−d²/t) with t = `heat` × the graph's mean d²."""
    neighbours, distances = graph["neighbours"], graph["distances"]
    weights = np.ones_like(distances)
    if heat:
        weights = np.exp(-np.minimum(distances / (heat * distances.mean() or 1), 30))

    def draw(shape: tuple[int, int]) -> tuple[Integers, Integers, Floats]:
        anchors, ranks = (random.integers(length, size=shape) for length in neighbours.shape)
        return anchors, neighbours[anchors, ranks], weights[anchors, ranks]

    return _with_random_pairs(draw, size)


def from_sequence(rows: int, size: int, random: np.random.Generator) -> Iterator[PairBatch]:
    """Each row is similar to the next, as the frames of a video are."""
    if rows < 2:
        raise SugarError("A sequence needs two rows or more.")

    def draw(shape: tuple[int, int]) -> tuple[Integers, Integers, Floats]:
        anchors = random.integers(rows - 1, size=shape)
        return anchors, anchors + 1, np.ones(shape, np.float32)

    return _with_random_pairs(draw, size)


def from_given(
    known: Supervision, rows: int, size: int, random: np.random.Generator
) -> Iterator[PairBatch]:
    """Batches with `size` pairs of each kind. Random pairs replace missing dissimilar ones."""
    if not len(known.pairs):
        raise SugarError("pair_source=given needs pairs, and there are none.")
    alike, unlike = known.pairs[known.similar], known.pairs[~known.similar]
    similar = np.arange(size * (1 + bool(len(alike)))) >= size
    first = 2 * np.arange(len(similar))
    layout = _layout(similar, first, first + 1)
    while True:
        drawn = [random.choice(unlike, size) if len(unlike) else random.choice(rows, (size, 2))]
        if len(alike):
            drawn.append(random.choice(alike, size))
        yield PairBatch(np.ravel(drawn), similar.astype(np.float32), *layout)


def _with_random_pairs(draw: _Draw, size: int) -> Iterator[PairBatch]:
    """Pairs each anchor with its similar row, and with a random row as a dissimilar one.

    The random row is the next anchor in the batch, which costs no extra forward pass. A batch with
    a single anchor gets one more row for this purpose.
    """
    anchors, count = np.arange(size), max(2, size)
    second = np.concatenate((count + anchors, (anchors + 1) % count))
    layout = _layout(np.arange(2 * size) < size, np.tile(anchors, 2), second)
    while True:
        left, right, weights = draw((_CHUNK_PAIRS // size, count))
        rows = np.hstack((left, right[:, :size]))
        weights = np.hstack((weights[:, :size], np.zeros_like(weights[:, :size])))
        for batch_rows, batch_weights in zip(rows, weights, strict=True):
            yield PairBatch(batch_rows, batch_weights, *layout)


def _layout(
    similar: Booleans, first: Integers, second: Integers
) -> tuple[Booleans, Integers, Integers, Floats]:
    places = np.eye(second.max() + 1, dtype=np.float32)
    return similar, first, second, places[first] - places[second]
