"""The `sugar` command."""

from typing import Any

import click

from sugar_cli import __version__
from sugar_cli.cli.cache import cache
from sugar_cli.cli.encode import encode
from sugar_cli.cli.export_splits import export_splits
from sugar_cli.cli.fetch_data import fetch_data
from sugar_cli.cli.fit import fit
from sugar_cli.cli.plot import plot
from sugar_cli.cli.predict import predict
from sugar_cli.cli.run import run
from sugar_cli.core.errors import SugarError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SugarError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has left
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sugar")
def main() -> None:
    """Reproduce "Supervised Deep Learning with Auxiliary Networks" (SUGAR, KDD 2014).

    \b
    Example:
      sugar fetch-data --allow-substitutes
      sugar run table3 --profile quick
      sugar plot
    """


main.add_command(fetch_data)
main.add_command(plot)
main.add_command(run)
main.add_command(cache)
main.add_command(export_splits)
main.add_command(fit)
main.add_command(predict)
main.add_command(encode)
