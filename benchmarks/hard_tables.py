"""Generated tables of kinds that mislead a graph or a network: `python -m benchmarks.hard_tables`.

It prints balanced errors in percent, beside those of logistic regression on the clean table.
"""

from dataclasses import dataclass

import click
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sugar_cli import SugarClassifier
from sugar_cli.core.arrays import Floats, Integers

KINDS = "copied rows", "unlabelled clusters", "useless columns", "sentinels", "rare class"
LABELS = 80


@dataclass(frozen=True)
class HardTable:
    """The first `LABELS` rows keep their labels. `clean` is `x` without its sentinels."""

    x: Floats
    clean: Floats
    y: Integers

    def error(self, predicted: Integers) -> float:
        return 100 * (1 - balanced_accuracy_score(self.y[LABELS:], predicted[LABELS:]))

    def logistic_error(self) -> float:
        model = make_pipeline(StandardScaler(), LogisticRegression())
        return self.error(model.fit(self.clean[:LABELS], self.y[:LABELS]).predict(self.clean))

    def sugar_error(self, method: str) -> float:
        given = np.where(np.arange(len(self.y)) < LABELS, self.y, -1)
        return self.error(SugarClassifier(method=method).fit(self.x, given).predict(self.x))


def hard_table(kind: str, rows: int, seed: int) -> HardTable:
    """Gaussian classes in six columns, of which three are useful, and one kind of trouble."""
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(rows, 6)), random.integers(3, size=rows)
    if kind == "rare class":
        y = (np.arange(rows) % 25 == 0).astype(np.int64)
        x[:, :3] += 2 * y[:, None]
    else:
        x[:, :3] += 2.8 * np.eye(3)[y]
    if kind == "copied rows":
        originals = random.integers(60, size=rows)
        x, y = x[originals], y[originals]
    elif kind == "unlabelled clusters":
        moved = LABELS + np.flatnonzero(random.random(rows - LABELS) < 0.6)
        centres = LABELS + random.integers(8, size=len(moved))
        x[moved], y[moved] = random.normal(1.3 * x[centres], 0.02), y[centres]
    elif kind == "useless columns":
        x = np.column_stack((x, random.normal(size=(rows, 50))))
    spoiled = random.random(x.shape) < (0.03 if kind == "sentinels" else 0)
    return HardTable(np.where(spoiled, -9999, x), x, y)


@click.command(help=__doc__)
@click.option("--seeds", default=10, show_default=True)
def main(seeds: int) -> None:
    errors = []
    for kind in KINDS:
        for table in (hard_table(kind, 2000, 1000 + seed) for seed in range(seeds)):
            ours = {method: table.sugar_error(method) for method in ("sugar-blend", "sugar-plus")}
            gap = ours["sugar-blend"] - (logistic := table.logistic_error())
            errors.append({"kind": kind, **ours, "logistic": logistic, "gap": gap})
    by_kind = pd.DataFrame(errors).groupby("kind", sort=False)
    means = by_kind.mean().assign(gap=by_kind["gap"].max()).rename(columns={"gap": "worst gap"})
    click.echo(means.to_string(float_format="{:.1f}".format))


if __name__ == "__main__":
    main()
