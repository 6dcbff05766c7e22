"""Generated tables of numbers, of text, and of every kind of column."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.large_samples import LABEL, large_table, write_table
from sugar_cli.core.arrays import Integers

CLUES = "month", "word", "gap in numbers", "gap in categories"
LABELS = 200  # in a file, the first rows have them
_WORDS = np.array([f"w{rank}x" for rank in range(2000)])
_ZIPF = 1 / np.arange(1, len(_WORDS) + 1)
_ZIPF /= _ZIPF.sum()
_CHUNK_ROWS = 50_000


def mixed_table(rows: int, seed: int, copies: int = 1) -> pd.DataFrame:
    """Six independent random columns, `copies` times over. All but two have 5% of gaps."""
    random = np.random.default_rng(seed)
    columns: dict[str, object] = {}

    def with_gaps(values: object) -> pd.Series:
        return pd.Series(values).mask(random.random(rows) < 0.05)

    for copy in range(copies):
        days = pd.to_timedelta(random.integers(5 * 365, size=rows), "D")
        texts = random.choice(_WORDS, (rows, 12), p=_ZIPF).tolist()
        columns |= {
            f"amount {copy}": with_gaps(random.lognormal(3, 1, rows).round(2)),
            f"count {copy}": with_gaps(pd.array(random.poisson(4, rows), "Int64")),
            f"member {copy}": with_gaps(random.choice(["yes", "no"], rows)),
            f"town {copy}": with_gaps(random.choice(_WORDS[: 5 * 4**copy], rows)),
            f"date {copy}": pd.Timestamp("2019-01-01") + days,
            f"note {copy}": list(map(" ".join, texts)),
        }
    return pd.DataFrame(columns)


def with_clue(clue: str, rows: int, seed: int) -> tuple[pd.DataFrame, Integers]:
    """A mixed table, and two classes of about equal size that only `clue` tells apart."""
    frame = mixed_table(rows, seed)
    chosen = np.random.default_rng([seed, 1]).random(rows) < 0.5
    if clue == "month":
        chosen = frame["date 0"].dt.month.isin([1, 3, 4, 7, 10, 11]).to_numpy()
    elif clue == "word":
        frame["note 0"] += np.where(chosen, " refund", "")
    else:
        name = "amount 0" if clue == "gap in numbers" else "town 0"
        frame[name] = frame[name].bfill().ffill().mask(chosen)
    return frame, chosen.astype(np.int64)


def write_numbers(path: Path, rows: int, seed: int) -> None:
    """Ten columns of numbers, and four classes."""
    x, y = large_table("ordinary", rows, seed)
    write_table(path, x[:, :10], y, LABELS)


def write_texts(path: Path, rows: int, seed: int) -> None:
    """One column of 50 words. A fifth of them follow a ranking of words that is the class's own."""
    random = np.random.default_rng(seed)
    y, ranks = random.integers(4, size=rows), random.choice(len(_WORDS), (rows, 50), p=_ZIPF)
    ranks += (random.random(ranks.shape) < 0.2) * 100 * (1 + y[:, None])
    frame = pd.DataFrame({"text": map(" ".join, _WORDS[ranks % len(_WORDS)].tolist())})
    frame.assign(**{LABEL: pd.Series(y[:LABELS], dtype=str)}).to_csv(path, index=False)


def write_mixed(path: Path, rows: int, seed: int) -> None:
    """Thirty mixed columns. Past 50,000 rows, the same rows come again, with no label."""
    frame = mixed_table(min(rows, _CHUNK_ROWS), seed, copies=5)
    frame.assign(**{LABEL: (frame["amount 0"] > 20)[:LABELS]}).to_csv(path, index=False)
    lines = frame.assign(**{LABEL: ""}).to_csv(index=False, header=False).splitlines(keepends=True)
    with path.open("a", encoding="utf-8", newline="") as file:
        for start in range(len(lines), rows, len(lines)):
            file.writelines(lines[: rows - start])
