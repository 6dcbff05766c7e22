"""Figures 4 and 6: samples of the data sets, and learnt filters."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sugar_cli.core.arrays import Floats
from sugar_cli.core.dataset import Dataset
from sugar_cli.core.errors import DataMissingError
from sugar_cli.lab.data.cache import load_dataset
from sugar_cli.lab.data.catalogue import PIXELS, SIDE
from sugar_cli.lab.report.paper import DATASETS
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.results.trials import TrialRow
from sugar_cli.lab.report.style import PAGE, add_caption, add_run_caption, new_figure, write_centred
from sugar_cli.lab.report.sugar.claims_mnist import SPARSITY, by_sparsity

_SAMPLES = 10
_FILTERS_A_SIDE = 5
_GAP = 2
_GREYS = colormaps["gray"].with_extremes(bad="#a9c4d6")  # gaps must not pass for white pixels
# Six of the sparsities in the paper's Figure 5c, spread over its range.
_SPARSITIES = (0.7, 23.6, 41.1, 57.2, 68.5, 95.2)


def figure_4(data_dir: Path) -> Figure:
    # Placed by hand: the automatic layout clips the labels of axes that have a fixed aspect.
    figure = Figure(figsize=(6.4, 4.6))
    margins = {"left": 0.225, "right": 0.99, "bottom": 0.075, "top": 0.99, "hspace": 0.08}
    rows = figure.subplots(len(DATASETS), 1, gridspec_kw=margins)
    for axes, name in zip(rows, DATASETS, strict=True):
        try:
            dataset = load_dataset(name, data_dir)
        except DataMissingError:
            write_centred(axes, "not fetched")
        else:
            _show(axes, _samples(dataset), _SAMPLES, 0, 1)
            name = f"{name}\n({dataset.origin})"
        _bare(axes)
        axes.set_ylabel(name, rotation=0, ha="right", va="center")
    if not any(axes.images for axes in rows):
        raise DataMissingError(
            f"The folder {data_dir} has none of the eight sets. To get them: "
            "sugar fetch-data --allow-substitutes"
        )
    add_caption(
        figure,
        "Training examples, the classes in turn from left to right.",
        "The sets are by Larochelle et al. (2007), from MNIST by LeCun, Cortes and Burges.",
        "A rebuilt set follows the published recipe; a stand-in is a look-alike.",
    )
    return figure


def _samples(dataset: Dataset) -> Floats:
    classes, labels = dataset.class_count, dataset.train.y
    turns = [np.flatnonzero(labels == i % classes)[i // classes :][:1] for i in range(_SAMPLES)]
    return dataset.train.x[np.concatenate(turns)]


def figure_6(run: Run) -> Figure:
    chosen = _nearest(_one_initialisation(run))
    if not chosen:
        raise DataMissingError(f"{run.folder} has no record that holds filters.")
    columns = min(3, len(chosen))
    rows = -(-len(chosen) // columns)
    figure = new_figure(PAGE * max(columns, 2) / 3, 2.55 * rows + 0.4)
    for place, (sparsity, trial) in enumerate(chosen, 1):
        axes = figure.add_subplot(rows, columns, place)
        filters = run.plot_data(trial)["filters"][: _FILTERS_A_SIDE**2].astype(float)
        filters /= np.maximum(np.abs(filters).max(axis=1, keepdims=True), 1)
        _show(axes, filters, _FILTERS_A_SIDE, -1, 1)
        _bare(axes)
        axes.set_title(f"Sparsity {sparsity:.1f}%, test error {trial.error:.2f}%")
    add_run_caption(
        figure,
        run,
        [ResultCell([trial]) for _, trial in chosen],
        "All panels start from the same weights. Each filter is scaled to its own largest weight:",
        "black is negative, mid-grey zero, white positive.",
    )
    return figure


def _one_initialisation(run: Run) -> list[tuple[float, TrialRow]]:
    """The trials of the seed that kept filters at the most sparsities."""
    by_seed = defaultdict(list)
    for _, cell in by_sparsity(run):
        for trial in cell.trials:
            filters = run.plot_data(trial).get("filters")
            if filters is not None and filters.shape[1:] == (PIXELS,):
                by_seed[trial.repeat].append((float(trial.extra[SPARSITY]), trial))
    return max(by_seed.values(), key=len, default=[])


def _nearest(found: list[tuple[float, TrialRow]]) -> list[tuple[float, TrialRow]]:
    left, chosen = list(found), []
    for wanted in _SPARSITIES[: len(found)]:
        gaps = [abs(sparsity - wanted) for sparsity, _ in left]
        chosen.append(left.pop(gaps.index(min(gaps))))
    return sorted(chosen, key=lambda point: point[0])


def _show(axes: Axes, rows: Floats, columns: int, black: float, white: float) -> None:
    tiles = np.full((-(-len(rows) // columns) * columns, SIDE + _GAP, SIDE + _GAP), np.nan)
    tiles[: len(rows), :SIDE, :SIDE] = rows.reshape(-1, SIDE, SIDE)
    sheet = np.block([list(line) for line in tiles.reshape(-1, columns, *tiles.shape[1:])])
    axes.imshow(sheet[:-_GAP, :-_GAP], _GREYS, vmin=black, vmax=white, interpolation="none")


def _bare(axes: Axes) -> None:
    axes.set(xticks=[], yticks=[], frame_on=False)
