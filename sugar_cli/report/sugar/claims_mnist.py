"""The paper's claims about one layer on MNIST (Section 3.3.1), each as a test of a run."""

from statistics import fmean

from sugar_cli.report.paper import TITLES, published
from sugar_cli.report.results.runs import ResultCell, Run
from sugar_cli.report.verdicts import (
    Comparison,
    Finding,
    Verdict,
    compare,
    each_lower,
    lower_throughout,
)

SPARSITY = "metric_layer1_sparsity"
FEWEST_POINTS = 3
# A sweep of λ must span about as much as Figure 5c does, in percent of the weights.
DENSE, SPARSE = 10, 85
_TOO_SHORT = Finding(Verdict.INCONCLUSIVE, [f"Fewer than {FEWEST_POINTS} points have been run."])


def mnist_cell(run: Run, method: str) -> ResultCell:
    return run.cell(dataset="mnist", method=method, variant=None)


def mnist_sweep(run: Run, method: str, axis: str) -> dict[float, ResultCell]:
    return run.sweep(axis, dataset="mnist", method=method, variant=None)


def by_sparsity(run: Run) -> list[tuple[float, ResultCell]]:
    """Figure 5c's cells, the least sparse first."""
    cells = mnist_sweep(run, "sugar", "l1").values()
    found = [(x, cell) for cell in cells if (x := cell.mean(SPARSITY)) is not None]
    return sorted(found, key=lambda point: point[0])


def best_alpha_wins(run: Run) -> Finding:
    cells = {x: cell for x, cell in mnist_sweep(run, "sugar", "alpha").items() if cell.trials}
    if len(cells) < FEWEST_POINTS:
        return _TOO_SHORT
    best = min(cells, key=lambda alpha: _valid_error(cells[alpha]))
    return each_lower(
        *(
            compare(
                run,
                f"SUGAR at α {best:g} minus {TITLES[rival]}",
                [(cells[best], mnist_cell(run, rival))],
            )
            for rival in ("ae", "nnet")
        )
    )


def every_alpha_wins(run: Run) -> Finding:
    rival = mnist_cell(run, "ae")
    pairs = {f"α {x:g}": (cell, rival) for x, cell in mnist_sweep(run, "sugar", "alpha").items()}
    return _throughout(run, "α", pairs, _published_gain("fig5a", "sugar", "ae"))


def every_label_count_wins(run: Run) -> Finding:
    pairs = {f"{x:,g} labels": pair for x, pair in _pairs(run, "sugar", "ae", "labels").items()}
    return _throughout(run, "label counts", pairs, _published_gain("fig5b", "sugar", "ae"))


def sparsity_has_an_optimum(run: Run) -> Finding:
    points = by_sparsity(run)
    if len(points) < FEWEST_POINTS:
        return _TOO_SHORT
    best, middle = min(points[1:-1], key=lambda point: _valid_error(point[1]))

    def against(sparsity: float, end: ResultCell, far_enough: bool) -> Comparison:
        found = compare(run, f"At {best:.0f}% sparsity minus at {sparsity:.0f}%", [(middle, end)])
        if far_enough:
            return found
        return Comparison(found.label, found.change, "but the sweep stops short of the paper's")

    first, last = points[0], points[-1]
    return each_lower(against(*first, first[0] <= DENSE), against(*last, last[0] >= SPARSE))


def guidance_improves(plain: str, run: Run) -> Finding:
    guided = f"sugar-{plain}"
    pairs = list(_pairs(run, guided, plain, "train_rows").values())
    if len(pairs) < FEWEST_POINTS:
        return _TOO_SHORT
    label = f"{TITLES[guided]} minus {TITLES[plain]}, mean over {len(pairs)} sizes"
    return each_lower(compare(run, label, pairs, _published_gain("fig7", guided, plain)))


def _throughout(
    run: Run, axis: str, pairs: dict[str, tuple[ResultCell, ResultCell]], gain: float
) -> Finding:
    if len(pairs) < FEWEST_POINTS:
        return _TOO_SHORT
    label = f"SUGAR minus {TITLES['ae']}, mean over {axis}"
    points = [compare(run, place, [pair]) for place, pair in pairs.items()]
    return lower_throughout(compare(run, label, list(pairs.values()), gain), points)


def _pairs(
    run: Run, first: str, second: str, axis: str
) -> dict[float, tuple[ResultCell, ResultCell]]:
    firsts, seconds = (mnist_sweep(run, method, axis) for method in (first, second))
    places = sorted(firsts.keys() | seconds.keys())
    return {x: (firsts.get(x, ResultCell([])), seconds.get(x, ResultCell([]))) for x in places}


def _published_gain(figure: str, favoured: str, rival: str) -> float:
    return fmean(published(figure, method=rival)) - fmean(published(figure, method=favoured))


def _valid_error(cell: ResultCell) -> float:
    error = cell.mean("valid_error")
    return 100.0 if error is None else error
