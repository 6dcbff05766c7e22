"""Writing trials.csv: the fixed columns, then `metric_*`, then one column for each setting."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sugar_cli.core.files import write_text
from sugar_cli.core.spreadsheet import guard

FILE_NAME = "trials.csv"
COLUMNS = (
    *("trial_id", "setting_id", "dataset", "data_origin", "method", "variant", "profile", "seed"),
    *("split", "labels", "valid_labels", "status", "selected", "valid_error", "test_error"),
    *("n_test", "seconds"),
)
METRIC = "metric_"


@dataclass(frozen=True)
class Row:
    fixed: dict[str, Any]
    metrics: dict[str, float]
    settings: dict[str, Any]


def write_trials(experiment_folder: Path, rows: Sequence[Row]) -> None:
    metrics = sorted({name for row in rows for name in row.metrics})
    settings = sorted({name for row in rows for name in row.settings})
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    header = [*COLUMNS, *(METRIC + name for name in metrics), *map(setting_column, settings)]
    writer.writerow(map(guard, header))
    for row in rows:
        values = [
            *map(row.fixed.get, COLUMNS),
            *map(row.metrics.get, metrics),
            *map(row.settings.get, settings),
        ]
        writer.writerow(guard(as_text(value)) for value in values)
    write_text(experiment_folder / FILE_NAME, text.getvalue())


def as_text(value: Any) -> str:
    """A value as a cell shows it. Layer widths read 500-500-1000."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list) and value and all(type(item) is int and item > 0 for item in value):
        return "-".join(map(str, value))
    if isinstance(value, list | dict):
        return json.dumps(value, sort_keys=True)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def setting_column(name: str) -> str:
    """A setting's column. It gets a prefix if its name could be taken for another column's."""
    return f"setting_{name}" if name in COLUMNS or name.startswith((METRIC, "setting_")) else name
