"""The paper's claims about one layer on MNIST (Section 3.3.1), each as a test of a run."""

from statistics import fmean

from sugar_cli.lab.report.paper import TITLES, published
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.verdicts import (
    Comparison,
    Finding,
    Verdict,
    compare,
    each_lower,
    lower_throughout,
)

SPARSITY = "metric_layer1_sparsity"
NO_AUXILIARY = "no-auxiliary"  # Figure 7's control: SUGAR's main network alone
NO_DECAY = "no-decay"  # Figure 5c's autoencoder without weight decay
FEWEST_POINTS = 3
# A sweep of λ must span about as much as Figure 5c does, in percent of the weights.
DENSE, SPARSE = 10, 85
_TOO_SHORT = Finding(Verdict.INCONCLUSIVE, [f"Fewer than {FEWEST_POINTS} points have been run."])


def mnist_cell(run: Run, method: str, variant: str | None = None) -> ResultCell:
    return run.cell(dataset="mnist", method=method, variant=variant)


def mnist_sweep(
    run: Run, method: str, axis: str, variant: str | None = None
) -> dict[float, ResultCell]:
    return run.sweep(axis, dataset="mnist", method=method, variant=variant)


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
    sweeps = (mnist_sweep(run, method, "labels") for method in ("sugar", "ae"))
    pairs = {f"{x:,g} labels": pair for x, pair in _pairs(*sweeps).items()}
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


def auxiliary_network_improves(plain: str, run: Run) -> Finding:
    """The control decides. The plain autoencoder differs from SUGAR in its penalty too."""
    guided = f"sugar-{plain}"
    sweep = mnist_sweep(run, guided, "train_rows")
    control = mnist_sweep(run, guided, "train_rows", NO_AUXILIARY)
    if len(sweep) < FEWEST_POINTS:
        return _TOO_SHORT

    def against(name: str, other: dict[float, ResultCell]) -> Comparison:
        pairs = list(_pairs(sweep, other).values())
        label = f"{TITLES[guided]} minus {name}, mean over {len(pairs)} sizes"
        return compare(run, label, pairs, _published_gain("fig7", guided, plain))

    if control:
        finding = each_lower(against("the same without its auxiliary network", control))
    else:
        finding = Finding(Verdict.NONE, [f"The control {NO_AUXILIARY} has not been run."])
    beside = against(f"the plain {TITLES[plain]}", mnist_sweep(run, plain, "train_rows"))
    return finding.adding(f"For information only, as the penalty and rate differ too: {beside}")


def _throughout(
    run: Run, axis: str, pairs: dict[str, tuple[ResultCell, ResultCell]], gain: float
) -> Finding:
    if len(pairs) < FEWEST_POINTS:
        return _TOO_SHORT
    label = f"SUGAR minus the autoencoder, mean over {axis}"
    points = [compare(run, place, [pair]) for place, pair in pairs.items()]
    return lower_throughout(compare(run, label, list(pairs.values()), gain), points)


def _pairs(
    firsts: dict[float, ResultCell], seconds: dict[float, ResultCell]
) -> dict[float, tuple[ResultCell, ResultCell]]:
    places = sorted(firsts.keys() | seconds.keys())
    return {x: (firsts.get(x, ResultCell([])), seconds.get(x, ResultCell([]))) for x in places}


def _published_gain(figure: str, favoured: str, rival: str) -> float:
    return fmean(published(figure, method=rival)) - fmean(published(figure, method=favoured))


def _valid_error(cell: ResultCell) -> float:
    error = cell.mean("valid_error")
    return 100.0 if error is None else error
