"""A user's method whose behaviour a test can set, and whose calls it can see."""

import os
import signal
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

from sugar_cli.core.errors import DivergedError

HERE = Path(os.environ.get("PROBE_FOLDER", "."))


class Probe:
    """The nearest class mean, made wrong on a share of the rows that grows with |x − 0.7|.

    While a file named `trouble` exists, `fit` hangs, fails or dies accordingly. With the trouble
    "luck", the best x is 0.7 only on seed 0, and 0.5 on the others.
    """

    def __init__(self, x=0.7, y=0, trouble=None, random_state=None):
        self.x, self.y, self.trouble, self.random_state = x, y, trouble, random_state

    def fit(self, x, y, x_unlabelled, x_valid, y_valid):
        threads = max(pool["num_threads"] for pool in threadpool_info())
        with (HERE / "fits").open("a") as log:
            print(self.x, self.y, self.random_state, threads, file=log)
        print("chatter")
        if self.trouble == "dump":
            name = f"saw-{self.random_state}-{len(x)}-{len(x_unlabelled)}-{len(x_valid)}.npz"
            np.savez(HERE / name, x=x, y=y, x_unlabelled=x_unlabelled, x_valid=x_valid)
        if self.x < 0:
            raise DivergedError("x is negative.")
        while self.trouble and (HERE / self.trouble).exists():
            if self.trouble == "fail":
                raise RuntimeError("out of luck")
            if self.trouble == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            (HERE / f"hanging-{os.getpid()}").touch()
            time.sleep(0.05)
        self.classes = np.unique(y)
        self.means = np.stack([x[y == c].mean(axis=0) for c in self.classes])

    def predict(self, x):
        found = self.classes[((x[:, None] - self.means) ** 2).sum(axis=2).argmin(axis=1)]
        best = 0.5 if self.trouble == "luck" and self.random_state else 0.7
        found[: round(len(x) * min(1, abs(self.x - best) + self.y))] = 99
        return found
