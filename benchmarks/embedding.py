"""Times the default text encoder beside sentence-transformers, and `fit` on 100,000 short texts."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from joblib import cpu_count
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.commands import timed
from sugar_cli.core.parallel import threads
from sugar_cli.features.pretrained.cache import FOLDER_VARIABLE, VectorCache
from sugar_cli.features.pretrained.hub import TEXT_ENCODER
from sugar_cli.features.pretrained.vectors import text_vectors

Row = dict[str, Any]
PEER = "sentence-transformers/all-MiniLM-L6-v2"
PEER_BATCHES = 16, 32, 64  # the fastest counts
CASES = {"short": (12, 600), "paragraph": (50, 200)}  # the mean words of a text, and the texts
MANY_TEXTS, LABELS, AIM_MEGABYTES = 100_000, 200, 2000


def measure() -> Iterator[Row]:
    yield from speeds()
    yield from many_texts()


def texts(words: int, count: int) -> list[str]:
    """Common words in a random order. The time depends only on the numbers of tokens."""
    random, common = np.random.default_rng(0), np.array(sorted(ENGLISH_STOP_WORDS))
    lengths = np.clip(random.lognormal(np.log(words) - 0.08, 0.4, count).round(), 3, 110)
    return [" ".join(random.choice(common, int(length))) for length in lengths]


def speeds() -> Iterator[Row]:
    """Our times include tokenising and writing the cache. Neither side's include loading."""
    from sentence_transformers import SentenceTransformer

    peer = SentenceTransformer(PEER, device="cpu")
    peer.encode(texts(5, 10))
    _embed(texts(5, 10), 1)
    for name, (words, count) in CASES.items():
        some = texts(words, count)
        ours, theirs = [], []
        for size in PEER_BATCHES:
            ours.append(_seconds(partial(_embed, some, 1), time.process_time))
            theirs.append(_seconds(partial(peer.encode, some, batch_size=size), time.process_time))
        yield _row(f"embed-{name}", "sentence-transformers", min(ours), min(theirs), rows=count)
    one, every = (_seconds(partial(_embed, some, n), time.perf_counter) for n in (1, cpu_count()))
    yield _row(f"embed-{cpu_count()}-cores", "1-core", every, one, rows=count)


def many_texts() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, _cache_in(folder):
        table, some = Path(folder, "table.csv"), texts(8, MANY_TEXTS)
        labels = pd.Series([str(text < "n") for text in some[:LABELS]])
        pd.DataFrame({"text": some, "label": labels.reindex(range(MANY_TEXTS))}).to_csv(
            table, index=False
        )
        fit = partial(timed, "fit", table, "--label", "label", "-o", Path(folder, "model"))
        first = fit()
        written = [path.stat().st_mtime_ns for path in VectorCache.files()]
        second = fit()
        if written != [path.stat().st_mtime_ns for path in VectorCache.files()]:
            raise RuntimeError("The second fit embedded something.")
    case, megabytes = f"fit-{MANY_TEXTS}-texts", max(first.megabytes, second.megabytes)
    yield _row(f"{case}-again", "first-fit", second.cpu_seconds, first.cpu_seconds)
    memory = {"case": f"{case}-memory", "peer": "2-GB-aim", "megabytes": megabytes}
    yield memory | {"ratio": AIM_MEGABYTES / megabytes}


def _cache_in(folder: str) -> Any:
    return mock.patch.dict(os.environ, {FOLDER_VARIABLE: folder})


def _embed(some: list[str], cores: int) -> None:
    with tempfile.TemporaryDirectory() as folder, _cache_in(folder), threads(cores):
        text_vectors(TEXT_ENCODER, some)


def _seconds(work: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    work()
    return clock() - start


def _row(case: str, peer: str, ours: float, theirs: float, **more: float) -> Row:
    times = {"seconds": ours, "peer_seconds": theirs}
    return {"case": case, "peer": peer, "ratio": theirs / ours} | times | more
