"""Where each number of a run came from: its settings, seeds, data origin and time."""

from statistics import fmean

from sugar_cli.lab.report.declared import cells_by, hyper_parameters, separating_axes
from sugar_cli.lab.report.results.runs import ResultCell, Run, repeat_name
from sugar_cli.lab.report.results.trials import TrialRow, show
from sugar_cli.lab.report.tables import (
    INTERVAL_NOTE,
    ResultTable,
    TableEntry,
    error_entry,
    lost_notes,
)


def provenance(run: Run) -> ResultTable:
    cells = list(cells_by(run, separating_axes(run, ["dataset", "method"])).values())
    firsts = [_shown(cell)[0] for cell in cells]
    names = ["labels", "valid_labels", "n_test", *hyper_parameters(firsts)]
    shown = [trial for cell in cells for trial in _shown(cell)]
    by_method = {first.method: [t for t in shown if t.method == first.method] for first in firsts}
    shared = {
        method: [name for name in names if len({trial.get(name) for trial in trials}) == 1]
        for method, trials in by_method.items()
    }
    rows = [
        [
            TableEntry(first.dataset, f"({first.data_origin})" if first.data_origin else ""),
            TableEntry(first.method, first.variant),
            error_entry(cell),
            _seeds(cell),
            _seconds(cell),
            TableEntry(
                _settings(_shown(cell), [n for n in names if n not in shared[first.method]])
            ),
        ]
        for cell, first in zip(cells, firsts, strict=True)
    ]
    notes = [run.profile_note(), INTERVAL_NOTE, *lost_notes(cells)]
    notes.append("Seconds are one trial's mean CPU time, with the stages that it shares.")
    if repeat_name(cells) == "split":
        notes.append("Where the splits chose different values, these are listed in their order.")
    notes = [" ".join(notes)]
    for method, trials in by_method.items():
        notes.append(f"In every row of {method}: {_settings(trials, shared[method])}.")
    repeats = f"{repeat_name(cells).capitalize()}s"
    header = ["Data set", "Method", "Test error (%)", repeats, "Seconds", "Settings that vary"]
    return ResultTable(run.titled(f"{run.name}: every number"), header, rows, notes, stubs=2)


def _shown(cell: ResultCell) -> list[TrialRow]:
    return cell.trials or cell.rows[:1]


def _seeds(cell: ResultCell) -> TableEntry:
    seeds = ", ".join(dict.fromkeys(str(trial.seed) for trial in cell.trials))
    return TableEntry(str(len(cell.trials)), f"(seed {seeds})") if seeds else TableEntry("")


def _seconds(cell: ResultCell) -> TableEntry:
    return TableEntry(
        f"{fmean(trial.seconds for trial in cell.trials):,.1f}" if cell.trials else ""
    )


def _settings(trials: list[TrialRow], names: list[str]) -> str:
    values = {name: [show(trial.get(name)) for trial in trials] for name in names}
    return ", ".join(
        f"{name}={' / '.join(each) if len(set(each)) > 1 else each[0]}"
        for name, each in values.items()
        if any(each)
    )
