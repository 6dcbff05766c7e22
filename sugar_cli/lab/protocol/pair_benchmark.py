"""Trials that get pairs in place of labels: drawing the pairs, and scoring the codes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.lab.protocol.base import Counts, Protocol, Scores, TrialRows, random_order
from sugar_cli.lab.protocol.labelling import Pool
from sugar_cli.lab.store.history import DataSummary
from sugar_cli.methods.base import Outcome
from sugar_cli.methods.graph.search import Metric, nearest
from sugar_cli.methods.pairs import distance_auc

RETRIEVED = 100
_SCORED_PAIRS = 20_000
_SCORED_ROWS = 10_000  # retrieval takes time with their square
_STREAM = 2026
_METRICS: tuple[Metric, ...] = "euclidean", "cosine"


@dataclass(frozen=True)
class PairBenchmark(Protocol):
    """The rows of the `base` protocol. A method gets no label, not even for validation."""

    base: Protocol

    def summary(self) -> DataSummary:
        return self.base.summary()

    def pool(self, train_rows: int, seed: int) -> Pool:
        return self.base.pool(train_rows, seed)

    def _draw(self, counts: Counts, seed: int, chosen: Integers | None) -> TrialRows:
        rows = self.base.rows({**counts, "labels": counts["train_rows"]}, seed)
        known, count = rows.problem.supervision, counts["given_pairs"]
        pairs, similar = draw_pairs(known.labels, count, [seed, _STREAM, 0])
        similar[random_order(count, [seed, _STREAM, 1])[: counts["wrong_pairs"]]] ^= True
        none = known.rows[:0]
        paired = Supervision(none, known.labels[:0], 0, known.rows[pairs], similar)
        problem = replace(rows.problem, supervision=paired, valid=rows.valid.take(none))
        return replace(rows, problem=problem)

    def score(self, outcome: Outcome, rows: TrialRows, seed: int) -> Scores:
        assert outcome.encode, "a spec gives pairs only to methods that have codes"
        valid, test, metrics = score_codes(outcome.encode, rows.valid, rows.test(), seed)
        return Scores(valid, test, outcome.metrics | metrics, outcome.plot_data)


def with_pairs_if_given(protocol: Protocol, counts: Counts) -> Protocol:
    return PairBenchmark(protocol.data, protocol) if "given_pairs" in counts else protocol


def draw_pairs(classes: Integers, count: int, seed: list[int]) -> tuple[Integers, Booleans]:
    """Pairs of two different rows, and whether each is similar (of one class).

    Similar and dissimilar pairs alternate. A larger `count` keeps the pairs of a smaller one.
    """
    sizes = np.bincount(classes)
    if np.count_nonzero(sizes) < 2 or sizes.max() < 2:
        raise SugarError("Drawing pairs takes two classes, and two rows of one of them.")
    order, starts = np.argsort(classes, kind="stable"), np.cumsum(sizes) - sizes
    # NumPy keeps a bit generator's raw output the same for good.
    draws = (np.random.PCG64(seed).random_raw((count, 2)) >> 1).astype(np.int64)
    places = np.flatnonzero(sizes[classes[order]] > 1)
    first = places[draws[:, 0] % len(places)]
    start, size = starts[classes[order[first]]], sizes[classes[order[first]]]
    inside = start + (first - start + 1 + draws[:, 1] % (size - 1)) % size
    outside = (start + size + draws[:, 1] % (len(classes) - size)) % len(classes)
    similar = np.arange(count) % 2 == 0
    return order[np.column_stack((first, np.where(similar, inside, outside)))], similar


def score_codes(
    encode: Callable[[Floats], Floats], valid: Split, test: Split, seed: int
) -> tuple[float | None, float, dict[str, float]]:
    """The validation error, the test error and the metrics. An error is 100 − precision.

    The distance, Euclidean or cosine, is the one that does better on the validation rows.
    """
    if len(test) <= len(np.unique(test.y)) or len(np.unique(test.y)) < 2:
        raise SugarError("Scoring codes takes test rows of two classes, and two of one of them.")
    valid, test = _encoded(encode, valid, seed), _encoded(encode, test, seed)
    errors = {metric: 100 - precision(valid, metric) for metric in _METRICS if len(valid) > 1}
    metric = min(errors, key=errors.__getitem__, default=_METRICS[0])
    found = precision(test, metric)
    metrics = {"precision": found, "auc": auc(test, metric, seed), "cosine": metric == "cosine"}
    return errors.get(metric), 100 - found, {name: float(v) for name, v in metrics.items()}


def precision(codes: Split, metric: Metric) -> float:
    """The percentage of a row's 100 nearest others that are of its class, over all rows.

    In a small set it looks at a tenth of a class of average size, as 100 is of MNIST's test rows.
    """
    count = int(np.clip(len(codes) // (10 * len(np.unique(codes.y))), 1, RETRIEVED))
    found = nearest(codes.x, count, metric)[0]
    others = found != np.arange(len(codes))[:, None]
    return 100 * float(np.mean((codes.y[found] == codes.y[:, None]) & others))


def auc(codes: Split, metric: Metric, seed: int) -> float:
    """The chance that a similar pair of rows lies closer together than a dissimilar pair."""
    x = codes.x
    if metric == "cosine":
        x = x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-30)
    return distance_auc(x, *draw_pairs(codes.y, _SCORED_PAIRS, [seed, _STREAM, 2]))


def _encoded(encode: Callable[[Floats], Floats], split: Split, seed: int) -> Split:
    # In random order, or equal codes would find their class by lying together in a sorted table.
    split = split.take(random_order(len(split), [seed, _STREAM, 3])[:_SCORED_ROWS])
    codes = np.asarray(encode(split.x), np.float32)
    if not np.isfinite(codes).all():
        raise DivergedError("The codes are not finite: try a lower learning rate.")
    return Split(codes, split.y)
