"""The paper's claims about deep stacks (Section 3.3.2), judged on the comparable sets alone."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from sugar_cli.core.arrays import Floats
from sugar_cli.report.paper import TABLE3_METHODS, TITLES, published_error
from sugar_cli.report.results.intervals import mean_error
from sugar_cli.report.results.runs import ResultCell, Run
from sugar_cli.report.sugar.table3 import benchmark_cell, comparable_sets
from sugar_cli.report.tables import percent
from sugar_cli.report.verdicts import (
    FEWEST_SEEDS,
    Comparison,
    Finding,
    Verdict,
    compare,
    each_lower,
    lower_throughout,
    obstacle,
    reproduces,
)

FEWEST_SETS = 4
# On the paper's own curves, five sets of eight make 90% of their progress in 20 epochs.
EARLY_EPOCHS, MOST_PROGRESS = 20, 0.9


def average_is_reproduced(run: Run) -> Finding:
    datasets = comparable_sets(run)
    cells = [benchmark_cell(run, dataset, "sugar-3") for dataset in datasets]
    theirs = _published_mean(datasets, "sugar-3")
    ours = mean_error(*cells) if all(cell.trials for cell in cells) else None
    label = f"Our {percent(ours.value)}" if ours else "Ours"
    label += f" minus the published {percent(theirs)} on the same sets"
    excess = Comparison(label, ours.minus(theirs) if ours else None, obstacle(cells, ours))
    return Finding(reproduces(excess), [str(excess)])


def average_is_lowest(run: Run) -> Finding:
    datasets = comparable_sets(run)
    bar = _published_mean(datasets, "sugar-3")
    rivals = [method for method in TABLE3_METHODS if method != "sugar-3"]
    behind = [method for method in rivals if _published_mean(datasets, method) > bar]
    found = each_lower(*(_compare(run, datasets, "sugar-3", method) for method in behind))
    ahead = ", ".join(TITLES[method] for method in rivals if method not in behind)
    exempt = [f"Left out, as the paper's own average on these sets is no worse: {ahead}."]
    return Finding(found.verdict, found.evidence + (exempt if ahead else []))


def beats_stacked_autoencoders(run: Run) -> Finding:
    datasets = [dataset for dataset in comparable_sets(run) if dataset != "rectangles"]
    found = _compare(run, datasets, "sugar-3", "saa-3")
    return each_lower(replace(found, label=f"{found.label}, without rectangles"))


def depth_helps(run: Run) -> Finding:
    datasets = comparable_sets(run)
    steps = [_compare(run, datasets, f"sugar-{depth + 1}", f"sugar-{depth}") for depth in (1, 2)]
    return lower_throughout(_compare(run, datasets, "sugar-3", "sugar-1"), steps)


def settles_early(run: Run) -> Finding:
    datasets = comparable_sets(run)
    answers: dict[str, list[str]] = {"Yes": [], "No": [], "Undecided": []}
    for dataset in datasets:
        answers[_settles_early(run, benchmark_cell(run, dataset, "sugar-3"))].append(dataset)
    verdict = Verdict.INCONCLUSIVE
    if 2 * len(answers["Yes"]) > len(datasets):
        verdict = Verdict.HOLDS
    elif 2 * len(answers["No"]) >= len(datasets):
        verdict = Verdict.FAILS
    lines = [f"{answer}: {', '.join(names)}." for answer, names in answers.items() if names]
    return Finding(verdict, lines)


def valid_curves(run: Run, cell: ResultCell) -> list[Floats]:
    curves = [run.plot_data(trial).get("valid_curve") for trial in cell.trials]
    return [curve for curve in curves if curve is not None and len(curve)]


def _settles_early(run: Run, cell: ResultCell) -> str:
    curves = valid_curves(run, cell)
    # A run that had to stop soon after the 20th epoch would pass by default.
    too_short = (cell.mean("finetune_epochs") or 0) < 2 * EARLY_EPOCHS
    if len(curves) < FEWEST_SEEDS or cell.lost or too_short:
        return "Undecided"
    early = [
        curve[0] - curve[:EARLY_EPOCHS].min() >= MOST_PROGRESS * (curve[0] - curve.min())
        for curve in curves
    ]
    return "Yes" if all(early) else "Undecided" if any(early) else "No"


def _compare(run: Run, datasets: Sequence[str], favoured: str, rival: str) -> Comparison:
    pairs = [(benchmark_cell(run, d, favoured), benchmark_cell(run, d, rival)) for d in datasets]
    gain = _published_mean(datasets, rival) - _published_mean(datasets, favoured)
    return compare(run, f"{TITLES[favoured]} minus {TITLES[rival]}", pairs, gain)


def _published_mean(datasets: Sequence[str], method: str) -> float:
    return fmean(published_error(dataset, method) for dataset in datasets)
