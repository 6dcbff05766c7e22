"""Table 3, ours beside the published one, and under it Figure 9's numbers."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from sugar_cli.lab.report.extension import difference_table
from sugar_cli.lab.report.paper import DATASETS, FIG9_METHODS, TABLE3_METHODS, published_error
from sugar_cli.lab.report.results.runs import COMPARABLE, NOT_RUN, ResultCell, Run, seeds_note
from sugar_cli.lab.report.results.trials import Value
from sugar_cli.lab.report.tables import (
    LOST_MARK,
    ResultTable,
    TableEntry,
    TableSet,
    cell_fields,
    lost_notes,
    method_title,
    percent,
)

_PUBLISHED_METHODS = tuple(dict.fromkeys(TABLE3_METHODS + FIG9_METHODS))
_ORIGIN_NOTES = {
    "rebuilt": "A rebuilt set was made here, by the published recipe.",
    "stand-in": "A stand-in only looks like the paper's data, and cannot be compared with it.",
}


def benchmark_cell(run: Run, dataset: str, label: str) -> ResultCell:
    return ResultCell([row for row in run.trials if (row.dataset, row.label) == (dataset, label)])


def comparable_sets(run: Run) -> list[str]:
    return [dataset for dataset in DATASETS if run.origins.get(dataset) in COMPARABLE]


def table3(run: Run) -> TableSet:
    """A method that a spec adds to the experiment gets a last column."""
    methods = (*TABLE3_METHODS, *run.added)
    main = _table(run, "Test error (%) on the benchmark sets, as in Table 3", methods)
    depth = _table(run, "Test error (%) by depth, as in Figure 9", FIG9_METHODS)
    records: list[dict[str, Value]] = [
        {"dataset": dataset, "method": method}
        | cell_fields(run, dataset, benchmark_cell(run, dataset, method))
        | {"published_error": published_error(dataset, method)}
        for dataset in _shown_sets(run)
        for method in _PUBLISHED_METHODS
    ]
    return TableSet([main, depth], records)


def table3_differences(run: Run, added: str) -> TableSet:
    groups = {run.with_origin(dataset): [dataset] for dataset in _shown_sets(run)}
    if len(comparable := comparable_sets(run)) > 1:
        groups[f"Average ({len(comparable)} comparable)"] = comparable
    places = {name: partial(_column, run, datasets) for name, datasets in groups.items()}
    return difference_table(run, added, TABLE3_METHODS, places, "Data set (origin)")


def _shown_sets(run: Run) -> list[str]:
    """All eight, unless a spec that extends the experiment asks for fewer."""
    return [name for name in DATASETS if not run.added or run.cell(dataset=name).rows]


def _table(run: Run, title: str, methods: Sequence[str]) -> ResultTable:
    datasets, comparable = _shown_sets(run), comparable_sets(run)
    rows = [
        [
            TableEntry(dataset, f"({run.origins[dataset]})" if dataset in run.origins else ""),
            *_entries(run, [dataset], methods),
        ]
        for dataset in datasets
    ]
    if 1 < len(comparable) < len(DATASETS):
        label = TableEntry("Average", f"({len(comparable)} comparable)")
        rows.append([label, *_entries(run, comparable, methods)])
    origins = [run.origins.get(dataset) for dataset in datasets]
    if len(datasets) == len(DATASETS):
        aside = "(all 8, with stand-ins)" if "stand-in" in origins else "(all 8)"
        rows.append([TableEntry("Average", aside), *_entries(run, DATASETS, methods)])

    cells = [cell for method in methods for cell in _column(run, datasets, method)]
    notes = [
        " ".join(filter(None, [run.profile_note(), seeds_note(cells), run.tuning_note(cells)])),
        "Each cell has our error, then in parentheses the published one (Zhang et al., KDD 2014). "
        "Our lowest error in a complete row is bold. An average needs every one of its sets.",
    ]
    if single := _on_one_seed(run, comparable, methods):
        notes.append(f"On a comparable set, these have only one seed: {', '.join(single)}.")
    if any(cell.is_deterministic for cell in cells):
        notes.append("The SVMs are deterministic, so one run stands for every seed.")
    if meanings := [note for origin, note in _ORIGIN_NOTES.items() if origin in origins]:
        notes.append(
            " ".join([*meanings, "The comparable sets are the original and rebuilt ones."])
        )
    notes += lost_notes(cells)
    header = ["Data set (origin)", *(method_title(run, method) for method in methods)]
    return ResultTable(run.titled(title), header, rows, notes, totals=len(rows) - len(datasets))


def _on_one_seed(run: Run, datasets: Sequence[str], methods: Sequence[str]) -> list[str]:
    """The methods that have fewer seeds than others. Empty if none has several."""
    counts = {
        method: [len(c.trials) for c in _column(run, datasets, method) if not c.is_deterministic]
        for method in methods
    }
    if not any(count > 1 for each in counts.values() for count in each):
        return []
    return [method_title(run, method) for method in methods if 1 in counts[method]]


def _column(run: Run, datasets: Sequence[str], method: str) -> list[ResultCell]:
    return [benchmark_cell(run, dataset, method) for dataset in datasets]


def _entries(run: Run, datasets: Sequence[str], methods: Sequence[str]) -> list[TableEntry]:
    """Each method's mean over `datasets`, beside the published mean over the same."""
    columns = [_column(run, datasets, method) for method in methods]
    means = [
        percent(fmean(cell.error for cell in cells)) if all(cell.trials for cell in cells) else ""
        for cells in columns
    ]
    lowest = min(means, key=float) if all(means) else None
    return [
        TableEntry(
            mean + (LOST_MARK if any(cell.lost for cell in cells) else "") if mean else _gap(cells),
            _published(datasets, method),
            bold=mean == lowest,
        )
        for method, cells, mean in zip(methods, columns, means, strict=True)
    ]


def _published(datasets: Sequence[str], method: str) -> str:
    if method not in _PUBLISHED_METHODS:
        return ""
    return f"({percent(fmean(published_error(name, method) for name in datasets))})"


def _gap(cells: list[ResultCell]) -> str:
    if len(cells) == 1:
        return cells[0].status
    if all(cell.status == NOT_RUN for cell in cells):
        return NOT_RUN
    return f"{sum(not cell.trials for cell in cells)} missing"
