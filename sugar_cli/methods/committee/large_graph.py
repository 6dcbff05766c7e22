"""The whole graph as a member, for a table that has more rows than the small graph has nodes.

Such a table can have more clusters than the network can learn, or than the small graph can cover.
If the whole graph clearly beats the members, the model keeps it in coarse form: the rows are
divided into cells, and each cell of ten rows or more is stored as its mean.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.methods.committee import propagation
from sugar_cli.methods.committee.committee import WHOLE_GRAPH, Committee, Opinion
from sugar_cli.methods.committee.groups import LEAST_ROWS, group_sums
from sugar_cli.methods.committee.labels import Labels
from sugar_cli.methods.committee.propagation import Propagation
from sugar_cli.methods.graph.principal import GRAPH_COMPONENTS
from sugar_cli.methods.graph.search import nearest_one

CELLS = "cells"  # the member's name
_CLEAR = 2  # standard errors; a smaller gain is not worth the graph's time in every prediction
_NEAREST_CELLS = 3
_ROUNDS = 3  # of k-means


def suits_large_graph(x: Floats) -> bool:
    """The graph of a wider table is not in its own columns."""
    return len(x) > propagation.MOST_ROWS and x.shape[1] <= GRAPH_COMPONENTS


def with_large_graph(
    committee: Committee, x: Floats, more_rows: Iterable[Floats], graph: Arrays
) -> Committee:
    """The committee with the cells as one more member, in the whole graph's place, or as it was."""
    if not _is_clearly_best(committee, committee.opinions[WHOLE_GRAPH]):
        return committee
    labels, members = committee.labels, committee.members
    centre = members.centre.astype(np.float32)
    nodes, more = x - centre, (rows - centre for rows in more_rows)
    means, cells = cell_means(nodes, more, graph["neighbours"])
    if not len(means):
        return committee
    weights = propagation.edge_weights(graph["neighbours"], graph["distances"])

    def member(known: Labels, guesses: Floats) -> Propagation:
        guesses[known.rows] = known.one_hot
        sums = group_sums(cells, guesses, len(means)) + 1e-9
        shares = (sums / sums.sum(axis=1, keepdims=True)).astype(np.float32)
        no_view = np.eye(x.shape[1]), np.array([False])
        return Propagation(*no_view, means, shares, np.array([_NEAREST_CELLS]))

    label_sets = [labels, *map(labels.without, committee.folds)]
    whole, *of_folds = map(member, label_sets, propagation.spread_labels(weights, label_sets))
    held_out = [
        f(nodes[labels.rows[fold]]) for f, fold in zip(of_folds, committee.folds, strict=True)
    ]
    members = replace(members, by_name=members.by_name | {CELLS: whole})
    others = np.delete(x, labels.rows, axis=0)
    opinion = Opinion(np.concatenate(held_out), members.probabilities(CELLS, others))
    if not _is_clearly_best(committee, opinion):
        return committee
    opinions = {name: each for name, each in committee.opinions.items() if name != WHOLE_GRAPH}
    return replace(committee, members=members, opinions=opinions | {CELLS: opinion})


def cell_means(
    nodes: Floats, more: Iterable[Floats], neighbours: Integers
) -> tuple[Floats, Integers]:
    """The means of the cells that have ten rows or more, and the nearest mean to each node.

    The cells come from k-means, started from nodes that cover the graph. In its last round, the
    blocks of `more` rows join them.
    """
    means = nodes[_cover(neighbours)]
    for last in (False,) * (_ROUNDS - 1) + (True,):
        sums, sizes = np.zeros(means.shape), np.zeros(len(means), np.int64)
        for rows in chain([nodes], more if last else []):
            cells = nearest_one(rows, means)
            sums += group_sums(cells, rows, len(means))
            sizes += np.bincount(cells, minlength=len(means))
        kept = sizes >= (LEAST_ROWS if last else 1)
        means = (sums[kept] / sizes[kept, None]).astype(np.float32)
    return means, nearest_one(nodes, means) if len(means) else sizes[:0]


def _cover(neighbours: Integers) -> list[int]:
    """Nodes among which every node has itself or a neighbour."""
    chosen, is_chosen = [], np.zeros(len(neighbours), bool)
    for node, around in enumerate(neighbours):
        if not is_chosen[around].any():
            chosen.append(node)
            is_chosen[node] = True
    return chosen


def _is_clearly_best(committee: Committee, opinion: Opinion) -> bool:
    """Whether the opinion beats the vote of the members, by a sign test on held-out labels."""
    members = {name: committee.opinions[name] for name in committee.members.by_name}
    voted = committee.vote(members)(lambda name: members[name].held_out)
    gains = _mistakes(committee, voted) - _mistakes(committee, opinion.held_out)
    return bool(gains.sum() > _CLEAR * np.linalg.norm(gains))


def _mistakes(committee: Committee, probabilities: Floats) -> Floats:
    """Each held-out label's weight if it is missed, and otherwise 0."""
    held_out = committee.held_out
    return (probabilities.argmax(axis=1) != held_out.y) * held_out.weights
