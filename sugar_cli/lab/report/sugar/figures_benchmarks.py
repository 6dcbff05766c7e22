"""Figures 8 and 9: deep stacks on the eight benchmark sets, one panel a set."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from sugar_cli.core.errors import DataMissingError
from sugar_cli.lab.report.paper import DATASETS, FIG9_METHODS, TITLES, published, published_error
from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.style import (
    BARS_NOTE,
    BLUE,
    CREDIT,
    ERROR_LABEL,
    FAINT,
    INK,
    PAGE,
    VERMILION,
    LineStyle,
    add_legend,
    add_run_caption,
    legend_pair,
    new_figure,
    plot_errors,
)
from sugar_cli.lab.report.sugar.claims_benchmarks import EARLY_EPOCHS, valid_curves
from sugar_cli.lab.report.sugar.table3 import benchmark_cell

_COLUMNS = 4
_STACKS = (("SUGAR", FIG9_METHODS[:-1], BLUE), ("SAA-3", FIG9_METHODS[-1:], VERMILION))


def figure_8(run: Run) -> Figure:
    cells = [benchmark_cell(run, dataset, "sugar-3") for dataset in DATASETS]
    curves = [valid_curves(run, cell) for cell in cells]
    if not any(curves):
        raise DataMissingError(f"{run.folder} has no record of a SUGAR-3 validation curve.")
    figure, panels = _panels(run, "Validation error (%)")
    ours, theirs = BLUE.ours(marker=".", markersize=2, linewidth=1), LineStyle(INK, "").published()
    for axes, dataset, cell, of_set in zip(panels, DATASETS, cells, curves, strict=True):
        x, y = (published("fig8", column, dataset=dataset) for column in ("epoch", "valid_error"))
        axes.plot(x, y, **theirs)
        for curve in of_set:
            axes.plot(range(1, len(curve) + 1), curve, **ours)
        axes.axvline(EARLY_EPOCHS, color=FAINT, linewidth=0.6, linestyle=":")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        if not of_set:
            _explain_gap(axes, "no record" if cell.trials else cell.status)
    for axes in panels[_COLUMNS:]:
        axes.set_xlabel("Fine-tuning epoch")
    handles = [
        Line2D([], [], label="SUGAR-3, ours (a line a seed)", **ours),
        Line2D([], [], label="SUGAR-3, published", **theirs),
    ]
    add_legend(figure, handles, columns=2)
    marked = f"The dotted line marks epoch {EARLY_EPOCHS}."
    add_run_caption(figure, run, [], marked, _origins_note(run), CREDIT)
    return figure


def figure_9(run: Run) -> Figure:
    figure, panels = _panels(run, ERROR_LABEL)
    handles, cells = [], []
    for name, methods, look in _STACKS:
        x = [FIG9_METHODS.index(method) for method in methods]
        drawn = []
        for axes, dataset in zip(panels, DATASETS, strict=True):
            ours = [benchmark_cell(run, dataset, method) for method in methods]
            axes.plot(
                x, [published_error(dataset, method) for method in methods], **look.published()
            )
            plot_errors(axes, zip(x, ours, strict=True), **look.ours())
            drawn += ours
        handles += legend_pair(name, look, drawn)
        cells += drawn
    names = [TITLES[method] for method in FIG9_METHODS]
    for axes, dataset in zip(panels, DATASETS, strict=True):
        axes.set_xlim(-0.4, len(names) - 0.6)
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
        axes.tick_params(labelbottom=axes in panels[_COLUMNS:])
        if not axes.containers:
            _explain_gap(axes, benchmark_cell(run, dataset, "sugar-3").status)
    add_legend(figure, handles, columns=4)
    add_run_caption(figure, run, cells, BARS_NOTE, _origins_note(run), CREDIT, origins=False)
    return figure


def _panels(run: Run, y_label: str) -> tuple[Figure, list[Axes]]:
    figure = new_figure(PAGE, 4.7)
    panels = list(figure.subplots(2, _COLUMNS).flat)
    for axes, dataset in zip(panels, DATASETS, strict=True):
        axes.set_title(run.with_origin(dataset).replace(" ", "\n"))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    for axes in panels[::_COLUMNS]:
        axes.set_ylabel(y_label)
    return figure, panels


def _explain_gap(axes: Axes, cause: str) -> None:
    axes.set_title(f"{axes.get_title()}\nours: {cause}", color=FAINT)


def _origins_note(run: Run) -> str:
    stand_ins = "stand-in" in run.origins.values()
    return "A stand-in is a look-alike, not comparable with the paper's data." if stand_ins else ""
