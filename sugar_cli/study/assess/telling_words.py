"""The words of free text that go most clearly with each class in a model's predictions.

The weights of the words would not do, as they hold only what the embedding leaves unexplained.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sugar_cli.core.arrays import Floats
from sugar_cli.features.words import Words, tokenise
from sugar_cli.model.examples import some_of
from sugar_cli.model.model_file import TableModel
from sugar_cli.tables.values import Values

_MOST_ROWS = 5000
_SHOWN, _CANDIDATES = 8, 100
_CLEAR = 3.0  # standard errors


@dataclass(frozen=True)
class TellingWords:
    """For each class that has any, the words and pairs of words of a `column`, clearest first."""

    column: str
    by_class: dict[str, list[str]]


def telling_words(saved: TableModel, x: Values) -> list[TellingWords]:
    """A word's score is how far a class's probability rises in its rows, in standard errors."""
    encoding, found = saved.model.encoding, []
    if not (saved.classes and any(isinstance(reader, Words) for reader in encoding.readers)):
        return []
    x = x[some_of(np.arange(len(x)), _MOST_ROWS, saved.model.seed)]
    chances = saved.model.probabilities(x)
    chances = (chances - chances.mean(axis=0)) / (chances.std(axis=0) + 1e-9)
    for reader, cells in encoding.with_cells(x):
        if isinstance(reader, Words):
            rows, terms = reader.occurrences(cells.words[:, 0], tokenise(cells.words[:, 0]))
            pairs = terms[terms >= 0], rows[terms >= 0]
            has = sparse.csr_array(
                (np.ones(len(pairs[0]), bool), pairs), (len(reader.terms), len(x))
            )
            scores = has @ chances / np.sqrt(np.maximum(1, has.sum(axis=1)))[:, None]
            best = zip(saved.classes, (_clearest(reader.terms, s) for s in scores.T), strict=True)
            if by_class := {name: shown for name, shown in best if shown}:
                found.append(TellingWords(cells.columns[0].name, by_class))
    return found


def _clearest(terms: tuple[str, ...], scores: Floats) -> list[str]:
    """No word comes twice, alone or in a pair. The term of a gap is no word."""
    shown: list[str] = []
    for place in np.argsort(-scores, kind="stable")[:_CANDIDATES]:
        is_new = terms[place] and not set(terms[place].split()) & set(" ".join(shown).split())
        if is_new and scores[place] > _CLEAR:
            shown.append(terms[place])
    return shown[:_SHOWN]
