"""The rounds of a search. They propose settings, and are told only the validation errors."""

import itertools
import math
import random
from collections.abc import Generator, Iterator, Set
from typing import Annotated, Any, Self, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    model_validator,
)

Values: TypeAlias = dict[str, Any]
# Yields candidates, and is sent their validation errors (infinite where there is none).
Proposals: TypeAlias = Generator[list[Values], list[float], None]

_BISECTION_SPACINGS = (1 / 8, 1 / 16)
_BISECTION_TRIALS = 3 + 2 * len(_BISECTION_SPACINGS)
STRICT = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def distinct(values: list[Any]) -> list[Any]:
    seen = set()
    for text in map(repr, values):
        if text in seen:
            raise ValueError(f"{text} is listed twice")
        seen.add(text)
    return values


def _rising(bounds: list[float]) -> list[float]:
    if len(bounds) != 2 or bounds[0] >= bounds[1]:
        raise ValueError(f"a range is [low, high], with low < high, but this is {bounds}")
    return bounds


Candidates: TypeAlias = Annotated[list[JsonValue], Field(min_length=1), AfterValidator(distinct)]
Range: TypeAlias = Annotated[list[float], AfterValidator(_rising)]


def combinations(axes: dict[str, list[Any]]) -> list[Values]:
    """Every combination of values. Their order breaks ties, so it ignores that of the keys."""
    names = sorted(axes)
    return [
        dict(zip(names, values, strict=True))
        for values in itertools.product(*map(axes.__getitem__, names))
    ]


class Distribution(BaseModel):
    """What a `random` round draws one setting from."""

    model_config = STRICT

    one_of: Candidates | None = None
    uniform: Range | None = None
    log: Range | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for _, kind in self) != 1:
            raise ValueError("give a list, {uniform: [low, high]} or {log: [low, high]}")
        if self.log and self.log[0] <= 0:
            raise ValueError("a log range must lie above 0")
        return self

    def at(self, quantile: float) -> Any:
        if self.one_of:
            return self.one_of[int(quantile * len(self.one_of))]
        low, high = self.log or self.uniform or []
        value = low * (high / low) ** quantile if self.log else low + (high - low) * quantile
        return min(high, max(low, float(f"{value:.4g}")))


def _distribution(value: Any) -> Any:
    return {"one_of": value} if isinstance(value, list) else value


class Round(BaseModel):
    """One item of a `search`: a grid, a bisection of one setting, or random draws."""

    model_config = STRICT

    grid: dict[str, Candidates] = {}
    bisect: dict[str, Range] = {}
    random: dict[str, Annotated[Distribution, BeforeValidator(_distribution)]] = {}
    trials: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.grid, self.bisect, self.random))) != 1:
            raise ValueError("a round has exactly one of `grid`, `bisect` and `random`")
        if len(self.bisect) > 1:
            raise ValueError("`bisect` takes one setting. Give each a round of its own")
        if bool(self.random) != bool(self.trials):
            raise ValueError("`random` and `trials`, the number of draws, go together")
        return self

    @property
    def kind(self) -> str:
        return "grid" if self.grid else "bisect" if self.bisect else "random"

    @property
    def names(self) -> set[str]:
        return set(getattr(self, self.kind))

    @property
    def size(self) -> int:
        if self.bisect:
            return _BISECTION_TRIALS
        return self.trials or math.prod(map(len, self.grid.values()))

    def without(self, names: Set[str]) -> Self | None:
        kept = {name: kind for name, kind in getattr(self, self.kind).items() if name not in names}
        return self.model_copy(update={self.kind: kept}) if kept else None

    def examples(self) -> Iterator[Values]:
        """Candidates that, if valid, show the round's values to be in range."""
        if self.grid:
            yield from combinations(self.grid)
        for name, bounds in self.bisect.items():
            yield from ({name: _between(bounds, step / 16)} for step in range(1, 16))
        middle = {name: kind.at(0.4321) for name, kind in self.random.items()}
        for name, kind in self.random.items():
            ends = kind.one_of or [kind.at(0), kind.at(1), kind.at(0.1234)]
            yield from (middle | {name: value} for value in ends)

    def proposals(self, seed: int, place: int) -> Proposals:
        if self.grid:
            yield combinations(self.grid)
        elif self.bisect:
            yield from self._bisection()
        else:
            # Each setting has its own stream, so adding trials or settings keeps earlier draws.
            streams = {name: random.Random(f"{seed}/{place}/{name}") for name in self.random}
            yield [
                {name: kind.at(streams[name].random()) for name, kind in self.random.items()}
                for _ in range(self.trials or 0)
            ]

    def _bisection(self) -> Proposals:
        """Score the quartiles, then twice halve the spacing around the best so far."""
        [(name, bounds)] = self.bisect.items()
        errors: dict[float, float] = {}
        shares = [0.25, 0.5, 0.75]
        for spacing in (*_BISECTION_SPACINGS, 0):
            found = yield [{name: _between(bounds, share)} for share in shares]
            errors |= dict(zip(shares, found, strict=True))
            best = min(errors, key=errors.__getitem__)
            shares = [best - spacing, best + spacing]


def _between(bounds: list[float], share: float) -> float:
    return float(f"{bounds[0] + share * (bounds[1] - bounds[0]):.12g}")
