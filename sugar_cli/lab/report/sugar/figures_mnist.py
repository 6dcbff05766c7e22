"""Figures 5a, 5b, 5c and 7: one hidden layer on MNIST."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import StrMethodFormatter

from sugar_cli.lab.report.paper import TITLES, published
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.style import (
    BARS_NOTE,
    BLUE,
    COLUMN,
    CREDIT,
    ERROR_LABEL,
    GREEN,
    PAGE,
    VERMILION,
    LineStyle,
    add_legend,
    add_run_caption,
    legend_pair,
    new_figure,
    plot_errors,
)
from sugar_cli.lab.report.sugar.claims_mnist import (
    NO_AUXILIARY,
    NO_DECAY,
    by_sparsity,
    mnist_cell,
    mnist_sweep,
)

_HEIGHT = 3.9


def figure_5a(run: Run) -> Figure:
    figure = new_figure(COLUMN + 0.9, _HEIGHT)
    axes = figure.subplots()
    sweep = mnist_sweep(run, "sugar", "alpha")
    handles = _curve(axes, "fig5a", "sugar", "alpha", list(sweep.items()), BLUE)
    cells = list(sweep.values())
    for method, look, x in (("ae", VERMILION, 0.98), ("nnet", GREEN, 1.03)):
        cells.append(mnist_cell(run, method))
        handles += _level(axes, "fig5a", method, cells[-1], look, x)
    axes.set(
        xlabel="Guiding coefficient α", ylabel=ERROR_LABEL, xticks=[x / 10 for x in range(1, 10)]
    )
    add_legend(figure, handles, columns=3)
    add_run_caption(figure, run, cells, BARS_NOTE, "Horizontal lines do not depend on α.", CREDIT)
    return figure


def figure_5b(run: Run) -> Figure:
    figure = new_figure(COLUMN, _HEIGHT)
    axes = figure.subplots()
    handles: list[Line2D] = []
    cells: list[ResultCell] = []
    for method, look in (("sugar", BLUE), ("ae", VERMILION)):
        sweep = mnist_sweep(run, method, "labels")
        handles += _curve(axes, "fig5b", method, "labels", list(sweep.items()), look)
        cells += sweep.values()
        columns = ("labels", "test_error", "ci95")
        x, y, margin = (published("fig5b", column, method=method) for column in columns)
        low, high = ([e + sign * m for e, m in zip(y, margin, strict=True)] for sign in (-1, 1))
        axes.fill_between(x, low, high, color=look.colour, alpha=0.1, linewidth=0)
    _count_axis(axes, "Labelled examples")
    add_legend(figure, handles, columns=2)
    add_run_caption(figure, run, cells, BARS_NOTE, "Bands are the paper's intervals.", CREDIT)
    return figure


def figure_5c(run: Run) -> Figure:
    figure = new_figure(COLUMN, _HEIGHT)
    axes = figure.subplots()
    reference = mnist_cell(run, "ae")
    handles = _curve(axes, "fig5c", "sugar", "sparsity", by_sparsity(run), BLUE)
    handles += _level(axes, "fig5c", "ae", reference, VERMILION, 105)
    cells = [*mnist_sweep(run, "sugar", "l1").values(), reference]
    if (bare := mnist_cell(run, "ae", NO_DECAY)).trials:
        look = GREEN.ours()
        axes.axhline(bare.error, **GREEN.ours(marker="", linewidth=1.1))
        plot_errors(axes, [(110, bare)], **look)
        handles.append(Line2D([], [], label="Autoencoder with no decay, ours", **look))
        cells.append(bare)
    axes.set(xlabel="Sparsity of W (% of weights)", ylabel=ERROR_LABEL, xticks=range(0, 101, 20))
    add_legend(figure, handles, columns=2)
    add_run_caption(figure, run, cells, BARS_NOTE, "The autoencoder has no L1 penalty.", CREDIT)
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
    plot_errors(axes, ours, **look.ours())
    return legend_pair(TITLES[method], look, [cell for _, cell in ours])


def _level(
    axes: Axes, source: str, method: str, cell: ResultCell, look: LineStyle, x: float
) -> list[Line2D]:
    """A line across the plot, with its marker and interval at `x`, past the end of the sweep."""
    (theirs,) = published(source, method=method)
    axes.axhline(theirs, **look.published(marker=""))
    axes.plot(x, theirs, **look.published())
    if cell.trials:
        axes.axhline(cell.error, **look.ours(marker="", linewidth=1.1))
        plot_errors(axes, [(x, cell)], **look.ours())
    return legend_pair(TITLES[method], look, [cell])


def _count_axis(axes: Axes, label: str) -> None:
    axes.set(xlabel=label, ylabel=ERROR_LABEL)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
