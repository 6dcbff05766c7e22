"""How well `sugar suggest --recheck` finds wrong labels: `python -m benchmarks.recheck`.

Each of the benchmark's tables gets 200 labels, of which 20 are changed to another class. It prints
the average precision of our list, and of cleanlab's ranking by logistic regression. It needs
`pip install cleanlab==2.9.0`.
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.features.encoding import Encoding
from sugar_cli.lab.data.table import LabelledTable
from sugar_cli.lab.data.uci import PARTS, TABLES
from sugar_cli.lab.data.uci_files import load_table
from sugar_cli.lab.protocol.labelling import MODEL
from sugar_cli.lab.protocol.table_benchmark import TableBenchmark
from sugar_cli.lab.report.results.intervals import over_seeds
from sugar_cli.lab.report.tables import in_words
from sugar_cli.methods.baselines.logistic import logistic_regression
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.study.labelling.suggestions import labels_to_recheck
from sugar_cli.tables.labels import UNLABELLED

LABELS, FLIPPED, FOLDS = 200, 20, 5
OURS = "sugar"
STRENGTHS = 0.03, 0.1, 0.3, 1, 3, 10
QUALITY_SCORES = "self_confidence", "normalized_margin", "confidence_weighted_entropy"
BEST_ON_DEVELOP = "cleanlab, C=0.3, self_confidence"


def with_flips(table: LabelledTable, seed: int) -> tuple[Examples, Booleans]:
    """The training rows, of which the first have labels, and which of those labels are wrong."""
    rows, random = TableBenchmark(table).parts(seed)[0], np.random.default_rng(seed)
    wrong = random.permutation(LABELS) < FLIPPED
    shifts = wrong * random.integers(1, table.class_count, LABELS)
    classes, given = np.unique(
        (table.y[rows[:LABELS]] + shifts) % table.class_count, return_inverse=True
    )
    labels = np.concatenate((given, np.full(len(rows) - LABELS, UNLABELLED)))
    return Examples(table.x[rows], labels, len(classes)), wrong


def average_precision(listed: Integers, wrong: Booleans) -> float:
    """In percent. A wrong label that is not listed adds a precision of 0."""
    hits = wrong[listed]
    return 100 * float((hits.cumsum() / np.arange(1, len(hits) + 1))[hits].sum() / wrong.sum())


def held_out_probabilities(x: Floats, y: Integers, strength: float, seed: int) -> Floats:
    probabilities = np.zeros((len(y), y.max() + 1))
    for kept, held in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(x, y):
        model = logistic_regression(strength).fit(x[kept], y[kept])
        probabilities[np.ix_(held, model.classes_)] = model.predict_proba(x[held])
    return probabilities


def lists(examples: Examples, seed: int) -> Iterator[tuple[str, Integers]]:
    """Each ranking's name and rows. cleanlab gets our encoding, and ranks all the labels."""
    from cleanlab.rank import get_label_quality_scores  # the tests run without it

    suspects = labels_to_recheck(examples, Choices(MODEL, {}, seed), LABELS)
    yield OURS, np.array([suspect.row for suspect in suspects], np.int64)
    x = Encoding.learn(examples.x, "auto", examples.labels)(examples.x[:LABELS])
    y = examples.labels[:LABELS]
    for strength in STRENGTHS:
        probabilities = held_out_probabilities(x, y, strength, seed)
        for score in QUALITY_SCORES:
            quality = get_label_quality_scores(y, probabilities, method=score)
            yield f"cleanlab, C={strength}, {score}", np.argsort(quality, kind="stable")


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path), default="data", show_default=True)
@click.option("--part", type=click.Choice(PARTS), default="develop", show_default=True)
@click.option("--seeds", default=1, show_default=True)
@threadpool_limits.wrap(1)
def main(data_dir: Path, part: str, seeds: int) -> None:
    names = [name for name, entry in TABLES.items() if entry.part == part]
    scores = []
    for name, seed in product(names, range(seeds)):
        examples, wrong = with_flips(load_table(name, data_dir), seed)
        for ranking, rows in lists(examples, seed):
            found = 100 * wrong[rows[:FLIPPED]].sum() / FLIPPED
            scores.append((name, ranking, average_precision(rows, wrong), found))
    frame = pd.DataFrame(scores, columns=["table", "ranking", "precision", "in the first 20"])
    click.echo(frame.drop(columns="table").groupby("ranking").mean().round(1).to_string())
    by_table = frame.pivot_table("precision", "table", "ranking")
    best = by_table.drop(columns=OURS).mean().idxmax()
    click.echo(by_table[list(dict.fromkeys([OURS, BEST_ON_DEVELOP, best]))].round(1).to_string())
    for peer, where in (BEST_ON_DEVELOP, "on develop"), (best, "here, in hindsight"):
        gaps = by_table[OURS] - by_table[peer]
        gap = over_seeds(gaps.tolist())
        assert gap
        click.echo(
            f"{OURS} minus {peer} (the best {where}): {in_words(gap)}, "
            f"ahead on {(gaps > 0).sum()} of {len(gaps)} tables"
        )


if __name__ == "__main__":
    main()
