"""A declared table with several scores side by side, where `declared` shows only the test error."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from sugar_cli.lab.report.declared import baseline_cells, cells_by, ordered, row_names
from sugar_cli.lab.report.paper import TITLES
from sugar_cli.lab.report.results.intervals import Estimate, difference, mean_error, over_seeds
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.results.trials import Value
from sugar_cli.lab.report.tables import (
    INTERVAL_NOTE,
    ResultTable,
    TableEntry,
    TableSet,
    cell_fields,
    difference_notes,
    error_entry,
    estimate_fields,
    lost_notes,
    signed,
)


@dataclass(frozen=True)
class Score:
    """A column of trials.csv. Only the test error's intervals also cover the test set's size."""

    column: str
    heading: str
    digits: int = 2
    maximum: float = 100
    higher_is_better: bool = False

    def mean(self, cell: ResultCell) -> Estimate | None:
        if self == TEST_ERROR:
            return mean_error(cell) if cell.trials else None
        found = over_seeds(list(self._by_seed(cell).values()))
        return found and replace(found, low=max(0, found.low), high=min(self.maximum, found.high))

    def lead(self, run: Run, baseline: ResultCell, cell: ResultCell) -> Estimate | None:
        """How much better the baseline is, paired by seed."""
        if self == TEST_ERROR:
            return difference(run, [(cell, baseline)])
        own, other = self._by_seed(cell), self._by_seed(baseline)
        found = over_seeds([own[seed] - other[seed] for seed in own if seed in other])
        return found.reversed() if found and self.higher_is_better else found

    def entry(self, estimate: Estimate, with_sign: bool = False) -> TableEntry:
        value, low, high = (
            signed(number, self.digits) if with_sign else f"{number:.{self.digits}f}"
            for number in (estimate.value, estimate.low, estimate.high)
        )
        has_interval = estimate.seeds > 1 or self == TEST_ERROR
        return TableEntry(value, f"[{low}, {high}]" if has_interval else "")

    def _by_seed(self, cell: ResultCell) -> dict[tuple[int, str], float]:
        return {t.repeat: x for t in cell.trials if isinstance(x := t.get(self.column), float)}


TEST_ERROR = Score("test_error", "Test error (%)")
VALID_ERROR = Score("valid_error", "Validation error (%)")
BOTH_INTERVALS_NOTE = f"{INTERVAL_NOTE} Those of the validation error cover only the seeds."


def score_table(
    run: Run,
    title: str,
    axes: list[str],
    scores: Sequence[Score],
    notes: Sequence[str],
    baseline: str | None = None,
    more_columns: Mapping[str, Callable[[ResultCell], TableEntry]] | None = None,
) -> TableSet:
    """`axes` and `baseline` are as `rows` and `baseline` are in a spec's `table`."""
    more_columns = more_columns or {}
    if not (cells := cells_by(run, axes)):
        return TableSet([], [])
    baselines = baseline_cells(run, axes, cells, baseline) if baseline else {}
    rows, records, leads = [], [], []
    for key in ordered(list(cells)):
        cell, first = cells[key], cells[key].rows[0]
        row = [replace(e, text=TITLES.get(e.text, e.text)) for e in row_names(run, axes, key)]
        record: dict[str, Value] = {"dataset": first.dataset, "method": first.method}
        record |= dict(zip(axes, key, strict=True)) | cell_fields(run, first.dataset, cell)
        for score in scores:
            name, mean = score.column.removeprefix("metric_"), score.mean(cell)
            if score == TEST_ERROR or not cell.trials:
                row.append(error_entry(cell))
            else:
                row.append(score.entry(mean) if mean else TableEntry(""))
            record |= estimate_fields(name, mean)
            if baseline:
                lead = score.lead(run, baselines[key], cell) if key in baselines else None
                leads.append(lead)
                row.append(score.entry(lead, with_sign=True) if lead else TableEntry(""))
                record |= estimate_fields(
                    "difference" if score == TEST_ERROR else f"{name}_lead", lead
                )
        rows.append(row + [entry_of(cell) for entry_of in more_columns.values()])
        records.append(record)
    header = list(axes)
    for score in scores:
        header += [score.heading, "Baseline leads by"] if baseline else [score.heading]
    first_note = " ".join(
        [run.describe(cells.values()), *(difference_notes(leads) if baseline else [])]
    )
    notes = [first_note, *notes, *lost_notes(cells.values())]
    table = ResultTable(run.titled(title), [*header, *more_columns], rows, notes, stubs=len(axes))
    return TableSet([table], records)
