"""The table that a spec declares: errors with intervals, and differences from a baseline."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.lab.report.results.intervals import Estimate, difference
from sugar_cli.lab.report.results.runs import NOT_RUN, TRIALS_FILE, ResultCell, Run
from sugar_cli.lab.report.results.trials import COLUMNS, TrialRow, Value, show
from sugar_cli.lab.report.tables import (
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
    percent,
    untuned_mark,
)
from sugar_cli.lab.store.declaration import TableDeclaration

Key: TypeAlias = tuple[Value, ...]
# Results are comparable only where these agree.
_TASK_AXES = ("dataset", "labels", "train_rows")
_PAIRS_NOTE = (
    "With given_pairs, the error is 100 minus the retrieval precision, and the intervals are wider "
    "than necessary. trials.csv has the AUC."
)


def hyper_parameters(trials: Sequence[TrialRow]) -> list[str]:
    names = dict.fromkeys(name for trial in trials for name in trial.extra)
    return [name for name in names if not name.startswith("metric_")]


def separating_axes(run: Run, given: Sequence[str]) -> list[str]:
    """`given`, and the further columns that are needed for each cell to hold only one setting."""
    axes = list(given)
    for axis in ("dataset", "method", "variant"):
        if axis not in axes and len({trial.get(axis) for trial in run.trials}) > 1:
            axes.append(axis)
    counted = [trial for trial in run.trials if trial.is_reported]

    def distinct_trials(*more: str) -> int:
        return len({(*map(trial.get, [*axes, *more]), trial.repeat) for trial in counted})

    def preference(axis: str) -> tuple[int, int]:
        """Prefers a swept setting to a searched one, whose losing values would get empty rows."""
        return distinct_trials(axis), -len(cells_by(run, [*axes, axis]))

    candidates = ["labels", *hyper_parameters(counted), "setting_id"]
    while useful := [axis for axis in candidates if distinct_trials(axis) > distinct_trials()]:
        axes.append(max(useful[:-1] or useful, key=preference))  # setting_id is the last resort
    return axes


def cells_by(run: Run, axes: Sequence[str]) -> dict[Key, ResultCell]:
    groups = defaultdict(list)
    for trial in run.trials:
        groups[tuple(map(trial.get, axes))].append(trial)
    return {key: ResultCell(rows) for key, rows in groups.items()}


def ordered(keys: list[Key]) -> list[Key]:
    """Numbers rise. Names keep the order in which they first appear."""
    seen = [list(dict.fromkeys(values)) for values in zip(*keys, strict=True)]

    def rank(key: Key) -> list[tuple[int, float]]:
        return [
            (1, value) if isinstance(value, int | float) else (0, names.index(value))
            for value, names in zip(key, seen, strict=True)
        ]

    return sorted(dict.fromkeys(keys), key=rank)


def _axes(run: Run, declaration: TableDeclaration) -> tuple[list[str], list[str]]:
    """The columns of trials.csv that run down the table, and those that run across it."""
    axes = separating_axes(run, declaration.rows + declaration.columns)
    across = list(declaration.columns)
    if "method" in across and "variant" in axes and "variant" not in declaration.rows + across:
        across.append("variant")
    return [axis for axis in axes if axis not in across], across


def declared_tables(
    run: Run,
    declaration: TableDeclaration,
    published: Callable[[TrialRow], float | None] = lambda trial: None,
) -> TableSet:
    """`published` gives the paper's error for the cell that a trial belongs to, if it has one."""
    down, across = _axes(run, declaration)
    axes = down + across
    cells = cells_by(run, axes)
    notes = [run.describe(cells.values()), INTERVAL_NOTE, *lost_notes(cells.values())]
    paired = [trial.get("given_pairs") is not None for trial in run.trials]
    score = "retrieval error" if all(paired) else "test error"
    notes += [_PAIRS_NOTE] if any(paired) else []
    errors = {key: error_entry(cell) for key, cell in cells.items()}
    theirs = {key: x for key, cell in cells.items() if (x := published(cell.rows[0])) is not None}
    for key, error in theirs.items():
        errors[key] = replace(errors[key], text=f"{errors[key].text} ({percent(error)})")
    in_parentheses = ["Published errors are in parentheses."] if theirs else []
    tables = [_layout(run, f"{score} (%)", down, across, errors, notes + in_parentheses)]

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
        if theirs:
            record["published_error"] = theirs.get(key)
        if baseline:
            record |= {"baseline": baseline} | estimate_fields("difference", change)
            record["paired_seeds"] = change.seeds if change else 0
        records.append(record)
    return TableSet(tables, records)


def declared_differences(run: Run, added: str, declaration: TableDeclaration) -> TableSet:
    """The error of the entry `added` minus that of each other entry, where both were run."""
    down, across = _axes(run, declaration)
    cells = cells_by(run, down + across)
    changes = {
        key: change.reversed()
        for key, change in _differences(run, down + across, cells, added).items()
        if change
    }
    if not changes:
        return TableSet([], [])
    notes = [
        run.describe([*(cells[key] for key in changes), run.entry(added)]),
        " ".join(
            [f"Below zero, {added} is better.", INTERVAL_NOTE, *difference_notes(changes.values())]
        ),
    ]
    title = f"error of {added}{untuned_mark(run, added)} minus that of each other method (points)"
    entries = {key: difference_entry(change) for key, change in changes.items()}
    records = [
        dict(zip(down + across, key, strict=True))
        | {"method": added, "variant": None, "baseline": cells[key].rows[0].label}
        | estimate_fields("difference", change)
        | {"paired_seeds": change.seeds}
        for key, change in changes.items()
    ]
    return TableSet([_layout(run, title, down, across, entries, notes)], records)


def check_columns(run: Run, declaration: TableDeclaration) -> None:
    known = [*COLUMNS, *dict.fromkeys(name for trial in run.trials for name in trial.extra)]
    if unknown := [name for name in declaration.rows + declaration.columns if name not in known]:
        raise SugarError(
            f"The table of {run.name} names '{unknown[0]}', but no {run.profile} trial in "
            f"{run.folder / TRIALS_FILE} has that column. {suggestion(unknown[0], known)}"
        )


def _layout(
    run: Run,
    title: str,
    down: list[str],
    across: list[str],
    entries: dict[Key, TableEntry],
    notes: list[str],
) -> ResultTable:
    rows = ordered([key[: len(down)] for key in entries])
    columns = ordered([key[len(down) :] for key in entries])

    def shape(key: Key) -> Key:
        return *(value is None for value in key[: len(down)]), *key[len(down) :]

    # If a method lacks the setting that a row varies, its cell says "n/a" and not "not run".
    shapes = set(map(shape, entries))

    def entry(key: Key) -> TableEntry:
        return entries.get(key, TableEntry(NOT_RUN if shape(key) in shapes else "n/a"))

    grid = [row_names(run, down, row) + [entry(row + column) for column in columns] for row in rows]
    header = down + [_heading(run, across, column) for column in columns]
    return ResultTable(run.titled(f"{run.name}: {title}"), header, grid, notes, stubs=len(down))


def _change_entry(cell: ResultCell, change: Estimate | None) -> TableEntry:
    if change:
        return difference_entry(change)
    return TableEntry("no pair" if cell.trials else cell.status)


def row_names(run: Run, axes: Sequence[str], key: Key) -> list[TableEntry]:
    """What names a row or a column. A data set carries its origin, and an untuned method a mark."""
    place = {axis: show(value) for axis, value in zip(axes, key, strict=True)}
    label = "/".join(filter(None, [place.get("method"), place.get("variant")]))
    origin = run.origins.get(place.get("dataset", ""))
    asides = {
        "dataset": f"({origin})" if origin else "",
        "method": untuned_mark(run, label).strip(),
    }
    return [TableEntry(text, asides.get(axis, "")) for axis, text in place.items()]


def _heading(run: Run, axes: Sequence[str], key: Key) -> str:
    parts = []
    for axis, stub in zip(axes, row_names(run, axes, key), strict=True):
        if stub.text:
            named = axis in ("dataset", "method", "variant")
            parts.append(f"{stub.text} {stub.aside}".strip() if named else f"{axis} {stub.text}")
    return ", ".join(parts) or f"no {axes[0]}"


def _differences(
    run: Run, axes: list[str], cells: dict[Key, ResultCell], baseline: str
) -> dict[Key, Estimate | None]:
    others = baseline_cells(run, axes, cells, baseline)
    return {key: difference(run, [(cells[key], other)]) for key, other in others.items()}


def baseline_cells(
    run: Run, axes: list[str], cells: dict[Key, ResultCell], baseline: str
) -> dict[Key, ResultCell]:
    """What each cell is compared with. The baseline's own cells are left out.

    `baseline` is an entry's `name` or `name/variant`. A name alone may cover only variants.
    """
    own = [row for row in run.trials if row.label == baseline]
    own = own or [row for row in run.trials if row.method == baseline]
    labels, counted = {row.label for row in own}, [row for row in own if row.is_reported]
    return {
        key: _baseline_cell(counted, axes, cell.rows[0])
        for key, cell in cells.items()
        if cell.rows[0].label not in labels
    }


def _baseline_cell(rows: list[TrialRow], axes: list[str], trial: TrialRow) -> ResultCell:
    """The baseline's cell that matches `trial`, ignoring axes that the baseline does not vary."""
    for axis in sorted(axes, key=lambda axis: axis not in _TASK_AXES):
        values = {row.get(axis) for row in rows}
        if axis in _TASK_AXES or len(values) > 1:
            wanted = trial.get(axis) if trial.get(axis) in values else None
            rows = [row for row in rows if row.get(axis) == wanted]
    return ResultCell(rows)
