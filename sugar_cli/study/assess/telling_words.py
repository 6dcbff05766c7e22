"""The words of free text that speak most for each class, by the model's weights."""

from dataclasses import dataclass

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.core.terms import terms_of
from sugar_cli.features.terms import Terms
from sugar_cli.model.model_file import TableModel
from sugar_cli.tables.values import Values

_SHOWN = 8
_CANDIDATES = 100
_LEAST_SHARE = 0.25  # of the effect of the class's first word


@dataclass(frozen=True)
class TellingWords:
    """For each class that has any, the words and pairs of words of a `column`, strongest first."""

    column: str
    by_class: dict[str, list[str]]


def telling_words(saved: TableModel) -> list[TellingWords]:
    """A word's effect is the score of a text of that word alone, times the log of its rows."""
    model, found, start = saved.model, [], 0
    if (weights := model.trained.term_weights()) is None:
        return []
    for reader, (place, *_) in zip(model.encoding.readers, model.encoding.columns, strict=True):
        if not isinstance(reader, Terms):
            continue
        column, words = saved.columns.features[place], np.array(reader.words, object)[:, None]
        own, start = weights[start : start + len(reader.counts)], start + len(reader.counts)
        terms = terms_of(reader(Values((column,), np.empty((len(words), 0)), words)))
        effects = terms @ own * np.log1p(reader.counts[: len(words)])[:, None]
        best = (_strongest(reader.words, each) for each in effects.T)
        by_class = {name: shown for name, shown in zip(saved.classes, best, strict=True) if shown}
        found += [TellingWords(column.name, by_class)] if by_class else []
    return found


def _strongest(terms: tuple[str, ...], effects: Floats) -> list[str]:
    """No word comes twice, alone or in a pair. The term of a gap is no word."""
    shown: list[str] = []
    for place in np.argsort(-effects, kind="stable")[:_CANDIDATES]:
        is_new = terms[place] and not set(terms[place].split()) & set(" ".join(shown).split())
        if is_new and effects[place] > max(0, _LEAST_SHARE * effects.max()):
            shown.append(terms[place])
    return shown[:_SHOWN]
