"""A map of the learned codes of some rows, in percent of its width and height."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

import numpy as np
from sklearn.manifold import TSNE

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.model.examples import some_of
from sugar_cli.study.fitting import Fitted
from sugar_cli.tables.labels import UNLABELLED

SURE = 0.6  # a row whose likeliest class is less probable than this is doubtful
NAME_LETTERS = 18
_ROLES = "unlabelled", "doubtful", "labelled", "suspect"  # each is drawn over those before it
_MOST_ROWS = 1200
_MOST_LABELLED = 300
_MOST_PAIRS = 60
_FEWEST_ROWS = 5
_LAYOUT_STEPS = 500
_MARGIN = 3
_MOST_LIFT = 4
_NARROW_NAMES, _WIDE_NAMES = 10, 26
# In pixels, as in the style sheet: the map on a phone and on a laptop, and a letter of a name.
_NARROW, _WIDE, _LETTER = np.array([330, 330]), np.array([700, 525]), np.array([8, 20])


@dataclass(frozen=True)
class Dot:
    """`kind` is the row's label, or else its predicted class, which has `probability`."""

    row: int
    x: float
    y: float
    role: str
    kind: int | None
    probability: float


@dataclass(frozen=True)
class Name:
    """A class's name, above the middle of its rows. A phone has no room for a `wide` one."""

    kind: int
    x: float
    y: float
    wide: bool


@dataclass(frozen=True)
class CodeMap:
    """`dots` are in the order of drawing, and `links` join the rows of some similar pairs."""

    dots: list[Dot]
    names: list[Name]
    links: list[tuple[Dot, Dot]]


def code_map(fitted: Fitted, suspects: Sequence[int]) -> CodeMap | None:
    """None if the model has no codes, or too few different ones to draw."""
    model, examples, classes = fitted.saved.model, fitted.examples, fitted.saved.classes
    if not model.has_codes:
        return None
    similar = np.flatnonzero(examples.pairs.similar)
    pairs = examples.pairs.rows[some_of(similar, 0 if classes else _MOST_PAIRS, model.seed)]
    rows = _shown_rows(fitted, np.array([*suspects, *pairs.ravel()], np.int64))
    codes = model.encode(examples.x[rows])
    if len(np.unique(codes.astype(np.float32), axis=0)) < _FEWEST_ROWS:
        return None
    places = _laid_out(codes, model.seed)
    if not classes:
        dots = {
            row: Dot(row, x, y, "unlabelled", None, 0)
            for row, (x, y) in zip(rows.tolist(), places, strict=True)
        }
        return CodeMap(list(dots.values()), [], [(dots[a], dots[b]) for a, b in pairs.tolist()])

    labels, probabilities = examples.labels[rows], model.probabilities(examples.x[rows])
    kinds = np.where(labels == UNLABELLED, probabilities.argmax(axis=1), labels)
    best = probabilities.max(axis=1)
    ranks = np.select([np.isin(rows, suspects), labels != UNLABELLED, best < SURE], [3, 2, 1], 0)
    drawn = [
        Dot(int(rows[i]), places[i, 0], places[i, 1], _ROLES[ranks[i]], int(kinds[i]), best[i])
        for i in np.argsort(ranks, kind="stable")
    ]
    return CodeMap(drawn, list(_names(classes, kinds, places)), [])


def _shown_rows(fitted: Fitted, needed: Integers) -> Integers:
    """Labelled rows get more than their share, but may not bury the others."""
    labelled, others = fitted.examples.labelled, fitted.examples.unlabelled
    seed = fitted.choices.seed
    labelled = some_of(labelled, max(_MOST_LABELLED, _MOST_ROWS - len(others)), seed)
    others = some_of(others, _MOST_ROWS - len(labelled), seed)
    return np.unique(np.concatenate((needed, labelled, others)))


def _laid_out(codes: Floats, seed: int) -> Floats:
    if codes.shape[1] > 2:
        perplexity = min(30, (len(codes) - 1) / 3)
        layout = TSNE(perplexity=perplexity, max_iter=_LAYOUT_STEPS, angle=0.8, random_state=seed)
        codes = layout.fit_transform(codes)
    codes = np.pad(codes, [(0, 0), (0, 2 - codes.shape[1])])
    spans = np.ptp(codes, axis=0)
    centred = (codes - codes.min(axis=0) - spans / 2) / np.where(spans, spans, 1)
    return 50 + (100 - 2 * _MARGIN) * centred


def _names(classes: Sequence[str], kinds: Integers, places: Floats) -> Iterator[Name]:
    """The largest classes are named first, and a name that would cover another is left out."""
    taken: list[tuple[Floats, Floats, bool]] = []
    present, sizes = np.unique(kinds, return_counts=True)
    for kind in present[np.argsort(-sizes, kind="stable")].tolist():
        own = places[kinds == kind]
        middle = own[np.abs(own[:, None] - own).sum(axis=(1, 2)).argmin()]
        letters = sum(1 + (east_asian_width(c) in "WF") for c in classes[kind][:NAME_LETTERS])
        size = _LETTER * [letters + 1, 1]
        for wide, screen, most in (False, _NARROW, _NARROW_NAMES), (True, _WIDE, _WIDE_NAMES):
            half = np.minimum(50 * size / screen, 50)
            lift = half[1] + min(2 * np.median(np.abs(own - middle)[:, 1]) + 1, _MOST_LIFT)
            side = -1 if middle[1] > lift + half[1] else 1
            place = np.clip(middle + np.array([0, side * lift]), half, 100 - half)
            # What shows on a phone shows on a laptop too, so it must be clear on both.
            if len(taken) < most and all(
                (np.abs(place - other) > 50 * (size + extent) / (_WIDE if only else screen)).any()
                for other, extent, only in taken
            ):
                taken.append((place, size, wide))
                yield Name(kind, place[0], place[1], wide)
                break
