"""Columns of dates and times: the point in time, and its month, season, day and hour."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, Self, TypeAlias

import numpy as np

from sugar_cli.core.arrays import FeatureKind, Floats
from sugar_cli.features.numbers import Numbers
from sugar_cli.features.scaling import ScalingName
from sugar_cli.tables.values import Values

DatePart: TypeAlias = Literal["month", "season", "day", "weekday", "hour"]

_DAY = 86_400
_YEAR = 365.2425 * _DAY


@dataclass(frozen=True)
class Dates(Numbers):
    """The point in time as a number, and then its `parts`, which all lie from 0 to 1."""

    revision = 1
    joint = False

    parts: tuple[DatePart, ...] = ()

    @classmethod
    def takes(cls, column: Values) -> bool:
        return column.columns[0].kind == "date"

    @classmethod
    def learn(cls, cells: Values, scaling: ScalingName) -> Self:
        return replace(super().learn(cells, scaling), parts=varying_parts(cells.numbers[:, 0]))

    @property
    def kinds(self) -> list[FeatureKind]:
        parts: list[FeatureKind] = ["date"] * sum(map(_width, self.parts))
        return self._kinds("number") + parts

    @property
    def faint(self) -> list[range]:
        start = len(self._kinds("number"))
        each = [range(place, place + 1) for place in range(1, len(self.kinds))]
        # A month has few labelled rows, so the twelve, which come first, are also tested together.
        return [*each, range(start, start + 12)] if "month" in self.parts else each

    def __call__(self, cells: Values) -> Floats:
        return np.hstack((super().__call__(cells), date_features(cells.numbers[:, 0], self.parts)))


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
    from_monday = np.arange(7)
    week = np.column_stack((_circle(from_monday / 7), from_monday >= 5))
    return week[((seconds // _DAY).astype(np.int64) + 3) % 7]  # 1970 began on a Thursday


_PARTS: dict[DatePart, Callable[[Floats], Floats]] = {
    "month": _month,
    "season": lambda seconds: _circle(seconds // _DAY * _DAY / _YEAR),
    "day": _day,
    "weekday": _weekday,
    "hour": lambda seconds: _circle(seconds % _DAY / _DAY),
}


@cache
def _width(part: DatePart) -> int:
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
