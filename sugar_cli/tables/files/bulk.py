"""Reading the regular bulk of a CSV file with Arrow, several times faster than Python's `csv`.

A line is regular if it is one whole row of data that both read alike. Whatever else a file has,
such as blank lines, stray quotes or a footer, is left to `csv` and to the rules of `Grid`.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.tables.files.arrow import joined
from sugar_cli.tables.files.grid import FOOTER_LINES
from sugar_cli.tables.files.source import Block, Cells

END = "\uffff"  # follows a file's last line; Unicode reserves it for such marks
_FEWEST_LINES, _MOST_LINES = 500, 50_000
_MOST_CHARACTERS = 4_000_000
_PARSED_BYTES = 2**18  # at a time; they fit the processor's cache
_CONTENT = re.compile(r"\w")  # a line without it may be blank, or a rule under the header


class BulkReader:
    """The lines of a file, for `csv`. Those that `take` has read come as blank lines."""

    def __init__(
        self, lines: Iterator[str], separator: str, names: list[str], columns: Sequence[int]
    ) -> None:
        self._lines, self._separator, self._names, self._columns = lines, separator, names, columns
        self.waiting: deque[str] = deque()

    def __iter__(self) -> Iterator[str]:
        for line in self._lines:
            yield line
            while self.waiting:
                yield self.waiting.popleft()

    def take(self, first_line: int) -> Block | None:
        """Many of the next lines, if all are regular. Call it between rows, with none `waiting`."""
        lines, size = [], 0
        for line in islice(self._lines, _MOST_LINES):
            lines.append(line)
            if (size := size + len(line)) > _MOST_CHARACTERS:
                break
        if len(lines) < _FEWEST_LINES or not (cells := self._cells(lines)):
            self.waiting.extend(lines)
            return None
        count = len(lines) - FOOTER_LINES  # these may be the file's last
        self.waiting.extend(repeat("\n", count))
        self.waiting.extend(lines[count:])
        trimmed = {place: pc.utf8_trim_whitespace(cells[place][:count]) for place in self._columns}
        return Block(trimmed, first_line + np.arange(count))

    def _cells(self, lines: list[str]) -> list[Cells] | None:
        from pyarrow import csv

        # Arrow would drop a byte-order mark at the start of the first line.
        text, names = "".join(["\n", *lines]), list(map(str, range(len(self._names))))
        if self._separator == " " or END in text or not self._are_whole_rows(lines, text):
            return None
        try:
            table = csv.read_csv(
                pa.BufferReader(text.encode()),
                csv.ReadOptions(use_threads=False, block_size=_PARSED_BYTES, column_names=names),
                csv.ParseOptions(delimiter=self._separator),
                csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
                ),
            )
        except pa.ArrowInvalid:  # a line has too few cells, too many, or more bytes than that
            return None
        cells = [joined(column.chunks) for column in table.columns]
        repeats_header = pc.equal(pc.utf8_trim_whitespace(cells[-1]), self._names[-1]).true_count
        return None if repeats_header else cells

    def _are_whole_rows(self, lines: list[str], text: str) -> bool:
        """Whether each line has content, and each quoted cell ends in it with nothing around it."""
        if not all(map(_CONTENT.search, lines)):
            return False
        if '"' not in text:
            return True
        sign = re.escape(self._separator)
        cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{sign}][^{sign}]*)?)'
        quoting = pa.array([line for line in lines if '"' in line], pa.large_string())
        return not pc.match_substring_regex(
            quoting, rf"^{cell}(?:{sign}{cell})*\r?\n?$"
        ).false_count
