"""`sugar fetch-data`."""

from functools import partial
from pathlib import Path

import click

from sugar_cli.cli.options import data_dir_option
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion

SOME_SKIPPED = 3  # an exit status of its own, so that a script can go on with the other sets


@click.command("fetch-data", short_help="Download the data sets of the experiments.")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@data_dir_option
@click.option(
    "--mirror",
    metavar="URL_OR_DIR",
    envvar="SUGAR_MIRROR",
    show_envvar=True,
    help="Take the files from here, and try no other address.",
)
@click.option(
    "--allow-substitutes",
    is_flag=True,
    help="If a set cannot be downloaded, build a substitute from its recipe.",
)
def fetch_data(
    names: tuple[str, ...], data_dir: Path, mirror: str | None, allow_substitutes: bool
) -> None:
    """Download the papers' data sets, verify them, and convert them for `sugar run`.

    With no NAME, it fetches mnist, the eight sets of SUGAR's Table 2, g50c, text and uspst, which
    is about 607 MB to download. --allow-substitutes adds mnist-turning, which is always generated.

    The benchmarks' sets are fetched only by name. The NAME `tables` stands for all thirty UCI
    tables (17 MB), and `texts` for all fifteen sets of texts (22 MB).

    Sets that are ready are not fetched again, and files that you put in the data folder yourself
    are used. A substitute is replaced as soon as its original can be downloaded.

    Exits with 0 if every set is ready, 3 if some had to be skipped, and 1 if none is ready.

    \b
    Examples:
      sugar fetch-data --allow-substitutes
      sugar fetch-data mnist rectangles --mirror ~/downloads
      sugar fetch-data tables
    """
    from sugar_cli.lab.data.catalogue import CATALOGUE
    from sugar_cli.lab.data.fetch import Fetcher, describe_rows
    from sugar_cli.lab.data.texts import ALL_TEXTS, TEXTS
    from sugar_cli.lab.data.uci import ALL_TABLES, TABLES
    from sugar_cli.lab.data.uci_files import BENCHMARK_SETS, fetch_tables

    usual = [name for name, entry in CATALOGUE.items() if entry.parts or allow_substitutes]
    groups = {ALL_TABLES: list(TABLES), ALL_TEXTS: list(TEXTS)}
    wanted = dict.fromkeys(each for name in names or usual for each in groups.get(name, [name]))
    if unknown := [name for name in wanted if name not in CATALOGUE and name not in BENCHMARK_SETS]:
        hint = suggestion(unknown[0], [*CATALOGUE, *groups, *BENCHMARK_SETS])
        raise SugarError(f"No data set is called {unknown[0]!r}. {hint}")
    entries = [CATALOGUE[name] for name in wanted if name in CATALOGUE]
    tables = [BENCHMARK_SETS[name] for name in wanted if name in BENCHMARK_SETS]
    notify = partial(click.echo, err=True)
    fetcher = Fetcher(data_dir, mirror, allow_substitutes, notify)
    fetcher.announce(entries)
    missing = []
    for entry in entries:
        if header := fetcher.fetch(entry):
            rows = f"{describe_rows(header.rows)} rows"
            if header.splits:
                rows += ", with {} splits of {} labels".format(*header.splits)
            click.echo(f"{entry.name:<21} {header.origin:<9} {rows}")
        else:
            missing.append(entry.name)
    for table, origin in fetch_tables(tables, data_dir, mirror, notify):
        if origin:
            click.echo(f"{table.name:<21} {origin:<9} {table.part}; {table.credit}")
        else:
            missing.append(table.name)
    if len(missing) == len(wanted):
        raise SugarError(f"Could not fetch {', '.join(missing)}.")
    if missing:
        click.echo(f"Skipped {len(missing)} of {len(wanted)}: {', '.join(missing)}.", err=True)
        raise click.exceptions.Exit(SOME_SKIPPED)
