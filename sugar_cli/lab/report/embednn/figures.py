"""EmbedNN on MNIST: error against labels and depth, and a picture of what the pair loss does."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter
from matplotlib.transforms import Affine2D

from sugar_cli.core.arrays import Arrays, Floats
from sugar_cli.core.errors import DataMissingError
from sugar_cli.lab.report.embednn.slides import DEEP, MNIST, PICTURE, Place, Slide
from sugar_cli.lab.report.paper import TITLES
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.style import (
    BARS_NOTE,
    BLUE,
    COLUMN,
    ERROR_LABEL,
    FAINT,
    GREEN,
    INK,
    PAGE,
    PURPLE,
    VERMILION,
    LineStyle,
    add_legend,
    add_run_caption,
    legend_pair,
    new_figure,
    plot_errors,
    write_centred,
)

_CREDIT = "Published values: slides on Weston et al., ICML 2008."
_FAMILIES = {
    "(a) With and without the pair loss": {
        "nn": VERMILION,
        "embednn-o": BLUE,
        "embednn-i": GREEN,
        "embednn-a": PURPLE,
    },
    "(b) Kernel machines": {"svm": VERMILION, "tsvm": GREEN},
    "(c) Pre-trained features": {"rbm-linear": VERMILION, "sesm": GREEN, "sugar": PURPLE},
    "(d) Deep belief networks": {"dbn-nca": VERMILION, "dbn-rnca": GREEN},
}
_YARDSTICK: dict[str, Any] = {"color": BLUE.colour, "alpha": 0.25, "linewidth": 4, "zorder": 1}
_DEEP_LOOKS = {"nn": VERMILION, "embednn-o": BLUE, "embednn-all": GREEN}
_PICTURES = {"nn": "(a) Without the pair loss", "embednn-o": "(b) With the pair loss"}
# Okabe and Ito's and Tol's darker colours. Digits that are often confused get unlike ones.
_DIGIT_COLOURS = (
    *("#882255", "#999933", "#44AA99", "#0072B2", "#D55E00"),
    *("#E69F00", "#CC79A7", "#117733", "#222222", "#332288"),
)
_RING_SPACING = 0.06  # of the picture's width


def labels_figure(run: Run) -> Figure:
    figure = new_figure(PAGE, 6.4)
    panels = figure.subplots(2, 2, sharex=True, sharey=True).flat
    cells: list[ResultCell] = []
    yardstick = [(x, cell.error) for x, cell in _row(MNIST, run, "embednn-o") if cell.trials]
    for axes, (title, looks) in zip(panels, _FAMILIES.items(), strict=True):
        handles = []
        for method, look in looks.items():
            row = _curve(axes, MNIST, run, method, look)
            gap = "" if any(cell.trials for cell in row) else f" ({row[0].status})"
            handles.append(Line2D([], [], label=TITLES[method] + gap, **look.ours()))
            cells += row
        if yardstick and "embednn-o" not in looks:
            axes.plot(*zip(*yardstick, strict=True), **_YARDSTICK)
        axes.legend(handles=handles, loc="best")
        axes.set_title(title, loc="left")
        axes.set(xlabel="Training labels", ylabel=ERROR_LABEL)
        _log_axes(axes, MNIST.places_in(run))
        axes.label_outer()
    keys = [
        Line2D([], [], label="ours", **LineStyle(FAINT, "o").ours()),
        Line2D([], [], label="published", **LineStyle(FAINT, "o").published()),
        *([Line2D([], [], label="our EmbedNN-O, for scale", **_YARDSTICK)] if yardstick else []),
    ]
    add_legend(figure, keys, columns=3)
    notes = (_labels_note(cells, "valid_labels"), BARS_NOTE, "Both axes are logarithmic.")
    add_run_caption(figure, run, cells, *notes, _CREDIT)
    return figure


def depth_figure(run: Run) -> Figure:
    figure = new_figure(COLUMN + 1.3, 4.1)
    axes = figure.subplots()
    handles: list[Line2D] = []
    cells: list[ResultCell] = []
    for method, look in _DEEP_LOOKS.items():
        row = _curve(axes, DEEP, run, method, look)
        handles += legend_pair(TITLES[method], look, row)
        cells += row
    axes.set(xlabel="Hidden layers", ylabel=ERROR_LABEL, xticks=DEEP.places_in(run))
    axes.set_ylim(bottom=0)
    add_legend(figure, handles, columns=3)
    notes = (_labels_note(cells, "labels", "valid_labels"), BARS_NOTE)
    add_run_caption(figure, run, cells, *notes, _CREDIT)
    return figure


def _row(slide: Slide, run: Run, method: str) -> list[tuple[float, ResultCell]]:
    return [(float(x), slide.cell(run, method, x)) for x in slide.places_in(run)]


def _curve(axes: Axes, slide: Slide, run: Run, method: str, look: LineStyle) -> list[ResultCell]:
    theirs, ours = slide.errors(method), _row(slide, run, method)
    axes.plot(list(theirs), list(theirs.values()), **look.published())
    plot_errors(axes, ours, **look.ours())
    return [cell for _, cell in ours]


def _log_axes(axes: Axes, counts: Sequence[Place]) -> None:
    axes.set(xscale="log", yscale="log", xticks=counts)
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axis.set_minor_locator(NullLocator())


def _labels_note(cells: Sequence[ResultCell], *columns: str) -> str:
    sentences = []
    for column in columns:
        counts = sorted({count for cell in cells if (count := cell.mean(column)) is not None})
        kind = "Training" if column == "labels" else "Validation"
        if counts:
            sentences.append(f"{kind} labels: {' or '.join(f'{n:,.0f}' for n in counts)}.")
    return " ".join(sentences)


def embedding_figure(run: Run) -> Figure:
    figure = new_figure(PAGE, 4.3)
    cells = [run.cell(method=method, variant=PICTURE) for method in _PICTURES]
    shown = []
    for axes, (method, title), cell in zip(
        figure.subplots(1, 2), _PICTURES.items(), cells, strict=True
    ):
        trial = next((t for t in cell.trials if _has_picture(run.plot_data(t))), None)
        if trial:
            plot_data = run.plot_data(trial)
            _scatter(axes, plot_data["embedding"].astype(float), plot_data["embedding_classes"])
            title += f"\n{TITLES[method]}, test error {trial.error:.2f}%"
            shown.append(ResultCell([trial]))
        else:
            write_centred(axes, "no record" if cell.trials else cell.status)
        axes.set_title(title, loc="left")
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color="#cccccc")
    if not shown:
        raise DataMissingError(f"{run.folder} has no record that holds an embedding.")
    add_run_caption(
        figure,
        run,
        shown,
        _labels_note(shown, "labels", "valid_labels"),
        "t-SNE of the network's outputs on the validation digits, each drawn as its true class.",
        "Rings name the classes. The axes have no unit, and the panels share no scale.",
    )
    return figure


def _has_picture(plot_data: Arrays) -> bool:
    points, classes = plot_data.get("embedding"), plot_data.get("embedding_classes")
    return points is not None and classes is not None and points.shape == (classes.size, 2)


def _scatter(axes: Axes, points: Floats, classes: np.ndarray) -> None:
    """No ten colours suit every eye, so each point is its digit and colour only groups them."""
    rings: list[Floats] = []
    apart = _RING_SPACING * np.ptp(points)
    for digit in map(int, np.unique(classes)):
        own, colour = points[classes == digit], _DIGIT_COLOURS[digit % len(_DIGIT_COLOURS)]
        axes.scatter(own[:, 0], own[:, 1], 20, colour, marker=_glyph(str(digit)), linewidths=0)
        ring = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": colour}
        rings.append(_ring_place(own, rings, apart))
        x, y = rings[-1]
        axes.text(x, y, str(digit), ha="center", va="center", weight="bold", color=INK, bbox=ring)


def _ring_place(points: Floats, rings: Sequence[Floats], apart: float) -> Floats:
    """The point nearest to the median, of those where a ring would hide no other."""
    median = np.median(points, axis=0)
    clear = [p for p in points if all(math.dist(p, ring) >= apart for ring in rings)]
    return min(clear or points, key=lambda point: math.dist(point, median))


def _glyph(text: str) -> Path:
    outline = TextPath((0, 0), text, prop=FontProperties(weight="bold"))
    x, y = outline.get_extents().get_points().mean(axis=0)
    return outline.transformed(Affine2D().translate(-x, -y))
