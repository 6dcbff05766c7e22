"""The batches of sugar-plus: labels, pseudo-labels, neighbours and given pairs."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np

from sugar_cli.core.arrays import Arrays, Booleans, Integers
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Streams
from sugar_cli.methods.compute.layers import forward
from sugar_cli.methods.nn.batches import endless
from sugar_cli.methods.plus.step import Batch, PlusTrainer
from sugar_cli.methods.plus.targets import Targets

_LEAST_FIRST_STEPS = 200  # the network learns the committee's pseudo-labels before self-training
_LEAST_LABELLED = 1 / 8  # the smallest fraction of a batch that is labelled
_PAIR_SHARE = 1 / 4  # given pairs per batch, as a fraction of the batch size
_LONGEST_WALK = 8


def with_labels(
    trainer: PlusTrainer, known: Supervision, graph: Arrays, targets: Targets, streams: Streams
) -> Iterator[Batch]:
    """Batches in which two rows' similarity is the probability that they share a class."""
    x, settings, steps = trainer.x, trainer.settings, trainer.settings.steps
    size = settings.batch_size
    others = np.setdiff1d(np.arange(len(x)), known.rows)
    share = max(_LEAST_LABELLED, len(known.rows) / len(x))
    labelled = endless(len(known.rows), max(1, round(share * size)), streams.batches)
    unlabelled = endless(len(others), size - round(share * size), streams.batches)
    pairs = _given_pairs(known, size, graph, streams.pairs)
    shuffled_rows = streams.pairs.permutation(len(x)) if settings.shuffle_labels else None
    self_training_starts = max(targets.schedule.start * steps, min(_LEAST_FIRST_STEPS, steps / 2))
    for done in range(steps):
        late = done >= self_training_starts and not targets.collapsed
        ends, similar = next(pairs)
        drawn = others[next(unlabelled)] if late or targets.pseudo_labels else others[:0]
        free = np.concatenate((known.rows[next(labelled)], drawn))
        rows = np.concatenate((free, ends)) if len(ends) else free
        if late:
            wanted = targets.self_trained(rows, trainer.predictor(rows), done / steps)
        else:
            wanted = targets.fixed(rows)
        paired = (
            wanted[: len(free)] if shuffled_rows is None else targets.fixed(shuffled_rows[free])
        )
        yield Batch(rows, forward(paired, paired), similar, *targets.weighted(rows, wanted))


def without_labels(
    trainer: PlusTrainer, known: Supervision, graph: Arrays, streams: Streams
) -> Iterator[Batch]:
    """Batches that pair each row with the end of a short random walk on the graph.

    With no graph, each row is paired with itself.
    """
    x, size = trainer.x, trainer.settings.batch_size
    pairs = _given_pairs(known, size, graph, streams.pairs)
    count = min(len(x), max(1, size // 2))
    affinity = np.roll(np.eye(2 * count, dtype=x.dtype), count, axis=1)
    for anchors in endless(len(x), count, streams.batches):
        partners = _walk(anchors, graph, 1, _LONGEST_WALK, streams.batches)
        ends, similar = next(pairs)
        yield Batch(np.concatenate((anchors, partners, ends)), affinity, similar)


def _given_pairs(
    known: Supervision, size: int, graph: Arrays, random: np.random.Generator
) -> Iterator[tuple[Integers, Booleans]]:
    """Batches of given pairs, with each row replaced by the end of a random walk on the graph.

    That extends a pair to the rows around it. The more pairs there are per row, the shorter the
    walks.
    """
    if not len(known.pairs):
        yield from repeat((known.pairs.ravel(), known.similar))
    rows = len(graph.get("neighbours", ()))
    longest = min(_LONGEST_WALK, 2 * rows // len(known.pairs))
    for drawn in endless(len(known.pairs), max(1, round(_PAIR_SHARE * size)), random):
        yield _walk(known.pairs[drawn].ravel(), graph, 0, longest, random), known.similar[drawn]


def _walk(
    rows: Integers, graph: Arrays, shortest: int, longest: int, random: np.random.Generator
) -> Integers:
    if not graph or not len(rows):
        return rows
    neighbours = graph["neighbours"]
    lengths = random.integers(shortest, longest + 1, len(rows))
    for taken in range(longest):
        onward = neighbours[rows, random.integers(neighbours.shape[1], size=len(rows))]
        rows = np.where(taken < lengths, onward, rows)
    return rows
