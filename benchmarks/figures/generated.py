"""Generated tables whose labelled rows are no simple random sample, or that have a rare class."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np

from benchmarks.figures.studies import Run, fitted
from sugar_cli.core.arrays import Integers
from sugar_cli.lab.protocol.labelling import Pool
from sugar_cli.study.assess.folds import Structure

Case: TypeAlias = tuple[Pool, Integers, Structure]  # with the rows that have a label
ROWS, COLUMNS, LABELS = 500, 6, 150


def _groups(random: np.random.Generator, size: int, spread: float, named: bool = False) -> Case:
    """A group has one class, which only shifts its first column. The first groups have labels."""
    groups = np.arange(ROWS) // size
    y = random.integers(2, size=ROWS)[groups]
    x = random.normal(size=(ROWS, COLUMNS))[groups] + random.normal(0, spread, (ROWS, COLUMNS))
    x[:, 0] += 1.5 * y
    return Pool(x, y), np.arange(LABELS), Structure(groups if named else None)


def _drift(random: np.random.Generator) -> Case:
    """The boundary turns through a right angle. The last quarter of the rows has no labels."""
    x, angles = random.normal(size=(200, COLUMNS)), np.linspace(0, np.pi / 2, 200)
    y = (x[:, 0] * np.cos(angles) + x[:, 1] * np.sin(angles) > 0).astype(np.int64)
    return Pool(x, y), np.arange(LABELS), Structure(times=angles)


def _sorted(random: np.random.Generator) -> Case:
    """The table is sorted by a column along which the boundary bends."""
    x = random.normal(size=(ROWS, COLUMNS))
    x[:, 0].sort()
    y = (x[:, 1] > np.sin(2 * x[:, 0])).astype(np.int64)
    return Pool(x, y), np.arange(LABELS), Structure()


def _rare(random: np.random.Generator, sought: int = 0) -> Case:
    """One row in twenty is of the rare class. Before the random rows, some of it are `sought`."""
    y = (random.random(2 * ROWS) < 0.05).astype(np.int64)
    x = random.normal(size=(len(y), COLUMNS)) + y[:, None]
    found = np.flatnonzero(y)[:sought]
    others = np.setdiff1d(np.arange(len(y)), found)
    count = sought or LABELS
    return Pool(x, y), np.concatenate((found, others[:count])), Structure()


CASES: dict[str, Callable[[np.random.Generator], Case]] = {
    "groups, with --group": partial(_groups, size=5, spread=0.2, named=True),
    "groups that no column names": partial(_groups, size=5, spread=0.2),
    "three copies of each row": partial(_groups, size=3, spread=0),
    "drift, with --time": _drift,
    "the first rows of a sorted table": _sorted,
    "a rare class": _rare,
    "a rare class that has half of the labels": partial(_rare, sought=25),
}


def generated_runs(name: str, seed: int) -> Iterator[Run]:
    pool, rows, structure = CASES[name](np.random.default_rng(seed))
    return fitted(pool, rows, seed, "generated", structure)
