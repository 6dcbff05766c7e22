"""A table as the data set of an experiment, before its columns become features."""

from dataclasses import dataclass, field

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Origin
from sugar_cli.tables.values import Values


@dataclass(frozen=True)
class LabelledTable:
    """Raw rows and their classes. `content_hash` also covers the way in which they are encoded."""

    name: str
    origin: Origin
    content_hash: str
    class_count: int
    x: Values
    y: Integers
    classes: tuple[str, ...] = field(default=(), kw_only=True)  # their names, if they are known


def bytes_to_hash(x: Values, *integers: Integers) -> bytes:
    """A table's numbers, and then the `integers`, in bytes that are the same on every machine."""
    numbers = np.where(np.isnan(x.numbers), np.inf, x.numbers)  # NaN has many patterns of bits
    arrays = [numbers.astype("<f8"), *(values.astype("<i8") for values in integers)]
    return b"".join(values.tobytes() for values in arrays)
