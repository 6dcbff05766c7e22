"""The `sugar` command."""

from typing import Any

import click

from sugar_cli import __version__
from sugar_cli.cli.cache import cache
from sugar_cli.cli.encode import encode
from sugar_cli.cli.export_splits import export_splits
from sugar_cli.cli.fetch_data import fetch_data
from sugar_cli.cli.fit import fit
from sugar_cli.cli.label import label
from sugar_cli.cli.memory import within_memory_limit
from sugar_cli.cli.options import refuse_repeats
from sugar_cli.cli.plot import plot
from sugar_cli.cli.predict import predict
from sugar_cli.cli.process import errors_as_messages, prepare_streams, signals_as_exits
from sugar_cli.cli.run import run
from sugar_cli.cli.suggest import suggest

_OWN_TABLE_COMMANDS = ("label", "fit", "predict", "encode", "suggest")


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        prepare_streams()
        return super().main(*args, **kwargs)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with errors_as_messages():  # --help and --version are printed here
            return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeats(command, words)
        return name, command, words

    def invoke(self, ctx: click.Context) -> Any:
        with signals_as_exits(), errors_as_messages(), within_memory_limit():
            return super().invoke(ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        own_table = [name for name in _OWN_TABLE_COMMANDS if name in self.commands]
        papers = [name for name in self.commands if name not in own_table]
        sections = {"Reproduce the papers": papers, "Train on your own table": own_table}
        width = max(map(len, self.commands))
        for title, names in sections.items():
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str())
                        for name in names
                    ]
                )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sugar")
def main() -> None:
    """Semi-supervised learning on a CPU. sugar does two jobs.

    It reproduces two papers: "Supervised Deep Learning with Auxiliary Networks" (SUGAR, KDD 2014)
    and "Deep Learning via Semi-Supervised Embedding" (ICML 2008).

    \b
      sugar fetch-data --allow-substitutes
      sugar run table3 --profile quick
      sugar plot

    It also trains a classifier on your own table, in which only some of the rows need a label.

    \b
      sugar label table.csv --label kind
      sugar fit table.csv --label kind -o model.sugar
      sugar predict model.sugar new.csv

    For the options of a command, run `sugar COMMAND --help`.
    """


main.add_command(fetch_data)
main.add_command(run)
main.add_command(plot)
main.add_command(cache)
main.add_command(export_splits)
main.add_command(label)
main.add_command(fit)
main.add_command(predict)
main.add_command(encode)
main.add_command(suggest)
