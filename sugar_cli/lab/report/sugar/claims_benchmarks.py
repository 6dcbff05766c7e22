"""The paper's claims about deep stacks (Section 3.3.2), judged on the comparable sets alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from sugar_cli.core.arrays import Floats
from sugar_cli.lab.report.paper import TITLES, published_error
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.sugar.table3 import BASELINES, comparable_sets, on_same_rows
from sugar_cli.lab.report.verdicts import (
    FEWEST_SEEDS,
    MARGIN,
    Comparison,
    Finding,
    Verdict,
    compare,
    compare_with_published,
    each_lower,
    reaches,
)

FEWEST_SETS = 4
# On the paper's own curves, five sets of eight make 90% of their progress in 20 epochs.
EARLY_EPOCHS, MOST_PROGRESS = 20, 0.9


def errors_are_reached(run: Run) -> Finding:
    return reaches(
        {
            name: (on_same_rows(run, name, "sugar-3"), published_error(name, "sugar-3"))
            for name in comparable_sets(run)
        }
    )


def layer_helps(depth: int, run: Run) -> Finding:
    return each_lower(_compare(run, f"sugar-{depth}", f"sugar-{depth - 1}"))


def beats_our_baselines(run: Run) -> Finding:
    return _beats_baselines(run, lambda rival: _compare(run, "sugar-3", rival))


def beats_published_baselines(run: Run) -> Finding:
    """As the paper compares. On a rebuilt set, the published errors come from other rows."""
    datasets = comparable_sets(run)
    cells = [on_same_rows(run, name, "sugar-3") for name in datasets]

    def against(rival: str) -> Comparison:
        found = compare_with_published(TITLES[rival], cells, _published_mean(datasets, rival))
        return replace(found, margin=min(MARGIN, _published_gain(datasets, "sugar-3", rival)))

    return _beats_baselines(run, against)


def _beats_baselines(run: Run, against: Callable[[str], Comparison]) -> Finding:
    """The paper averages eight sets. On fewer, its own table may put a baseline ahead."""
    datasets = comparable_sets(run)
    behind = [rival for rival in BASELINES if _published_gain(datasets, "sugar-3", rival) > 0]
    return each_lower(*map(against, behind)).adding(
        *(
            f"Not judged, because on these {len(datasets)} sets the paper itself has "
            f"{TITLES[rival]} ahead. {against(rival)}"
            for rival in BASELINES
            if rival not in behind
        )
    )


def settles_early(run: Run) -> Finding:
    datasets = comparable_sets(run)
    answers = [_settles_early(run, on_same_rows(run, name, "sugar-3")) for name in datasets]
    verdict = Verdict.INCONCLUSIVE
    if 2 * answers.count(Verdict.HOLDS) > len(datasets):
        verdict = Verdict.HOLDS
    elif 2 * answers.count(Verdict.FAILS) >= len(datasets):
        verdict = Verdict.FAILS
    line = (
        f"On {answers.count(Verdict.HOLDS)} of {len(datasets)} sets, every seed makes "
        f"{MOST_PROGRESS:.0%} of its fall in validation error within {EARLY_EPOCHS} epochs."
    )
    return Finding(verdict, [line])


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


def _compare(run: Run, favoured: str, rival: str) -> Comparison:
    datasets = comparable_sets(run)
    pairs = [(on_same_rows(run, d, favoured), on_same_rows(run, d, rival)) for d in datasets]
    label = f"{TITLES[favoured]} minus {TITLES[rival]}, mean over {len(datasets)} sets"
    return compare(run, label, pairs, _published_gain(datasets, favoured, rival))


def _published_gain(datasets: Sequence[str], favoured: str, rival: str) -> float:
    return _published_mean(datasets, rival) - _published_mean(datasets, favoured)


def _published_mean(datasets: Sequence[str], method: str) -> float:
    return fmean(published_error(dataset, method) for dataset in datasets)
