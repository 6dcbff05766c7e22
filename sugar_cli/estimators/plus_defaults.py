"""What sugar-plus needs for a user's table, which may be tiny or too large for a graph."""

from typing import Any

import numpy as np

from sugar_cli.core.arrays import Booleans
from sugar_cli.estimators.embedding_defaults import suited_neighbours
from sugar_cli.methods.base import Problem
from sugar_cli.methods.plus.method import SugarPlus

GRAPH_ROWS = 50_000  # its time grows with the square of the rows
_SAMPLE_STREAM = 7


def rows_to_keep(known: Booleans, seed: int) -> Booleans:
    """Every row that has a label or a pair, and at most 50,000 of the others."""
    others = np.random.default_rng([seed, _SAMPLE_STREAM]).permutation(np.flatnonzero(~known))
    kept = known.copy()
    kept[others[:GRAPH_ROWS]] = True
    return kept


def plus_settings(problem: Problem, method: SugarPlus, given: dict[str, Any]) -> dict[str, Any]:
    """Every setting, with the data deciding those that are not `given`."""
    rows, known = len(problem.x), problem.supervision
    neighbours = suited_neighbours(rows, known.class_count)
    if rows in (1, len(known.rows)) or rows > 2 * GRAPH_ROWS:
        neighbours = 0
    suited = method.suited_to(problem).model_dump(exclude={"decoder"})
    return suited | {"neighbours": given.get("neighbours", neighbours)}
