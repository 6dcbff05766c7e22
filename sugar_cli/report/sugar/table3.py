"""Table 3, ours beside the published one, and under it Figure 9's numbers."""

from collections.abc import Sequence
from statistics import fmean

from sugar_cli.report.paper import DATASETS, FIG9_METHODS, TABLE3_METHODS, TITLES, published_error
from sugar_cli.report.results.runs import COMPARABLE, NOT_RUN, ResultCell, Run, seeds_note
from sugar_cli.report.results.trials import Value
from sugar_cli.report.tables import (
    LOST_MARK,
    ResultTable,
    TableEntry,
    TableSet,
    cell_fields,
    lost_notes,
    percent,
)

_ORIGIN_NOTES = {
    "rebuilt": "Rebuilt: made here by the published recipe.",
    "stand-in": "Stand-in: a look-alike of the paper's data, not comparable with it.",
}


def benchmark_cell(run: Run, dataset: str, method: str) -> ResultCell:
    return run.cell(dataset=dataset, method=method, variant=None)


def comparable_sets(run: Run) -> list[str]:
    return [dataset for dataset in DATASETS if run.origins.get(dataset) in COMPARABLE]


def table3(run: Run) -> TableSet:
    main = _table(run, "Test error (%) on the benchmark sets, as in Table 3", TABLE3_METHODS)
    depth = _table(run, "Test error (%) by depth, as in Figure 9", FIG9_METHODS)
    records: list[dict[str, Value]] = [
        {"dataset": dataset, "method": method}
        | cell_fields(run, dataset, benchmark_cell(run, dataset, method))
        | {"published_error": published_error(dataset, method)}
        for dataset in DATASETS
        for method in dict.fromkeys(TABLE3_METHODS + FIG9_METHODS)
    ]
    return TableSet([main, depth], records)


def _table(run: Run, title: str, methods: Sequence[str]) -> ResultTable:
    rows = [
        [
            TableEntry(dataset, f"({run.origins[dataset]})" if dataset in run.origins else ""),
            *_entries(run, [dataset], methods),
        ]
        for dataset in DATASETS
    ]
    comparable = comparable_sets(run)
    if 0 < len(comparable) < len(DATASETS):
        label = TableEntry("Average", f"({len(comparable)} comparable)")
        rows.append([label, *_entries(run, comparable, methods)])
    origins = [run.origins.get(dataset) for dataset in DATASETS]
    label = TableEntry("Average", "(all 8, with stand-ins)" if "stand-in" in origins else "(all 8)")
    rows.append([label, *_entries(run, DATASETS, methods)])

    cells = [benchmark_cell(run, dataset, method) for dataset in DATASETS for method in methods]
    notes = [
        f"{run.profile_note()} {seeds_note(cells)}".strip(),
        "Each cell has ours, then the published error (Zhang et al., KDD 2014) in parentheses. "
        "Bold is our lowest in a complete row. An average needs every one of its sets.",
    ]
    if meanings := [note for origin, note in _ORIGIN_NOTES.items() if origin in origins]:
        notes.append(
            " ".join([*meanings, "The comparable sets are the original and rebuilt ones."])
        )
    notes += lost_notes(cells)
    header = ["Data set (origin)", *(TITLES[method] for method in methods)]
    return ResultTable(run.titled(title), header, rows, notes, totals=len(rows) - len(DATASETS))


def _entries(run: Run, datasets: Sequence[str], methods: Sequence[str]) -> list[TableEntry]:
    """Each method's mean over `datasets`, beside the published mean over the same."""
    columns = [[benchmark_cell(run, name, method) for name in datasets] for method in methods]
    means = [
        percent(fmean(cell.error for cell in cells)) if all(cell.trials for cell in cells) else ""
        for cells in columns
    ]
    lowest = min(means, key=float) if all(means) else None
    return [
        TableEntry(
            mean + (LOST_MARK if any(cell.lost for cell in cells) else "") if mean else _gap(cells),
            f"({percent(fmean(published_error(name, method) for name in datasets))})",
            bold=mean == lowest,
        )
        for method, cells, mean in zip(methods, columns, means, strict=True)
    ]


def _gap(cells: list[ResultCell]) -> str:
    if len(cells) == 1:
        return cells[0].status
    if all(cell.status == NOT_RUN for cell in cells):
        return NOT_RUN
    return f"{sum(not cell.trials for cell in cells)} missing"
