"""The audit's tables: what each part of SUGAR contributes, as paired differences between arms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sugar_cli.lab.report.declared import cells_by, declared_differences, ordered
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.results.trials import Value, show
from sugar_cli.lab.report.sugar.steps import READINGS, Chain, chains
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
)
from sugar_cli.lab.report.verdicts import Comparison, compare
from sugar_cli.lab.store.declaration import TableDeclaration

FULL, TRUE_SWEEP, SHUFFLED_SWEEP = "full", "epsilon-true", "epsilon-shuffled"
_METRICS = tuple(
    f"metric_layer1_{name}"
    for name in ("epochs", "sparsity", "hashing_before", "hashing_after", "bridge_shift")
)
_METRICS_NOTE = (
    "The last four columns describe the first layer's pre-training. Hashing is the objective that "
    "the auxiliary network raises (Eq. 8), before and after. Bridge shift is how far the bridge "
    "moved the weights W, divided by the size of their whole change."
)


@dataclass(frozen=True)
class _Row:
    name: str
    cell: ResultCell
    comparison: Comparison | None = None


def audit_tables(run: Run) -> TableSet:
    others = _without_sweep(run).where(lambda trial: not trial.variant.startswith(tuple(READINGS)))
    steps = [_steps_table(run, chain) for chain in chains(run)]
    arms = [
        _arms_table(replace(others, trials=others.cell(dataset=dataset).rows))
        for dataset in dict.fromkeys(trial.dataset for trial in others.trials)
    ]
    made = arms + steps if run.added else steps + arms  # a method that a spec adds comes first
    if (sweep := run.where(lambda t: t.variant in (TRUE_SWEEP, SHUFFLED_SWEEP))).trials:
        made.append(_sweep_table(sweep))
    return sum(made, TableSet([], []))


def audit_differences(run: Run, added: str) -> TableSet:
    """The sweep of ε is left out, since it would put each arm in a row of its own."""
    return declared_differences(_without_sweep(run), added, TableDeclaration())


def _without_sweep(run: Run) -> Run:
    return run.where(lambda trial: trial.variant not in (TRUE_SWEEP, SHUFFLED_SWEEP))


def _steps_table(run: Run, chain: Chain) -> TableSet:
    rows = [_Row("The autoencoder", chain.autoencoder)]
    rows += [_Row(name, step.cell, step.comparison) for name, step in chain.steps.items()]
    rows.append(_Row("SUGAR: all the steps", rows[-1].cell, chain.total))
    title = f"{READINGS[chain.reading]}: from the autoencoder to SUGAR"
    made = _table(run, title, "Step", "Change", rows)
    return replace(made, tables=[replace(made.tables[0], totals=1)])


def _arms_table(run: Run) -> TableSet:
    cells = {label: run.entry(label) for label in dict.fromkeys(t.label for t in run.trials)}
    full = run.cell(variant=FULL)
    rows = [
        _Row(label, cell, compare(run, f"{FULL} minus {label}", [(full, cell)]))
        if cell != full
        else _Row(label, cell)
        for label, cell in cells.items()
    ]
    title = f"With our tuning, on {run.with_origin(run.trials[0].dataset)}"
    return _table(run, title, "Arm", "Full minus arm", rows)


def _sweep_table(run: Run) -> TableSet:
    rows = []
    for scale, epsilon in ordered(list(cells_by(run, ["hashing_scale", "epsilon"]))):
        true, shuffled = (
            run.cell(variant=variant, hashing_scale=scale, epsilon=epsilon)
            for variant in (TRUE_SWEEP, SHUFFLED_SWEEP)
        )
        comparison = compare(run, "true minus shuffled", [(true, shuffled)])
        rows.append(_Row(f"{show(scale)}, {show(epsilon)}", true, comparison))
    title = "With our tuning, as the bridge grows stronger"
    return _table(run, title, "Scale of the hashing term, ε", "True minus shuffled labels", rows)


def _table(run: Run, title: str, stub: str, change: str, rows: Sequence[_Row]) -> TableSet:
    grid = [
        [TableEntry(row.name), error_entry(row.cell), _change(row), *_metric_entries(row.cell)]
        for row in rows
    ]
    header = [stub, "Test error (%)", change, "Epochs", "Sparsity (%)", "Hashing", "Bridge shift"]
    cells = [row.cell for row in rows]
    paired = difference_notes(row.comparison.change for row in rows if row.comparison)
    notes = [run.describe(cells), " ".join([INTERVAL_NOTE, *paired]), _METRICS_NOTE]
    table = ResultTable(run.titled(title), header, grid, notes + lost_notes(cells))
    return TableSet([table], [_record(run, row) for row in rows if row.cell.rows])


def _change(row: _Row) -> TableEntry:
    if row.comparison and row.comparison.change:
        return difference_entry(row.comparison.change)
    return TableEntry("no pair" if row.comparison else "")


def _metric_entries(cell: ResultCell) -> list[TableEntry]:
    epochs, sparsity, before, after, shift = map(cell.mean, _METRICS)
    texts = (
        "" if epochs is None else f"{epochs:.3g}",
        "" if sparsity is None else f"{sparsity:.0f}",
        "" if before is None or after is None else f"{before:z.2f} to {after:z.2f}",
        "" if shift is None else f"{shift:.2g}",
    )
    return list(map(TableEntry, texts))


def _record(run: Run, row: _Row) -> dict[str, Value]:
    first = (row.cell.trials or row.cell.rows)[0]
    change = row.comparison.change if row.comparison else None
    place = ("dataset", "method", "variant", "labels", "hashing_scale", "epsilon")
    return (
        {column: first.get(column) for column in place}
        | cell_fields(run, first.dataset, row.cell)
        | {"comparison": row.comparison.label if row.comparison else None}
        | estimate_fields("difference", change)
        | {"paired_seeds": change.seeds if change else 0}
        | {metric: row.cell.mean(metric) for metric in _METRICS}
    )
