"""The paired differences between a method that a spec adds and those of the shipped experiment."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from sugar_cli.lab.report.results.intervals import difference
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.results.trials import Value
from sugar_cli.lab.report.tables import (
    INTERVAL_NOTE,
    ResultTable,
    TableEntry,
    TableSet,
    difference_entry,
    difference_notes,
    estimate_fields,
    lost_notes,
    method_title,
)

# From an entry's label to its cells at one place of a table. An average has several.
CellsAt: TypeAlias = Callable[[str], list[ResultCell]]


def difference_table(
    run: Run, added: str, rivals: Sequence[str], places: Mapping[str, CellsAt], axis: str
) -> TableSet:
    """The error of `added` minus each rival's, with a row a place and a column a rival."""
    rows, records, changes, cells = [], [], [], []
    for place, cells_at in places.items():
        row = [TableEntry(place)]
        for rival in rivals:
            pairs = list(zip(cells_at(added), cells_at(rival), strict=True))
            change = difference(run, pairs)
            row.append(difference_entry(change) if change else TableEntry("no pair"))
            record: dict[str, Value] = {"place": place, "method": added, "baseline": rival}
            record |= estimate_fields("difference", change)
            records.append(record | {"paired_seeds": change.seeds if change else 0})
            changes.append(change)
            cells += [cell for pair in pairs for cell in pair]
        rows.append(row)
    name = method_title(run, added)
    single = dict.fromkeys(str(r["baseline"]) for r in records if r["paired_seeds"] == 1)
    listed = ", ".join(method_title(run, rival) for rival in single)
    notes = [
        run.describe(cells),
        " ".join([f"Below zero, {added} is better.", INTERVAL_NOTE, *difference_notes(changes)]),
        *([f"These columns have differences on one seed only: {listed}."] if single else []),
        *lost_notes(cells),
    ]
    title = run.titled(f"Test error of {name} minus that of each other method (points)")
    header = [axis, *(method_title(run, rival) for rival in rivals)]
    return TableSet([ResultTable(title, header, rows, notes)], records)
