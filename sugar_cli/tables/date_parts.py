"""Features for the parts of a date: its month, season, day and hour. All lie in [0, 1]."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

import numpy as np

from sugar_cli.core.arrays import Floats

DatePart: TypeAlias = Literal["month", "season", "day", "weekday", "hour"]

_DAY = 86_400
_YEAR = 365.2425 * _DAY


def _months(seconds: Floats) -> Floats:
    return seconds.astype(np.int64).astype("datetime64[s]").astype("datetime64[M]")


def _circle(turns: Floats) -> Floats:
    """A point on a circle, so that midnight is next to 23:59 and January next to December."""
    angles = 2 * np.pi * (turns % 1)
    return np.column_stack((1 + np.sin(angles), 1 + np.cos(angles))) / 2


def _month(seconds: Floats) -> Floats:
    return np.eye(12)[_months(seconds).astype(np.int64) % 12]


def _day(seconds: Floats) -> Floats:
    first = _months(seconds).astype("datetime64[D]").astype(np.int64)
    return (seconds // _DAY - first)[:, None] / 30


def _weekday(seconds: Floats) -> Floats:
    from_monday = (seconds // _DAY + 3) % 7  # 1970 began on a Thursday
    return np.column_stack((_circle(from_monday / 7), from_monday >= 5))


_PARTS: dict[DatePart, Callable[[Floats], Floats]] = {
    "month": _month,
    "season": lambda seconds: _circle(seconds // _DAY * _DAY / _YEAR),
    "day": _day,
    "weekday": _weekday,
    "hour": lambda seconds: _circle(seconds % _DAY / _DAY),
}


def part_width(part: DatePart) -> int:
    return _PARTS[part](np.empty(0)).shape[1]


def varying_parts(seconds: Floats) -> tuple[DatePart, ...]:
    """The parts in which these dates differ."""
    dates = np.unique(seconds[~np.isnan(seconds)] // 60) * 60
    sample = dates[:: 1 + len(dates) // 10_000]
    return tuple(part for part, of in _PARTS.items() if (of(sample) != of(sample[:1])).any())


def date_features(seconds: Floats, parts: Sequence[DatePart]) -> Floats:
    """A gap has zeros."""
    gaps = np.isnan(seconds)
    filled = np.where(gaps, 0, seconds)
    x = np.hstack([np.empty((len(seconds), 0)), *(_PARTS[part](filled) for part in parts)])
    return np.where(gaps[:, None], 0, x)
