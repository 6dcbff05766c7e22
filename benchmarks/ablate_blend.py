"""What each part of the committee is worth: `python -m benchmarks.ablate_blend`.

It prints mean scores on the benchmark's `develop` tables, for seeds that the benchmark does not
use. The committee is trained once for each trial, and votes again without each part.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import click
import numpy as np
import pandas as pd

from sugar_cli.core.arrays import Floats
from sugar_cli.lab.data.uci import TABLES
from sugar_cli.lab.data.uci_files import load_table
from sugar_cli.lab.protocol.table_benchmark import TableBenchmark, log_loss
from sugar_cli.methods.base import Problem, Streams, no_progress
from sugar_cli.methods.committee.committee import Committee, Vote
from sugar_cli.methods.plus.blend import TITLES
from sugar_cli.methods.plus.graph import PrincipalGraph

DEVELOP = [name for name, entry in TABLES.items() if entry.part == "develop"]
FIRST_SEED = 200


def arms(committee: Committee) -> Iterator[tuple[str, Vote]]:
    opinions = {name: committee.opinions[name] for name in committee.members.by_name}
    whole = committee.vote(opinions)
    yield "all five members", whole
    for left_out in opinions:
        others = {name: opinion for name, opinion in opinions.items() if name != left_out}
        yield f"no {TITLES[left_out]}", committee.vote(others)
    yield "equal shares", replace(whole, shares=dict.fromkeys(opinions, 1 / len(opinions)))
    yield "no calibration", replace(whole, power=1)
    yield "no balancing", replace(whole, factors=np.ones(len(whole.factors)))


def predictions(problem: Problem, x: Floats, seed: int) -> Iterator[tuple[str, Floats]]:
    streams, known = Streams.of(seed, 0), problem.supervision
    graph = PrincipalGraph(neighbours=10).run(problem, {}, streams).arrays
    committee = Committee.train(problem.x, known, graph, streams.weights, no_progress)
    members = {name: committee.members.probabilities(name, x) for name in committee.members.by_name}
    for arm, vote in arms(committee):
        probabilities = np.zeros((len(x), known.class_count))
        probabilities[:, np.unique(known.labels)] = vote(members.__getitem__)
        yield arm, probabilities


@click.command(help=__doc__)
@click.option("--data-dir", type=click.Path(path_type=Path), default="data", show_default=True)
@click.option("--seeds", default=3, show_default=True)
def main(data_dir: Path, seeds: int) -> None:
    scores = []
    for table in (TableBenchmark(load_table(name, data_dir)) for name in DEVELOP):
        train_rows, test_rows = table.sizes
        for labels, seed in product((50, 200), range(FIRST_SEED, FIRST_SEED + seeds)):
            counts = {"labels": labels, "train_rows": train_rows, "test_rows": test_rows}
            rows = table.rows(counts, seed)
            problem, test = rows.problem, rows.test()
            for arm, found in predictions(problem, test.x, seed):
                error = 100 * np.mean(found.argmax(axis=1) != test.y)
                scores.append((arm, labels, error, log_loss(found, test.y)))
    frame = pd.DataFrame(scores, columns=["arm", "labels", "error", "log-loss"])
    means = frame.pivot_table(index="arm", columns="labels", sort=False)
    click.echo(means.to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
