"""Choose the settings of each peer of the text benchmark, on the `develop` sets alone.

The seeds are not the benchmark's. The rule of choice is that of `benchmarks.table_peers`.
"""

from itertools import product
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from benchmarks.table_peers import FIRST_SEED, LABELS, best_of, grid, replace_rows, score
from sugar_cli.lab.data.texts import TEXTS
from sugar_cli.lab.data.uci_files import load_table
from sugar_cli.lab.protocol.text_benchmark import TextBenchmark

RESULTS = Path(__file__).with_name("peers.csv")
SEEDS = 2
_BALANCE = {"balanced": [True, False]}
# Whether each peer gets the names of the classes, and its candidates.
SEARCHES = {
    "embedding": (False, grid(terms=[0], c=[1, 3, 10, 30, 100], **_BALANCE)),
    "embedding-names": (True, grid(terms=[0], c=[1, 3, 10, 30, 100], **_BALANCE)),
    "tf-idf": (False, grid(embedding=[0], c=[1, 10, 100], **_BALANCE)),
}


@click.command(help=__doc__)
@click.option("--data-dir", type=Path, default="data", envvar="SUGAR_DATA_DIR")
@click.option("--out", type=Path, default=RESULTS)
def main(data_dir: Path, out: Path) -> None:
    names = [name for name, entry in TEXTS.items() if entry.part == "develop"]
    sets = [TextBenchmark.of(load_table(name, data_dir)) for name in names]
    for peer, (named, candidates) in SEARCHES.items():
        drawn = []
        for texts, labels, seed in product(sets, LABELS, range(FIRST_SEED, FIRST_SEED + SEEDS)):
            counts = dict(zip(("train_rows", "test_rows"), texts.sizes, strict=True), labels=labels)
            rows = texts.rows(counts | ({"class_names": True} if named else {}), seed)
            if not texts.trivial_outcome(rows.problem):
                drawn.append((rows.problem, rows.test(), seed))
        with threadpool_limits(1):
            found = [score("views-logistic", each, drawn) | {"peer": peer} for each in candidates]
        replace_rows(out, peer, found)
        click.echo("{peer}: {settings}, with an error of {error}%.".format(**best_of(found)))


if __name__ == "__main__":
    main()
