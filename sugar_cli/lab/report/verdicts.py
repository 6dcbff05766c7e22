"""The rules that turn intervals into verdicts. They are the same for both papers.

docs/reproducing.md states them in words. Changing a rule changes what a verdict means.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import fmean

from sugar_cli.lab.report.results.intervals import Estimate, difference, mean_error
from sugar_cli.lab.report.results.runs import ResultCell, Run, repeat_name
from sugar_cli.lab.report.tables import UNPAIRED_NOTE, in_words, percent

# The smallest gain that counts, in points of test error. The SUGAR paper's own gains on MNIST are
# 0.35 (Figure 5a) and 1.44 (Figure 5b).
MARGIN = 0.2
# Points by which an error may exceed another, and still count as reaching it.
TOLERANCE = 1.0
FEWEST_SEEDS = 2


class Verdict(StrEnum):
    HOLDS = "holds"
    PARTLY = "holds in part"
    FAILS = "does not hold"
    INCONCLUSIVE = "inconclusive"
    NONE = "no verdict"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    evidence: list[str]

    def adding(self, *lines: str) -> "Finding":
        return replace(self, evidence=[*self.evidence, *lines])


@dataclass(frozen=True)
class Comparison:
    """The error of the side that the paper favours, minus the error of the other side.

    `obstacle` says why it can decide nothing. `margin` is the smallest gain that counts.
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


def _obstacle(cells: Sequence[ResultCell], estimate: Estimate | None) -> str:
    if not estimate:
        return "not all of it has been run"
    if any(cell.lost for cell in cells):
        return f"but some {repeat_name(cells)}s gave no result"
    return f"but on one {repeat_name(cells)} only" if estimate.seeds < FEWEST_SEEDS else ""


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
    return Comparison(label, change, _obstacle(cells, change), margin, repeat_name(cells))


def compare_with_published(where: str, cells: Sequence[ResultCell], theirs: float) -> Comparison:
    """The mean error of `cells` minus the published one. `where` begins the sentence."""
    ours = mean_error(*cells) if all(cell.trials for cell in cells) else None
    shown = f"our {percent(fmean(cell.error for cell in cells))}" if ours else "ours"
    return Comparison(
        f"{where}, {shown} minus the published {percent(theirs)}",
        ours.minus(theirs) if ours else None,
        _obstacle(cells, ours),
        repeat=repeat_name(cells),
    )


def lower(comparison: Comparison) -> Verdict:
    """Holds if the interval lies below zero; else fails if it rules out a gain of the margin."""
    if not (change := comparison.decisive):
        return Verdict.INCONCLUSIVE
    if change.high < 0:
        return Verdict.HOLDS
    return Verdict.FAILS if change.low > -comparison.margin else Verdict.INCONCLUSIVE


def within(excess: Comparison) -> Verdict:
    """`excess` is how much higher our error is than the one to be reached."""
    if not (change := excess.decisive):
        return Verdict.INCONCLUSIVE
    if change.high <= TOLERANCE:
        return Verdict.HOLDS
    return Verdict.FAILS if change.low > TOLERANCE else Verdict.INCONCLUSIVE


def combined(verdicts: Iterable[Verdict]) -> Verdict:
    """The whole holds if every part does, and fails if a part fails and none supports it."""
    found = set(verdicts)
    if Verdict.NONE in found:
        return Verdict.NONE
    if found & {Verdict.HOLDS, Verdict.PARTLY}:
        return Verdict.HOLDS if found == {Verdict.HOLDS} else Verdict.PARTLY
    return Verdict.FAILS if Verdict.FAILS in found else Verdict.INCONCLUSIVE


def each_lower(*comparisons: Comparison) -> Finding:
    return Finding(combined(map(lower, comparisons)), evidence(*comparisons))


def lower_throughout(overall: Comparison, cases: Sequence[Comparison]) -> Finding:
    """The mean decides. To hold, each case must be lower too, though not significantly."""
    finding = each_lower(overall)
    measured = [(case.change.value, case) for case in cases if case.change]
    if not measured:
        return finding
    below = sum(value < 0 for value, _ in measured)
    if finding.verdict == Verdict.HOLDS and below < len(cases):
        finding = replace(finding, verdict=Verdict.PARTLY)
    _, worst = max(measured, key=lambda pair: pair[0])
    return finding.adding(
        f"It is below zero in {below} of {len(measured)} cases. The least favourable is {worst}"
    )


def reaches(cases: Mapping[str, tuple[ResultCell, float]]) -> Finding:
    """Whether our errors reach the published ones. `cases` has our cell and their error by name.

    The mean decides, unless a case clearly exceeds the tolerance. A case's own interval need not
    fit it: on 500 test rows, that of an exact match would not.
    """
    cells, theirs = zip(*cases.values(), strict=True)
    overall = compare_with_published("On average", cells, fmean(theirs))
    each = [compare_with_published(name, [cell], error) for name, (cell, error) in cases.items()]
    above = [case for case in each if case.change and case.change.value > TOLERANCE]
    below = [case for case in each if case.change and case.change.value < -TOLERANCE]
    verdict = within(overall)
    if overall.decisive and Verdict.FAILS in map(within, above):
        verdict = Verdict.PARTLY if len(above) < len(each) else Verdict.FAILS
    count = f"Ours is over {TOLERANCE:g} point higher in {len(above)} of {len(each)} cases"
    lines = [f"{count}, and as much lower in {len(below)}.", *map(str, above)]
    return Finding(verdict, evidence(overall) + (lines if overall.change else []))


def evidence(*comparisons: Comparison) -> list[str]:
    unpaired = any(each.change and each.change.unpaired for each in comparisons)
    return [*map(str, comparisons), *([UNPAIRED_NOTE] if unpaired else [])]
