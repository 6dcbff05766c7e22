"""The pairs benchmark: how well the codes that are learned without labels separate the classes."""

from dataclasses import replace

from sugar_cli.core.errors import DataMissingError
from sugar_cli.lab.report.plus.labels import PLUS
from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.score_table import Score, score_table
from sugar_cli.lab.report.tables import TableSet, variants_note

MAIN, _TUNING = "pairs-only", "pairs-tuning"
UNSUPERVISED = "raw", "pca", "ae"  # they use no pairs, so one run serves for any number of pairs
SWEEP_AXES = ["method", "variant", "wrong_pair_fraction", "given_pairs"]
SCORES = (
    Score("metric_precision", "Retrieval precision (%)", higher_is_better=True),
    Score("metric_auc", "AUC on unseen pairs", digits=3, maximum=1, higher_is_better=True),
)
_INTERVAL_NOTE = "Brackets hold 95% intervals over seeds alone."
_SCORES_NOTE = (
    "Precision is the share of a test row's nearest test rows (100, in 10,000 digits) that have "
    "its class. AUC is the chance that a similar pair of test rows lies closer than a dissimilar "
    "one. Validation rows choose between the Euclidean and the cosine distance."
)
_CONTRAST_PAIRS = 1000
_CONTROLS = {
    "pairs-shuffled": "the marks of the given pairs are shuffled",
    "pairs-unused": "no pairs are given, so it learns from nearest neighbours only",
    "pairs-no-graph": "it learns from the given pairs only",
}


def without_labels(run: Run) -> Run:
    """The trials with pairs, on the benchmark's only data set, less those that only tune."""
    trials = [t for t in run.trials if t.get("given_pairs") is not None and t.variant != _TUNING]
    if not trials:
        raise DataMissingError(f"{run.folder} has no trial with given_pairs.")
    return replace(run, trials=trials).where(lambda trial: trial.dataset == trials[0].dataset)


def pairs_tables(run: Run) -> TableSet:
    right_pairs = run.where(
        lambda t: t.get("given_pairs") in (0, _CONTRAST_PAIRS) and not t.get("wrong_pair_fraction")
    )
    contrast = score_table(
        right_pairs,
        f"Pairs alone: {_CONTRAST_PAIRS:,} correct pairs of unlabelled rows",
        ["method", "variant", "given_pairs"],
        SCORES,
        [
            f"The baseline is {PLUS}, {MAIN}. {_INTERVAL_NOTE}",
            *variants_note(right_pairs, _CONTROLS),
            _SCORES_NOTE,
        ],
        baseline=f"{PLUS}/{MAIN}",
    )
    sweep = score_table(
        run.where(lambda trial: trial.variant == MAIN and trial.method not in UNSUPERVISED),
        "Pairs alone: fewer, more and wrong pairs",
        SWEEP_AXES,
        SCORES,
        [_INTERVAL_NOTE],
    )
    return contrast + sweep
