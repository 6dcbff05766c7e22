"""Thumbnails of a table's pictures, sorted as the model sees them."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.model.examples import some_of
from sugar_cli.study.fitting import Fitted
from sugar_cli.tables.pictures import thumbnail

_SIDE = 128
_A_LINE = 8
_MOST_CLASSES = 40
_MOST_ROWS = 2000


@dataclass(frozen=True)
class Thumbnail:
    """`name` is its file's. `probability` is that of the class `predicted`."""

    address: str
    name: str
    label: str | None = None
    predicted: str | None = None
    probability: float = 0.0


@dataclass(frozen=True)
class Gallery:
    """`classes` has a random sample of the pictures that are predicted to be of each class.

    Those are unlabelled pictures, unless every picture has a label. A model with no classes has
    only `examples`.
    """

    classes: dict[str, list[Thumbnail]]
    unsure: list[Thumbnail]
    suspects: list[Thumbnail]
    examples: list[Thumbnail]


def gallery(fitted: Fitted, suspects: Sequence[int]) -> Gallery | None:
    """For the first column of pictures, if there is one. `suspects` are rows to check."""
    examples, classes, model = fitted.examples, fitted.saved.classes, fitted.saved.model
    x = fitted.table.x
    columns = zip(x.word_columns, x.raw.T, strict=True)
    paths = next((cells for column, cells in columns if column.kind == "picture"), None)
    if paths is None:
        return None

    def shown(rows: Iterable[int], probabilities: Iterable[np.ndarray] = ()) -> list[Thumbnail]:
        found, opinions = [], iter(probabilities)
        for row in rows:
            label, opinion = examples.labels[row], next(opinions, None)
            if jpeg := thumbnail(paths[row], _SIDE):
                found.append(
                    Thumbnail(
                        f"data:image/jpeg;base64,{b64encode(jpeg).decode()}",
                        Path(paths[row]).name,
                        classes[label] if label >= 0 else None,
                        *(() if opinion is None else (classes[opinion.argmax()], opinion.max())),
                    )
                )
        return found

    rows: Integers = examples.unlabelled if len(examples.unlabelled) else examples.labelled
    rows = some_of(rows[paths[rows] != ""], _MOST_ROWS, model.seed)
    rows = np.random.default_rng(model.seed).permutation(rows)
    if not classes:
        return Gallery({}, [], [], shown(rows[: 3 * _A_LINE]))
    probabilities = model.probabilities(x[rows])
    sureness, by_class = probabilities.max(axis=1), {}
    for number, name in enumerate(classes[:_MOST_CLASSES]):
        some = np.flatnonzero(probabilities.argmax(axis=1) == number)[:_A_LINE]
        some = some[np.argsort(-sureness[some], kind="stable")]
        by_class[name] = shown(rows[some], probabilities[some])
    unsure = np.argsort(sureness, kind="stable")[:_A_LINE]
    return Gallery(by_class, shown(rows[unsure], probabilities[unsure]), shown(suspects), [])
