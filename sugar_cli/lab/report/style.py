"""What the figures share. Ours is solid and filled; the paper's is dashed and hollow."""

import io
import textwrap
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from sugar_cli.lab.report.results.intervals import Estimate, mean_error
from sugar_cli.lab.report.results.runs import ResultCell, Run, seeds_note
from sugar_cli.lab.report.tables import lost_notes

COLUMN, PAGE = 4.4, 7.2  # inches
INK, FAINT = "#222222", "#666666"
ERROR_LABEL = "Test error (%)"
BARS_NOTE = "Bars are 95% intervals."
CREDIT = "Published values: Zhang et al., KDD 2014."
_CAPTION_LETTERS_AN_INCH = 19
_SETTINGS: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 2.6,
    "lines.markersize": 4.5,
    "savefig.dpi": 200,
    "text.parse_math": False,  # a dollar sign in a user's name is a dollar sign
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "sugar",  # with no dates either, equal results give equal files
}
_NO_DATES: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@dataclass(frozen=True)
class LineStyle:
    """Colours are Okabe and Ito's. The marker tells the series apart without them."""

    colour: str
    marker: str

    def ours(self, **changes: Any) -> dict[str, Any]:
        return {
            "color": self.colour,
            "marker": self.marker,
            "linewidth": 1.5,
            "zorder": 3,
        } | changes

    def published(self, **changes: Any) -> dict[str, Any]:
        hollow = {"markerfacecolor": "white", "markeredgewidth": 0.8}
        return self.ours(**hollow, linestyle=(0, (3, 2)), linewidth=0.9, zorder=2) | changes


BLUE, VERMILION, GREEN = (
    LineStyle("#0072B2", "o"),
    LineStyle("#D55E00", "s"),
    LineStyle("#009E73", "^"),
)
PURPLE = LineStyle("#CC79A7", "D")


def figure_style() -> AbstractContextManager[None]:
    """Draw and save inside this, and the user's matplotlibrc changes nothing."""
    return matplotlib.style.context(["default", _SETTINGS])


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout=ConstrainedLayoutEngine(h_pad=0.06, w_pad=0.06))


def render(figure: Figure, file_format: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=file_format, metadata=_NO_DATES.get(file_format))
    return content.getvalue()


def plot_estimates(axes: Axes, points: Iterable[tuple[float, Estimate]], **look: Any) -> None:
    if rows := [(x, e.value, e.value - e.low, e.high - e.value) for x, e in points]:
        x, y, below, above = zip(*rows, strict=True)
        axes.errorbar(x, y, (below, above), elinewidth=1, ecolor=(look["color"], 0.45), **look)


def plot_errors(axes: Axes, points: Iterable[tuple[float, ResultCell]], **look: Any) -> None:
    plot_estimates(axes, [(x, mean_error(cell)) for x, cell in points if cell.trials], **look)


def legend_pair(name: str, look: LineStyle, cells: Iterable[ResultCell]) -> list[Line2D]:
    """The entries for ours and for the paper's. Ours says so if it has nothing to show."""
    statuses = [cell.status for cell in cells] or [ResultCell([]).status]
    gap = "" if "ok" in statuses else f" ({statuses[0]})"
    return [
        Line2D([], [], label=f"{name}, ours{gap}", **look.ours()),
        Line2D([], [], label=f"{name}, published", **look.published()),
    ]


def add_legend(figure: Figure | SubFigure, handles: Sequence[Line2D], columns: int) -> None:
    figure.legend(handles=handles, loc="outside upper center", ncols=columns)


def add_caption(figure: Figure, *sentences: str, bold: bool = False) -> None:
    text = textwrap.fill(
        " ".join(filter(None, sentences)),
        round(figure.get_figwidth() * _CAPTION_LETTERS_AN_INCH * (0.87 if bold else 1)),
        break_on_hyphens=False,
    )
    weight = "bold" if bold else "normal"
    figure.supxlabel(
        text, x=0.012, ha="left", size=6.5, color=INK if bold else FAINT, weight=weight
    )


def add_run_caption(
    figure: Figure, run: Run, cells: Sequence[ResultCell], *sentences: str, origins: bool = True
) -> None:
    """A figure may be copied anywhere, so it carries its own profile, seeds and data origins."""
    brief = [run.profile_note(), seeds_note(cells), run.tuning_note(cells)]
    missing = sum(bool(cell.rows) and not cell.trials for cell in cells)
    add_caption(
        figure,
        *([run.describe(cells)] if origins else brief),
        *sentences,
        f"Points with no result are left out ({missing})." if missing else "",
        "Some means lack a seed that gave no result." if lost_notes(cells) else "",
        bold=run.profile != "paper",
    )


def write_centred(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center", color=FAINT)
