"""The answers on sheets, each at its row of the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.study.labelling.sheets.by_cells import Found, find_without_keys
from sugar_cli.study.labelling.sheets.by_key import find_by_keys
from sugar_cli.study.labelling.sheets.contents import Contents
from sugar_cli.study.labelling.sheets.keys import Draw, Key, label_prints
from sugar_cli.study.labelling.sheets.replay import Replay, Step, steps_of
from sugar_cli.study.labelling.sheets.respelling import speller
from sugar_cli.study.labelling.sheets.sheet import Line, Sheet, read_sheet
from sugar_cli.tables.files.source import Source
from sugar_cli.tables.labels import spelling

_MOST_NAMED = 20


@dataclass(frozen=True)
class Answer:
    """`row` is a position in the table as it is now.

    `key` is that of the answer's line, if it came on a sheet and had one.
    """

    row: int
    label: str
    key: Key | None = None

    @property
    def draw(self) -> Draw | None:
        return self.key.draw if self.key else None


def read_answers(
    sheets: Sequence[Path | Source],
    contents: Contents,
    labels: Sequence[str],
    warn: Callable[[str], None],
    encoding: str | None = None,
    earlier: Sequence[Answer] = (),
    on_renames: Callable[[dict[str, str]], None] = lambda new_names: None,
) -> list[Answer]:
    """`labels` are the table's own. Of two answers for one row, the later overrules the earlier.

    `on_renames` hears of the classes that a log renames, some of which may have no label.
    """
    labels = answered(labels, earlier)
    answers: list[Answer] = []
    settled = {answer.key: answer.row for answer in earlier if answer.key}
    for given in sheets:
        sheet = read_sheet(given, contents, encoding)
        for remark in sheet.source.remarks:
            warn(remark)
        if sheet.is_log:
            replay = Replay(labels, read_steps(sheet, contents, warn))
            on_renames(replay.renamed)
            labels, answers = replay.labels, answers + [Answer(*each) for each in replay.answers]
            continue
        found = _find_rows(sheet, contents)
        if not found:
            column = contents.table.columns.label
            warn(f"{sheet.source.title} has no answers: its column {column!r} is empty.")
        _refuse_lost([(line, why) for line, why in found if isinstance(why, str)], sheet, contents)
        as_known = speller(labels)
        taken: dict[int, Line] = {}
        choices = [(line, rows.tolist()) for line, rows in found if not isinstance(rows, str)]
        # A line whose row has not moved gets it before a line that has to pick among copies.
        choices.sort(key=lambda pair: not (pair[0].key and pair[0].key.row in pair[1]))
        for line, rows in choices:
            label = as_known(line.label)
            if line.key and settled.get(line.key) in rows:
                row = settled[line.key]
            else:
                row = _among_copies(rows, line.key, label, labels, taken)
            _refuse_conflict(line, taken.setdefault(row, line), sheet)
            if line.key:
                settled[line.key] = row
            labels[row] = label
            answers.append(Answer(row, label, line.key))
    return answers


def read_steps(log: Sheet, contents: Contents, warn: Callable[[str], None]) -> list[Step]:
    """A log is long and is not meant to be edited, so an answer with no row only brings a warning.

    If no answer has a row, the log is more likely to belong to another table.
    """
    found = _find_rows(log, contents)
    steps = steps_of(log, {line.place: rows for line, rows in found if not isinstance(rows, str)})
    lost = [(line, why) for line, why in found if isinstance(why, str) and line.label]
    if len(lost) == sum(bool(line.label) for line, _ in found):
        _refuse_lost(lost, log, contents)
    elif lost:
        (line, why), one = lost[0], len(lost) == 1
        warn(
            f"{'An answer has' if one else f'{len(lost):,} answers have'} no row in "
            f"{contents.table.source.title} ({log.source.where(line.place)}: {why}). Such an "
            "answer stays in its file, and counts again once the table has its row."
        )
    return steps


def answered(labels: Sequence[str], answers: Sequence[Answer]) -> list[str]:
    """The labels once the answers have overruled them, in turn."""
    labels = list(labels)
    for answer in answers:
        labels[answer.row] = answer.label
    return labels


def _find_rows(sheet: Sheet, contents: Contents) -> list[tuple[Line, Found]]:
    answered = [line for line in sheet.lines if line.needs_row]
    found = list(find_by_keys([(line, line.key) for line in answered if line.key], sheet, contents))
    if keyless := [line for line in answered if not line.key]:
        found += zip(keyless, find_without_keys(keyless, sheet, contents), strict=True)
    return sorted(found, key=lambda pair: pair[0].place)


def _among_copies(
    rows: list[int], key: Key | None, label: str, labels: Sequence[str], taken: dict[int, Line]
) -> int:
    """Each answer gets a copy of its own, and overrules no label that the sheet did not show."""
    if len(rows) == 1:
        return rows[0]
    names = list({labels[row] for row in rows})
    as_shown = {
        name: name == "" if key is None else mark == key.label
        for name, mark in zip(names, label_prints(names), strict=True)
    }

    def cost(row: int) -> tuple[bool, ...]:
        overrules = not as_shown[labels[row]] and labels[row] != label
        return row in taken, overrules, not (key and row == key.row), not as_shown[labels[row]]

    return min(rows, key=cost)


def _refuse_conflict(line: Line, earlier: Line, sheet: Sheet) -> None:
    if spelling(earlier.label) != spelling(line.label):
        raise SugarError(
            f"{sheet.source.where(line.place)} labels the same row as {sheet.source.place} "
            f"{earlier.place}, but as {in_quotes(line.label)} and not {in_quotes(earlier.label)}. "
            "Empty one of the two labels."
        )


def _refuse_lost(lost: Sequence[tuple[Line, str]], sheet: Sheet, contents: Contents) -> None:
    if not lost:
        return
    named = [f"  {sheet.source.where(line.place)}: {why}." for line, why in lost[:_MOST_NAMED]]
    if more := len(lost) - len(named):
        named.append(f"  And {more:,} more.")
    subject = "An answer has" if len(lost) == 1 else f"{len(lost):,} answers have"
    advice = (
        "If you corrected a row, correct the same cells on the sheet. If a whole column has "
        "changed, leave it out with --drop. To do without an answer, empty its label."
    )
    raise SugarError(
        "\n".join([f"{subject} no row in {contents.table.source.title}:", *named, advice])
    )
