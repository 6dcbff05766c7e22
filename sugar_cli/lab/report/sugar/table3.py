"""Table 3, ours beside the published one, and under it Figure 9's numbers."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import TypeAlias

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
from sugar_cli.lab.report.verdicts import MARGIN

BASELINES = tuple(method for method in TABLE3_METHODS if method != "sugar-3")
SAME_ROWS = "same-rows"  # the variant of a method that is not refitted on the validation rows
_TIE = 0.04  # the paper calls two errors equal if they differ by no more than this
_Errors: TypeAlias = Callable[[str, str], float]  # from a data set and a method
_PUBLISHED_METHODS = tuple(dict.fromkeys(TABLE3_METHODS + FIG9_METHODS))
_ORIGIN_NOTES = {
    "rebuilt": "A rebuilt set was made here, by the published recipe.",
    "stand-in": "A stand-in only looks like the paper's data, and cannot be compared with it.",
}


def benchmark_cell(run: Run, dataset: str, label: str) -> ResultCell:
    return ResultCell([row for row in run.trials if (row.dataset, row.label) == (dataset, label)])


def on_same_rows(run: Run, dataset: str, method: str) -> ResultCell:
    """The method's trials that learned from the training rows alone."""
    rows = benchmark_cell(run, dataset, f"{method}/{SAME_ROWS}").rows
    rows = rows or benchmark_cell(run, dataset, method).rows
    return ResultCell([row for row in rows if row.get("refit") != "true"])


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
    return TableSet([main, depth, *_statements(run)], records)


def _statements(run: Run) -> list[ResultTable]:
    """What Section 3.3.2 says of Table 3, counted again with our errors. It needs every cell."""
    datasets = comparable_sets(run)
    cells = {
        (d, method): on_same_rows(run, d, method) for d in datasets for method in TABLE3_METHODS
    }
    if run.added or not cells or not all(cell.trials for cell in cells.values()):
        return []

    def ours(dataset: str, method: str) -> float:
        return cells[dataset, method].error

    def mixed(dataset: str, method: str) -> float:
        return (ours if method == "sugar-3" else published_error)(dataset, method)

    columns = {
        "Published, all sets": _counts(DATASETS, published_error),
        "Published, comparable sets": _counts(datasets, published_error),
        "Our SUGAR-3, published baselines": _counts(datasets, mixed),
        "Our SUGAR-3, our baselines": _counts(datasets, ours),
    }
    rows = [
        [TableEntry(text) for text in (name, *(column[name] for column in columns.values()))]
        for name in columns["Published, all sets"]
    ]
    notes = [
        run.describe(cells.values()),
        "These count mean errors, as the paper does, and allow for no chance. Our baselines learn "
        "from the same rows as SUGAR-3, so the SVMs are not refitted on the validation rows here.",
    ]
    title = run.titled("What the paper says of SUGAR-3, counted again")
    return [ResultTable(title, ["SUGAR-3", *columns], rows, notes)]


def _counts(datasets: Sequence[str], error: _Errors) -> dict[str, str]:
    def sets(rivals: Sequence[str], lead: float) -> str:
        """Those on which no rival leads by over `lead`. Rounded: 22.55 ties with 22.51."""
        leads = [error(d, "sugar-3") - min(error(d, rival) for rival in rivals) for d in datasets]
        return f"{sum(round(each, 6) <= lead for each in leads)} of {len(datasets)} sets"

    means = {method: fmean(error(d, method) for d in datasets) for method in TABLE3_METHODS}
    own = means.pop("sugar-3")
    behind = sum(own < mean for mean in means.values())
    gain = 100 * ((100 - own) / (100 - max(means.values()) or 1) - 1)
    return {
        "Has a lower average than": f"{behind} of {len(means)} models",
        "Beats both SVMs on": sets(["svm-rbf", "svm-poly"], 0),
        f"Is at most {_TIE} behind the best on": sets(BASELINES, _TIE),
        f"Is at most {MARGIN} behind SAA-3 on": sets(["saa-3"], MARGIN),
        "Gains in relative accuracy up to": f"{percent(gain)}%",
    }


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
    if any(trial.get("refit") == "true" for cell in cells for trial in cell.trials):
        notes.append("Our SVMs here are refitted on the training and validation rows together.")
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
