"""`sugar label`."""

import re
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from sugar_cli.cli.options import seed_option
from sugar_cli.cli.process import loading_libraries
from sugar_cli.cli.user_files import DATA, check_output, jobs_option, table_options, warn
from sugar_cli.core.errors import SugarError


@click.command(short_help="Label a table in the browser, with a model that helps.")
@click.argument("data", type=DATA)
@table_options
@click.option(
    "--answers",
    type=click.Path(dir_okay=False, path_type=Path),
    multiple=True,
    help="The CSV file that your answers are added to. Filled-in sheets may come before it, and "
    "are only read.  [default: beside DATA, as NAME.LABEL.answers.csv]",
)
@click.option(
    "--find",
    metavar="CLASS",
    help="Show the rows that are likeliest to be of this class first, and say how much of it has "
    "been found.",
)
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=0,
    help="The port on 127.0.0.1.  [default: any free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address of the page.")
@seed_option("The same seed, data and answers give the same model.")
@jobs_option
def label(
    data: Path,
    answers: tuple[Path, ...],
    find: str | None,
    port: int,
    no_browser: bool,
    jobs: int | None,
    **reading: Any,
) -> None:
    """Open a page on which you label the rows of DATA, see when to stop, and download the result.

    Each answer is saved at once, in a file that `fit` and `suggest` read with --answers. Stop with
    Ctrl-C, and carry on with the same command. DATA is read as `fit` reads it, needs no labels to
    start with, and is never changed.

    \b
    Examples:
      sugar label tickets.csv --label topic
      sugar label messages.csv --classes classes.txt
      sugar label papers.csv --label kind --find relevant
      sugar label photos
    """
    if find is not None and not find.strip():
        raise click.UsageError("--find needs the name of a class.")
    with loading_libraries():
        from sugar_cli.study.labelling.sheets.log_file import is_free_for_log
        from sugar_cli.study.web.labelling.live_study import Task
        from sugar_cli.study.web.labelling.server import serving
        from sugar_cli.study.web.labelling.session import Session

    is_named = answers and is_free_for_log(answers[-1])
    log = answers[-1] if is_named else _usual_log(data, reading["label"])
    sheets = [path for path in answers if path.resolve() != log.resolve()]
    check_output(log, data, reading["classes"], *sheets)
    if not log.exists() and log.suffix.lower() != ".csv":
        raise SugarError(f"The answers are saved as CSV, so the name {log} must end in .csv.")

    fit = ["sugar", "fit", str(data), *_words(reading | {"answers": (*sheets, log)})]
    task = Task(data, reading | {"jobs": jobs}, log, sheets, find and find.strip())
    with suppress(KeyboardInterrupt), serving(Session(task, fit, warn), port) as server:
        click.echo(
            f"Label the rows at {server.address}\n"
            f"Answers are saved in {click.format_filename(log)}. Press Ctrl-C to stop."
        )
        if not no_browser:  # some browsers do not return until they are closed
            address = server.address_for_once
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.wait()


def _usual_log(data: Path, column: str | None) -> Path:
    data = data if data.name not in ("", "..") else data.resolve()
    stem = data.name if data.is_dir() else Path(data.name.removesuffix(".gz")).stem
    parts = stem, re.sub(r"\W+", "-", column or "").strip("-").lower()[:60], "answers.csv"
    return data.with_name(".".join(filter(None, parts)))


def _words(options: dict[str, Any]) -> Iterator[str]:
    """Options as they are typed, without those that are off, unset or 0."""
    for name, given in options.items():
        for value in filter(None, given if isinstance(given, tuple) else [given]):
            yield f"--{name.replace('_', '-')}"
            if value is not True:
                yield str(value)
