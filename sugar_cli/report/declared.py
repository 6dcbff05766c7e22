"""The table that a spec declares: errors with intervals, and differences from a baseline."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.report.results.intervals import Estimate, difference
from sugar_cli.report.results.runs import NOT_RUN, TRIALS_FILE, ResultCell, Run
from sugar_cli.report.results.trials import COLUMNS, TrialRow, Value, show
from sugar_cli.report.tables import (
    INTERVAL_NOTE,
    ResultTable,
    TableEntry,
    TableSet,
    cell_fields,
    difference_entry,
    difference_notes,
    error_entry,
    estimate_fields,
    lost_notes,
)
from sugar_cli.store.declaration import TableDeclaration

Key: TypeAlias = tuple[Value, ...]
# Results are comparable only where these agree.
_TASK_AXES = ("dataset", "labels", "train_rows")
_PAIRS_NOTE = (
    "With given_pairs, the error is 100 minus the retrieval precision, and the intervals are wider "
    "than they need be. trials.csv has the AUC."
)


def hyper_parameters(trials: Sequence[TrialRow]) -> list[str]:
    names = dict.fromkeys(name for trial in trials for name in trial.extra)
    return [name for name in names if not name.startswith("metric_")]


def separating_axes(run: Run, given: Sequence[str]) -> list[str]:
    """`given`, then the columns that it takes to leave one selected setting in each cell."""
    axes = list(given)
    for axis in ("dataset", "method", "variant"):
        if axis not in axes and len({trial.get(axis) for trial in run.trials}) > 1:
            axes.append(axis)
    counted = [trial for trial in run.trials if trial.counts]

    def told_apart(*more: str) -> int:
        return len({(*map(trial.get, [*axes, *more]), trial.repeat) for trial in counted})

    def merit(axis: str) -> tuple[int, int]:
        """A searched setting can tell as much apart as the swept one, but splits off its losers."""
        return told_apart(axis), -len(cells_by(run, [*axes, axis]))

    candidates = ["labels", *hyper_parameters(counted), "setting_id"]
    while useful := [axis for axis in candidates if told_apart(axis) > told_apart()]:
        axes.append(max(useful[:-1] or useful, key=merit))  # setting_id is the last resort
    return axes


def cells_by(run: Run, axes: Sequence[str]) -> dict[Key, ResultCell]:
    groups = defaultdict(list)
    for trial in run.trials:
        groups[tuple(map(trial.get, axes))].append(trial)
    return {key: ResultCell(rows) for key, rows in groups.items()}


def _ordered(keys: list[Key]) -> list[Key]:
    """Numbers rise. Names keep the order in which they first appear."""
    seen = [list(dict.fromkeys(values)) for values in zip(*keys, strict=True)]

    def rank(key: Key) -> list[tuple[int, float]]:
        return [
            (1, value) if isinstance(value, int | float) else (0, names.index(value))
            for value, names in zip(key, seen, strict=True)
        ]

    return sorted(dict.fromkeys(keys), key=rank)


def declared_tables(run: Run, declaration: TableDeclaration) -> TableSet:
    axes = separating_axes(run, declaration.rows + declaration.columns)
    across = list(declaration.columns)
    if "method" in across and "variant" in axes and "variant" not in declaration.rows + across:
        across.append("variant")
    down = [axis for axis in axes if axis not in across]
    axes = down + across
    cells = cells_by(run, axes)
    notes = [run.describe(cells.values()), INTERVAL_NOTE, *lost_notes(cells.values())]
    paired = [trial.get("given_pairs") is not None for trial in run.trials]
    score = "retrieval error" if all(paired) else "test error"
    notes += [_PAIRS_NOTE] if any(paired) else []
    errors = {key: error_entry(cell) for key, cell in cells.items()}
    tables = [_layout(run, f"{score} (%)", down, across, errors, notes)]

    baseline = declaration.baseline
    changes = _differences(run, axes, cells, baseline) if baseline else {}
    if changes:
        entries = {key: _change_entry(cells[key], change) for key, change in changes.items()}
        reading = ["Below zero is better than the baseline.", *difference_notes(changes.values())]
        title = f"{score} minus that of {baseline} (points)"
        tables.append(_layout(run, title, down, across, entries, [*notes, " ".join(reading)]))

    records = []
    for key, cell in cells.items():
        first, change = cell.rows[0], changes.get(key)
        record: dict[str, Value] = {"dataset": first.dataset, "method": first.method}
        record |= dict(zip(axes, key, strict=True)) | cell_fields(run, first.dataset, cell)
        if baseline:
            record |= {"baseline": baseline} | estimate_fields("difference", change)
            record["paired_seeds"] = change.seeds if change else 0
        records.append(record)
    return TableSet(tables, records)


def check_columns(run: Run, declaration: TableDeclaration) -> None:
    known = [*COLUMNS, *dict.fromkeys(name for trial in run.trials for name in trial.extra)]
    for name in declaration.rows + declaration.columns:
        if name not in known:
            raise SugarError(
                f"The table of {run.name} names '{name}', but no {run.profile} trial in "
                f"{run.folder / TRIALS_FILE} has that column. {suggestion(name, known)}"
            )


def _layout(
    run: Run,
    title: str,
    down: list[str],
    across: list[str],
    entries: dict[Key, TableEntry],
    notes: list[str],
) -> ResultTable:
    rows = _ordered([key[: len(down)] for key in entries])
    columns = _ordered([key[len(down) :] for key in entries])

    def shape(key: Key) -> Key:
        return *(value is None for value in key[: len(down)]), *key[len(down) :]

    # A method that has no such setting as the row's was not left unrun: the cell does not apply.
    shapes = set(map(shape, entries))

    def entry(key: Key) -> TableEntry:
        return entries.get(key, TableEntry(NOT_RUN if shape(key) in shapes else "n/a"))

    grid = [
        [_stub(run, axis, value) for axis, value in zip(down, row, strict=True)]
        + [entry(row + column) for column in columns]
        for row in rows
    ]
    header = down + [_heading(run, across, column) for column in columns]
    return ResultTable(run.titled(f"{run.name}: {title}"), header, grid, notes, stubs=len(down))


def _change_entry(cell: ResultCell, change: Estimate | None) -> TableEntry:
    if change:
        return difference_entry(change)
    return TableEntry("no pair" if cell.trials else cell.status)


def _stub(run: Run, axis: str, value: Value) -> TableEntry:
    origin = run.origins.get(show(value)) if axis == "dataset" else None
    return TableEntry(show(value), f"({origin})" if origin else "")


def _heading(run: Run, axes: Sequence[str], key: Key) -> str:
    parts = []
    for axis, value in zip(axes, key, strict=True):
        if value is not None:
            stub = _stub(run, axis, value)
            named = axis in ("dataset", "method", "variant")
            parts.append(f"{stub.text} {stub.aside}".strip() if named else f"{axis} {stub.text}")
    return ", ".join(parts) or f"no {axes[0]}"


def _differences(
    run: Run, axes: list[str], cells: dict[Key, ResultCell], baseline: str
) -> dict[Key, Estimate | None]:
    """`baseline` is an entry's `name` or `name/variant`. A name alone may cover only variants."""
    own = [row for row in run.trials if row.label == baseline]
    own = own or [row for row in run.trials if row.method == baseline]
    labels, counted = {row.label for row in own}, [row for row in own if row.counts]
    return {
        key: difference(run, [(cell, _partner(counted, axes, cell.rows[0]))])
        for key, cell in cells.items()
        if cell.rows[0].label not in labels
    }


def _partner(rows: list[TrialRow], axes: list[str], trial: TrialRow) -> ResultCell:
    """The baseline's cell at the same place, but for axes along which the baseline stays put."""
    for axis in sorted(axes, key=lambda axis: axis not in _TASK_AXES):
        values = {row.get(axis) for row in rows}
        if axis in _TASK_AXES or len(values) > 1:
            wanted = trial.get(axis) if trial.get(axis) in values else None
            rows = [row for row in rows if row.get(axis) == wanted]
    return ResultCell(rows)
