"""What a million unlabelled rows are worth to `sugar fit`, and what they cost.

The peers are trainings on fewer rows of the same table. A ratio is the peer's error over ours.
"""

import multiprocessing
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.commands import timed
from benchmarks.large_samples import CLASSES, LABEL, LABELS, large_table, write_table
from sugar_cli.methods.graph.principal import GRAPH_ROWS
from sugar_cli.methods.plus import blend
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.model.model import Model
from sugar_cli.model.model_file import read_model
from sugar_cli.model.training import Training
from sugar_cli.tables.labels import UNLABELLED

ROWS, TEST_ROWS, PREDICTED_ROWS = 1_000_000, 20_000, 200_000
# Each peer's unlabelled rows, the most of them that the committee and the network may take, and
# whether the model may keep the whole graph.
PEERS = {
    "50,000 rows": (GRAPH_ROWS, GRAPH_ROWS, False),
    "150,000 rows, no limit": (150_000, None, False),
    "50,001 rows": (GRAPH_ROWS + 1, GRAPH_ROWS, True),  # one spare row refines next to nothing
}


def measure() -> Iterator[dict[str, Any]]:
    for name in LABELS:
        yield from measure_table(name)


def measure_table(name: str) -> Iterator[dict[str, Any]]:
    # Linux counts this process's peak memory towards a command's, so another holds the tables.
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1) as pool,
    ):
        table, model, output = (Path(folder, file) for file in ("t.csv", "t.sugar", "out.csv"))
        pool.apply(_write, (table, name, ROWS))
        fit = timed("fit", table, "--label", LABEL, "--jobs", 2, "-o", model)
        pool.apply(_write, (table, name, PREDICTED_ROWS))
        predict = timed("predict", model, table, "-o", output)
        ours = pool.apply(_stored_error, (model, name))
        for peer in PEERS:
            theirs = pool.apply(_peer_error, (peer, name))
            yield {
                "case": f"million-{name}",
                "peer": peer,
                "ratio": theirs / ours,
                "error": ours,
                "peer_error": theirs,
                **vars(fit),
                "model_megabytes": model.stat().st_size / 1e6,
                "predict_cpu_seconds": predict.cpu_seconds,
                "predict_megabytes": predict.megabytes,
            }


def _write(path: Path, name: str, rows: int) -> None:
    write_table(path, *large_table(name, rows, seed=0), LABELS[name])


def _stored_error(path: Path, name: str) -> float:
    return _error(read_model(path).model, name)


def _peer_error(peer: str, name: str) -> float:
    (unlabelled, limit, may_keep), labels = PEERS[peer], LABELS[name]
    x, y = (part[: labels + unlabelled] for part in large_table(name, ROWS, seed=0))
    y[labels:] = UNLABELLED
    with (
        patch.object(blend.SugarBlend, "max_unlabelled_rows", limit),
        patch.object(blend, "suits_large_graph", return_value=may_keep),
    ):
        choices = Choices("sugar-blend", {"neighbours": 10}, seed=0)
        return _error(Training(Examples(x, y, CLASSES), choices).run(), name)


def _error(model: Model, name: str) -> float:
    """In percent, on new rows."""
    x, y = large_table(name, TEST_ROWS, seed=1)
    return 100 * float(np.mean(model.predict(x) != y))
