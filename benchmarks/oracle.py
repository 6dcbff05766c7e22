"""Repeat the audit's main comparison with a literal float64 Algorithm 1 and with the fast code.

Both start from the same W and see the same batches, with the settings of the audit's `full` arm.
Run `python -m benchmarks.oracle` in the checkout, after fetching mnist.
"""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from sugar_cli.cli.options import data_dir_option
from sugar_cli.core.arrays import Arrays
from sugar_cli.lab.data.cache import load_dataset
from sugar_cli.lab.protocol.fixed_split import FixedSplit
from sugar_cli.lab.protocol.settings import PROTOCOL_SETTINGS
from sugar_cli.lab.store.records import find_record
from sugar_cli.methods.base import Problem, Streams
from sugar_cli.methods.nn.activations import ACTIVATIONS
from sugar_cli.methods.nn.batches import epoch
from sugar_cli.methods.nn.finetuning import Finetuning
from sugar_cli.methods.nn.network import Layer
from sugar_cli.methods.pairs import pair_batches, shuffled
from sugar_cli.methods.sugar.layer import SugarLayer
from sugar_cli.methods.sugar.stacks import StackedSugars
from tests.methods import oracle

SEED = 0
ARMS: dict[str, dict[str, float]] = {
    "full": {},
    "shuffled-labels": {"shuffle_labels": True},
    "no-bridge": {"epsilon": 0},
}


def literal_layer(stage: SugarLayer, problem: Problem) -> Arrays:
    """Uses the same random numbers as `SugarLayer.run`, and the tests' literal Algorithm 1."""
    streams, supervision = Streams.of(SEED, 0), problem.supervision
    if stage.shuffle_labels:
        supervision = shuffled(supervision, streams.pairs.spawn(1)[0])
    labels = np.full(len(problem.x), -1)
    labels[supervision.rows] = supervision.labels
    labelled = (rows for rows, _ in pair_batches(supervision, stage.batch_size, streams.pairs))
    epochs = iter(lambda: epoch(len(problem.x), stage.batch_size, streams.batches), None)
    rows = chain.from_iterable(islice(epochs, stage.pretrain_epochs))
    weights, bias, _ = oracle.algorithm_1(
        initial_weights(stage, problem),
        problem.x,
        labels,
        zip(labelled, rows, strict=False),
        rate=stage.pretrain_rate,
        alpha=stage.alpha,
        epsilon=stage.epsilon,
        l1=stage.l1,
    )
    return {"layer1_weights": weights, "layer1_bias": bias.astype(np.float32)}


def fast_layer(stage: SugarLayer, problem: Problem) -> Arrays:
    return stage.run(problem, {}, Streams.of(SEED, 0)).arrays


def initial_weights(stage: SugarLayer, problem: Problem) -> np.ndarray:
    gain, random = ACTIVATIONS[stage.activation].gain, Streams.of(SEED, 0).weights
    return Layer.random(problem.x.shape[1], stage.widths[0], gain, random).weights


def compare(audit: Path, data_dir: Path) -> Iterator[dict[str, object]]:
    query = "profile == 'paper' and variant == 'full' and dataset == 'mnist' and seed == @SEED"
    trial_id = pd.read_csv(audit / "trials.csv").query(query).trial_id.item()
    record = find_record(audit, trial_id)
    assert record
    settings = record.settings
    dataset = load_dataset("mnist", data_dir)
    counts = {name: settings.pop(name) for name in PROTOCOL_SETTINGS & settings.keys()}
    problem = FixedSplit(dataset).rows(counts, SEED).problem
    method = StackedSugars(**settings)
    finetuning = Finetuning.from_method(method)
    weights, classes = {}, {}
    for path, pretrain in ("float64", literal_layer), ("fast", fast_layer):
        for arm, change in ARMS.items():
            arrays = pretrain(SugarLayer.from_method(method, **change), problem)
            predict = finetuning.run(problem, arrays, Streams.of(SEED, 1)).predict
            assert predict
            weights[path, arm] = arrays["layer1_weights"]
            classes[path, arm] = predict(dataset.test.x)

    start = initial_weights(SugarLayer.from_method(method), problem)
    moved = np.linalg.norm(weights["float64", "full"] - start)
    for (path, arm), own in weights.items():
        yield {
            "path": path,
            "arm": arm,
            "w_from_full": np.linalg.norm(own - weights[path, "full"]) / moved,
            "w_from_float64": np.linalg.norm(own - weights["float64", arm]) / moved,
            "test_error": 100 * np.mean(classes[path, arm] != dataset.test.y),
            "predictions_changed": np.sum(classes[path, arm] != classes[path, "full"]),
        }


@click.command(help=__doc__)
@click.option("--audit", type=Path, default="results/reference/audit", help="The audit's results.")
@data_dir_option
def main(audit: Path, data_dir: Path) -> None:
    with threadpool_limits(1):
        table = pd.DataFrame(compare(audit, data_dir))
    click.echo(table.to_csv(index=False, float_format="%.3g"), nl=False)


if __name__ == "__main__":
    main()
