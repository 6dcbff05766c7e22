"""The paper's claims about one layer on MNIST (Section 3.3.1), each as a test of a run."""

from dataclasses import replace
from statistics import fmean

from sugar_cli.lab.report.paper import TITLES, published, published_point
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.sugar.steps import AS_PRINTED, READINGS
from sugar_cli.lab.report.tables import signed
from sugar_cli.lab.report.verdicts import (
    MARGIN,
    Comparison,
    Finding,
    Verdict,
    compare,
    each_lower,
    lower_throughout,
    reaches,
)

SPARSITY = "metric_layer1_sparsity"
NO_AUXILIARY = "no-auxiliary"  # Figure 7's control: SUGAR's main network alone
NO_DECAY = "no-decay"  # Figure 5c's autoencoder without weight decay
# A sweep of λ must span about as much as Figure 5c does, in percent of the weights.
DENSE, SPARSE = 10, 85
_MOST_LABELS = 10_000
_NOT_RUN = Finding(Verdict.NONE, ["The arms that this needs have not been run."])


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


def labels_help(variant: str, run: Run, dataset: str = "mnist") -> Finding:
    found = _true_minus_shuffled(run.where(lambda trial: trial.dataset == dataset), variant)
    return each_lower(found) if found.change else _NOT_RUN


def many_labels_help(run: Run) -> Finding:
    part = run.where(lambda trial: (trial.dataset, trial.labels) == ("mnist", _MOST_LABELS))
    found = [
        _true_minus_shuffled(part, reading, f"{title}, {_MOST_LABELS:,} true labels")
        for reading, title in READINGS.items()
    ]
    return each_lower(*found) if any(each.change for each in found) else _NOT_RUN


def _true_minus_shuffled(run: Run, variant: str, name: str = "True labels") -> Comparison:
    control = f"{variant}-shuffled" if variant in READINGS else "shuffled-labels"
    guided = run.where(lambda trial: trial.method != "ae")
    true, shuffled = guided.cell(variant=variant), guided.cell(variant=control)
    return compare(run, f"{name} minus shuffled ones", [(true, shuffled)])


def wins_at_each_count(variant: str | None, run: Run) -> Finding:
    pairs = _pairs(*(mnist_sweep(run, method, "labels", variant) for method in ("sugar", "ae")))
    finding = _throughout(run, "label counts", {f"{x:,g} labels": p for x, p in pairs.items()})
    sugar, plain = (beside_figure_5b(run, method, variant) for method in ("sugar", "ae"))
    if gaps := [sugar[x][1] - plain[x][1] for x in sugar if x in plain]:
        finding = finding.adding(f"The published mean there is {signed(fmean(gaps))}.")
    decays = mnist_sweep(run, "ae", "weight_decay", variant)
    return finding.adding(*(f"Our autoencoder's weight decay is {x:g}." for x in decays))


def wins_at_each_alpha(run: Run) -> Finding:
    rival = mnist_cell(run, "ae")
    pairs = {f"α {x:g}": (cell, rival) for x, cell in mnist_sweep(run, "sugar", "alpha").items()}
    return _throughout(run, "values of α", pairs, _published_gain("fig5a", "sugar", "ae"))


def _throughout(
    run: Run, axis: str, pairs: dict[str, tuple[ResultCell, ResultCell]], gain: float = MARGIN
) -> Finding:
    if not pairs:
        return _NOT_RUN
    label = f"SUGAR minus the autoencoder, mean over {len(pairs)} {axis}"
    cases = [compare(run, place, [pair]) for place, pair in pairs.items()]
    return lower_throughout(compare(run, label, list(pairs.values()), gain), cases)


def beats_main_network(run: Run) -> Finding:
    """Figure 7's control keeps SUGAR's learning rate and L1 penalty."""
    if not run.cell(variant=NO_AUXILIARY).rows:
        return _NOT_RUN
    name = "the same without its auxiliary network"
    return each_lower(
        *(_over_sizes(run, plain, name, f"sugar-{plain}", NO_AUXILIARY) for plain in ("dae", "cae"))
    )


def beats_plain_variants(run: Run) -> Finding:
    return each_lower(*(_over_sizes(run, plain, TITLES[plain], plain) for plain in ("dae", "cae")))


def _over_sizes(
    run: Run, plain: str, name: str, rival: str, variant: str | None = None
) -> Comparison:
    guided = f"sugar-{plain}"
    pairs = _pairs(
        mnist_sweep(run, guided, "train_rows"), mnist_sweep(run, rival, "train_rows", variant)
    )
    label = f"{TITLES[guided]} minus {name}, mean over {len(pairs)} sizes"
    return compare(run, label, list(pairs.values()), _published_gain("fig7", guided, plain))


def sparsity_has_an_optimum(run: Run) -> Finding:
    """The inner point that validation error picks is compared with both ends."""
    points = by_sparsity(run)
    if not points[1:-1]:
        return _NOT_RUN
    best, middle = min(points[1:-1], key=lambda point: point[1].mean("valid_error") or 100)

    def against(sparsity: float, end: ResultCell, far_enough: bool) -> Comparison:
        found = compare(run, f"At {best:.0f}% sparsity minus at {sparsity:.0f}%", [(middle, end)])
        return (
            found if far_enough else replace(found, obstacle="but the paper's sweep goes further")
        )

    first, last = points[0], points[-1]
    return each_lower(against(*first, first[0] <= DENSE), against(*last, last[0] >= SPARSE))


def beside_figure_5b(
    run: Run, method: str, variant: str | None
) -> dict[str, tuple[ResultCell, float]]:
    """Our cell and the published error, at each number of labels that has both."""
    return {
        f"{x:,g} labels": (cell, theirs)
        for x, cell in mnist_sweep(run, method, "labels", variant).items()
        if (theirs := published_point("fig5b", method, "labels", x)) is not None
    }


def errors_are_reached(run: Run) -> Finding:
    cases = beside_figure_5b(run, "sugar", AS_PRINTED)
    return reaches(cases) if cases else _NOT_RUN


def _pairs(
    firsts: dict[float, ResultCell], seconds: dict[float, ResultCell]
) -> dict[float, tuple[ResultCell, ResultCell]]:
    places = sorted(firsts.keys() | seconds.keys())
    return {x: (firsts.get(x, ResultCell([])), seconds.get(x, ResultCell([]))) for x in places}


def _published_gain(figure: str, favoured: str, rival: str) -> float:
    return fmean(published(figure, method=rival)) - fmean(published(figure, method=favoured))
