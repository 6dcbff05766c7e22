"""The learning curves: test error against the number of labels, for each way to choose them."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sugar_cli.lab.report.benchmark.scores import BLEND
from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.style import (
    BLUE,
    COLUMN,
    ERROR_LABEL,
    GREEN,
    PAGE,
    PURPLE,
    VERMILION,
    add_caption,
    add_legend,
    new_figure,
)
from sugar_cli.lab.report.suggest.curves import (
    MORE_RANDOM,
    STRATEGIES,
    SUGGEST,
    Curves,
    learning_curves,
    notes_on,
)

_LOOKS = {
    name: look.ours() if name == SUGGEST else look.ours(linewidth=1, markersize=3.5, zorder=2)
    for name, look in zip(STRATEGIES, (BLUE, VERMILION, GREEN, PURPLE), strict=True)
}
_LEVEL: dict[str, Any] = {"color": VERMILION.colour, "linewidth": 0.8, "linestyle": ":"}


def curves_figure(run: Run) -> Figure | None:
    if not (found := learning_curves(run)):
        return None
    figure = new_figure(PAGE + 1.2 if len(found) > 1 else COLUMN, 3.5)
    [panels] = figure.subplots(1, len(found), squeeze=False)
    for axes, curves in zip(panels, found, strict=True):
        _panel(axes, curves)
    panels[0].set_ylabel(ERROR_LABEL)
    drawn = {entry for curves in found for group in curves.groups for entry in group.trials}
    keys = [Line2D([], [], label=name, **look) for name, look in _LOOKS.items() if name in drawn]
    add_legend(figure, keys, columns=len(keys))
    add_caption(
        figure,
        f"The mean error of {BLEND}, by the rule that chose its labels.",
        "A dotted line is the error with the most random labels." if MORE_RANDOM in drawn else "",
        *notes_on(found),
        bold=run.profile != "paper",
    )
    return figure


def _panel(axes: Axes, curves: Curves) -> None:
    first = curves.groups[0]
    title = f"{len(first.tables)} {curves.name} tables" if curves.is_part else curves.name
    if curves.is_part and len(first.tables) == 1:
        title = title.removesuffix("s")
    axes.set_title(title + (", reduced" if curves.size_note else ""), loc="left")
    axes.set_xlabel("Labels")
    axes.set_xticks([group.labels for group in curves.groups])
    for name, look in _LOOKS.items():
        groups = [group for group in curves.groups if name in group.trials]
        axes.plot([group.labels for group in groups], [g.mean(name) or 0 for g in groups], **look)
    if (level := first.mean(MORE_RANDOM)) is not None:
        axes.axhline(level, **_LEVEL)
