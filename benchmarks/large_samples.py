"""Generated tables of 30 numeric columns and four classes, with any number of rows."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from sugar_cli.core.arrays import Floats, Integers

COLUMNS, CLASSES = 30, 4
LABEL = "kind"
LABELS = {"round-clusters": 15_000, "long-clusters": 600, "ordinary": 200}  # by the table's name


def large_table(name: str, rows: int, seed: int) -> tuple[Floats, Integers]:
    """Rows and their classes. Every seed draws from the same distribution."""
    fixed, random = np.random.default_rng(0), np.random.default_rng([1, seed])
    clusters = {"round-clusters": 5000, "long-clusters": 200, "ordinary": 12}[name]
    cluster = random.integers(clusters, size=rows)
    noise = random.standard_normal((rows, COLUMNS), np.float32)
    centres, directions = fixed.standard_normal((2, clusters, COLUMNS), np.float32)
    if name == "round-clusters":
        x = centres[cluster] + 0.6 * noise
    elif name == "long-clusters":
        along = random.uniform(-2.5, 2.5, (rows, 1)).astype(np.float32)
        x = centres[cluster] + along * directions[cluster] + 0.3 * noise
    else:  # overlapping groups in eight hidden factors, each column a noisy function of them
        factors = 1.2 * centres[cluster, :8] + random.standard_normal((rows, 8), np.float32)
        x = np.tanh(factors @ directions[:8] / 4) + 0.3 * noise
    return x, cluster % CLASSES


def write_table(path: Path, x: Floats, y: Integers, labels: int) -> None:
    """As CSV, with four decimals. The first rows keep their labels."""
    columns = {f"x{place}": values.round(4) for place, values in enumerate(x.T)}
    csv.write_csv(pa.table(columns | {LABEL: pa.array(y, mask=np.arange(len(y)) >= labels)}), path)
