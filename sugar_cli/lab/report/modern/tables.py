"""Errors at equal CPU time, with other classes in the rows, and on the published schedules."""

from collections.abc import Sequence

from sugar_cli.lab.report.declared import declared_differences, separating_axes
from sugar_cli.lab.report.paper import TITLES, published_rows
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.results.trials import TrialRow, Value
from sugar_cli.lab.report.score_table import (
    BOTH_INTERVALS_NOTE,
    TEST_ERROR,
    VALID_ERROR,
    score_table,
)
from sugar_cli.lab.report.tables import (
    INTERVAL_NOTE,
    ResultTable,
    TableEntry,
    TableSet,
    cell_fields,
    error_entry,
    percent,
    variants_note,
)
from sugar_cli.lab.store.declaration import TableDeclaration

EXPERIMENT = "modern"
SHORT, LONG, OTHER_CLASSES, PUBLISHED = "short", "long", "other-classes", "published-schedule"
_BASELINE = "supervised"
_LADDER_PARTS = {
    "input-loss-only": "the decoder is scored only on the pixels",
    "hidden-losses-only": "the decoder is scored only on the hidden layers and the output",
}
_TIME_NOTE = (
    "The PyTorch methods fit their schedule to the time. The others have a fixed length, chosen to "
    "take about as long on our processor. CPU seconds include graphs, pre-training and scoring."
)


def modern_tables(run: Run) -> TableSet:
    main, mixed = _main_part(run), run.where(lambda trial: trial.variant == OTHER_CLASSES)
    mixed_note = (
        "Only the first classes are labelled and tested. other_class_fraction is the share of the "
        "unlabelled rows that are of the other classes."
    )
    return (
        _comparison(main, "Equal CPU time", "labels", _BASELINE)
        + _comparison(
            mixed,
            "Unlabelled rows of other classes",
            "other_class_fraction",
            f"{_BASELINE}/{OTHER_CLASSES}",
            [mixed_note],
        )
        + _ladder_parts(run)
        + _published_schedules(run)
    )


def modern_differences(run: Run, added: str) -> TableSet:
    return declared_differences(_main_part(run), added, TableDeclaration(rows=["labels"]))


def hardware_notes(trials: Sequence[TrialRow]) -> list[str]:
    notes = {
        "metric_bfloat16": "Matrices were multiplied in bfloat16, which is quicker, for",
        "metric_gpu": "CPU time is not comparable where a GPU was used, as for",
    }
    return [
        f"{note} {', '.join(names)}."
        for column, note in notes.items()
        if (names := dict.fromkeys(trial.label for trial in trials if trial.get(column)))
    ]


def _main_part(run: Run) -> Run:
    others = SHORT, LONG, OTHER_CLASSES, PUBLISHED, *_LADDER_PARTS
    return run.where(lambda trial: trial.variant not in others)


def _ladder_parts(run: Run) -> TableSet:
    shown = run.where(
        lambda t: (t.method, t.labels) == ("ladder", 100) and t.variant in ("", *_LADDER_PARTS)
    )
    if not (meanings := variants_note(shown, _LADDER_PARTS)):
        return TableSet([], [])
    scores, notes = (VALID_ERROR, TEST_ERROR), [BOTH_INTERVALS_NOTE, *meanings]
    return score_table(shown, "Parts of the Ladder's loss", ["method", "variant"], scores, notes)


def _comparison(
    run: Run, title: str, axis: str, baseline: str, notes: Sequence[str] = ()
) -> TableSet:
    has_baseline = bool(run.entry(baseline).rows)
    reading = "The baseline is the supervised network. Below zero, a method is better than it."
    return score_table(
        run,
        f"{title}: test error (%)",
        separating_axes(run, [axis, "method"]),
        [TEST_ERROR],
        [
            *notes,
            f"{reading} {INTERVAL_NOTE}" if has_baseline else INTERVAL_NOTE,
            " ".join([_TIME_NOTE, *hardware_notes(run.trials)]),
        ],
        baseline if has_baseline else None,
        {"CPU seconds": lambda cell: _mean(cell, "seconds")},
    )


def _published_schedules(run: Run) -> TableSet:
    trials = run.cell(variant=PUBLISHED).rows
    if not trials:
        return TableSet([], [])
    rows, records, cells = [], [], []
    for theirs in published_rows(EXPERIMENT):
        method, labels, error = theirs["method"], int(theirs["labels"]), float(theirs["test_error"])
        cells.append(cell := run.cell(method=method, variant=PUBLISHED, labels=labels))
        rows.append(
            [
                TableEntry(TITLES[method]),
                error_entry(cell),
                TableEntry(percent(error), f"({theirs['source']})"),
                _mean(cell, "metric_steps"),
                _mean(cell, "seconds", unit=60),
            ]
        )
        record: dict[str, Value] = {"dataset": "mnist", "method": method, "variant": PUBLISHED}
        record |= {"labels": labels, "published_error": error}
        records.append(record | cell_fields(run, "mnist", cell))
    notes = [
        f"{run.describe(cells)} {INTERVAL_NOTE}",
        "Each class has ten labels, and the last step's network is scored. The published errors "
        "are means of several runs, with up to 60,000 unlabelled digits where we have 50,000.",
        *hardware_notes(trials),
    ]
    if not _main_part(run).trials:
        notes.append("The comparison at equal CPU time has not been run.")
    header = ["Method", "Ours", "Published", "Steps", "CPU minutes"]
    title = run.titled("On the published schedules, with 100 labels: test error (%)")
    return TableSet([ResultTable(title, header, rows, notes)], records)


def _mean(cell: ResultCell, column: str, unit: float = 1) -> TableEntry:
    mean = cell.mean(column)
    return TableEntry("" if mean is None else f"{mean / unit:,.0f}")
