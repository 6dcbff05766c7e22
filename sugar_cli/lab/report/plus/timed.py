"""sugar-plus on MNIST: what more training time buys."""

from dataclasses import replace

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from sugar_cli.core.errors import DataMissingError
from sugar_cli.lab.report.plus.labels import PLUS, TIMED
from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.style import (
    BLUE,
    ERROR_LABEL,
    PAGE,
    VERMILION,
    add_legend,
    add_run_caption,
    new_figure,
    plot_errors,
)


def timed_part(run: Run) -> Run:
    if not (timed := run.cell(method=PLUS, variant=TIMED).rows):
        raise DataMissingError(f"{run.folder} has no trial of the variant {TIMED}.")
    same = run.cell(method=PLUS, dataset="mnist", labels=100, seed=timed[0].seed)
    return replace(run, trials=same.rows)


def steps_figure(run: Run) -> Figure:
    figure = new_figure(PAGE, 3.6)
    axes, cells, keys = figure.subplots(), [], []
    usual = [*run.sweep("steps", variant=TIMED).values(), run.cell(variant=None)]
    curves = {"Up to the usual length": usual, "long=true": [run.cell(variant="long")]}
    for (name, own), look in zip(curves.items(), (BLUE, VERMILION), strict=True):
        if points := [(cell.mean("seconds") or 0, cell) for cell in own if cell.trials]:
            plot_errors(axes, points, **look.ours())
            keys.append(Line2D([], [], label=name, **look.ours()))
            cells += own
    axes.set(xscale="log", xlabel="CPU seconds", ylabel=ERROR_LABEL, ylim=(0, None))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_locator(NullLocator())
    add_legend(figure, keys, columns=2)
    add_run_caption(
        figure,
        run,
        cells,
        "sugar-plus with 100 labels. Each point is a training of its own, with another number of "
        "steps. Its time includes the graph and the committee. Bars are 95% intervals.",
    )
    return figure
