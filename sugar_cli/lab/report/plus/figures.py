"""sugar-plus: error against training time, and the pairs benchmark."""

from collections import defaultdict
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from sugar_cli.lab.report.declared import cells_by
from sugar_cli.lab.report.paper import TITLES
from sugar_cli.lab.report.plus.labels import PLUS, Case, cases
from sugar_cli.lab.report.plus.pairs import MAIN, SCORES, SWEEP_AXES, UNSUPERVISED
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.style import (
    BLUE,
    ERROR_LABEL,
    FAINT,
    GREEN,
    PAGE,
    VERMILION,
    LineStyle,
    add_legend,
    add_run_caption,
    new_figure,
    plot_estimates,
    write_centred,
)

_COLUMNS = 3
_LABEL_HEIGHT = 0.072  # of a panel
_FAMILIES = {
    PLUS: LineStyle(BLUE.colour, "*"),
    "SUGAR": VERMILION,
    "EmbedNN": GREEN,
    "Other methods": LineStyle(FAINT, "o"),
}
_UNSUPERVISED_DASHES = {"raw": (1, 2), "pca": (4, 2), "ae": (6, 2, 1, 2)}


def _look(method: str) -> LineStyle:
    family = next((name for name in _FAMILIES if method.startswith(name.lower())), "Other methods")
    return _FAMILIES[family]


def time_figure(run: Run) -> Figure | None:
    found = cases(run)
    if not found:
        return None
    rows = -(-len(found) // _COLUMNS)
    figure = new_figure(PAGE + 1.2, 0.9 + 2.3 * rows)
    for place, case in enumerate(found):
        axes = figure.add_subplot(rows, _COLUMNS, place + 1)
        axes.set_title(case.name(run), loc="left")
        _time_panel(axes, case)
        axes.set_ylabel("" if place % _COLUMNS else ERROR_LABEL)
        axes.set_xlabel("CPU seconds" if place >= len(found) - _COLUMNS else "")
    keys = [
        Line2D([], [], label=name, **look.ours(linestyle="", markersize=9 if name == PLUS else 4.5))
        for name, look in _FAMILIES.items()
    ]
    add_legend(figure, keys, columns=len(keys))
    add_run_caption(
        figure,
        run,
        [cell for case in found for cell in (case.cell, *case.rivals.values())],
        "sugar-plus is shown with its tuned settings.",
        "All runs are ours. Time is that of one trial on one core, with its graph, pre-training "
        "and scoring but not its search, on the processor that its record names. The time axis "
        "is logarithmic. A method run at several depths is shown at its best on validation.",
        origins=False,
    )
    return figure


def _time_panel(axes: Axes, case: Case) -> None:
    cells = case.rivals | ({PLUS: case.cell} if case.cell.trials else {})
    points = sorted((c.error, max(c.mean("seconds") or 0, 0.01), m) for m, c in cells.items())
    if not points:
        axes.set(xticks=[], yticks=[])
        return write_centred(axes, case.cell.status)
    low, high = points[0][0], points[-1][0]
    span = max(high - low, 0.1 * high, 0.1)
    bottom, top = max(0, low - 0.1 * span), high + 0.1 * span
    quickest, slowest = (extreme(point[1] for point in points) for extreme in (min, max))
    axes.set(xscale="log", xlim=(quickest / 3.2, slowest * 3.2), ylim=(bottom, top))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if slowest < 30 * quickest else (1,)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(False)
    heights = _spread([(error - bottom) / (top - bottom) for error, *_ in points])
    for (error, seconds, method), height in zip(points, heights, strict=True):
        look = _look(method)
        axes.plot(seconds, error, **look.ours(markersize=10 if method == PLUS else 4))
        # In a column at the side: a dozen names would not fit among their points.
        axes.annotate(
            TITLES.get(method, method),
            (seconds, error),
            (1.04, height),
            textcoords="axes fraction",
            va="center",
            size=6.5,
            color=look.colour,
            arrowprops={"arrowstyle": "-", "color": "#d0d0d0", "lw": 0.5, "relpos": (0, 0.5)},
            zorder=1,
        )


def _spread(heights: list[float]) -> list[float]:
    """Rising `heights`, moved a label's height apart and kept under the top of the panel."""
    spread = list(heights)
    for i in range(1, len(spread)):
        spread[i] = max(spread[i], spread[i - 1] + _LABEL_HEIGHT)
    return [
        min(height, 1 - _LABEL_HEIGHT * (len(spread) - 1 - i)) for i, height in enumerate(spread)
    ]


def pairs_figure(run: Run) -> Figure:
    cells = cells_by(run.where(lambda trial: trial.variant == MAIN), SWEEP_AXES)
    curves: dict[tuple[str, float], dict[float, ResultCell]] = defaultdict(dict)
    for (name, _, share, pairs), cell in cells.items():
        curves[str(name), float(share or 0)][float(pairs or 0)] = cell
    figure = new_figure(PAGE, 3.9)
    keys: dict[str, Line2D] = {}
    look: dict[str, Any]
    for axes, score in zip(figure.subplots(1, 2), SCORES, strict=True):
        for (method, wrong), curve in curves.items():
            points = [(pairs, mean) for pairs, cell in curve.items() if (mean := score.mean(cell))]
            if method in UNSUPERVISED:
                look = {
                    "color": FAINT,
                    "linewidth": 1,
                    "linestyle": (0, _UNSUPERVISED_DASHES[method]),
                }
                for _, mean in points[:1]:
                    axes.axhline(mean.value, **look)
            else:
                faded = {"alpha": 0.45, "linewidth": 1} if wrong else {}
                look = _look(method).ours(**faded, markersize=8 if method == PLUS else 4.5)
                plot_estimates(axes, sorted(points, key=lambda point: point[0]), **look)
            name = TITLES.get(method, method) + (f", {wrong:.0%} wrong" if wrong else "")
            keys[name] = Line2D([], [], label=name, **look)
        counts = sorted({pairs for curve in curves.values() for pairs in curve if pairs})
        axes.set(xscale="log", xticks=counts, xlabel="Pairs given", ylabel=score.heading)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.xaxis.set_minor_locator(NullLocator())
    add_legend(figure, list(keys.values()), columns=4)
    notes = "No labels in training. Bars are 95% intervals over seeds. Grey methods use no pairs."
    add_run_caption(figure, run, list(cells.values()), notes)
    return figure
