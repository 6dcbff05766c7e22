"""The labels as the committee sees them, and what they say about the sizes of the classes."""

from dataclasses import dataclass, replace

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.stratify import stratified_folds, stratified_order
from sugar_cli.core.supervision import Supervision

FOLDS = 5
_ENOUGH_HELD_OUT = 400
_MOST_HELD_OUT = 1000  # in one fold
_BALANCING_ROUNDS = 20
_SIGNIFICANCE = 0.01
_TINY = 1e-9


@dataclass(frozen=True)
class Labels:
    """Row `rows[i]` has class `y[i]`, and counts `weights[i]` times within that class.

    The classes are numbered from 0 to `class_count` − 1. Every sample of the labels, and every part
    that is left when a fold is held out, has all of them.
    """

    rows: Integers
    y: Integers
    weights: Floats
    class_count: int

    @classmethod
    def of(cls, known: Supervision) -> "Labels":
        """The classes that have a label are renumbered, and the weights of each have mean 1."""
        classes, y = np.unique(known.labels, return_inverse=True)
        weights = np.ones(len(y)) if known.weights is None else known.weights
        means = np.bincount(y, weights) / np.bincount(y)
        return cls(known.rows, y, weights / means[y], len(classes))

    def __len__(self) -> int:
        return len(self.y)

    @property
    def one_hot(self) -> Floats:
        return (self.y[:, None] == np.arange(self.class_count)).astype(np.float32)

    @property
    def counts(self) -> Integers:
        return np.bincount(self.y, minlength=self.class_count)

    def take(self, places: Integers) -> "Labels":
        return replace(self, rows=self.rows[places], y=self.y[places], weights=self.weights[places])

    def without(self, places: Integers) -> "Labels":
        return self.take(np.delete(np.arange(len(self)), places))

    def sample(self, count: int, random: np.random.Generator) -> "Labels":
        """At most `count` labels, with every class in its proportion."""
        count = max(count, self.class_count)
        if len(self) <= count:
            return self
        return self.take(stratified_order(self.y, random.permutation(len(self)))[:count])

    def folds(self, random: np.random.Generator) -> list[Integers]:
        """The places of the labels to hold out, in turn. Many labels need fewer than five turns.

        A class's only label is never held out, since no model could predict it.
        """
        spare = np.flatnonzero(self.counts[self.y] > 1)
        count = max(FOLDS, -(-len(spare) // _MOST_HELD_OUT))
        folds = stratified_folds(self.y[spare], random.permutation(len(spare)), count)
        needed = -(-_ENOUGH_HELD_OUT // max(1, len(folds[-1])))
        return [spare[fold] for fold in folds[:needed] if len(fold)]


def class_shares(counts: Integers) -> Floats:
    """An estimate of each class's share of all rows, from its number of labels.

    It is the posterior mean under a prior that gives even odds to equal shares and to arbitrary
    ones. A few labels say little about the shares, and a wrong estimate pushes rows into the wrong
    class.
    """
    from scipy.special import expit, gammaln

    classes = len(counts)
    if_any = gammaln(classes) + gammaln(counts + 1).sum() - gammaln(counts.sum() + classes)
    equal = expit(-counts.sum() * np.log(classes) - if_any)
    return equal / classes + (1 - equal) * (counts + 1) / (counts.sum() + classes)


def class_weights(known: Supervision, balanced: bool) -> Floats:
    """How much a row of each class counts on average. A class with no label gets 0."""
    counts = np.bincount(known.labels, minlength=known.class_count)
    totals = np.bincount(known.labels, known.weights, known.class_count)
    weights = ((counts > 0) if balanced else totals) / np.maximum(1, counts)
    return weights * counts.sum() / (weights @ counts)


def could_be_drawn(counts: Integers, shares: Floats) -> bool:
    """Whether a random sample of classes with these shares could have these counts (a G-test)."""
    from scipy.special import chdtrc, xlogy

    statistic = 2 * xlogy(counts, counts / (counts.sum() * shares + _TINY)).sum()
    return bool(chdtrc(len(counts) - 1, max(0, statistic)) > _SIGNIFICANCE)


def reweighted(probabilities: Floats, factors: Floats) -> Floats:
    """Each class's probability times its factor, with each row scaled to sum to 1 again."""
    products = (probabilities + _TINY) * factors
    return products / products.sum(axis=1, keepdims=True)


def balancing_factors(
    probabilities: Floats, shares: Floats, copies: Integers | None = None
) -> Floats:
    """The factors that make the rows' mean probabilities equal `shares` (Sinkhorn's scaling).

    A row stands for its number of `copies`.
    """
    rows = np.ones(len(probabilities)) if copies is None else copies
    rows, factors = rows / rows.sum(), np.ones(len(shares))
    probabilities = probabilities.astype(np.float64) + _TINY
    for _ in range(_BALANCING_ROUNDS):
        factors = shares / ((rows / (probabilities @ factors)) @ probabilities)
        factors /= factors.max()
    return factors
