"""Bringing the settings and encodings of older models up to date, with the same features."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sugar_cli.features.booleans import Booleans
from sugar_cli.features.categories import Categories
from sugar_cli.features.dates import Dates
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.reader import Reader
from sugar_cli.features.scaling import Scaling
from sugar_cli.features.words import Words
from sugar_cli.tables.values import Column

_NO_SCALING = Scaling(np.zeros(1), np.zeros(1), np.zeros(2))
_RETIRED_SETTINGS = {"chosen_labels", "denoising", "hard_rows", "reconstruction"}


def current_settings(settings: Any) -> Any:
    """Without those that are gone, so that the others can train a model again."""
    if not isinstance(settings, dict):
        return settings
    return {name: value for name, value in settings.items() if name not in _RETIRED_SETTINGS}


def encoding_of_format_3(old: Mapping[str, Any], columns: Sequence[Column]) -> Encoding:
    """`old` has the `scaling`, and whichever other fields its format had.

    Its features were, in this order: every number, boolean and date as a scaled number; the flags
    of their gaps; the parts of the dates; the categories and texts; and the opposites of booleans.
    """
    numeric = tuple(place for place, column in enumerate(columns) if not column.has_words)
    worded = [place for place, column in enumerate(columns) if column.has_words]
    with_gaps, negated = (tuple(old.get(name, ())) for name in ("with_gaps", "negated"))
    first = Booleans(old["scaling"], old.get("medians"), with_gaps, negated=negated)
    readers: list[Reader] = [first]
    places = [numeric]
    for place, parts in old.get("dates", {}).items():
        readers.append(Dates(_NO_SCALING, np.zeros(1), (0,), parts=tuple(parts)))
        places.append((numeric[int(place)],))
    for place, terms in zip(worded, old.get("vocabularies", ()), strict=True):
        kind = {"category": Categories, "text": Words}[terms["kind"]]
        readers.append(kind(tuple(terms["terms"]), terms["own"], terms["shared"], terms["weight"]))
        places.append((place,))

    ends = np.cumsum([len(reader.kinds) for reader in readers]).tolist()
    opposites = ends[0] - len(negated)
    order = list(range(opposites))
    for reader, start, end in zip(readers[1:], ends, ends[1:], strict=False):
        order += range(start + 2 * isinstance(reader, Dates), end)  # `first` has a date's first two
    order += range(opposites, ends[0])
    emphasis = tuple(old.get("emphasised", ())), old.get("emphasis_weight", 1.0)
    return Encoding(tuple(readers), tuple(places), *emphasis, tuple(order) if readers[1:] else ())
