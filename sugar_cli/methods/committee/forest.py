"""A forest in which each tree leaves one fold of the labels out.

So one forest gives both the model and its held-out predictions. Half of the trees are extremely
randomised (Geurts et al., 2006), and the others choose their thresholds as a random forest's do.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.committee.labels import Labels
from sugar_cli.methods.committee.trees import grow_tree
from sugar_cli.methods.graph.search import COMPILED_ROWS

TREES = 30  # for each fold
MOST_LABELS = 4000  # for each tree
MOST_CANDIDATES = 40  # columns tried at a split
_RANDOM_CANDIDATES, _GREEDY_CANDIDATES = 0.6, 0.25  # as shares of the columns
_GREEDY_LABELS = 0.8


@dataclass(frozen=True)
class Tree:
    """One tree, laid out as in a `Forest`. scikit-learn's own has nodes × classes numbers."""

    columns: Integers
    thresholds: Floats
    children: Integers
    votes_per_node: Integers
    vote_classes: Integers
    votes: Floats
    importances: Floats  # how much each column lowers the impurity

    @classmethod
    def of(cls, tree: Any) -> "Tree":
        children = np.column_stack((tree.children_left, tree.children_right))
        leaf, values = children[:, :1] < 0, tree.value[:, 0]
        nodes, classes = np.nonzero(leaf & (values > 0))
        return cls(
            tree.feature.clip(min=0),
            tree.threshold.copy(),
            np.where(leaf, np.arange(len(leaf))[:, None], children),
            np.bincount(nodes, minlength=len(leaf)),
            classes,
            values[nodes, classes],
            tree.compute_feature_importances(normalize=False).clip(min=0),
        )


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, numbered so that a child comes after its parent.

    A leaf is its own child. Its probabilities are the row of a CSR matrix of nodes × classes.
    """

    roots: Integers
    columns: Integers
    thresholds: Floats
    children: Integers  # nodes × 2: for a value up to the threshold, and above it
    vote_starts: Integers
    vote_classes: Integers
    votes: Floats
    class_count: Integers

    def __post_init__(self) -> None:
        """Raises `ValueError` for arrays that would make prediction loop or read out of bounds."""
        nodes = np.arange(len(self.columns))[:, None]
        onward = ((self.children > nodes) & (self.children < len(nodes))).all(axis=1)
        if not (onward | (self.children == nodes).all(axis=1)).all():
            raise ValueError("the nodes do not form trees")
        self._vote_matrix().check_format()

    @classmethod
    def of(cls, trees: list[Tree], class_count: int) -> "Forest":
        sizes = [len(tree.columns) for tree in trees]
        roots = np.cumsum(sizes) - sizes
        children = np.concatenate([tree.children for tree in trees]) + roots.repeat(sizes)[:, None]
        votes_per_node = np.concatenate([[0], *(tree.votes_per_node for tree in trees)])
        return cls(
            roots,
            np.concatenate([tree.columns for tree in trees], dtype=np.int32),
            np.concatenate([tree.thresholds for tree in trees]),
            children.astype(np.int32),
            votes_per_node.cumsum(dtype=np.int32),
            np.concatenate([tree.vote_classes for tree in trees], dtype=np.int32),
            np.concatenate([tree.votes for tree in trees], dtype=np.float32),
            np.array([class_count]),
        )

    def __call__(self, x: Floats) -> Floats:
        from scipy import sparse

        leaves, trees = self._leaves(x), len(self.roots)
        starts = np.arange(len(x) + 1) * trees
        reached = np.full(len(leaves), 1 / trees), leaves, starts
        return (
            sparse.csr_array(reached, (len(x), len(self.columns))) @ self._vote_matrix()
        ).toarray()

    def _leaves(self, x: Floats) -> Integers:
        """The leaf that each row reaches in each tree, row by row."""
        if len(x) >= COMPILED_ROWS:
            from sugar_cli.methods.committee import descent

            arrays = self.roots, self.columns, self.thresholds, self.children
            return descent.leaves(np.ascontiguousarray(x, np.float32), *arrays).ravel()
        values, children = x.astype(np.float32).ravel(), self.children.ravel()
        leaves = np.tile(np.arange(len(self.columns))[self.roots], len(x))
        moving, nodes = np.arange(len(leaves)), leaves.copy()
        offsets = np.repeat(np.arange(len(x)) * x.shape[1], len(self.roots))
        while len(moving):
            for _ in range(3):  # dropping the finished rows costs as much as a level
                above = values[offsets + self.columns[nodes]] > self.thresholds[nodes]
                nodes = children[2 * nodes + above]
            leaves[moving] = nodes
            inner = children[2 * nodes] != nodes
            moving, nodes, offsets = moving[inner], nodes[inner], offsets[inner]
        return leaves

    def _vote_matrix(self) -> Any:
        from scipy import sparse

        parts = self.votes, self.vote_classes, self.vote_starts
        return sparse.csr_array(parts, (len(self.columns), self.class_count.item()))


def grow(labelled: Floats, labels: Labels, seed: int) -> list[Tree]:
    """The trees of one fold."""
    x, state = np.ascontiguousarray(labelled, np.float32), np.random.RandomState(seed)
    trees = []
    kinds = (True, _RANDOM_CANDIDATES, 1.0), (False, _GREEDY_CANDIDATES, _GREEDY_LABELS)
    for extra, candidates, share in kinds * (TREES // 2):
        drawn = state.permutation(len(x))[: min(MOST_LABELS, math.ceil(share * len(x)))]
        weights = np.zeros(len(x))  # a tree skips the rows of weight 0, but keeps their classes
        weights[drawn] = labels.weights[drawn]
        count = min(MOST_CANDIDATES, math.ceil(candidates * x.shape[1]))
        trees.append(Tree.of(grow_tree(x, labels.y, weights, count, state, extra)))
    return trees
