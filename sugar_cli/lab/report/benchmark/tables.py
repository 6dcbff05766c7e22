"""The benchmark's tables: every method's scores in each part, and at each label count."""

from collections.abc import Iterator

from sugar_cli.lab.report.benchmark.headline import (
    NOTHING,
    PAIRED_NOTE,
    count_heading,
    headline_table,
    mean_difference_entry,
    mean_text,
    run_note,
)
from sugar_cli.lab.report.benchmark.scores import (
    BALANCED_ERROR,
    CALIBRATION,
    ERROR,
    LOG_LOSS,
    Group,
    focus_methods,
    groups_by_part,
    over_tables,
)
from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.results.trials import Value
from sugar_cli.lab.report.tables import (
    LOST_MARK,
    ResultTable,
    TableEntry,
    TableSet,
    estimate_fields,
)

_COLUMNS = {
    ERROR: "Error (%)",
    BALANCED_ERROR: "Balanced error (%)",
    LOG_LOSS: "Log-loss",
    CALIBRATION: "Calibration error (%)",
    "seconds": "CPU seconds",
}


def benchmark_tables(run: Run) -> TableSet:
    parts, compared = groups_by_part(run), focus_methods(run)
    leading = []
    for groups in parts.values():
        leading += [headline_table(run, groups, focus) for focus in compared]
        leading.append(_overview(run, groups))
    every = [group for groups in parts.values() for group in groups]
    details = [_scores(run, group, compared) for group in every]
    records = [record for group in every for record in _records(run, group, compared)]
    return TableSet(leading + details, records, len(leading))


def _overview(run: Run, groups: list[Group]) -> ResultTable:
    """Only complete entries have a figure here, so that a column can be read downwards."""

    def cell(entry: str, group: Group) -> TableEntry:
        if entry not in group.trials or not group.is_complete(entry):
            return NOTHING
        rank = f"({group.ranks[entry]:.1f})" if entry in group.ranks else ""
        return TableEntry(mean_text(group, entry, ERROR), rank, _is_best(group, entry, ERROR))

    entries = dict.fromkeys(entry for group in groups for entry in group.trials)
    rows = [[TableEntry(entry), *(cell(entry, group) for group in groups)] for entry in entries]
    sizes = ", ".join(f"{len(group.tables)} at {count_heading(group)}" for group in groups)
    notes = [run_note(run, groups), f"Tables: {sizes}."]
    notes.append("Ranks are in parentheses, and the least error is bold.")
    if short := [e for e in entries if any(e in g.trials and not g.is_complete(e) for g in groups)]:
        notes.append(f"Left out where they lack some trials: {', '.join(short)}.")
    return ResultTable(
        run.titled(f"Mean test error (%) and mean rank on the {groups[0].part} tables"),
        ["Method", *map(count_heading, groups)],
        [row for row in rows if any(entry.text for entry in row[1:])],
        notes,
    )


def _scores(run: Run, group: Group, compared: list[str]) -> ResultTable:
    rows, short = [], []
    for entry, trials in group.trials.items():
        complete = group.is_complete(entry)
        row = [TableEntry(entry + ("" if complete else LOST_MARK))]
        row += [
            TableEntry(mean_text(group, entry, column), bold=_is_best(group, entry, column))
            for column in _COLUMNS
        ]
        row.append(TableEntry(f"{group.ranks[entry]:.1f}") if entry in group.ranks else NOTHING)
        row += [
            NOTHING if s == entry else mean_difference_entry(group.differences(s, [entry]))
            for s in compared
        ]
        rows.append(row)
        short += [] if complete else [f"{entry} has {len(trials)}"]
    notes = [
        run_note(run, [group]),
        *([PAIRED_NOTE.format(" or ".join(compared))] * any(compared)),
    ]
    if short:
        notes.append(
            f"{LOST_MARK} Of the {len(group.places)} trials, {', '.join(short)}. Such a row's "
            "means cannot be compared with the others; its paired difference can."
        )
    header = ["Method", *_COLUMNS.values(), "Mean rank"]
    header += [f"Error of {focus} minus this" for focus in compared]
    title = f"All scores with {count_heading(group)} on the {group.part} tables"
    return ResultTable(run.titled(title), header, rows, notes)


def _is_best(group: Group, entry: str, column: str) -> bool:
    """Among the ranked entries. The majority class is quick and calibrated, but no rival."""
    if column not in (ERROR, BALANCED_ERROR, LOG_LOSS) or entry not in group.ranks:
        return False
    means = [mean for other in group.ranks if (mean := group.mean(other, column)) is not None]
    return bool(means) and group.mean(entry, column) == min(means)


def _records(run: Run, group: Group, compared: list[str]) -> Iterator[dict[str, Value]]:
    """For each entry, a row with no `dataset` for the mean over tables, then one for each table."""
    for entry, trials in group.trials.items():
        for table in None, *group.by_table(entry):
            among = {place for place in trials if table in (None, place[0])}
            record: dict[str, Value] = {"part": group.part, "labels": group.labels}
            record |= {"method": entry, "dataset": table, "profile": run.profile}
            record |= {"data_origin": run.origins.get(table or ""), "trials": len(among)}
            for column in _COLUMNS:
                mean = group.mean(entry, column, among)
                record[column.removeprefix("metric_")] = mean and round(mean, 4)
            if table is None:
                record["mean_rank"] = group.ranks.get(entry)
                for focus in compared:
                    gap = over_tables(group.differences(focus, [entry]))
                    record |= estimate_fields(f"{focus}_minus_this", gap)
            yield record
