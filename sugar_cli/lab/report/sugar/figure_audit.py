"""The audit's figure: the arms' paired differences, and the sweep of ε."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullLocator

from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.style import (
    BARS_NOTE,
    BLUE,
    FAINT,
    INK,
    PAGE,
    VERMILION,
    add_legend,
    add_run_caption,
    new_figure,
    plot_estimates,
    write_centred,
)
from sugar_cli.lab.report.sugar.audit import (
    BRIDGE_SHIFT,
    Ablation,
    SweepPoint,
    ablations,
    epsilon_sweep,
)
from sugar_cli.lab.report.verdicts import MARGIN

_LOOKS = {"algorithm-1": BLUE, "equation-6": VERMILION}
_SHUFFLED: dict[str, Any] = {"marker": "x", "linestyle": ":", "linewidth": 1.1, "markersize": 6}
_BAND: dict[str, Any] = {"color": "#dddddd", "linewidth": 0, "zorder": 1}
_HEADING: dict[str, Any] = {"va": "center", "style": "italic", "backgroundcolor": "white"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_PAPER_EPSILONS = (1e-7, 1e-6)
_NUDGE = 1.15  # sets the two scales' points side by side


def audit_figure(run: Run) -> Figure:
    found = ablations(run)
    points = [point for point in epsilon_sweep(run) if point.epsilon > 0 and point.scale in _LOOKS]
    arms_height = max(2.4, 0.9 + 0.23 * sum(len(ablation.arms) for ablation in found))
    figure = new_figure(PAGE, arms_height + (3.7 if points else 0.4))
    if points:
        grid = figure.add_gridspec(2, 1, height_ratios=(arms_height, 3.5))
        _arms(figure.add_subfigure(grid[0]).subplots(), found)
        _sweeps(figure.add_subfigure(grid[1]), points)
    else:
        _arms(figure.subplots(), found)
    cells = [arm.cell for ablation in found for arm in ablation.arms]
    cells += [cell for point in points for cell in (point.true, point.shuffled)]
    add_run_caption(
        figure,
        run,
        cells,
        BARS_NOTE,
        f"Differences are paired. Grey marks ±{MARGIN} points.",
        "Yellow marks the paper's ε." if points else "The sweep of ε was not run.",
    )
    return figure


def _sweeps(figure: SubFigure, points: list[SweepPoint]) -> None:
    errors, changes, shifts = panels = figure.subplots(1, 3, gridspec_kw={"wspace": 0.08})
    handles = []
    for index, (scale, look) in enumerate(_LOOKS.items()):
        if sweep := [point for point in points if point.scale == scale]:
            _sweep(errors, changes, shifts, sweep, _NUDGE ** (2 * index - 1))
            handles.append(Line2D([], [], label=f"{scale} scale", **look.ours()))
    handles.append(Line2D([], [], label="with shuffled labels", color=FAINT, **_SHUFFLED))
    add_legend(figure, handles, columns=3)
    errors.set(ylabel="Mean test error (%)")
    changes.set(ylabel="True minus shuffled (points)")
    changes.axhspan(-MARGIN, MARGIN, **_BAND)
    changes.axhline(0, color=INK, linewidth=0.7)
    shifts.set(ylabel="Bridge's pull, relative to W's change")
    if any(point.true.mean(BRIDGE_SHIFT) for point in points):
        shifts.set_yscale("log")
        _plain_powers(shifts.yaxis)
    titles = ("(b) Error", "(c) Effect of the labels", "(d) Bridge shift")
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, loc="left")
        _epsilon_axis(axes)


def _arms(axes: Axes, found: list[Ablation]) -> None:
    labels: list[str] = []
    for ablation in found:
        across = axes.get_yaxis_transform()
        axes.text(0.015, len(labels), ablation.title, transform=across, **_HEADING)
        labels.append("")
        for arm in ablation.arms:
            if not arm.comparison:
                continue
            if change := arm.comparison.change:
                margins = [[change.value - change.low], [change.high - change.value]]
                axes.errorbar(
                    change.value, len(labels), xerr=margins, capsize=2, color=INK, marker="D"
                )
            labels.append(arm.name if change else f"{arm.name} (no pair)")
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.axvspan(-MARGIN, MARGIN, **_BAND)
    axes.axvline(0, color=INK, linewidth=0.7)
    axes.set_xlabel("SUGAR's test error minus the arm's (points). Below zero, SUGAR is better")
    axes.set_title("(a) What each part contributes", loc="left")
    if not found:
        write_centred(axes, "not run")


def _sweep(errors: Axes, changes: Axes, shifts: Axes, sweep: list[SweepPoint], by: float) -> None:
    look = _LOOKS[sweep[0].scale].ours()
    true = {p.epsilon * by: p.true.error for p in sweep if p.true.trials}
    shuffled = {p.epsilon * by: p.shuffled.error for p in sweep if p.shuffled.trials}
    moved = {p.epsilon * by: shift for p in sweep if (shift := p.true.mean(BRIDGE_SHIFT))}
    errors.plot(list(true), list(true.values()), **look)
    errors.plot(list(shuffled), list(shuffled.values()), **look | _SHUFFLED)
    shifts.plot(list(moved), list(moved.values()), **look)
    paired = [(p.epsilon * by, p.comparison.change) for p in sweep if p.comparison.change]
    plot_estimates(changes, paired, **look)


def _epsilon_axis(axes: Axes) -> None:
    axes.axvspan(*_PAPER_EPSILONS, color="#F0E442", alpha=0.3, linewidth=0, zorder=0)
    axes.set(xscale="log", xlabel="Strength of the bridge, ε")
    _plain_powers(axes.xaxis)


def _plain_powers(axis: Axis) -> None:
    """Matplotlib's own labels for powers of ten need mathtext, which is switched off."""

    def label(value: float, _: int) -> str:
        power = round(math.log10(value)) if value > 0 else 0
        exact = power and math.isclose(value, 10.0**power)
        return f"10{str(power).translate(_RAISED)}" if exact else f"{value:.3g}"

    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(label))
