"""The generated blocks on choosing rows to label."""

from functools import cache
from pathlib import Path

from sugar_cli.lab.report.benchmark.headline import mean_text
from sugar_cli.lab.report.benchmark.scores import ERROR
from sugar_cli.lab.report.formats import markdown_body, markdown_text
from sugar_cli.lab.report.reference import reference_run
from sugar_cli.lab.report.suggest.curves import (
    EXPERIMENT,
    MORE_RANDOM,
    RANDOM,
    SUGGEST,
    Curves,
    learning_curves,
)
from sugar_cli.lab.report.suggest.tables import suggest_tables
from tools.docs.markers import Blocks

CURVES_FIGURE = Path("docs/suggest-curves.png")


@cache
def _curves() -> list[Curves]:
    run = reference_run(EXPERIMENT)
    return learning_curves(run) if run else []


def _confirm() -> str:
    """The main result on the confirm tables, and then the others, each folded."""
    tables = [table for table in suggest_tables(_curves()).tables if "confirm" in table.title]
    folded = (
        f"<details><summary>{markdown_text(table.title)}</summary>\n\n"
        f"{markdown_body(table)}\n</details>\n"
        for table in tables[1:]
    )
    return "\n".join([markdown_body(tables[0]), *folded]) if tables else "This has not been run."


def _headline() -> str:
    [curves] = (curves for curves in _curves() if curves.name == "confirm")
    last = curves.suggested[-1]
    own, random, more = (mean_text(last, name, ERROR) for name in (SUGGEST, RANDOM, MORE_RANDOM))
    return (
        f"Over {len(last.places) // len(last.tables)} seeds, {last.labels} "
        f"suggested labels give a mean error of {own}%. As many random labels give {random}%, and "
        f"{curves.most_random} give {more}%."
    )


SUGGEST_BLOCKS: Blocks = {
    "suggest-headline": _headline,
    "suggest-confirm": _confirm,
}
