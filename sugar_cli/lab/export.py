"""`sugar export-splits`: the rows, labels and pairs of a spec's trials, as CSV files.

A data file is named after its content, so the splits that share an array share its file. The
index is written last. An interrupted export therefore leaves an earlier one whole.
"""

import csv
import filecmp
import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from sugar_cli.core.arrays import Integers
from sugar_cli.core.errors import DataMissingError, SugarError
from sugar_cli.core.files import atomic_write, write_text
from sugar_cli.core.spreadsheet import guard
from sugar_cli.lab.experiment import Experiment
from sugar_cli.lab.plan.trials import labelling_rounds
from sugar_cli.lab.progress import notify
from sugar_cli.lab.protocol.base import Counts, Protocol
from sugar_cli.lab.protocol.labelling import LabellingRound
from sugar_cli.lab.protocol.pair_benchmark import with_pairs_if_given
from sugar_cli.lab.protocol.settings import ProtocolSettings

FORMAT = 1
INDEX = "splits.csv"
_COLUMNS = (
    *("format", "dataset", "data_origin", "seed", "split", "labels", "train_rows", "valid_rows"),
    *("test_rows", "given_pairs", "wrong_pairs", "methods"),
    *("train_x", "train_y", "valid_x", "valid_y", "test_x", "test_y", "pairs", "folds"),
)
_HEADERS = {"pairs": "first,second,similar", "folds": "fold"}
_NONE = -1  # the label and the fold of an unlabelled row


def export_splits(experiment: Experiment, folder: Path) -> Iterator[str]:
    """Write each distinct split of the trials that were asked for, and yield what to print."""
    _refuse_foreign_index(folder / INDEX)
    rows: list[dict[str, Any]] = []
    missing = []
    files = _DataFiles(folder)
    for name in dict.fromkeys(cell.dataset for cell in experiment.asked):
        try:
            experiment.source.verify(name)
            rows += _export_dataset(experiment, name, files)
        except DataMissingError as error:
            notify(f"Skipping {name}. {error}")
            missing.append(name)
    if rows:
        _write_index(folder / INDEX, rows)
        count = f"{len(rows)} split{'s' * (len(rows) != 1)}"
        yield f"Exported {count} ({files.size / 1e6:,.1f} MB). The list is {folder / INDEX}."
    if missing:
        raise SugarError(f"The export leaves out {', '.join(missing)}, for lack of data.")


def _export_dataset(
    experiment: Experiment, name: str, files: "_DataFiles"
) -> Iterator[dict[str, Any]]:
    """One row of the index for each split, with the methods that are run on it."""
    protocol = experiment.source.load(name)
    summary, methods = protocol.summary(), defaultdict(list)
    for cell, seeds in experiment.asked.items():
        if cell.dataset == name:
            settings = ProtocolSettings.model_validate(cell.given)
            counts = settings.counts(summary)
            rounds = labelling_rounds(settings, counts["labels"])
            for seed in seeds:
                methods[tuple(counts.items()), seed, rounds].append(cell.entry.label)
    notify(f"Exporting {name}.")

    @cache
    def chosen(rounds: tuple[LabellingRound, ...], train_rows: int, seed: int) -> Integers | None:
        if not rounds:
            return None
        earlier = chosen(rounds[:-1], train_rows, seed)
        with threadpool_limits(1):  # as in a run, so that the sums come out the same
            return rounds[-1].choose(protocol.pool(train_rows, seed), earlier, seed)

    for (items, seed, rounds), labels in methods.items():
        counts = dict(items)
        arrays = _arrays(protocol, counts, seed, chosen(rounds, counts["train_rows"], seed))
        yield {
            "format": FORMAT,
            "dataset": name,
            "data_origin": summary.origin,
            "seed": seed,
            "split": 0,
            **counts,
            "train_rows": len(arrays["train_x"]),  # with a table's rows that never have a label
            "methods": "; ".join(dict.fromkeys(labels)),
            **{part: files.add(name, part, values) for part, values in arrays.items()},
        }


def _arrays(
    protocol: Protocol, counts: Counts, seed: int, chosen: Integers | None
) -> dict[str, NDArray[Any]]:
    """The arrays of one split that have any rows, by their column in the index."""
    rows = with_pairs_if_given(protocol, counts).rows(counts, seed, chosen)
    problem, known, test = rows.problem, rows.problem.supervision, rows.test()
    labels = np.full(len(problem.x), _NONE)
    labels[known.rows] = known.labels
    arrays: dict[str, NDArray[Any]] = {
        "train_x": problem.x,
        "train_y": labels,
        "valid_x": rows.valid.x,
        "valid_y": rows.valid.y,
        "test_x": test.x,
        "test_y": test.y,
        "pairs": np.column_stack((known.pairs, known.similar)),
    }
    for fold, (rest, _) in enumerate(protocol.folds(problem, seed)):
        folds = arrays.setdefault("folds", np.full(len(problem.x), _NONE))
        folds[np.setdiff1d(known.rows, rest.supervision.rows)] = fold
    return {part: values for part, values in arrays.items() if len(values)}


class _DataFiles:
    """Writes each distinct array once."""

    def __init__(self, folder: Path) -> None:
        self.size = 0
        self._folder = folder
        self._written: set[str] = set()

    def add(self, dataset: str, part: str, values: NDArray[Any]) -> str:
        """The name of the file that holds `values`."""
        if part.endswith("_x"):
            # Nine significant digits tell any two float32 numbers apart.
            values, number_format = np.ascontiguousarray(values, "<f4"), "%.9g"
            header = ",".join(f"x{column}" for column in range(values.shape[1]))
        else:
            values, number_format = np.ascontiguousarray(values, "<i8"), "%d"
            header = _HEADERS.get(part, "y")
        content = hashlib.sha256(header.encode())
        content.update(values.data)
        plain_name = re.sub(r"[^a-zA-Z0-9]+", "-", dataset).strip("-")[:50] or "table"
        name = f"{plain_name}-{part}-{content.hexdigest()[:12]}.csv"
        if name not in self._written:
            with atomic_write(path := self._folder / name) as file:
                np.savetxt(file, values, number_format, ",", header=header, comments="")
                self.size += file.tell()
                file.flush()
                if path.exists() and not filecmp.cmp(file.name, path, shallow=False):
                    raise SugarError(
                        f"{path} was changed after it was exported, and is left as it is. "
                        "Move or delete it, or export to another folder."
                    )
            self._written.add(name)
        return name


def _refuse_foreign_index(path: Path) -> None:
    """A user's table may have the index's name, and a newer release may have written it."""
    if path.exists():
        start = f"{','.join(_COLUMNS)}\n{FORMAT},"
        with path.open(encoding="utf-8", errors="replace") as file:
            if file.read(len(start)) != start:
                raise SugarError(
                    f"{path} exists, and is not a list of splits in format {FORMAT}. "
                    "Move it, or export to another folder."
                )


def _write_index(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    writer.writerows([guard(str(row.get(column, ""))) for column in _COLUMNS] for row in rows)
    write_text(path, text.getvalue())
