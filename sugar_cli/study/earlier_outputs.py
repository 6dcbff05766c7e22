"""Which files an output may replace: only an earlier one of its kind that nobody has worked on.

Any other file may hold someone's labels, in a form that no list of rules could foresee.
"""

import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa

from sugar_cli.core.arrays import Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.core.spreadsheet import guard
from sugar_cli.study.labelling.sheets import sheet
from sugar_cli.study.predictions import ACCEPTED
from sugar_cli.tables.files import xlsx
from sugar_cli.tables.files.arrow import as_text
from sugar_cli.tables.files.formats import open_source
from sugar_cli.tables.files.source import Cells, Hints, Source

Kind: TypeAlias = Literal["model", "report", "figures", "sheet", "predictions", "features"]

_NOUNS: dict[Kind, str] = {
    "model": "a model",
    "report": "a report",
    "figures": "a file from `sugar fit --json`",
    "sheet": "a sheet that is still as `sugar suggest` wrote it",
    "predictions": "a table that is still as `sugar predict` wrote it",
    "features": "a table that is still as `sugar encode` wrote it",
}
_REPORT = re.compile(rb"\s*<!DOCTYPE html>.*<title>A model of .*<p>Written by sugar ", re.DOTALL)
_FIGURES = re.compile(rb'{\s*"sugar_version": "[^"]*",\s*"format": \d+,\s*"verdict": ')
_MOST_REPORT_BYTES = 2**26
_ROUNDING = 1e-6  # of a written probability


def replacement_check(path: Path, kind: Kind, id_name: str | None = None) -> Callable[[], None]:
    """Refuse a file that must not be replaced, and return a check to repeat just before it is.

    `id_name` is the id column of the table that is about to be written.
    """
    cleared = None

    def check() -> None:
        nonlocal cleared
        if path.exists() and not path.is_file():
            raise SugarError(f"Cannot write {path}: it is not a regular file.")
        if not path.exists() or not (status := path.stat()).st_size:
            return
        state = status.st_ino, status.st_size, status.st_mtime_ns
        if state != cleared and not _is_earlier(path, kind, id_name):
            hint = " If it holds answers, give it with --answers." if kind == "sheet" else ""
            raise SugarError(
                f"{path} exists and is not {_NOUNS[kind]}, so replacing it could lose someone's "
                f"work. Choose another name for the output, or delete that file.{hint}"
            )
        cleared = state

    check()
    return check


def _is_earlier(path: Path, kind: Kind, id_name: str | None) -> bool:
    try:
        if kind == "model":
            with zipfile.ZipFile(path) as archive:
                return "model.json" in archive.namelist()
        if pattern := {"report": _REPORT, "figures": _FIGURES}.get(kind):
            with path.open("rb") as file:
                return bool(pattern.match(file.read(_MOST_REPORT_BYTES)))
        return _is_earlier_table(path, kind, id_name)
    except (SugarError, OSError, zipfile.BadZipFile, pa.ArrowException):
        return False


def _is_earlier_table(path: Path, kind: Kind, id_name: str | None) -> bool:
    if zipfile.is_zipfile(path):  # once saved again, it may have comments, colours or more sheets
        with zipfile.ZipFile(path) as archive:
            if set(archive.namelist()) != xlsx.PARTS:
                return False
    source = open_source(path, Hints((sheet.KEY, "prediction", "feature_1")))
    if getattr(source, "header_line", 1) != 1 or len(source.usual) != len(source.names):
        return False
    untouched = sheet.is_untouched(source) if kind == "sheet" else _is_whole(source, kind, id_name)
    return untouched and not source.remarks


def _is_whole(source: Source, kind: Kind, id_name: str | None) -> bool:
    """Whether it has just our columns, all its numbers, and each row's likeliest class.

    Any accepted rows must be the surest ones.
    """
    first = "prediction" if kind == "predictions" else "feature_1"
    if first not in source.names[:2]:
        return False
    start = source.names.index(first)
    marked = kind == "predictions" and list(source.names[start + 1 : start + 2]) == [ACCEPTED]
    numbers = source.usual[start + (kind == "predictions") + marked :]
    least_accepted, most_refused = 1.0, 0.0
    prefix = "probability_" if kind == "predictions" else "feature_"
    if not numbers or not all(source.names[place].startswith(prefix) for place in numbers):
        return False
    classes = [source.names[place].removeprefix(prefix) for place in numbers]
    columns = {name: i for i, typed in enumerate(classes) for name in (guard(typed), typed)}
    id_is_known = not start or source.names[0] in (id_name, guard(id_name or ""))
    for block in source.blocks(source.usual):
        if not (id_is_known or _are_ids(as_text(block.cells[0]).to_pylist(), classes)):
            return False
        values = np.column_stack([_numbers(block.cells[place]) for place in numbers])
        if np.isnan(values).any():
            return False
        if kind == "predictions":
            best = np.array([columns.get(c, -1) for c in as_text(block.cells[start]).to_pylist()])
            own = values[np.arange(len(best)), best]
            if (best < 0).any() or (own < values.max(axis=1) - _ROUNDING).any():
                return False
        if marked:
            marks = np.array(as_text(block.cells[start + 1]).to_pylist())
            if not np.isin(marks := np.char.lower(marks), ("true", "false")).all():
                return False
            least_accepted = own.min(where=marks == "true", initial=least_accepted)
            most_refused = own.max(where=marks == "false", initial=most_refused)
    return most_refused <= least_accepted + _ROUNDING


def _are_ids(cells: list[str], classes: list[str]) -> bool:
    """Another model's ids, as opposed to a column in which someone has put the right classes."""
    return len(set(cells) - {""}) == len(cells) and not set(cells) <= set(classes)


def _numbers(cells: Cells) -> Floats:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
