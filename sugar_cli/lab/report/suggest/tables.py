"""The tables of the experiment `suggest`."""

from collections.abc import Iterator

from sugar_cli.lab.report.benchmark.headline import NOTHING, count_heading, mean_text, worst_table
from sugar_cli.lab.report.benchmark.scores import (
    BALANCED_ERROR,
    BLEND,
    CALIBRATION,
    ERROR,
    LOG_LOSS,
    Group,
)
from sugar_cli.lab.report.results.trials import Value
from sugar_cli.lab.report.suggest.curves import (
    MORE_RANDOM,
    RANDOM,
    STRATEGIES,
    SUGGEST,
    Curves,
    notes_on,
)
from sugar_cli.lab.report.tables import (
    ResultTable,
    TableEntry,
    TableSet,
    difference_entry,
    percent,
    signed,
)

_OTHER_SCORES = {
    BALANCED_ERROR: "Balanced error (%)",
    LOG_LOSS: "Log-loss",
    CALIBRATION: "Calibration error (%)",
}


def suggest_tables(found: list[Curves]) -> TableSet:
    leading = list(map(_errors, found))
    details = [each(curves) for curves in found if curves.is_part for each in (_scores, _by_table)]
    records = [record for curves in found for record in _records(curves)]
    return TableSet(leading + details, records, len(leading))


def _errors(curves: Curves) -> ResultTable:
    groups = curves.groups
    rows = {name: [TableEntry(mean_text(g, name, ERROR)) for g in groups] for name in STRATEGIES}
    baselines = {name: name for name in STRATEGIES[1:]}
    if curves.most_random:
        baselines[MORE_RANDOM] = f"{curves.most_random:,} random labels"
    for baseline, title in baselines.items():
        rows[f"{SUGGEST} minus {title}"] = [
            _difference(curves, group, baseline) for group in groups
        ]
    if curves.is_part:
        rows[f"Worst table against {RANDOM}"] = [worst_table(SUGGEST, RANDOM, g) for g in groups]
    interval = "over tables" if curves.is_part else "over seeds and test rows"
    notes = [
        *notes_on([curves]),
        f"The model is {BLEND}. A difference is paired, and below zero it favours {SUGGEST}. "
        f"Brackets hold its 95% interval {interval}.",
    ]
    return _table(curves, "Test error (%) by the choice of labels", rows, notes)


def _scores(curves: Curves) -> ResultTable:
    rows = {
        f"{title}, {name}": [TableEntry(mean_text(g, name, column)) for g in curves.groups]
        for column, title in _OTHER_SCORES.items()
        for name in STRATEGIES
    }
    return _table(curves, "Other scores by the choice of labels", rows, notes_on([curves]))


def _by_table(curves: Curves) -> ResultTable:
    def entry(group: Group, table: str) -> TableEntry:
        if (error := group.by_table(RANDOM).get(table)) is None:
            return NOTHING
        gap = group.differences(SUGGEST, [RANDOM]).get(table)
        return TableEntry(percent(error), "" if gap is None else f"({signed(gap)})")

    rows = {name: [entry(g, name) for g in curves.groups] for name in curves.groups[0].tables}
    notes = [
        *notes_on([curves]),
        f"Parentheses hold the change with the labels of {SUGGEST}.",
    ]
    return _table(curves, "Each table's test error (%) with random labels", rows, notes)


def _table(
    curves: Curves, title: str, rows: dict[str, list[TableEntry]], notes: list[str]
) -> ResultTable:
    return ResultTable(
        curves.run.titled(f"{title}, on {curves.title}"),
        ["", *map(count_heading, curves.groups)],
        [[TableEntry(name), *row] for name, row in rows.items() if any(e.text for e in row)],
        notes,
    )


def _difference(curves: Curves, group: Group, baseline: str) -> TableEntry:
    if not (gap := curves.gap(group, baseline)):
        return NOTHING
    return difference_entry(gap) if gap.low < gap.high else TableEntry(signed(gap.value))


def _records(curves: Curves) -> Iterator[dict[str, Value]]:
    for group in curves.groups:
        for name in STRATEGIES:
            scores = {column: group.by_table(name, column) for column in (ERROR, *_OTHER_SCORES)}
            for table in scores[ERROR]:
                yield {
                    "part": curves.name if curves.is_part else None,
                    "dataset": table,
                    "data_origin": curves.run.origins.get(table),
                    "profile": curves.run.profile,
                    "labels": group.labels,
                    "labels_chosen_by": name,
                    "seeds": sum(place[0] == table for place in group.places),
                    **{c: round(means[table], 4) if means else None for c, means in scores.items()},
                }
