"""Compare the estimate of `--dry-run` with the CPU time that the runs in RESULTS took.

It trains nothing. The estimate is for this machine, so the runs should be from it too.
"""

from pathlib import Path

import click

from sugar_cli.experiment.forecast import HANDOVER_SECONDS, stage_cost
from sugar_cli.experiment.plan.cell_run import advance_from_start
from sugar_cli.experiment.plan.trials import Trial
from sugar_cli.experiment.runner import load_experiments
from sugar_cli.methods.cost import slowdown
from sugar_cli.methods.registry import PRESETS
from sugar_cli.store.records import Record
from sugar_cli.store.stages import StageCache


def stored_trials(name: str, profile: str, results: Path) -> list[tuple[Trial, Record]]:
    """Less those copied from the reference, and those of own methods, which state no cost."""
    [experiment] = load_experiments([name], profile, [], [], Path("no-data"), results)
    folder = experiment.folder
    cell_runs = folder.cell_runs(experiment.cells, experiment.asked, folder.ledger.stored)
    advance_from_start(cell_runs)
    trials = (
        trial for run in cell_runs if run.cell.entry.method in PRESETS for trial in run.asked()
    )
    return [
        (trial, record)
        for trial in trials
        if (record := folder.ledger.stored(trial)) and not record.is_from_reference
    ]


def seconds(trials: list[tuple[Trial, Record]], cache: StageCache) -> tuple[float, float]:
    """The estimated and the measured time, with each shared stage counted once."""
    stages: dict[str, tuple[float, float]] = {}
    for trial, record in trials:
        keys, before = [*trial.cache_keys[:-1], trial.id], 0.0
        for place, key in enumerate(keys):
            # A stored time includes the stages before it.
            if not (stored := record if key == trial.id else cache.get(key)):
                raise click.ClickException(f"A stage of the trial {trial.id} is not in the cache.")
            estimate = stage_cost(trial, place).seconds + HANDOVER_SECONDS
            stages[key], before = (slowdown() * estimate, stored.seconds - before), stored.seconds
    estimated, measured = map(sum, zip(*stages.values(), strict=True))
    return estimated, measured


@click.command(help=__doc__)
@click.argument("results", default="results", type=click.Path(True, path_type=Path))
@click.option("--profile", default="quick", show_default=True)
def main(results: Path, profile: str) -> None:
    click.echo("experiment,estimated_seconds,measured_seconds,ratio")
    for name in sorted(path.parent.name for path in results.glob("*/records")):
        if trials := stored_trials(name, profile, results):
            estimated, measured = seconds(trials, StageCache(results, click.echo))
            click.echo(f"{name},{estimated:.1f},{measured:.1f},{estimated / measured:.2f}")


if __name__ == "__main__":
    main()
