"""The generated blocks on the table benchmark."""

from functools import cache
from pathlib import Path

from sugar_cli.lab.data.uci import TABLES
from sugar_cli.lab.report.benchmark.headline import mean_difference_entry, mean_text
from sugar_cli.lab.report.benchmark.scores import (
    BLEND,
    ERROR,
    EXPERIMENT,
    focus_methods,
    groups_by_part,
    with_extra_peers,
)
from sugar_cli.lab.report.benchmark.tables import benchmark_tables
from sugar_cli.lab.report.formats import markdown_body, markdown_text
from sugar_cli.lab.report.reference import reference_run
from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.tables import ResultTable, TableEntry, TableSet
from tools.docs.markers import Blocks

GAIN_FIGURE = Path("docs/tables-gain.png")
_NOT_RUN = "This has not been run."


@cache
def benchmark_run() -> Run | None:
    run = reference_run(EXPERIMENT)
    return run and with_extra_peers(run)


@cache
def _made() -> TableSet:
    run = benchmark_run()
    return benchmark_tables(run) if run else TableSet([], [])


def _confirm() -> str:
    """The main results on the confirm tables, and then the others, each folded."""

    def on_confirm(tables: list[ResultTable]) -> list[tuple[str, str]]:
        kept = (table for table in tables if "the confirm tables" in table.title)
        return [(markdown_text(table.title), markdown_body(table)) for table in kept]

    made = _made()
    shown = [f"**{title}**\n\n{body}" for title, body in on_confirm(made.tables[: made.leading])]
    shown += [
        f"<details><summary>{title}</summary>\n\n{body}\n</details>\n"
        for title, body in on_confirm(made.tables[made.leading :])
    ]
    return "\n".join(shown) or _NOT_RUN


def _headline() -> str:
    """The default's error on the confirm tables, beside that of the best peer."""
    run = benchmark_run()
    if not run or BLEND not in focus_methods(run):
        return _NOT_RUN
    rows = []
    for group in groups_by_part(run)["confirm"]:
        peer = group.best_peer(BLEND) or ""
        rows.append(
            [
                TableEntry(f"{group.labels:,}"),
                TableEntry(mean_text(group, BLEND, ERROR)),
                TableEntry(mean_text(group, peer, ERROR), f"({peer})"),
                mean_difference_entry(group.differences(BLEND, [peer])),
            ]
        )
    header = ["Labels", BLEND, "Best peer", "Difference [95% interval]"]
    return markdown_body(ResultTable("", header, rows, []))


def _figure() -> str:
    run = benchmark_run()
    if not run or not focus_methods(run):
        return _NOT_RUN
    caption = f"The gain of {focus_methods(run)[0]} over its peers on each table"
    return f"![{caption}]({GAIN_FIGURE.as_posix()})"


def _credits() -> str:
    lines = ["| Table | Part | Rows | Columns | Classes | Creators |", "|---|---|--:|--:|--:|---|"]
    lines += [
        f"| [{t.name}]({t.page}) | {t.part} | {t.rows:,} | {t.columns} | {t.class_count} "
        f"| {markdown_text(t.creators)} |"
        for t in TABLES.values()
    ]
    return "\n".join(lines)


BENCHMARK_BLOCKS: Blocks = {
    "tables-confirm": _confirm,
    "tables-headline": _headline,
    "tables-gain": _figure,
    "tables-credits": _credits,
}
