"""The model behind the page's guesses, which must learn an answer in a second or two.

It is the default model, trained on a sample of the table as that of `sugar suggest` is. The sample
stays the same while it can, so that its features and its graph are computed only once.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from sugar_cli.core.arrays import Booleans, Integers
from sugar_cli.methods.graph.principal import graph_points
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples, some_of
from sugar_cli.model.model import Model
from sugar_cli.model.training import EncodedTable, Training
from sugar_cli.study.labelling.suggestions import best_places, distance_features
from sugar_cli.tables.labels import UNLABELLED

# Each row's likeliest classes, with their probabilities in percent.
Guesses: TypeAlias = dict[int, list[tuple[str, float]]]

_POOL_ROWS = 3000
_GUESSES, _LEAST_PROBABILITY = 2, 0.05


class Guesser:
    def __init__(self, examples: Examples, choices: Choices) -> None:
        self._examples, self._choices, self._seed = examples, choices, choices.seed
        self._random = np.random.default_rng(choices.seed)
        self._pool = examples.labels[:0]  # the rows that may be chosen
        self._sample = np.zeros(len(examples.labels), bool)
        self._table: EncodedTable | None = None
        self._model: Model | None = None

    def learn(self, examples: Examples, upcoming: Sequence[int], skipped: Sequence[int]) -> None:
        """The `upcoming` random rows join the sample, so that their labels will fall within it."""
        self._examples, self._model = examples, None
        if not (is_open := self._open(skipped)).any():
            return
        if 2 * is_open[self._pool].sum() < min(_POOL_ROWS, is_open.sum()):
            self._pool, self._table = some_of(np.flatnonzero(is_open), _POOL_ROWS, self._seed), None
        if not self._table or not self._sample[examples.labelled].all():
            sample = examples.known
            sample[[*self._pool, *upcoming]] = True
            table = EncodedTable(examples.take(sample), self._choices)
            self._points = graph_points(
                distance_features(table.encoding, table.values), self._random
            )
            self._sample, self._table = sample, table
        if examples.can_classify:
            self._model = Training(examples.take(self._sample), self._choices, self._table).run()

    def choose(self, count: int, skipped: Sequence[int]) -> Integers:
        """The upcoming rows are not offered, or the random rows would be short of hard ones."""
        offered = self._pool[self._open(skipped)[self._pool]]
        if not len(offered):
            return offered
        rows = np.concatenate((offered, some_of(self._examples.labelled, _POOL_ROWS, self._seed)))
        places, probabilities = (np.cumsum(self._sample) - 1)[rows], None
        if self._model:
            probabilities = self._model.probabilities(self._examples.x[rows])
        points = self._points[places]
        return offered[best_places(points, probabilities, len(offered), count, self._random)]

    def guesses(self, rows: list[int], classes: Sequence[str]) -> Guesses:
        if not self._model or not rows:
            return {row: [] for row in rows}
        found = {}
        for row, each in zip(rows, self._model.probabilities(self._examples.x[rows]), strict=True):
            best = np.argsort(-each, kind="stable")[:_GUESSES]
            likely = [best[0], *(c for c in best[1:] if each[c] >= _LEAST_PROBABILITY)]
            found[row] = [(classes[c], 100 * float(each[c])) for c in likely]
        return found

    def _open(self, skipped: Sequence[int]) -> Booleans:
        is_open = self._examples.labels == UNLABELLED
        is_open[list(skipped)] = False
        return is_open
