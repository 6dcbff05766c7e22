"""Reading a file's columns of numbers, by the unit and the decimal mark of each."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.cells import durations, numbers, ranges, units, words
from sugar_cli.tables.cells.reading import Mistake, Reading, percentage, refuse
from sugar_cli.tables.files.arrow import as_text, is_numeric
from sugar_cli.tables.files.source import Block, Cells
from sugar_cli.tables.files.workbook import SheetSource
from sugar_cli.tables.values import LARGEST_VALUE

_VOTING_ROWS = 2000
_TOO_LARGE = f"is past the limit of ±{LARGEST_VALUE:g}. Correct it, or leave the cell empty"
_OTHER_MARK = {".": ",", ",": "."}
_FRACTION = r"-?\d+(\.\d+)?([eE]-?\d\d?)?"


class NumberReader:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._columns, self._source = reading, reading.columns, reading.source
        self._marks: dict[int | None, str | None] = {}  # of a column, or under None of the file
        self._assumed_marks: dict[int, str] = {}
        self._with_words: set[int] = set()
        self._currencies: dict[int, str] = {}

    def __call__(self, block: Block, place: int) -> Floats:
        cells, column = block.cells[place], self._columns[place]
        if pa.types.is_duration(cells.type) and column.unit != "%":
            length = durations.seconds_in(column.unit) if column.revision > 1 else None
            values = numbers.stored(cells) / (length or 1)
        elif column.duration:
            values = self._durations(block, place)
        elif (is_numeric(cells) or pa.types.is_boolean(cells.type)) and column.unit != "%":
            values = numbers.stored(cells)
        else:
            values = self._written(block, place)
        refuse(np.abs(values) > LARGEST_VALUE, _TOO_LARGE)
        return values

    def _durations(self, block: Block, place: int) -> Floats:
        coded = self._reading.text(block, place).dictionary_encode()
        text, rows = coded.dictionary, coded.indices.to_numpy()
        seconds = durations.seconds(text, self._columns[place].duration or "h:mm")
        seconds[words.matches(text, "0")] = 0
        refuse(
            (np.isnan(seconds) & ~words.is_gap(text))[rows],
            "is not a duration. Write it like 26:30:00 or 1d 2h 30m, or leave the cell empty",
        )
        return seconds[rows]

    def _written(self, block: Block, place: int) -> Floats:
        column, text = self._columns[place], self._reading.text(block, place)
        if column.unit != "%" and (values := self._plain(place, text)) is not None:
            if not pc.any(pc.match_substring(text, ".")).as_py():
                return values
            if self._file_mark(block) == ".":
                self._learn_mark(place, ".")
                return values
        gaps = words.is_gap(text)
        if column.unit == "%":
            text = self._with_percent_signs(place, text, gaps)
        if words.matches(text.filter(~gaps), "(?i)true|false|yes|no").all():
            return words.truths(text)  # the training table had 0 and 1 here

        written, text = text, self._bare(place, text)
        if place not in self._marks and (votes := numbers.mark_votes(text)):
            self._marks[place] = votes.most_common(1)[0][0]
        mark = self._marks.get(place) or self._unshown_mark(block, place, text)
        if words.matches(text, r".*\d[.,]\d.*").any():
            self._learn_mark(place, mark)
        values = numbers.parsed(text, mark)
        if (wrong := np.isnan(values) & ~gaps).any() and (
            length := durations.seconds_in(column.unit)
        ):
            other_unit = wrong & ~numbers.is_number(text)  # "5 days 03:00:00" among "5 days"
            values = np.where(other_unit, durations.seconds(written) / length, values)
        self._refuse_others(place, text, np.isnan(values) & ~gaps, mark)
        return values

    def _plain(self, place: int, text: Cells) -> Floats | None:
        """Looking for words such as NA takes as long as reading the numbers, so it comes second."""
        if place not in self._with_words:
            empty = pc.binary_length(text).to_numpy() == 0
            if (values := numbers.plain(text, empty)) is not None:
                return values
            self._with_words.add(place)
        return numbers.plain(text, words.is_gap(text))

    def _with_percent_signs(self, place: int, text: Cells, gaps: Booleans) -> Cells:
        if self._columns[place].percent_as_fraction:
            # 5 may well be meant as 5%, and not as 500%.
            fractions = words.matches(text, _FRACTION) & ~words.matches(text, r"-?([2-9]|\d\d).*")
            text = words.rewritten(text, fractions, percentage)
        signed = words.matches(text, ".*[%％٪].*")
        refuse(~gaps & ~signed, "has no % sign, unlike the column's other numbers")
        return text

    def _bare(self, place: int, text: Cells) -> Cells:
        column = self._columns[place]
        if words.matches(text, r"(-?\d[\d.,]*)?").all():
            return text
        if column.revision > 1:
            text = numbers.tidied(text)
        elif column.unit:  # revision 1 takes the hyphen of 5-kg for a minus
            text = pc.replace_substring_regex(text, rf"(.)-(\Q{column.unit}\E)$", r"\1- \2")
        bare = numbers.bare(text, column.unit or self._currencies.get(place, ""))
        if column.unit or place in self._currencies or self._reading.is_training(place):
            return bare
        # The training table had bare amounts, and this one shows their currency.
        odd = bare.filter(~numbers.is_number(bare) & ~words.is_gap(bare))[:_VOTING_ROWS]
        found = units.tally(odd, np.ones(len(odd), int)) if len(odd) else {}
        if currencies := [unit for unit in found if unit and units.is_currency(unit)]:
            self._currencies[place] = currencies[0]
            return numbers.bare(text, currencies[0])
        return bare

    def _refuse_others(self, place: int, text: Cells, wrong: Booleans, mark: str) -> None:
        if not wrong.any():
            return
        first = text[int(wrong.argmax()) :][:1]
        if words.matches(first, numbers.INFINITE)[0]:
            raise Mistake(wrong, _TOO_LARGE)
        if numbers.is_number(first)[0]:
            raise Mistake(
                wrong,
                f"does not go with the other numbers, whose decimal mark is {mark!r}. Use one "
                "mark throughout, and no thousands separators",
            )
        unit = self._columns[place].unit or self._currencies.get(place)
        kind = f"a number in {unit}" if unit else "a number"
        raise Mistake(wrong, f"is not {kind}. Correct it, or leave the cell empty")

    def _learn_mark(self, place: int, mark: str) -> None:
        if mark == "," or not isinstance(self._source, SheetSource):  # a sheet's points are ours
            self._reading.learn(place, decimal_mark=mark)

    def _unshown_mark(self, block: Block, place: int, text: Cells) -> str:
        """The decimal mark of a column in which no number shows it."""
        doubtful = words.matches(text, numbers.EITHER_WAY)
        if not doubtful.any():
            return self._source.usual_mark
        if mark := self._file_mark(block) or self._assumed_marks.get(place):
            return mark
        if mark := self._mark_of_model(place, text, doubtful) or self._mark_of_thousands(
            place, text
        ):
            self._assumed_marks[place] = mark
            return mark
        usual = self._source.usual_mark
        refuse(
            doubtful & ~pc.match_substring(text, usual).to_numpy(zero_copy_only=False),
            "may have a decimal mark or a thousands separator. Save the file with commas between "
            "cells, decimal points and no thousands separators",
        )
        if _has_thousands(text) or (self._is_money(place) and self._columns[place].revision > 1):
            self._source.remark(
                f"In the column {in_quotes(self._columns[place].name)}, {usual!r} is read as the "
                "decimal mark. If it separates thousands, save the file without such separators."
            )
        return usual

    def _mark_of_model(self, place: int, text: Cells, doubtful: Booleans) -> str | None:
        """The training table's mark, or else the only one that gives numbers of its size."""
        mark, usual = self._columns[place].decimal_mark, self._columns[place].usual
        if usual is None:
            return mark
        cells = text.filter(doubtful)
        fitting = [m for m in ".," if not ranges.is_far(numbers.parsed(cells, m), usual)]
        if len(fitting) != 1 or fitting == [mark]:
            return mark
        if mark and fitting != [self._source.usual_mark]:
            raise Mistake(
                doubtful,
                f"is far from the training table's numbers if its decimal mark is {mark!r}, as "
                "theirs was. Write the numbers with no thousands separators",
            )
        return fitting[0]

    def _mark_of_thousands(self, place: int, text: Cells) -> str | None:
        """The mark, if 14,927 is clearly in thousands. Few prices have three decimals."""
        usual, is_money = self._source.usual_mark, self._is_money(place)
        if not pc.any(pc.match_substring(text, usual)).as_py():
            several = words.matches(text, numbers.EITHER_WAY).sum() > 2
            return usual if is_money or (several and _has_thousands(text)) else None
        if is_money and self._columns[place].revision > 1 and _has_thousands(text):
            return _OTHER_MARK[usual]
        return None

    def _is_money(self, place: int) -> bool:
        return place in self._currencies or units.is_currency(self._columns[place].unit)

    def _file_mark(self, block: Block) -> str | None:
        if None not in self._marks:
            found = (votes for votes in self._mark_votes(block) if votes)
            self._marks[None] = next((votes.most_common(1)[0][0] for votes in found), None)
        return self._marks[None]

    def _mark_votes(self, first: Block) -> Iterator[Counter[str]]:
        for block in self._reading.search(first):
            for start in range(0, len(block.places), _VOTING_ROWS):
                votes: Counter[str] = Counter()
                for place, column in self._columns.items():
                    cells = block.cells[place].slice(start, _VOTING_ROWS)
                    if column.kind == "number" and not is_numeric(cells):
                        votes += numbers.mark_votes(self._bare(place, as_text(cells)))
                yield votes


def _has_thousands(text: Cells) -> bool:
    """A program that writes 360 with no decimals would write 1.28, and not 1.280."""
    padded = words.matches(text, numbers.EITHER_WAY) & words.matches(text, ".*0")
    return bool(padded.any() and words.matches(text, r"-?\d+").any())
