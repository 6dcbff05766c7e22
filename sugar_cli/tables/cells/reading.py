"""What the readers of numbers and of dates share: a file's cells as text, and their mistakes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans
from sugar_cli.tables.cells.kinds import Draft
from sugar_cli.tables.cells.words import rewritten
from sugar_cli.tables.files.arrow import as_text, duration_text
from sugar_cli.tables.files.source import Block, Cells, Source
from sugar_cli.tables.files.workbook import DURATION, PERCENT_SIGN, PERCENTAGE, SheetSource
from sugar_cli.tables.values import Column


class Mistake(Exception):
    def __init__(self, wrong: Booleans, cause: str) -> None:
        self.wrong, self.cause = wrong, cause


def refuse(wrong: Booleans, cause: str) -> None:
    if wrong.any():
        raise Mistake(wrong, cause)


@dataclass
class Reading:
    """One pass over a file. `learned` gathers the fields of each `Column` that its cells show."""

    source: Source
    columns: Mapping[int, Column]
    all_blocks: Callable[[], Iterable[Block]]
    learned: dict[int, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))

    def learn(self, place: int, **fields: Any) -> None:
        self.learned[place].update(fields)

    def is_training(self, place: int) -> bool:
        return isinstance(self.columns[place], Draft)

    def search(self, first: Block) -> Iterator[Block]:
        """All blocks, for what one does not show."""
        return chain([first], (block for block in self.all_blocks() if block is not first))

    def text(self, block: Block, place: int) -> Cells:
        """A column's cells as they would be typed. A workbook's 0.05 that shows as 5% is 5%."""
        column, source = self.columns[place], self.source
        text = (as_text if column.revision > 1 else _arrows_text)(block.cells[place])
        if not isinstance(source, SheetSource):
            return text
        if column.revision == 1:
            text = rewritten(text, source.formatted_as(DURATION, place, block.places), _to_seconds)
        if column.unit == "%" or (column.revision > 1 and column.has_words):
            text = rewritten(text, source.formatted_as(PERCENTAGE, place, block.places), percentage)
            signed = source.formatted_as(PERCENT_SIGN, place, block.places)
            text = rewritten(text, signed, "{}%".format)
        return text


def percentage(fraction: str) -> str:
    """In decimal, since 0.07 × 100 is not 7 in binary."""
    number = Decimal(fraction).scaleb(2).normalize()
    # 1.234 could be taken for a thousand and more, and 1.2340 cannot.
    return f"{number:f}{'0' * (number.as_tuple().exponent == -3)}%"


def _arrows_text(cells: Cells) -> Cells:
    """As revision 1 has it: times in UTC, durations as counts, and long floats with exponents."""
    if pa.types.is_dictionary(cells.type):
        return _arrows_text(cells.dictionary).take(cells.indices).fill_null("")
    if pa.types.is_timestamp(cells.type):
        cells = cells.cast(pa.timestamp(cells.type.unit))
    elif pa.types.is_duration(cells.type):
        cells = cells.cast(pa.int64())
    elif pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells).cast(pa.large_string())
    return as_text(cells)


def _to_seconds(clock: str) -> str:
    """Revision 1 rounds a workbook's durations."""
    hours, minutes, seconds = map(float, clock.lstrip("-").split(":"))
    return "-" * clock.startswith("-") + duration_text(round(3600 * hours + 60 * minutes + seconds))
