"""Measure `sugar suggest --find`: `python -m benchmarks.finding COMMAND`.

docs/appendix/table-results.md gives the results.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from sugar_cli.core.arrays import Booleans, Floats, Integers, Rows
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.pretrained.choosing import with_encoders
from sugar_cli.lab.data.uci_files import load_table
from sugar_cli.lab.protocol.labelling import MODEL
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples, has_views
from sugar_cli.study.labelling.finding import Finder, next_rows
from sugar_cli.study.labelling.search import Search
from sugar_cli.study.labelling.sheets.keys import Draw
from sugar_cli.study.labelling.suggestions import Suggestions
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.values import Values

SETS = "nudging", "depression", "sick", "wall-robot", "online-shoppers"  # the first is `develop`
GOAL = 0.95
STRENGTHS, PRESUMED = (0.1, 1, 10), 100
# How far the class's scores lie above the others', and the share of it that is ranked last of all.
RANKINGS = {
    "good": (3.5, 0),
    "poor": (1.5, 0),
    "no better than chance": (0, 0),
    "good, but 6% of the class come last": (5, 0.06),
    "good, but 30% of the class come last": (5, 0.3),
}

Lister = Callable[[Search, int], Suggestions]


def searches(y: Booleans, lister: Lister, seed: int) -> Iterator[Search]:
    """After each sheet, from one known row in the class and one outside it until all are read.

    A sheet has 20 rows, or a tenth as many as have been read if that is more.
    """
    random, read = np.random.default_rng(seed), np.zeros(len(y), bool)
    read[[random.choice(np.flatnonzero(side)) for side in (y, ~y)]] = True
    search = Search("rare", read, read & y, np.zeros(0, np.int64), np.zeros(0, bool))
    while not read.all():
        listed = lister(search, int(np.clip(read.sum() // 10, 20, 1000)))
        read = read.copy()
        read[listed.rows] = True
        answered = np.r_[search.answered, listed.rows]
        by_chance = np.r_[search.by_chance, [draw is Draw.RANDOM for draw in listed.draws]]
        search = replace(search, read=read, inside=read & y, answered=answered, by_chance=by_chance)
        yield search


def rows_to_goal(search: Search, y: Booleans) -> int:
    """How many rows had been read, the first two included, when 95% of the class were found."""
    return 3 + int(np.searchsorted(1 + y[search.answered].cumsum(), math.ceil(GOAL * y.sum())))


def logistic_loop(x: Rows, strength: float, seed: int) -> Lister:
    """With balanced classes. On text, 100 random unread rows count as outside, as in AutoTAR."""
    random = np.random.default_rng(seed)

    def lister(search: Search, count: int) -> Suggestions:
        rows, unread = np.flatnonzero(search.read), np.flatnonzero(~search.read)
        if not isinstance(x, np.ndarray):
            rows = np.r_[rows, random.permutation(unread)[:PRESUMED]]
        model = LogisticRegression(C=strength, class_weight="balanced", solver="liblinear")
        scores = model.fit(x[rows], search.inside[rows]).decision_function(x)
        best = unread[np.argsort(-scores[unread])[:count]]
        return Suggestions(best, [Draw.CHOSEN] * len(best))

    return lister


def peer_features(x: Values) -> Rows:
    if not has_views(x):
        return scale(Encoding.learn(x, "standard")(x).astype(np.float64))
    words = TfidfVectorizer(sublinear_tf=True, min_df=3, ngram_range=(1, 2))
    return words.fit_transform(map(" ".join, x.words))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("names", nargs=-1)
@click.option("--data-dir", type=click.Path(path_type=Path), default="data", show_default=True)
@click.option("--seeds", default=3, show_default=True)
@threadpool_limits.wrap(1)
def reading(names: tuple[str, ...], data_dir: Path, seeds: int) -> None:
    """The rows read to find 95% of a set's smallest class, beside a loop of logistic regression."""
    for name in names or SETS:
        table = load_table(name, data_dir)
        x, y = Values.of(table.x), table.y == np.bincount(table.y).argmin()
        if name == "nudging":  # ASReview's published figure is for the rows with an abstract
            x, y = x[x.words[:, 1] != ""], y[x.words[:, 1] != ""]
        examples = Examples(with_encoders(x, None, print), np.full(len(y), UNLABELLED), 0)
        finder, features, runs = Finder(examples, Choices(MODEL, {}, 0)), peer_features(x), []
        for seed in range(seeds):
            start, sheets = time.process_time(), 0
            for search in searches(y, finder.rows_to_read, seed):
                sheets += 1
                if search.found().least_share >= GOAL:
                    break
            run = {
                "--find": rows_to_goal(search, y),
                "read when it says 95%": search.read.sum(),
                "found by then (%)": 100 * search.inside.sum() / y.sum(),
                "CPU ms a sheet": 1000 * (time.process_time() - start) / sheets,
            }
            for strength in STRENGTHS:
                loop = searches(y, logistic_loop(features, strength, seed), seed)
                last = next(each for each in loop if each.inside.sum() >= GOAL * y.sum())
                run[f"logistic, C={strength}"] = rows_to_goal(last, y)
            runs.append(run)
        frame = pd.DataFrame(runs).T
        click.echo(f"\n{name}: {y.sum()} of {len(y)} rows, by seed")
        click.echo(frame.assign(mean=frame.mean(axis=1)).round(1).to_string())


def simulated(gap: float, hidden: float, seed: int) -> dict[str, float]:
    """100 of 1,000 rows are in the class. The statement is looked at after every sheet."""
    y = np.arange(1000) < 100
    fixed = np.random.default_rng([seed, 1]).normal(size=len(y)) + gap * y
    fixed[: round(hidden * y.sum())] = -np.inf

    def scores(inside: Integers, outside: Integers, unread: Integers, random: object) -> Floats:
        return fixed[unread]

    always = True
    for search in searches(y, partial(next_rows, scores=scores, seed=seed), seed):
        found = search.found()
        always &= found.found + found.most_left >= y.sum()
        if found.least_share >= GOAL:
            break
    return {
        "the claim of 95% is true (%)": 100 * (found.found >= GOAL * y.sum()),
        "every statement until then is true (%)": 100 * always,
        "rows read": found.read,
    }


@main.command()
@click.option("--runs", default=500, show_default=True)
def claim(runs: int) -> None:
    """How often the statement is true, under made-up rankings that do not learn."""
    means = {
        name: pd.DataFrame([simulated(*ranking, seed) for seed in range(runs)]).mean()
        for name, ranking in RANKINGS.items()
    }
    click.echo(pd.DataFrame(means).T.round(1).to_string())


if __name__ == "__main__":
    main()
