"""Each table's gain: the error of a peer minus that of the method that the report is about."""

from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sugar_cli.lab.report.benchmark.headline import count_heading, run_note
from sugar_cli.lab.report.benchmark.scores import (
    FOREST,
    LOGISTIC,
    Group,
    focus_methods,
    groups_by_part,
)
from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.style import (
    BLUE,
    GREEN,
    INK,
    PAGE,
    VERMILION,
    add_caption,
    add_legend,
    new_figure,
)

_BAR: dict[str, Any] = {"color": BLUE.colour, "alpha": 0.55}
_MARKS = {
    peer: look.ours(linestyle="", markersize=3.5, markerfacecolor="none", markeredgewidth=0.9)
    for peer, look in ((LOGISTIC, VERMILION), (FOREST, GREEN))
}
_ROW_INCHES = 0.17


def gain_figure(run: Run) -> Figure | None:
    """A row of panels for each part, and a column for each label count."""
    focus = next(iter(focus_methods(run)), "")
    parts = {
        part: drawn
        for part, groups in groups_by_part(run).items()
        if (drawn := [group for group in groups if focus in group.trials])
    }
    if not parts:
        return None
    counts = sorted({group.labels for groups in parts.values() for group in groups})
    orders = [_by_gain(groups, focus) for groups in parts.values()]
    heights = [len(order) + 1 for order in orders]
    figure = new_figure(PAGE + 1.2, 1.1 + 0.6 * len(parts) + _ROW_INCHES * sum(heights))
    grid = figure.subplots(
        len(parts), len(counts), sharex=True, sharey="row", squeeze=False, height_ratios=heights
    )
    for row, (part, groups), order in zip(grid, parts.items(), orders, strict=True):
        row[0].set_yticks(range(len(order)), order)
        row[0].set_ylim(len(order) - 0.4, -0.6)
        row[0].set_ylabel(f"{part} tables", weight="bold")
        for group in groups:
            _panel(row[counts.index(group.labels)], group, focus, order)
    for axes in grid[-1]:
        axes.set_xlabel("Gain (points of error)")
    figure.align_ylabels()
    keys = [Line2D([], [], label=f"Gain of {focus} over the best single peer", linewidth=6, **_BAR)]
    keys += [Line2D([], [], label=f"over {peer}", **mark) for peer, mark in _MARKS.items()]
    add_legend(figure, keys, columns=len(keys))
    add_caption(
        figure,
        run_note(run, [group for groups in parts.values() for group in groups]),
        f"A gain is a peer's mean test error minus that of {focus}, on the same rows: to the "
        f"right of zero, {focus} is better. The best single peer has the least mean error over a "
        "panel's tables, and is named above it. A table with too few rows for a label count has "
        "no marks there.",
        bold=run.profile != "paper",
    )
    return figure


def _gains(group: Group, focus: str, peer: str | None) -> dict[str, float]:
    differences = group.differences(focus, [peer]) if peer else {}
    return {table: -gap for table, gap in differences.items()}


def _by_gain(groups: list[Group], focus: str) -> list[str]:
    """The tables, from the largest mean gain over the best peer to the smallest."""
    gains = [_gains(group, focus, group.best_peer(focus)) for group in groups]
    tables = sorted({table for group in groups for table in group.tables})
    return sorted(tables, key=lambda table: -fmean([g[table] for g in gains if table in g] or [0]))


def _panel(axes: Axes, group: Group, focus: str, order: list[str]) -> None:
    best = group.best_peer(focus)
    axes.set_title(count_heading(group) + (f"\npeer: {best}" if best else ""), loc="left")
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.grid(axis="x")
    axes.tick_params(axis="x", labelbottom=True)
    axes.tick_params(axis="y", length=0)
    gains = _gains(group, focus, best)
    axes.barh(list(map(order.index, gains)), list(gains.values()), height=0.7, **_BAR)
    for peer, mark in _MARKS.items():
        gains = _gains(group, focus, peer)
        axes.plot(list(gains.values()), list(map(order.index, gains)), **mark)
