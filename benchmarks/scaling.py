"""Time and peak memory of a whole SUGAR-3 trial, at Table 3's size and at ten times it."""

import multiprocessing
import sys
import time
from collections.abc import Iterator
from typing import Any

import psutil

from benchmarks.problems import digit_like
from sugar_cli.core.arrays import Arrays
from sugar_cli.methods.base import Streams
from sugar_cli.methods.registry import build

USUAL_ROWS = 10_000
EPOCHS = 4  # memory does not depend on the number of epochs, and time is proportional to it


def _trial(rows: int) -> tuple[float, float]:
    """Seconds of training, and the process's peak in megabytes, the data included."""
    problem = digit_like(rows, valid_rows=rows // 5)
    settings = {"pretrain_epochs": EPOCHS, "finetune_epochs": EPOCHS, "stop_sparsity": None}
    start = time.process_time()
    arrays: Arrays = {}
    for place, stage in enumerate(build("sugar-3", settings).stages()):
        arrays = stage.run(problem, arrays, Streams.of(0, place)).arrays
    return time.process_time() - start, _peak_megabytes()


def _peak_megabytes() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource  # Windows lacks it

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure() -> Iterator[dict[str, Any]]:
    # Each trial gets its own process, because a process's peak memory never falls.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        usual, tenfold = (pool.apply(_trial, (rows,)) for rows in (USUAL_ROWS, 10 * USUAL_ROWS))
    yield {
        "case": "trial-rows",
        "peer": "ten times the rows",
        "ratio": tenfold[0] / usual[0],
        "seconds": usual[0],
        "peer_seconds": tenfold[0],
        "megabytes": usual[1],
        "peer_megabytes": tenfold[1],
    }
