"""The paper's claims about deep stacks (Section 3.3.2), judged on the comparable sets alone.

The paper states its averages and counts for eight sets. Each is recomputed here from its Table 3,
on the sets that are comparable in the run.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from sugar_cli.core.arrays import Floats
from sugar_cli.lab.report.paper import TABLE3_METHODS, TITLES, published_error
from sugar_cli.lab.report.results.intervals import Estimate
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.sugar.table3 import benchmark_cell, comparable_sets
from sugar_cli.lab.report.tables import percent
from sugar_cli.lab.report.verdicts import (
    FEWEST_SEEDS,
    MARGIN,
    TIE,
    TOLERANCE,
    Comparison,
    Finding,
    Verdict,
    all_of,
    compare,
    compare_with_published,
    each_lower,
    each_within,
    evidence,
    in_points,
    lower,
    no_worse,
)

FEWEST_SETS = 4
# On the paper's own curves, five sets of eight make 90% of their progress in 20 epochs.
EARLY_EPOCHS, MOST_PROGRESS = 20, 0.9
BASELINES = tuple(method for method in TABLE3_METHODS if method != "sugar-3")
_SVMS = ("svm-rbf", "svm-poly")
_ANSWERS = {Verdict.HOLDS: "Yes", Verdict.FAILS: "No", Verdict.INCONCLUSIVE: "Undecided"}


def average_is_reproduced(run: Run) -> Finding:
    datasets = comparable_sets(run)
    cells = [benchmark_cell(run, dataset, "sugar-3") for dataset in datasets]
    where, theirs = f"On these {len(datasets)} sets", _published_mean(datasets, "sugar-3")
    return each_within(TOLERANCE, compare_with_published(where, cells, theirs))


def average_is_lowest(run: Run) -> Finding:
    datasets = comparable_sets(run)
    bar = _published_mean(datasets, "sugar-3")
    behind = [method for method in BASELINES if _published_mean(datasets, method) > bar]
    finding = each_lower(*(_compare(run, datasets, "sugar-3", method) for method in behind))
    if ahead := ", ".join(TITLES[method] for method in BASELINES if method not in behind):
        return finding.adding(f"Left out, as it is no worse in the paper on these sets: {ahead}.")
    return finding


def is_best_as_often(run: Run) -> Finding:
    # Rounded, because the paper counts 22.55 against 22.51 as a tie.
    return _count_wins(run, BASELINES, no_worse, lambda gap: round(gap, 6) <= TIE)


def beats_svms_as_often(run: Run) -> Finding:
    return _count_wins(run, _SVMS, lower, lambda gap: gap < 0)


def _count_wins(
    run: Run,
    rivals: Sequence[str],
    rule: Callable[[Comparison], Verdict],
    is_win: Callable[[float], bool],
) -> Finding:
    """Whether SUGAR-3 wins against all of `rivals` on as many sets as it does in the paper.

    `rule` judges an interval of ours, and `is_win` a plain difference of two errors.
    """
    datasets = comparable_sets(run)
    theirs = [
        dataset
        for dataset in datasets
        if all(is_win(-_published_gain([dataset], "sugar-3", rival)) for rival in rivals)
    ]
    if not theirs:
        return Finding(Verdict.NONE, ["In the paper this is true on none of these sets."])
    gaps = {name: [_compare(run, [name], "sugar-3", r) for r in rivals] for name in datasets}
    answers = {name: all_of([rule(gap) for gap in gaps[name]]) for name in datasets}
    found = list(answers.values())
    verdict = Verdict.INCONCLUSIVE
    if found.count(Verdict.HOLDS) >= len(theirs):
        verdict = Verdict.HOLDS
    elif len(datasets) - found.count(Verdict.FAILS) < len(theirs):
        verdict = Verdict.FAILS
    ours = [
        name for name in datasets if all(g.change and is_win(g.change.value) for g in gaps[name])
    ]
    lines = [
        f"In the paper this is true on {len(theirs)} of these {len(datasets)} sets.",
        f"By our mean errors it is true on {len(ours)}.",
        f"By our intervals: {_sets_by_answer(answers)}",
    ]
    if any(gap.obstacle for name in datasets for gap in gaps[name]):
        lines.append("Some comparisons have too few seeds to decide anything.")
    return Finding(verdict, lines)


def gain_is_reproduced(run: Run) -> Finding:
    """The paper's 11.35% is SUGAR-3's mean accuracy over that of its weakest baseline."""
    datasets = comparable_sets(run)
    their_rival = max(BASELINES, key=lambda method: _published_mean(datasets, method))
    their_accuracy = 100 - _published_mean(datasets, their_rival)
    theirs = 100 * _published_gain(datasets, "sugar-3", their_rival) / their_accuracy
    published = f"On these sets the paper's gain is {percent(theirs)}%, over {TITLES[their_rival]}."

    columns = {
        method: [benchmark_cell(run, dataset, method) for dataset in datasets]
        for method in BASELINES
    }
    if not all(cell.trials for cells in columns.values() for cell in cells):
        return Finding(Verdict.INCONCLUSIVE, [published, "Not every baseline has been run."])
    accuracy = {name: 100 - fmean(cell.error for cell in cells) for name, cells in columns.items()}
    rival = min(accuracy, key=accuracy.__getitem__)
    gap = _compare(run, datasets, "sugar-3", rival)
    if not gap.change or not accuracy[rival]:
        return Finding(Verdict.INCONCLUSIVE, [published, str(gap)])
    value, low, high = (
        theirs + 100 * points / accuracy[rival]
        for points in (gap.change.value, gap.change.low, gap.change.high)
    )
    label = f"Ours is {percent(theirs - value)}%, over {TITLES[rival]}. Theirs minus ours"
    shortfall = replace(gap, label=label, change=Estimate(value, low, high, gap.change.seeds))
    finding = each_within(TOLERANCE, shortfall)
    return replace(finding, evidence=[published, *finding.evidence])


def matches_stacked_autoencoders(run: Run) -> Finding:
    gaps = [
        replace(_compare(run, [name], "sugar-3", "saa-3"), label=f"SUGAR-3 minus SAA-3 on {name}")
        for name in comparable_sets(run)
        if name != "rectangles"
    ]
    # The margin stands for a tie here, since the paper calls its own gap of 0.12 "equivalent".
    verdicts = [no_worse(gap, MARGIN) for gap in gaps]
    worse = [
        gap.change for gap, verdict in zip(gaps, verdicts, strict=True) if verdict == Verdict.FAILS
    ]
    finding = Finding(all_of(verdicts), evidence(*gaps))
    if finding.verdict == Verdict.HOLDS:
        return replace(finding, qualifier=f"within {in_points(MARGIN)}")
    if worse and all(change and change.low <= MARGIN for change in worse):
        return replace(finding, qualifier=f"worse, but perhaps by under {in_points(MARGIN)}")
    return finding


def each_layer_helps(run: Run) -> Finding:
    datasets = comparable_sets(run)
    return each_lower(
        *(_compare(run, datasets, f"sugar-{depth + 1}", f"sugar-{depth}") for depth in (1, 2))
    )


def settles_early(run: Run) -> Finding:
    datasets = comparable_sets(run)
    answers = {name: _settles_early(run, benchmark_cell(run, name, "sugar-3")) for name in datasets}
    found, lines = list(answers.values()), [_sets_by_answer(answers)]
    if 2 * found.count(Verdict.HOLDS) > len(datasets):
        return Finding(Verdict.HOLDS, lines, f"for {MOST_PROGRESS:.0%} of the improvement")
    if 2 * found.count(Verdict.FAILS) >= len(datasets):
        return Finding(Verdict.FAILS, lines, f"under {MOST_PROGRESS:.0%} of the improvement")
    return Finding(Verdict.INCONCLUSIVE, lines)


def valid_curves(run: Run, cell: ResultCell) -> list[Floats]:
    curves = [run.plot_data(trial).get("valid_curve") for trial in cell.trials]
    return [curve for curve in curves if curve is not None and len(curve)]


def _settles_early(run: Run, cell: ResultCell) -> Verdict:
    curves = valid_curves(run, cell)
    # A run that had to stop soon after the 20th epoch would pass by default.
    too_short = (cell.mean("finetune_epochs") or 0) < 2 * EARLY_EPOCHS
    if len(curves) < FEWEST_SEEDS or cell.lost or too_short:
        return Verdict.INCONCLUSIVE
    early = [
        curve[0] - curve[:EARLY_EPOCHS].min() >= MOST_PROGRESS * (curve[0] - curve.min())
        for curve in curves
    ]
    if all(early):
        return Verdict.HOLDS
    return Verdict.INCONCLUSIVE if any(early) else Verdict.FAILS


def _sets_by_answer(answers: Mapping[str, Verdict]) -> str:
    return " ".join(
        f"{word} on {', '.join(names)}."
        for verdict, word in _ANSWERS.items()
        if (names := [name for name, answer in answers.items() if answer == verdict])
    )


def _compare(run: Run, datasets: Sequence[str], favoured: str, rival: str) -> Comparison:
    pairs = [(benchmark_cell(run, d, favoured), benchmark_cell(run, d, rival)) for d in datasets]
    gain = _published_gain(datasets, favoured, rival)
    return compare(run, f"{TITLES[favoured]} minus {TITLES[rival]}", pairs, gain)


def _published_gain(datasets: Sequence[str], favoured: str, rival: str) -> float:
    return _published_mean(datasets, rival) - _published_mean(datasets, favoured)


def _published_mean(datasets: Sequence[str], method: str) -> float:
    return fmean(published_error(dataset, method) for dataset in datasets)
