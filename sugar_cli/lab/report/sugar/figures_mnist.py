"""Figures 5a, 5b, 5c and 7: one hidden layer on MNIST."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import StrMethodFormatter

from sugar_cli.lab.report.paper import TITLES, published
from sugar_cli.lab.report.results.intervals import difference
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.style import (
    BARS_NOTE,
    BLUE,
    COLUMN,
    CREDIT,
    ERROR_LABEL,
    GREEN,
    INK,
    PAGE,
    VERMILION,
    LineStyle,
    add_legend,
    add_run_caption,
    legend_pair,
    new_figure,
    plot_errors,
    plot_estimates,
)
from sugar_cli.lab.report.sugar.claims_mnist import (
    NO_AUXILIARY,
    NO_DECAY,
    by_sparsity,
    mnist_cell,
    mnist_sweep,
)
from sugar_cli.lab.report.sugar.steps import READINGS

_HEIGHT = 3.9
_ALPHA = "Guiding coefficient α"
_ALL_SPARSITIES = (0, 100)


def figure_5a(run: Run) -> Figure:
    figure = new_figure(PAGE, _HEIGHT)
    errors, changes = figure.subplots(1, 2, sharex=True)
    sweep, rival = mnist_sweep(run, "sugar", "alpha"), mnist_cell(run, "ae")
    handles = _curve(errors, "fig5a", "sugar", "alpha", list(sweep.items()), BLUE)
    cells = list(sweep.values())
    for method, look, span in (("ae", VERMILION, (0.05, 0.95)), ("nnet", GREEN, (0.02, 0.98))):
        cells.append(mnist_cell(run, method))
        handles += _level(errors, "fig5a", method, cells[-1], look, span)
    alphas, theirs = (published("fig5a", c, method="sugar") for c in ("alpha", "test_error"))
    (level,) = published("fig5a", method="ae")
    changes.plot(alphas, [error - level for error in theirs], **BLUE.published())
    paired = {x: difference(run, [(cell, rival)]) for x, cell in sweep.items()}
    plot_estimates(changes, [(x, gap) for x, gap in paired.items() if gap], **BLUE.ours())
    changes.axhline(0, color=INK, linewidth=0.7, linestyle=":")
    errors.set(xlabel=_ALPHA, ylabel=ERROR_LABEL, xticks=alphas)
    changes.set(xlabel=_ALPHA, ylabel="SUGAR minus the autoencoder (points)")
    add_legend(figure, handles, columns=3)
    remark = "On the right they are paired. Horizontal lines do not depend on α."
    add_run_caption(figure, run, cells, BARS_NOTE, remark, CREDIT)
    return figure


def figure_5b(run: Run) -> Figure:
    """A panel for each reading of the paper that has been run, and one for our own tuning."""
    titles: dict[str | None, str] = {v: t for v, t in READINGS.items() if run.cell(variant=v).rows}
    titles[None] = "With our tuning"
    figure = new_figure(PAGE if len(titles) > 1 else COLUMN, _HEIGHT)
    panels = figure.subplots(1, len(titles), sharex=True, sharey=True, squeeze=False)[0]
    cells: list[ResultCell] = []
    handles: dict[str, list[Line2D]] = {}
    for axes, (variant, title) in zip(panels, titles.items(), strict=True):
        for method, look in (("sugar", BLUE), ("ae", VERMILION)):
            sweep = mnist_sweep(run, method, "labels", variant)
            pair = _curve(axes, "fig5b", method, "labels", list(sweep.items()), look)
            handles.setdefault(method, pair)
            cells += sweep.values()
            columns = ("labels", "test_error", "ci95")
            x, y, margin = (np.array(published("fig5b", c, method=method)) for c in columns)
            axes.fill_between(x, y - margin, y + margin, color=look.colour, alpha=0.1, linewidth=0)
        _count_axis(axes, "Labelled examples")
        axes.set(title=title, xticks=[1000, 4000, 7000, 10000])
        axes.label_outer()
    add_legend(figure, [*handles["sugar"], *handles["ae"]], columns=2)
    add_run_caption(figure, run, cells, BARS_NOTE, "Bands are the paper's intervals.", CREDIT)
    return figure


def figure_5c(run: Run) -> Figure:
    figure = new_figure(COLUMN, _HEIGHT)
    axes = figure.subplots()
    reference = mnist_cell(run, "ae")
    handles = _curve(axes, "fig5c", "sugar", "sparsity", by_sparsity(run), BLUE)
    handles += _level(axes, "fig5c", "ae", reference, VERMILION, _ALL_SPARSITIES)
    cells = [*mnist_sweep(run, "sugar", "l1").values(), reference]
    if (bare := mnist_cell(run, "ae", NO_DECAY)).trials:
        plot_errors(axes, [(x, bare) for x in _ALL_SPARSITIES], **GREEN.ours(linewidth=1.1))
        handles.append(Line2D([], [], label="Autoencoder with no decay, ours", **GREEN.ours()))
        cells.append(bare)
    axes.set(xlabel="Sparsity of W (% of weights)", ylabel=ERROR_LABEL, xticks=range(0, 101, 20))
    add_legend(figure, handles, columns=2)
    remark = "The autoencoders have no L1 penalty, and are drawn as horizontal lines."
    add_run_caption(figure, run, cells, BARS_NOTE, remark, CREDIT)
    return figure


def figure_7(run: Run) -> Figure:
    figure = new_figure(PAGE, 3.6)
    cells: list[ResultCell] = []
    for axes, plain in zip(figure.subplots(1, 2, sharey=True), ("dae", "cae"), strict=True):
        handles = []
        for method, look in ((f"sugar-{plain}", BLUE), (plain, VERMILION)):
            sweep = mnist_sweep(run, method, "train_rows")
            handles += _curve(axes, "fig7", method, "samples", list(sweep.items()), look)
            cells += sweep.values()
        control = mnist_sweep(run, f"sugar-{plain}", "train_rows", NO_AUXILIARY)
        if any(cell.trials for cell in control.values()):
            # Set a little to the right, or it would hide the curve that it is compared with.
            plot_errors(axes, [(x + 150, cell) for x, cell in control.items()], **GREEN.ours())
            handles.insert(1, Line2D([], [], label="No auxiliary network, ours", **GREEN.ours()))
        cells += control.values()
        _count_axis(axes, "Training examples")
        axes.set_title("(a) Denoising" if plain == "dae" else "(b) Contractive", loc="left")
        axes.legend(handles=handles, loc="best")
        axes.label_outer()
    control_note = (
        "The control is SUGAR without its auxiliary network, drawn slightly to the right."
        if run.cell(variant=NO_AUXILIARY).rows
        else "The control with no auxiliary network was not run."
    )
    add_run_caption(figure, run, cells, BARS_NOTE, control_note, CREDIT)
    return figure


def _curve(
    axes: Axes,
    source: str,
    method: str,
    axis: str,
    ours: list[tuple[float, ResultCell]],
    look: LineStyle,
) -> list[Line2D]:
    x, y = (published(source, column, method=method) for column in (axis, "test_error"))
    axes.plot(x, y, **look.published())
    # A straight line between two points would pass for a curve.
    plot_errors(axes, ours, **look.ours(linestyle="-" if len(ours) > 2 else "none"))
    return legend_pair(TITLES[method], look, [cell for _, cell in ours])


def _level(
    axes: Axes, source: str, method: str, cell: ResultCell, look: LineStyle, span: Sequence[float]
) -> list[Line2D]:
    """An error that does not depend on x, as a line between the two ends of `span`."""
    axes.plot(span, 2 * published(source, method=method), **look.published())
    plot_errors(axes, [(x, cell) for x in span], **look.ours(linewidth=1.1))
    return legend_pair(TITLES[method], look, [cell])


def _count_axis(axes: Axes, label: str) -> None:
    axes.set(xlabel=label, ylabel=ERROR_LABEL)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
