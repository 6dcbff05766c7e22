"""The whole graph as a member, for a table that has more rows than the small graph has nodes.

Such a table can have more clusters than the network can learn, or than the small graph can cover.
If the whole graph clearly beats the members, the model keeps it. Any spare rows may improve it
first: each node moves to the mean of the rows that are nearest to it, as in a round of k-means.
"""

from dataclasses import dataclass, replace

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.methods.base import Progress, part_of
from sugar_cli.methods.committee import propagation
from sugar_cli.methods.committee.committee import WHOLE_GRAPH, Committee, Opinion, whole_graph
from sugar_cli.methods.committee.propagation import Propagation
from sugar_cli.methods.graph.approximate import NOT_FOUND, roughly_nearest
from sugar_cli.methods.graph.principal import GRAPH_COMPONENTS
from sugar_cli.methods.graph.search import nearest

SPARE_ROWS = 1_000_000
_CLEAR = 2  # standard errors; a smaller gain is not worth the graph's time in every prediction
_MEMBER, _REPLACED = "graph", "small-graph"


@dataclass(frozen=True)
class _Graph:
    points: Floats
    opinion: Opinion


def suits_large_graph(x: Floats) -> bool:
    return len(x) > propagation.MOST_ROWS and is_narrow(x.shape[1])


def is_narrow(features: int) -> bool:
    """The graph of a wider table is not in its own columns."""
    return features <= GRAPH_COMPONENTS


def with_large_graph(
    committee: Committee,
    x: Floats,
    spare: Floats | None,
    graph: Arrays,
    random: np.random.Generator,
    progress: Progress,
) -> Committee:
    """The committee with the whole graph in the small one's place, or else as it was."""
    if not _is_clearly_best(committee):
        return committee
    labels, members, opinions = committee.labels, committee.members, dict(committee.opinions)
    count, others = graph["neighbours"].shape[1], np.delete(np.arange(len(x)), labels.rows)
    centre = members.centre.astype(np.float32)
    best = _Graph(x - centre, opinions.pop(WHOLE_GRAPH))
    if spare is not None:
        points = cell_means(x, spare, random, part_of(progress, 0, 0.7)) - centre
        moved = _graph_of(points, count, committee, others, part_of(progress, 0.7, 1))
        # Moving the nodes tightens round clusters, but can break long ones into beads. Mistakes
        # decide, since a score of the probabilities would judge what calibration later mends.
        best = min(moved, best, key=lambda each: _mistakes(committee, each.opinion.held_out).sum())
    guesses = np.empty((len(x), labels.class_count), np.float32)
    guesses[labels.rows], guesses[others] = labels.one_hot, best.opinion.unlabelled
    member = Propagation(
        np.eye(x.shape[1]), np.array([False]), best.points, guesses, np.array([count])
    )
    # The small graph keeps its vote, which the network takes over, having learned from it.
    opinions |= {_REPLACED: opinions[_MEMBER], _MEMBER: best.opinion}
    members = replace(members, by_name=members.by_name | {_MEMBER: member})
    return replace(committee, members=members, opinions=opinions)


def cell_means(x: Floats, spare: Floats, random: np.random.Generator, progress: Progress) -> Floats:
    """For each row of `x`, the mean of it and of the `spare` rows that are nearest to it."""
    cells = roughly_nearest(spare, x, random, progress)
    cells[cells == NOT_FOUND] = len(x)
    counts, *sums = (np.bincount(cells, each, len(x))[: len(x)] for each in (None, *spare.T))
    return ((x + np.column_stack(sums)) / (1 + counts[:, None])).astype(np.float32)


def _graph_of(
    points: Floats, count: int, committee: Committee, others: Integers, progress: Progress
) -> _Graph:
    found = nearest(points, count, progress=part_of(progress, 0, 0.7), quick=True)
    graph = dict(zip(("neighbours", "distances"), found, strict=True))
    labels, folds = committee.labels, committee.folds
    return _Graph(points, whole_graph(graph, labels, folds, others, part_of(progress, 0.7, 1)))


def _is_clearly_best(committee: Committee) -> bool:
    """Whether the whole graph beats the vote of the members, by a sign test on held-out labels."""
    members = {name: committee.opinions[name] for name in committee.members.by_name}
    voted = committee.vote(members)(lambda name: members[name].held_out)
    graph = committee.opinions[WHOLE_GRAPH].held_out
    gains = _mistakes(committee, voted) - _mistakes(committee, graph)
    return bool(gains.sum() > _CLEAR * np.linalg.norm(gains))


def _mistakes(committee: Committee, probabilities: Floats) -> Floats:
    """Each held-out label's weight if it is missed, and otherwise 0."""
    held_out = committee.held_out
    return (probabilities.argmax(axis=1) != held_out.y) * held_out.weights
