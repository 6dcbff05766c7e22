"""Kills `sugar label` a hundred times while answers pour in, and counts those that were lost.

The table is shuffled before each start. The ratio is the share of confirmed answers that are kept.
"""

import io
import multiprocessing
import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
import requests

from benchmarks.label_server import Tab
from sugar_cli import Study

KILLS, ROWS = 100, 5000
_SECONDS = 0.02, 0.1  # from the first answer to the kill


def measure(kills: int = KILLS) -> Iterator[dict[str, Any]]:
    random = np.random.default_rng(0)
    notes = [f'línea {row},\n"{"長" * (row % 500)}"' for row in range(ROWS)]
    frame = pd.DataFrame({"name": [f"r{row}" for row in range(ROWS)], "note": notes})
    confirmed: dict[str, str] = {}
    orphans = 0
    with tempfile.TemporaryDirectory() as folder:
        table, log = Path(folder, "table.csv"), Path(folder, "answers.csv")
        for _ in range(kills):
            frame.assign(size=frame.index % 97).sample(frac=1, random_state=random).to_csv(
                table, index=False
            )
            orphans += _answer_until_killed(table, log, random, confirmed)
        kept = Study(table, "kind", id="name", answers=log).labels.label
    lost = sum(kept.get(name) != label for name, label in confirmed.items())
    yield {
        "case": f"label-{kills}-kills",
        "peer": "confirmed",
        "ratio": 1 - lost / len(confirmed),
        "answers": len(confirmed),
        "lost": lost,
        "orphans": orphans,
    }


def _answer_until_killed(
    table: Path, log: Path, random: np.random.Generator, confirmed: dict[str, str]
) -> int:
    """Returns the number of processes that outlived the server."""
    context = multiprocessing.get_context("forkserver")  # so that the libraries load only once
    context.set_forkserver_preload([__name__, "sugar_cli.study.web.labelling.server"])
    output, theirs = context.Pipe(duplex=False)
    words = ["label", table, "--label", "kind", "--id", "name", "--answers", log, "--no-browser"]
    server = context.Process(target=_command, args=(list(map(str, words)), theirs))
    with theirs:
        server.start()
    try:
        lines = io.TextIOWrapper(io.FileIO(output.fileno(), closefd=False))
        tab, workers = Tab(lines.readline()), psutil.Process(server.pid).children()
        row = tab("next")["next"]
        killer = threading.Timer(random.uniform(*_SECONDS), server.kill)
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            while True:
                name, label = row["id"], str(random.choice(["ash", "élm", "oak"]))
                row = tab("answer", row=row["row"], label=label)["next"]
                confirmed[name] = label
                if not killer.ident:
                    killer.start()
    finally:
        server.kill()
        server.join()
    return sum(map(is_left_running, workers))


def is_left_running(process: psutil.Process, seconds: int = 30) -> bool:
    """A process that has ended may stay a zombie, if nothing adopts orphans."""
    for _ in range(20 * seconds):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
            process.wait(0.05)
        except psutil.NoSuchProcess:
            return False
        except psutil.TimeoutExpired:
            continue
    return True


def _command(words: list[str], output: Connection) -> None:
    from sugar_cli.cli.main import main

    os.dup2(output.fileno(), sys.stdout.fileno())
    main(words)
