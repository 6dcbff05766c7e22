"""Made-up messages on three topics, which the tests' tiny encoder can tell apart."""

import numpy as np
import pandas as pd

TOPICS = {
    "billing": "billing invoice refund payment charge price",
    "delivery": "delivery parcel courier shipping tracking late",
    "login": "login password account locked username reset",
}
FILLERS = "please help my the with about today again thanks hello still now".split()  # noqa: SIM905


def messages(rows=150, seed=0):
    """A table with the column `text`, and each row's topic."""
    random, y = np.random.default_rng(seed), np.resize(np.array(list(TOPICS), object), rows)
    words = (
        [*random.choice(TOPICS[c].split(), 3), *random.choice(FILLERS, random.integers(2, 6))]
        for c in y
    )
    return pd.DataFrame({"text": [" ".join(random.permutation(each)) for each in words]}), y


def first(y, count):
    return np.where(np.arange(len(y)) < count, y, None)
