"""`make pack`: move each experiment's loose records into its archive."""

import shutil
from pathlib import Path

import click

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.folder import locked
from sugar_cli.lab.report.results.trials import read_trials
from sugar_cli.lab.store import records
from sugar_cli.lab.store.archive import write_archive
from sugar_cli.lab.store.trials_csv import FILE_NAME as TRIALS_FILE


def pack(folder: Path) -> str:
    """Keep the records that trials.csv lists. A search's losing candidates keep only scores."""
    rows = [row for row in read_trials(folder / TRIALS_FILE) if row.status != "skipped"]
    selected = {row.trial_id for row in rows if row.selected}
    kept = {}
    for trial_id in {row.trial_id for row in rows}:
        if not (record := records.find_record(folder, trial_id)):
            raise SugarError(f"{folder} lists the trial {trial_id}, but has no record of it.")
        kept[trial_id] = record if trial_id in selected else record.without_arrays()
    dropped = records.trial_ids(folder) - kept.keys()
    write_archive(folder, (record.model_dump(by_alias=True) for record in kept.values()))
    if (folder / records.FOLDER).exists():
        shutil.rmtree(folder / records.FOLDER)
    return f"{folder.name}: {len(kept)} records kept, {len(dropped)} dropped"


@click.command()
@click.argument("names", nargs=-1)
@click.option("--results", type=Path, default="results/reference", show_default=True)
def main(names: tuple[str, ...], results: Path) -> None:
    """Pack the experiments NAMES, or all of them."""
    try:
        for name in names or sorted(path.parent.name for path in results.glob(f"*/{TRIALS_FILE}")):
            with locked(results / name):
                click.echo(pack(results / name))
    except (SugarError, OSError) as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
