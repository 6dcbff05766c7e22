"""Imported by the server that forks the tests' workers, so that none of them loads this again."""

import sugar_cli.lab.execute.local  # noqa: F401
from tests.methods.problems import blobs, train

# The first use of a compiled loop takes about a second, even from numba's cache.
train("sugar", blobs(rows=60, features=20), widths=8, pretrain_epochs=1, finetune_epochs=1)
train("sugar-plus", blobs(rows=60, features=20), widths=8, steps=10, neighbours=0)
