"""The audit's figure: how much each step from the autoencoder to SUGAR changes the error."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.style import (
    BLUE,
    CREDIT,
    FAINT,
    INK,
    PAGE,
    VERMILION,
    add_run_caption,
    new_figure,
)
from sugar_cli.lab.report.sugar.steps import (
    AUXILIARY_STEPS,
    READINGS,
    STEPS,
    Chain,
    chains,
    published_ends,
)
from sugar_cli.lab.report.tables import percent, signed
from sugar_cli.lab.report.verdicts import Comparison

_FIRST_AUXILIARY = len(STEPS) - AUXILIARY_STEPS
# Each group of rows has a heading, which takes a row of its own.
_PLACES = {name: row + 1 + (row >= _FIRST_AUXILIARY) for row, name in enumerate(STEPS)}
_TOTAL = len(STEPS) + 3
_HEADINGS = {
    0: "The main network",
    _FIRST_AUXILIARY + 1: "The auxiliary network",
    _TOTAL - 1: "SUGAR minus the autoencoder",
}
_BAR, _GREY = 0.66, "#a0a0a0"


def audit_figure(run: Run) -> Figure | None:
    if not (found := chains(run)):
        return None
    figure = new_figure(PAGE, 4.2)
    figure.suptitle("Where SUGAR's gain over an autoencoder comes from", size=11, weight="bold")
    panels = figure.subplots(1, len(found), sharex=True, sharey=True, squeeze=False)[0]
    for axes, chain in zip(panels, found, strict=True):
        _panel(axes, chain)
    labels = _HEADINGS | {row: name for name, row in _PLACES.items()}
    labels |= {_TOTAL: "Ours: all the steps", _TOTAL + 1: "Published"}
    panels[0].set_yticks(list(labels), list(labels.values()))
    for heading in panels[0].get_yticklabels()[: len(_HEADINGS)]:
        heading.set_weight("bold")
    panels[0].set_ylim(_TOTAL + 1.7, -0.4)
    low, high = panels[0].get_xlim()
    panels[0].set_xlim(low, high + 0.25 * (high - low))  # room for the numbers
    add_run_caption(
        figure,
        run,
        [cell for chain in found for cell in chain.cells],
        "Figure 5b's network, with 1,000 labels. Each row makes one more change, and left is "
        "better. Lines are paired 95% intervals. The early stop ends pre-training at a set "
        "sparsity.",
        CREDIT,
    )
    return figure


def _panel(axes: Axes, chain: Chain) -> None:
    for name, row in _PLACES.items():
        if step := chain.steps.get(name):
            _bar(axes, row, step.comparison, (VERMILION if row > _FIRST_AUXILIARY else BLUE).colour)
        else:
            _write(axes, row, 0, "not used", FAINT)
    _bar(axes, _TOTAL, chain.total, _GREY)
    start, end = published_ends()
    axes.barh(_TOTAL + 1, end - start, _BAR, color="white", edgecolor=FAINT, linestyle="--")
    _write(axes, _TOTAL + 1, 0, signed(end - start), FAINT)
    axes.axhspan(_FIRST_AUXILIARY + 0.55, _TOTAL - 1.45, color=VERMILION.colour, alpha=0.07, lw=0)
    axes.axvline(0, color=INK, linewidth=0.7)
    first, *_, last = (f"{percent(c.error)}%" if c.trials else c.status for c in chain.cells)
    axes.set_title(f"{READINGS[chain.reading]}\nautoencoder {first}, SUGAR {last}")
    axes.set_xlabel("Change in test error (points)")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: signed(x, 0 if x % 1 == 0 else 1)))
    axes.grid(False)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _bar(axes: Axes, row: int, comparison: Comparison, colour: str) -> None:
    if not (change := comparison.change):
        _write(axes, row, 0, "not run", FAINT)
        return
    axes.barh(row, change.value, _BAR, color=colour)
    axes.errorbar(change.value, row, xerr=change.high - change.value, color=INK, lw=1, capsize=2.5)
    _write(axes, row, max(0, change.high), signed(change.value), INK)


def _write(axes: Axes, row: int, x: float, text: str, colour: str) -> None:
    axes.annotate(text, (x, row), (6, 0), textcoords="offset points", va="center", color=colour)
