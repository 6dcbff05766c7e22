"""The papers' claims, in our words, and the verdict that each gets from the runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from sugar_cli.lab.report.embednn import claims as embedding
from sugar_cli.lab.report.embednn.slides import DEEP, FRESH_SEEDS, MNIST, SMALL, SMALL_SETS
from sugar_cli.lab.report.results.runs import COMPARABLE, Run
from sugar_cli.lab.report.sugar import claims_benchmarks as deep
from sugar_cli.lab.report.sugar import claims_mnist as shallow
from sugar_cli.lab.report.sugar.audit import SQUARED_SHUFFLED, arm_is_worse
from sugar_cli.lab.report.sugar.table3 import comparable_sets
from sugar_cli.lab.report.verdicts import MARGIN, TIE, TOLERANCE, WIDE_TOLERANCE, Finding, Verdict

_LOWER = (
    "It holds if the 95% interval of the paired difference lies below zero. Otherwise, it does "
    f"not hold if the interval rules out a gain of {MARGIN} points (or of the paper's own gain, "
    "if that is less)."
)
_EACH_LOWER = f"Each comparison must hold, and one that does not refutes the claim. {_LOWER}"
_CONTROL = (
    "SUGAR is compared with a control that has the same main network, learning rate and L1 "
    f"penalty, but no auxiliary network. {_LOWER}"
)
_NO_WORSE = (
    "A comparison holds if the 95% interval of the paired difference ends at most {tie} points "
    "above zero, which counts as a tie. Otherwise, it does not hold if the interval lies above "
    "zero."
)
_COUNT = (
    "The paper's count is recomputed from its table on the comparable sets. A set says yes if "
    "every comparison on it holds, and no if one does not. The claim holds if that many sets say "
    "yes, and does not hold if so many say no that the count is out of reach."
)
_GAIN = (
    "The gain is SUGAR-3's mean accuracy relative to that of the weakest baseline. The paper's is "
    "recomputed from its table on the comparable sets. It holds if the 95% interval of that gain "
    f"minus ours ends at most {TOLERANCE:g} percentage point above zero, and does not hold if it "
    "starts above that."
)
_THROUGHOUT = (
    f"{_LOWER} To hold, every single case must also be lower, significantly or not. One case "
    f"whose interval lies above +{MARGIN} points refutes the claim."
)
_REPRODUCED = (
    "It holds if the 95% interval of our average ends no more than "
    f"{TOLERANCE:g} point above the published average of the same sets, and does not hold if it "
    "starts above that."
)
_EARLY = (
    f"A set says yes if every seed makes {deep.MOST_PROGRESS:.0%} of its fall in validation error, "
    f"from the first epoch to the best, within {deep.EARLY_EPOCHS} epochs; and no if none does. It "
    "holds if most sets say yes, and does not hold if half or more say no."
)
_CLOSE = (
    f"It holds if each 95% interval of the paired difference ends at most {WIDE_TOLERANCE:g} "
    "points above zero, and does not hold if one starts above that."
)
_REACHED = (
    f"It holds if each of our errors is at most {WIDE_TOLERANCE:g} points above the published one, "
    "and the 95% interval of their average ends within that too. It does not hold if that "
    "interval, or a single case's, starts above it."
)
_DEPTH = (
    f"Shallow is {embedding.SHALLOWEST} layers, and deep the mean at "
    f"{', '.join(map(str, embedding.DEEPEST))}. {_LOWER}"
)


@dataclass(frozen=True)
class Claim:
    """One claim, and how to test it on a run of `experiment`.

    `output` names the table or figure with its numbers. `datasets` lists the sets that it needs,
    or is None if it is judged on whichever benchmark sets are comparable.
    """

    text: str
    source: str
    experiment: str
    output: str
    test: Callable[[Run], Finding]
    rule: str = _LOWER
    datasets: tuple[str, ...] | None = ("mnist",)


SUGAR_CLAIMS = (
    Claim(
        "Labels guide the main network: SUGAR does better with true labels than shuffled ones.",
        "Sections 2.4 and 3.3.1",
        "audit",
        "audit",
        partial(arm_is_worse, "mnist", "shuffled-labels"),
    ),
    Claim(
        "Labels guide the main network when its loss is Algorithm 1's squared error.",
        "Algorithm 1",
        "audit",
        "audit",
        partial(arm_is_worse, "mnist", SQUARED_SHUFFLED),
    ),
    Claim(
        "Labels guide a deep stack: SUGAR-3 does better with true labels than shuffled ones.",
        "Section 2.6",
        "audit",
        "audit",
        partial(arm_is_worse, "mnist-basic", "shuffled-labels"),
        datasets=("mnist-basic",),
    ),
    Claim(
        "The bridge to the auxiliary network lowers the error.",
        "Section 2.4",
        "audit",
        "audit",
        partial(arm_is_worse, "mnist", "no-bridge"),
    ),
    Claim(
        "The sparsity penalty lowers the error.",
        "Section 2.2",
        "audit",
        "audit",
        partial(arm_is_worse, "mnist", "no-l1"),
    ),
    Claim(
        "With few labels, SUGAR beats an autoencoder that is tuned as well as it is.",
        "Section 3.3.1",
        "audit",
        "audit",
        partial(arm_is_worse, "mnist", "tuned-ae"),
    ),
    Claim(
        "On all of MNIST, SUGAR at its best α beats an autoencoder and NNet.",
        "Figure 5a",
        "fig5a",
        "fig5a",
        shallow.best_alpha_wins,
        f"Validation error picks α. {_EACH_LOWER}",
    ),
    Claim(
        "SUGAR beats the autoencoder at every α.",
        "Figure 5a",
        "fig5a",
        "fig5a",
        shallow.every_alpha_wins,
        _THROUGHOUT,
    ),
    Claim(
        "SUGAR beats the autoencoder at every number of labels.",
        "Figure 5b",
        "fig5b",
        "fig5b",
        shallow.every_label_count_wins,
        _THROUGHOUT,
    ),
    Claim(
        "As sparsity grows, the error first falls and then rises.",
        "Figure 5c",
        "fig5c",
        "fig5c",
        shallow.sparsity_has_an_optimum,
        f"The inner point that validation error picks is compared with both ends. {_EACH_LOWER}",
    ),
    Claim(
        "The auxiliary network improves a denoising autoencoder.",
        "Figure 7",
        "fig7",
        "fig7",
        partial(shallow.auxiliary_network_improves, "dae"),
        _CONTROL,
    ),
    Claim(
        "The auxiliary network improves a contractive autoencoder.",
        "Figure 7",
        "fig7",
        "fig7",
        partial(shallow.auxiliary_network_improves, "cae"),
        _CONTROL,
    ),
    Claim(
        "SUGAR-3 reaches the published average error.",
        "Table 3",
        "table3",
        "table3",
        deep.average_is_reproduced,
        _REPRODUCED,
        datasets=None,
    ),
    Claim(
        "SUGAR-3 has a lower average error than each baseline that the paper puts behind it.",
        "Table 3",
        "table3",
        "table3",
        deep.average_is_lowest,
        _EACH_LOWER,
        datasets=None,
    ),
    Claim(
        "SUGAR-3 is the best method, or tied with it, as often as published (four sets of eight).",
        "Table 3",
        "table3",
        "table3",
        deep.is_best_as_often,
        f"{_COUNT} {_NO_WORSE.format(tie=TIE)}",
        datasets=None,
    ),
    Claim(
        "SUGAR-3 beats both SVMs as often as published (six sets of eight).",
        "Table 3",
        "table3",
        "table3",
        deep.beats_svms_as_often,
        f"{_COUNT} For each comparison: {_LOWER}",
        datasets=None,
    ),
    Claim(
        "SUGAR-3 gains as much in relative accuracy as published (up to 11.35% on eight sets).",
        "Table 3",
        "table3",
        "table3",
        deep.gain_is_reproduced,
        _GAIN,
        datasets=None,
    ),
    Claim(
        "On every set but rectangles, SUGAR-3 is as good as SAA-3 or better.",
        "Figure 9",
        "table3",
        "fig9",
        deep.matches_stacked_autoencoders,
        f"The comparison must hold on each set. {_NO_WORSE.format(tie=MARGIN)}",
        datasets=None,
    ),
    Claim(
        "Each added layer lowers SUGAR's average error.",
        "Figure 9",
        "table3",
        "fig9",
        deep.each_layer_helps,
        _EACH_LOWER,
        datasets=None,
    ),
    Claim(
        "On most sets, about 20 epochs of fine-tuning give almost the best validation error.",
        "Figure 8",
        "table3",
        "fig8",
        deep.settles_early,
        _EARLY,
        datasets=None,
    ),
)
EMBEDDING_CLAIMS = (
    Claim(
        "EmbedNN-O beats a plain network on each of the small sets.",
        "Small sets",
        "embed-small",
        "embed-small",
        embedding.beats_nn_on_each_set,
        _EACH_LOWER,
        SMALL_SETS,
    ),
    Claim(
        "On the small sets, EmbedNN-O is competitive with TSVM and LapSVM.",
        "Small sets",
        "embed-small",
        "embed-small",
        embedding.is_competitive,
        _CLOSE,
        SMALL_SETS,
    ),
    Claim(
        "EmbedNN-O reaches the published errors on the small sets.",
        "Small sets",
        "embed-small",
        "embed-small",
        partial(embedding.errors_are_reached, SMALL),
        _REACHED,
        SMALL_SETS,
    ),
    *(
        Claim(
            f"On MNIST, embedding {where} beats a plain network at every number of labels.",
            "MNIST",
            "embed-mnist",
            "embed-mnist",
            partial(embedding.beats_nn_throughout, MNIST, method),
            _THROUGHOUT,
        )
        for method, where in (
            ("embednn-o", "the output"),
            ("embednn-i", "a hidden layer"),
            ("embednn-a", "an auxiliary head"),
        )
    ),
    Claim(
        "EmbedNN-O reaches the published errors on MNIST.",
        "MNIST",
        "embed-mnist",
        "embed-mnist",
        partial(embedding.errors_are_reached, MNIST),
        _REACHED,
    ),
    Claim(
        "A plain network worsens with depth.",
        "Depth",
        "embed-deep",
        "embed-deep",
        embedding.nn_worsens_with_depth,
        _DEPTH,
    ),
    Claim(
        "EmbedNN-O improves with depth.",
        "Depth",
        "embed-deep",
        "embed-deep",
        embedding.embednn_o_improves_with_depth,
        f"Only the variant {FRESH_SEEDS} is judged. {_DEPTH}",
    ),
    Claim(
        "EmbedNN-ALL improves with depth.",
        "Depth",
        "embed-deep",
        "embed-deep",
        embedding.embednn_all_improves_with_depth,
        _DEPTH,
    ),
    *(
        Claim(
            f"Embedding {where} beats a plain network at every depth.",
            "Depth",
            "embed-deep",
            "embed-deep",
            partial(embedding.beats_nn_throughout, DEEP, method),
            _THROUGHOUT,
        )
        for method, where in (("embednn-o", "the output"), ("embednn-all", "every layer"))
    ),
)


def judge(claim: Claim, runs: Mapping[str, Run]) -> Finding:
    run = runs.get(claim.experiment)
    if run is None:
        return Finding(Verdict.NONE, [f"This report has no run of {claim.experiment}."])
    if run.profile != "paper":
        return Finding(Verdict.NONE, [run.profile_note()])
    if claim.datasets is None:
        datasets = comparable_sets(run)
        if len(datasets) < deep.FEWEST_SETS:
            return Finding(
                Verdict.NONE,
                [f"This needs {deep.FEWEST_SETS} comparable sets, and {len(datasets)} were run."],
            )
    else:
        datasets = list(claim.datasets)
        for dataset in datasets:
            if (origin := run.origins.get(dataset)) not in COMPARABLE:
                cause = f"is {origin} data here" if origin else "was not run"
                return Finding(Verdict.NONE, [f"{dataset} {cause}."])
    tuning = run.tuning_note(run.cell(dataset=dataset) for dataset in datasets)
    return claim.test(run).adding(*filter(None, [tuning, run.origin_note(datasets)]))
