"""The rules that turn intervals into verdicts on the papers' claims.

docs/appendix/paper-results.md states them in words. Changing a rule changes what a verdict means.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import fmean

from sugar_cli.lab.report.results.intervals import Estimate, difference, mean_error
from sugar_cli.lab.report.results.runs import COMPARABLE, ResultCell, Run, repeat_name
from sugar_cli.lab.report.tables import UNPAIRED_NOTE, in_words, percent

# The smallest gain that counts, in points of test error. The paper's own gains on MNIST are 0.35
# (Figure 5a) and 1.44 (Figure 5b).
MARGIN = 0.2
# Points by which our error may exceed a published one, and still reproduce it.
TOLERANCE = 1.0
# The same for the second paper, whose errors rest on as few as 50 labels.
WIDE_TOLERANCE = 2.0
# The SUGAR paper calls two errors equal if they differ by no more than this (Section 3.3.2).
TIE = 0.04
FEWEST_SEEDS = 2


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    INCONCLUSIVE = "inconclusive"
    NONE = "no verdict"


@dataclass(frozen=True)
class Finding:
    """A verdict with its evidence. `qualifier` names the tolerance, if one decided the verdict."""

    verdict: Verdict
    evidence: list[str]
    qualifier: str = ""

    @property
    def label(self) -> str:
        """The verdict as it must be shown everywhere."""
        return f"{self.verdict} ({self.qualifier})" if self.qualifier else self.verdict.value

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


def is_judged(run: Run, dataset: str) -> bool:
    return run.profile == "paper" and run.origins.get(dataset) in COMPARABLE


def obstacle(cells: Sequence[ResultCell], estimate: Estimate | None) -> str:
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
    return Comparison(label, change, obstacle(cells, change), margin, repeat_name(cells))


def compare_with_published(where: str, cells: Sequence[ResultCell], theirs: float) -> Comparison:
    """The mean error of `cells` minus the published one. `where` begins the sentence."""
    ours = mean_error(*cells) if all(cell.trials for cell in cells) else None
    shown = f"our {percent(fmean(cell.error for cell in cells))}" if ours else "ours"
    return Comparison(
        f"{where}, {shown} minus the published {percent(theirs)}",
        ours.minus(theirs) if ours else None,
        obstacle(cells, ours),
        repeat=repeat_name(cells),
    )


def lower(comparison: Comparison) -> Verdict:
    """Holds if the interval lies below zero; else fails if it rules out a gain of the margin."""
    if not (change := comparison.decisive):
        return Verdict.INCONCLUSIVE
    if change.high < 0:
        return Verdict.HOLDS
    return Verdict.FAILS if change.low > -comparison.margin else Verdict.INCONCLUSIVE


def no_worse(comparison: Comparison, tie: float = TIE) -> Verdict:
    """Holds if the interval allows a tie at worst; else fails if it lies above zero."""
    if not (change := comparison.decisive):
        return Verdict.INCONCLUSIVE
    if change.high <= tie:
        return Verdict.HOLDS
    return Verdict.FAILS if change.low > 0 else Verdict.INCONCLUSIVE


def reproduces(excess: Comparison, tolerance: float = TOLERANCE) -> Verdict:
    """`excess` is how much worse our result is than the one to be reached."""
    if not (change := excess.decisive):
        return Verdict.INCONCLUSIVE
    if change.high <= tolerance:
        return Verdict.HOLDS
    return Verdict.FAILS if change.low > tolerance else Verdict.INCONCLUSIVE


def all_of(verdicts: Sequence[Verdict]) -> Verdict:
    """Every part must hold, and one part that fails refutes the whole."""
    if Verdict.FAILS in verdicts:
        return Verdict.FAILS
    return Verdict.HOLDS if set(verdicts) == {Verdict.HOLDS} else Verdict.INCONCLUSIVE


def each_lower(*comparisons: Comparison) -> Finding:
    verdict = all_of([lower(each) for each in comparisons])
    failed = [each for each in comparisons if lower(each) == Verdict.FAILS]
    # An interval that still allows some gain fails only because that gain is under the margin.
    by_margin = failed and all(each.change and each.change.low < 0 for each in failed)
    qualifier = f"any gain is under {in_points(failed[0].margin)}" if by_margin else ""
    return Finding(verdict, evidence(*comparisons), qualifier)


def lower_throughout(overall: Comparison, points: Sequence[Comparison]) -> Finding:
    """No single point need be significant, and only one worse by over the margin refutes."""
    changes = [change for point in points if (change := point.decisive)]
    finding = each_lower(overall)
    if any(change.low > MARGIN for change in changes):
        finding = Finding(Verdict.FAILS, finding.evidence)
    elif finding.verdict == Verdict.HOLDS and sum(c.value < 0 for c in changes) < len(points):
        finding = Finding(Verdict.INCONCLUSIVE, finding.evidence)
    measured = [(point.change.value, point) for point in points if point.change]
    if not measured:
        return finding
    below = sum(value < 0 for value, _ in measured)
    _, worst = max(measured, key=lambda pair: pair[0])
    return finding.adding(
        f"The difference is below zero in {below} of {len(measured)} cases. "
        f"The least favourable is {worst}"
    )


def each_within(tolerance: float, *comparisons: Comparison) -> Finding:
    verdict = all_of([reproduces(each, tolerance) for each in comparisons])
    return _decided_by(tolerance, verdict, comparisons)


def close_throughout(overall: Comparison, points: Sequence[Comparison]) -> Finding:
    """A point's interval need not fit: on 500 test rows, that of an exact match would not."""
    close = [p for p in points if p.decisive and p.decisive.value <= WIDE_TOLERANCE]
    verdict = reproduces(overall, WIDE_TOLERANCE)
    if any(reproduces(point, WIDE_TOLERANCE) == Verdict.FAILS for point in points):
        verdict = Verdict.FAILS
    elif verdict == Verdict.HOLDS and len(close) < len(points):
        verdict = Verdict.INCONCLUSIVE
    return _decided_by(WIDE_TOLERANCE, verdict, [overall, *points])


def _decided_by(tolerance: float, verdict: Verdict, comparisons: Sequence[Comparison]) -> Finding:
    """The finding names the tolerance, and each difference that passes only thanks to it."""
    lines = evidence(*comparisons)
    for place, each in enumerate(comparisons):
        if each.decisive and 0 < each.decisive.low <= tolerance:
            lines[place] += " This interval excludes zero."
    within = f"within {in_points(tolerance)}"
    qualifier = {Verdict.HOLDS: within, Verdict.FAILS: f"not {within}"}.get(verdict, "")
    return Finding(verdict, lines, qualifier)


def tally(findings: Iterable[Finding]) -> list[tuple[Finding, int]]:
    """How many claims have each verdict. Those that hold only by a tolerance are kept apart."""
    counts = Counter(
        (f.verdict, f.verdict == Verdict.HOLDS and bool(f.qualifier)) for f in findings
    )
    return [
        (Finding(verdict, [], "within a tolerance" if tolerated else ""), count)
        for verdict in Verdict
        for tolerated in (False, True)
        if (count := counts[verdict, tolerated])
    ]


def in_points(amount: float) -> str:
    return "1 point" if amount == 1 else f"{amount:.2g} points"


def effect(comparison: Comparison) -> str:
    """What a difference shows, in either direction, for the audit's tables."""
    if not (change := comparison.decisive):
        return "inconclusive"
    small = change.low > -MARGIN and change.high < MARGIN
    if change.low <= 0 <= change.high:
        return f"the same, within {MARGIN}" if small else "inconclusive"
    return ("slightly " if small else "") + ("lower" if change.high < 0 else "higher")


def evidence(*comparisons: Comparison) -> list[str]:
    unpaired = any(each.change and each.change.unpaired for each in comparisons)
    return [*map(str, comparisons), *([UNPAIRED_NOTE] if unpaired else [])]
