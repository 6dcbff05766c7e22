"""The rules that turn intervals into verdicts. docs/report.md states them in words.

They were fixed before any result was seen. A change to one changes what a verdict means.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sugar_cli.report.results.intervals import Estimate, difference
from sugar_cli.report.results.runs import COMPARABLE, ResultCell, Run, repeat_name
from sugar_cli.report.tables import UNPAIRED_NOTE, in_words

# Points of test error. The paper's own gains on MNIST are 0.35 (Figure 5a) and 1.44 (Figure 5b).
MARGIN = 0.2
# Points by which our error may exceed a published one, and still reproduce it.
TOLERANCE = 1.0
# The same for the second paper, whose errors rest on as few as 50 labels.
WIDE_TOLERANCE = 2.0
FEWEST_SEEDS = 2


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    INCONCLUSIVE = "inconclusive"
    NONE = "no verdict"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    evidence: list[str]


@dataclass(frozen=True)
class Comparison:
    """The error of the side that the paper favours, minus the other's.

    `obstacle` says why it can decide nothing. `margin` is the least gain that counts.
    """

    label: str
    change: Estimate | None
    obstacle: str = ""
    margin: float = MARGIN
    repeat: str = "seed"

    @property
    def decisive(self) -> Estimate | None:
        return None if self.obstacle else self.change

    def __str__(self) -> str:
        if not self.change:
            return f"{self.label}: {self.obstacle}."
        seeds = self.obstacle or f"{self.change.seeds} {self.repeat}s"
        return f"{self.label}: {in_words(self.change)}, {seeds}."


def is_judged(run: Run, dataset: str) -> bool:
    return run.profile == "paper" and run.origins.get(dataset) in COMPARABLE


def obstacle(cells: Sequence[ResultCell], estimate: Estimate | None) -> str:
    if not estimate:
        return "not all of it has been run"
    if any(cell.lost for cell in cells):
        return f"but some {repeat_name(cells)}s gave no result"
    return f"but on one {repeat_name(cells)}" if estimate.seeds < FEWEST_SEEDS else ""


def compare(
    run: Run,
    label: str,
    pairs: Sequence[tuple[ResultCell, ResultCell]],
    published_gain: float = MARGIN,
) -> Comparison:
    """The margin never exceeds the paper's own gain, so that gain is never called too small."""
    change = difference(run, pairs) if pairs else None
    cells = [cell for pair in pairs for cell in pair]
    margin = max(0.0, min(MARGIN, published_gain))
    return Comparison(label, change, obstacle(cells, change), margin, repeat_name(cells))


def lower(comparison: Comparison) -> Verdict:
    """Holds if the interval lies below zero; else fails if it rules out a gain of the margin."""
    if not (change := comparison.decisive):
        return Verdict.INCONCLUSIVE
    if change.high < 0:
        return Verdict.HOLDS
    return Verdict.FAILS if change.low > -comparison.margin else Verdict.INCONCLUSIVE


def each_lower(*comparisons: Comparison) -> Finding:
    return _each(set(map(lower, comparisons)), comparisons)


def each_close(*comparisons: Comparison) -> Finding:
    return _each({reproduces(each, WIDE_TOLERANCE) for each in comparisons}, comparisons)


def _each(verdicts: set[Verdict], comparisons: Sequence[Comparison]) -> Finding:
    if Verdict.FAILS in verdicts:
        return Finding(Verdict.FAILS, evidence(*comparisons))
    holds = verdicts == {Verdict.HOLDS}
    return Finding(Verdict.HOLDS if holds else Verdict.INCONCLUSIVE, evidence(*comparisons))


def lower_throughout(overall: Comparison, points: Sequence[Comparison]) -> Finding:
    """No one point need be significant, and only one worse by over the margin refutes."""
    changes = [change for point in points if (change := point.decisive)]
    ahead = sum(change.value < 0 for change in changes)
    verdict = lower(overall)
    if any(change.low > MARGIN for change in changes):
        verdict = Verdict.FAILS
    elif verdict == Verdict.HOLDS and ahead < len(points):
        verdict = Verdict.INCONCLUSIVE
    lines = evidence(overall)
    if measured := [(point.change.value, point) for point in points if point.change]:
        below = sum(value < 0 for value, _ in measured)
        _, worst = max(measured, key=lambda pair: pair[0])
        lines.append(f"Lower in {below} of {len(measured)} cases. The least favourable is {worst}")
    return Finding(verdict, lines)


def reproduces(excess: Comparison, tolerance: float = TOLERANCE) -> Verdict:
    """`excess` is our error minus the published one."""
    if not (change := excess.decisive):
        return Verdict.INCONCLUSIVE
    if change.high <= tolerance:
        return Verdict.HOLDS
    return Verdict.FAILS if change.low > tolerance else Verdict.INCONCLUSIVE


def close_throughout(overall: Comparison, points: Sequence[Comparison]) -> Finding:
    """A point's interval need not fit: on 500 test rows, that of an exact match would not."""
    close = [p for p in points if p.decisive and p.decisive.value <= WIDE_TOLERANCE]
    verdict = reproduces(overall, WIDE_TOLERANCE)
    if any(reproduces(point, WIDE_TOLERANCE) == Verdict.FAILS for point in points):
        verdict = Verdict.FAILS
    elif verdict == Verdict.HOLDS and len(close) < len(points):
        verdict = Verdict.INCONCLUSIVE
    return Finding(verdict, evidence(overall, *points))


def effect(comparison: Comparison) -> str:
    """A reading in both directions, for the audit's table."""
    if not (change := comparison.decisive):
        return "inconclusive"
    small = change.low > -MARGIN and change.high < MARGIN
    if change.low <= 0 <= change.high:
        return "no effect" if small else "inconclusive"
    return ("slightly " if small else "") + ("lower" if change.high < 0 else "higher")


def evidence(*comparisons: Comparison) -> list[str]:
    unpaired = any(each.change and each.change.unpaired for each in comparisons)
    return [*map(str, comparisons), *([UNPAIRED_NOTE] if unpaired else [])]
