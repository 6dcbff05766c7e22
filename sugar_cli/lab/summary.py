"""What `sugar run` prints on standard output: the results, or with --dry-run the plan."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from sugar_cli.lab.experiment import Experiment
from sugar_cli.lab.forecast import Forecast, cpu_seconds, duration
from sugar_cli.lab.plan.cell_run import CellRun
from sugar_cli.lab.plan.cells import show_values
from sugar_cli.lab.store.records import Record
from sugar_cli.lab.store.trials_csv import FILE_NAME
from sugar_cli.lab.tuning import find_caveat
from sugar_cli.methods.cost import slowdown


def results(experiment: Experiment) -> str:
    rows = [["dataset", "origin", "method", "seeds", "valid %", "test %", "tuning", "selected"]]
    stored = experiment.folder.tuned_settings()
    for cell_run in experiment.cell_runs:
        if cell_run.seeds:
            found = _reported(experiment, cell_run)
            good = [record for record in found if record.status == "ok"]
            errors = [_mean([r.valid_error for r in good]), _mean([r.test_error for r in good])]
            if not good:
                errors = ["", found[0].status if found else "no result"]
            seeds = f"{len(good)}" + (
                f" of {len(cell_run.seeds)}" if len(good) < len(cell_run.seeds) else ""
            )
            chosen = dict(sorted((cell_run.selection or {}).items()))
            if not cell_run.cell.searches:
                chosen = {n: v for n, v in chosen.items() if n not in cell_run.cell.overrides}
            caveat = find_caveat(cell_run.cell, stored, experiment.run.label)
            tuning = "" if not caveat else "borrowed" if caveat.borrowed_from else "untuned"
            rows.append(
                [*_identifying_columns(cell_run), seeds, *errors, tuning, show_values(chosen)]
            )
    records = _records(experiment)
    statuses = Counter(record.status for record in records)
    computed = sum(record.trial_id in experiment.folder.trial_log.computed for record in records)
    counts = ", ".join(f"{statuses[status]} {status}" for status in ("ok", "diverged", "failed"))
    last = (
        f"{_trials(len(records))} ({computed} computed, {len(records) - computed} reused): "
        f"{counts}. Rows are in {experiment.path / FILE_NAME}."
    )
    if shipped := sum(record.is_from_reference for record in records):
        last += f"\nOf the reused trials, {shipped} came from the results shipped with sugar."
    return "\n".join([_heading(experiment), *_aligned(rows), last])


def unfinished(experiment: Experiment) -> list[str]:
    """What was asked for and not done. A diverged candidate that lost its search does not count."""
    found = [f"{name} was skipped" for name in experiment.missing]
    if failed := [record for record in _records(experiment) if record.status == "failed"]:
        found.append(
            f"{_trials(len(failed))} failed, and will be tried again next time "
            f"(the first: {failed[0].cause.rstrip('.')})"
        )
    for cell_run in experiment.cell_runs:
        diverged = [r for r in _reported(experiment, cell_run) if r.status == "diverged"]
        if diverged:
            found.append(f"{cell_run.cell} diverged ({diverged[0].cause.rstrip('.')})")
        elif cell_run.seeds and not cell_run.reported:
            found.append(
                f"{cell_run.cell} has no selection, as no candidate gave a validation error"
            )
    return [f"{experiment.name}: {shortfall}." for shortfall in found]


def plan(experiment: Experiment, forecasts: list[Forecast], jobs: int) -> str:
    left = sum(len(part.left) for part in forecasts)
    rows = [["dataset", "origin", "method", "done", "left", "CPU time"]]
    for part in forecasts:
        time = (
            "unknown" if part.untimed else duration(slowdown() * part.seconds) if part.left else ""
        )
        rows.append(
            [*_identifying_columns(part.cell_run), str(part.done), str(len(part.left)), time]
        )
    last = f"{_trials(sum(part.done for part in forecasts))} done, {left} left."
    if left:
        jobs = min(jobs, left)
        seconds = cpu_seconds(forecasts, jobs)
        memory = max(part.memory for part in forecasts) / 1e9
        untimed = sum(part.untimed for part in forecasts)
        if untimed < left:
            last += f" About {duration(seconds)} of CPU time: {duration(seconds / jobs)} with"
            last += f" --jobs {jobs}."
        last += f" Memory: about {memory:.1f} GB a job."
        if untimed:
            last += f" There is no estimate for {_trials(untimed)} of your own methods."
    return "\n".join([_heading(experiment), *_aligned(rows), last])


def _records(experiment: Experiment) -> list[Record]:
    trials = {trial.id: trial for cell_run in experiment.cell_runs for trial in cell_run.asked()}
    return [
        record for trial in trials.values() if (record := experiment.folder.trial_log.stored(trial))
    ]


def _reported(experiment: Experiment, cell_run: CellRun) -> list[Record]:
    trials = (trial for trial in cell_run.reported if trial.seed in cell_run.seeds)
    return [record for trial in trials if (record := experiment.folder.trial_log.stored(trial))]


def _heading(experiment: Experiment) -> str:
    title = " ".join(experiment.file.spec.title.split())
    reduced = ", a reduced run" if experiment.run.profile == "quick" else ""
    return f"{experiment.name} (profile {experiment.run.label}{reduced})" + (title and f": {title}")


def _identifying_columns(cell_run: CellRun) -> list[str]:
    cell = cell_run.cell
    return [
        cell.dataset,
        cell_run.data.origin,
        f"{cell.entry.label} {show_values(cell.point)}".strip(),
    ]


def _trials(count: int) -> str:
    return f"{count} trial{'s' * (count != 1)}"


def _mean(errors: list[float | None]) -> str:
    known = [error for error in errors if error is not None]
    return f"{fmean(known):.2f}" if known else ""


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Columns that hold nothing but their heading are left out."""
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    return [
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in zip(*columns, strict=True)
    ]
