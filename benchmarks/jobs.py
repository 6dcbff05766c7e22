"""Times `sugar fit`, from the CSV file on, with `--jobs 2` against `--jobs 1`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.commands import timed
from benchmarks.large_samples import LABEL, LABELS, large_table, write_table

ROUNDS = {2000: 3, 20_000: 2, 200_000: 1}  # by the table's rows; the fastest round counts


def measure() -> Iterator[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        table, models = Path(folder, "table.csv"), [Path(folder, name) for name in "12"]
        for rows, rounds in ROUNDS.items():
            write_table(table, *large_table("ordinary", rows, seed=0), LABELS["ordinary"])
            seconds = [
                timed("fit", table, "--label", LABEL, "--jobs", model.name, "-o", model).seconds
                for model in models * rounds
            ]
            if models[0].read_bytes() != models[1].read_bytes():
                raise RuntimeError("The number of jobs changed the model.")
            one, two = min(seconds[0::2]), min(seconds[1::2])
            yield {
                "case": f"fit-2-jobs-{rows}",
                "peer": "1-job",
                "ratio": one / two,
                "seconds": two,
                "peer_seconds": one,
            }
