"""Where each number of a run came from: its settings, seeds, data origin and time."""

from statistics import fmean

from sugar_cli.report.declared import cells_by, hyper_parameters, separating_axes
from sugar_cli.report.runs import Cell, Run, repeat_name
from sugar_cli.report.tables import INTERVAL_NOTE, Entry, Table, error_entry, lost_notes
from sugar_cli.report.trials import Trial, show


def provenance(run: Run) -> Table:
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
            Entry(first.dataset, f"({first.data_origin})" if first.data_origin else ""),
            Entry(first.method, first.variant),
            error_entry(cell),
            _seeds(cell),
            _seconds(cell),
            Entry(_settings(_shown(cell), [n for n in names if n not in shared[first.method]])),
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
    return Table(run.titled(f"{run.name}: every number"), header, rows, notes, stubs=2)


def _shown(cell: Cell) -> list[Trial]:
    return cell.trials or cell.rows[:1]


def _seeds(cell: Cell) -> Entry:
    seeds = ", ".join(dict.fromkeys(str(trial.seed) for trial in cell.trials))
    return Entry(str(len(cell.trials)), f"(seed {seeds})") if seeds else Entry("")


def _seconds(cell: Cell) -> Entry:
    return Entry(f"{fmean(trial.seconds for trial in cell.trials):,.1f}" if cell.trials else "")


def _settings(trials: list[Trial], names: list[str]) -> str:
    values = {name: [show(trial.get(name)) for trial in trials] for name in names}
    return ", ".join(
        f"{name}={' / '.join(each) if len(set(each)) > 1 else each[0]}"
        for name, each in values.items()
        if any(each)
    )
