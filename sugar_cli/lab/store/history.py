"""runs.json: which profiles were run, and on what data.

With the spec and the records, that is all it takes to write trials.csv afresh.
"""

import json
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from sugar_cli.core.dataset import Origin
from sugar_cli.core.files import write_text
from sugar_cli.lab.store.errors import newer_format

FILE_NAME = "runs.json"
FORMAT = 1


class DataSummary(BaseModel):
    """A data set's origin, hash and sizes, which is all that keys and time estimates need.

    Only a transductive set has `split_labels`, the number of labels in each published split. Its
    `train_rows` are all of its rows, and its `test_rows` those that a split leaves unlabelled.
    """

    model_config = ConfigDict(frozen=True)

    origin: Origin
    content_hash: str
    train_rows: int
    valid_rows: int
    test_rows: int
    features: int
    class_count: int
    split_labels: int = 0

    # The rest matters only while the data is at hand, and is not stored.
    unlabelled_rows: int = Field(0, exclude=True)  # that have no class, on top of `train_rows`
    remarks: tuple[str, ...] = Field((), exclude=True)
    seed_shapes_rows: bool = Field(False, exclude=True)  # each seed has other training rows
    labels_shape_rows: bool = Field(False, exclude=True)  # the encoding depends on the labels


class ProfileRun(BaseModel):
    """A profile that was run, with the `changes` that --set made to it."""

    model_config = ConfigDict(frozen=True)

    profile: str
    changes: dict[str, JsonValue] = {}

    @property
    def label(self) -> str:
        return f"{self.profile}-modified" if self.changes else self.profile


class History(BaseModel):
    """The content of runs.json.

    `datasets` holds each set as it was last seen, or None if it was wanted and never found.
    """

    format: int = FORMAT
    runs: list[ProfileRun] = []
    datasets: dict[str, DataSummary | None] = {}

    def add(self, run: ProfileRun) -> None:
        """Note a run. It replaces an earlier one with the same label."""
        self.runs = list({known.label: known for known in [*self.runs, run]}.values())


def read_history(experiment_folder: Path, notify: Callable[[str], None]) -> History:
    path = experiment_folder / FILE_NAME
    try:
        content = json.loads(path.read_bytes())
        if content["format"] <= FORMAT:
            return History.model_validate(content)
    except FileNotFoundError:
        return History()
    except (ValueError, LookupError, TypeError, RecursionError):
        notify(f"{path} is damaged. Other profiles return to trials.csv when they are run again.")
        return History()
    raise newer_format(path, content["format"], FORMAT)


def write_history(experiment_folder: Path, history: History) -> None:
    write_text(experiment_folder / FILE_NAME, history.model_dump_json(indent=2) + "\n")
