"""Reading trials.csv, which may have been through a spreadsheet or an editor."""

import csv
import math
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BaseModel, Field, ValidationError, model_validator

from sugar_cli.core.dataset import Origin
from sugar_cli.core.errors import SugarError
from sugar_cli.core.spreadsheet import unguard
from sugar_cli.lab.report.paper import WHOLE_SIZES

Value: TypeAlias = str | float | None
_Percent = Annotated[float, Field(ge=0, le=100)]
_Count = Annotated[int, Field(ge=0)]
_MEASUREMENTS = ("valid_error", "test_error", "seconds")
_DETERMINISTIC_METHODS = ("svm", "svm-rbf", "svm-poly")


class TrialRow(BaseModel):
    """One row. An empty cell takes the default; `extra` holds the metrics and hyper-parameters."""

    trial_id: str
    setting_id: str = ""
    dataset: str
    data_origin: Origin | None = None
    method: str
    variant: str = ""
    profile: str
    seed: int
    split: str = ""
    labels: _Count | None = None
    valid_labels: _Count | None = None
    status: Literal["ok", "diverged", "failed", "skipped"]
    selected: bool = False
    valid_error: _Percent | None = None
    test_error: _Percent | None = None
    n_test: _Count = 0
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0
    extra: dict[str, str | float]

    @model_validator(mode="after")
    def _a_result_is_whole(self) -> Self:
        if self.is_reported and (
            self.test_error is None or not self.n_test or not self.data_origin
        ):
            raise ValueError("a selected, ok trial needs its test_error, n_test and data_origin")
        return self

    @property
    def is_reported(self) -> bool:
        """Whether the trial enters the reported numbers."""
        return self.selected and self.status == "ok"

    @property
    def label(self) -> str:
        """How a spec refers to its entry."""
        return f"{self.method}/{self.variant}" if self.variant else self.method

    @property
    def repeat(self) -> tuple[int, str]:
        """What two trials must share to be a pair."""
        return self.seed, self.split

    @property
    def is_deterministic(self) -> bool:
        """Whether every seed gives this result: the method draws nothing, and it has all rows."""
        sizes = self.labels, self.valid_labels, self.n_test
        return self.method in _DETERMINISTIC_METHODS and sizes == WHOLE_SIZES.get(self.dataset)

    @property
    def error(self) -> float:
        return math.nan if self.test_error is None else self.test_error

    def get(self, column: str) -> Value:
        value = getattr(self, column) if column in COLUMNS else self.extra.get(column)
        return None if value == "" else value


COLUMNS = tuple(name for name in TrialRow.model_fields if name != "extra")


def read_trials(path: Path) -> list[TrialRow]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, strict=True)
            header = [unguard(name) for name in next(reader, [])]
            _check_header(header)
            return [_parse(header, row, reader.line_num) for row in reader if any(row)]
    except UnicodeDecodeError as error:
        raise _damaged(path, "it is not UTF-8 text") from error
    except (ValueError, csv.Error) as error:
        raise _damaged(path, str(error)) from error


def _damaged(path: Path, cause: str) -> SugarError:
    return SugarError(f"Cannot read {path}: {cause}. `sugar run` rewrites it from the records.")


def _check_header(header: list[str]) -> None:
    if not header:
        raise ValueError("it has no header")
    if len(header) == 1 and "trial_id" in header[0]:
        raise ValueError("its cells are not separated by commas")
    if missing := [name for name in COLUMNS if name not in header]:
        raise ValueError(f"it has no column {', '.join(missing)}")
    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise ValueError(f"it repeats the column {', '.join(repeated)}")


def _parse(header: list[str], row: list[str], line: int) -> TrialRow:
    if len(row) != len(header):
        raise ValueError(f"line {line} has {len(row)} cells, and the header has {len(header)}")
    cells = {
        name: unguard(cell)
        for name, cell in zip(header, row, strict=True)
        if cell and not (name in _MEASUREMENTS and cell.lower() == "nan")
    }
    extra = {name: _typed(cell) for name, cell in cells.items() if name not in COLUMNS}
    try:
        return TrialRow.model_validate(cells | {"extra": extra})
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            cause = str(first["ctx"]["error"])
        elif first["type"] == "missing":
            cause = f"{first['loc'][0]} is empty"
        else:
            cause = f"{first['loc'][0]} is {first['input']!r} ({first['msg']})"
        raise ValueError(f"on line {line}, {cause}") from error


def _typed(cell: str) -> str | float:
    """The same value for 1e-06 and 1.00E-06, and for true and TRUE."""
    try:
        number = float(cell)
    except ValueError:
        return cell.lower() if cell.lower() in ("true", "false") else cell
    return number if math.isfinite(number) and "_" not in cell else cell


def show(value: Value) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else f"{value:.12g}"
