"""The tables that `benchmarks.tables` measures on."""

import numpy as np
import pandas as pd

from sugar_cli.core.arrays import Integers

CLUES = "month", "word", "gap in numbers", "gap in categories"
_WORDS = 2000


def mixed_table(rows: int, seed: int, copies: int = 1) -> pd.DataFrame:
    """Six independent random columns, `copies` times over. All but two have 5% of gaps."""
    random = np.random.default_rng(seed)
    columns: dict[str, object] = {}
    words = np.array([f"w{rank}x" for rank in range(_WORDS)])
    zipf = 1 / np.arange(1, _WORDS + 1)
    zipf /= zipf.sum()

    def with_gaps(values: object) -> pd.Series:
        return pd.Series(values).mask(random.random(rows) < 0.05)

    for copy in range(copies):
        days = pd.to_timedelta(random.integers(5 * 365, size=rows), "D")
        texts = random.choice(words, (rows, 12), p=zipf).tolist()
        columns |= {
            f"amount {copy}": with_gaps(random.lognormal(3, 1, rows).round(2)),
            f"count {copy}": with_gaps(pd.array(random.poisson(4, rows), "Int64")),
            f"member {copy}": with_gaps(random.choice(["yes", "no"], rows)),
            f"town {copy}": with_gaps(random.choice(words[: 5 * 4**copy], rows)),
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
