"""Where the marks of a chart go, in percent of its width and height.

The templates draw them as SVG with no fixed size. So a chart fits any screen while its text keeps
its size, and the browser finds a font for any script.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sugar_cli.study.assess.intervals import Rate

_TICK_STEPS = 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2
_MOST_TICKS = 5


@dataclass(frozen=True)
class Mark:
    """An error and the ends of its interval, along the axis of errors. `place` is on the other."""

    name: str
    error: Rate
    place: float
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class ErrorChart:
    """Each tick is a position with its text."""

    marks: list[Mark]
    error_ticks: list[tuple[float, str]]
    place_ticks: Sequence[tuple[float, str]]


def error_chart(
    errors: Mapping[str, Rate],
    places: Sequence[float] | None = None,
    place_ticks: Sequence[tuple[float, str]] = (),
) -> ErrorChart:
    """The axis of errors runs from 0 to a round number past the last interval."""
    intervals = np.array([(error.low, error.high) for error in errors.values()])
    highest = min(intervals.max(), 1)
    step = next(step for step in _TICK_STEPS if highest <= step * _MOST_TICKS)
    ticks = int(np.ceil(highest / step))
    scale = 100 / (ticks * step)
    marks = [
        Mark(name, error, place, error.estimate * scale, low, high)
        for (name, error), place, (low, high) in zip(
            errors.items(), places or [0] * len(errors), intervals * scale, strict=True
        )
    ]
    error_ticks = [(100 * tick / ticks, f"{100 * tick * step:g}%") for tick in range(ticks + 1)]
    return ErrorChart(marks, error_ticks, place_ticks)
