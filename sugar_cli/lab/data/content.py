"""The rows of a data set, either read from its published files or built from its recipe."""

from dataclasses import dataclass
from pathlib import Path

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Dataset, Split
from sugar_cli.lab.data.catalogue import Entry, Sizes
from sugar_cli.lab.data.formats import read_files


@dataclass(frozen=True)
class Content:
    """The training, validation and test splits, and the array for `Dataset.labelled`."""

    splits: list[Split]
    labelled: Integers | None = None


def read_content(entry: Entry, paths: list[Path]) -> Content:
    if entry.split_count:
        from sugar_cli.lab.data.matlab import read_mat  # SciPy is slow to import

        return _transductive(*read_mat(entry, paths[0]))
    rows, test = read_files(entry, paths)
    return Content([*_hold_out(rows, entry.sizes), test])


def build_content(entry: Entry, mnist: Dataset | None) -> Content:
    from sugar_cli.lab.data import recipes  # SciPy is slow to import

    if mnist:
        build = recipes.build_digits if entry.parts else recipes.build_turning
        return Content(build(entry, mnist))
    if entry.split_count:
        return _transductive(*recipes.build_g50c(entry))
    return Content(recipes.build_shapes(entry))


def _transductive(rows: Split, labelled: Integers) -> Content:
    none = Split(rows.x[:0], rows.y[:0])
    return Content([rows, none, none], labelled)


def _hold_out(rows: Split, sizes: Sizes) -> tuple[Split, Split]:
    """The last rows of the training file are for validation, in the published proportion."""
    cut = len(rows) - max(1, len(rows) * sizes.valid // (sizes.train + sizes.valid))
    return Split(rows.x[:cut], rows.y[:cut]), Split(rows.x[cut:], rows.y[cut:])
