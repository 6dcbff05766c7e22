"""One table that says how far a method is ahead of the plain models, and how far it can trail."""

from collections.abc import Callable
from functools import partial
from statistics import median

from sugar_cli.lab.report.benchmark.scores import (
    CALIBRATION,
    ERROR,
    FOREST,
    LABELS_ONLY,
    LOG_LOSS,
    LOGISTIC,
    PLUS,
    Group,
    over_tables,
)
from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.tables import ResultTable, TableEntry, difference_entry, signed

NOTHING = TableEntry("")
PAIRED_NOTE = (
    "A difference is paired on the trials that both sides have, and below zero it favours {}. "
    "Brackets hold its 95% interval over tables."
)
_PLAIN_MODELS = LOGISTIC, FOREST, "extra-trees"


def headline_table(run: Run, groups: list[Group], focus: str) -> ResultTable:
    quantities: dict[str, Callable[[Group], TableEntry]] = {
        "Mean error (%)": partial(_mean, focus, ERROR),
        "Error minus the best single peer's": partial(_against_best, focus, ERROR),
        "That peer": lambda group: TableEntry(group.best_peer(focus) or ""),
        "Against that peer, the median table": partial(_median_against_best, focus),
        "Error minus each table's best peer's": partial(_against_each_best, focus),
        "Error minus each table's best plain model's": partial(_difference, focus, _PLAIN_MODELS),
        f"Worst table against {LOGISTIC}": partial(worst_table, focus, LOGISTIC),
        f"Worst table against {FOREST}": partial(worst_table, focus, FOREST),
    }
    for entry in dict.fromkeys([focus] if run.added else [focus, PLUS]):
        name, alone = f"{entry} with unlabelled rows minus without", entry + LABELS_ONLY
        quantities[name] = partial(_difference, entry, (alone,))
        quantities[f"{name}, worst table"] = partial(worst_table, entry, alone)
    quantities |= {
        "Log-loss": partial(_mean, focus, LOG_LOSS),
        "Log-loss minus the best peer's": partial(_against_best, focus, LOG_LOSS),
        "The peer with the least log-loss": lambda group: TableEntry(
            group.best_peer(focus, LOG_LOSS) or ""
        ),
        "Calibration error (%)": partial(_mean, focus, CALIBRATION),
    }
    rows = [[TableEntry(name), *map(entry_of, groups)] for name, entry_of in quantities.items()]
    notes = [
        run_note(run, groups),
        PAIRED_NOTE.format("the first side"),
        f"The plain models are {', '.join(_PLAIN_MODELS)}. A table's best peer or plain model is "
        "chosen with hindsight, by its test error, which favours it.",
    ]
    if any(focus in group.trials and not group.is_complete(focus) for group in groups):
        notes.append(f"{focus} lacks some trials, which every figure here then leaves out.")
    return ResultTable(
        run.titled(f"{focus} on the {groups[0].part} tables"),
        ["", *map(count_heading, groups)],
        [row for row in rows if any(entry.text for entry in row[1:])],
        notes,
    )


def run_note(run: Run, groups: list[Group]) -> str:
    seeds = len({seed for group in groups for _, seed in group.places})
    tables = {table for group in groups for table in group.tables}
    changed = sorted(table for table in tables if run.origins.get(table) != "original")
    origin = run.origin_note(changed) if changed else "Data: original."
    return (
        f"{run.profile_note()} {f'Means of {seeds} seeds' if seeds > 1 else 'One seed'}. {origin}"
    )


def count_heading(group: Group) -> str:
    return f"{group.labels:,} labels"


def mean_difference_entry(differences: dict[str, float]) -> TableEntry:
    if not (gap := over_tables(differences)):
        return NOTHING
    return difference_entry(gap) if len(differences) > 1 else TableEntry(signed(gap.value))


def mean_text(group: Group, entry: str, column: str) -> str:
    mean = group.mean(entry, column)
    return "" if mean is None else f"{mean:.{3 if column == LOG_LOSS else 2}f}"


def _mean(entry: str, column: str, group: Group) -> TableEntry:
    return TableEntry(mean_text(group, entry, column))


def _difference(entry: str, baselines: tuple[str, ...], group: Group) -> TableEntry:
    return mean_difference_entry(group.differences(entry, baselines))


def _against_best(entry: str, column: str, group: Group) -> TableEntry:
    peer = group.best_peer(entry, column)
    return mean_difference_entry(group.differences(entry, [peer], column)) if peer else NOTHING


def _median_against_best(entry: str, group: Group) -> TableEntry:
    """One or two tables can carry a mean."""
    if not (peer := group.best_peer(entry)) or not (
        differences := group.differences(entry, [peer]).values()
    ):
        return NOTHING
    wins = sum(round(gap, 9) < 0 for gap in differences)
    return TableEntry(signed(median(differences)), f"(better on {wins} of {len(differences)})")


def _against_each_best(entry: str, group: Group) -> TableEntry:
    peers = group.peers(entry)
    return mean_difference_entry(group.differences(entry, peers)) if peers else NOTHING


def worst_table(entry: str, baseline: str, group: Group) -> TableEntry:
    if not (differences := group.differences(entry, [baseline])):
        return NOTHING
    table = max(differences, key=differences.__getitem__)
    return TableEntry(signed(differences[table]), f"({table})")
