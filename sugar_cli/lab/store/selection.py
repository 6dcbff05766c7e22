"""selected.yaml: the settings that the searches chose, and the data that they chose them on."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from sugar_cli.core.dataset import Origin
from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import write_text
from sugar_cli.lab.store.errors import newer_format
from sugar_cli.lab.store.plain_yaml import explain, read_yaml, to_yaml

FILE_NAME = "selected.yaml"
FORMAT = 1
_MAX_BYTES = 32 << 20
_HEADING = "# Chosen on validation error by `sugar run --profile search`.\n"


class Choice(BaseModel):
    """The settings that one search chose.

    `method` is an entry's name, or `name/variant`. `at` holds the values of its swept settings.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    method: str
    dataset: str
    at: dict[str, JsonValue] = {}
    data_origin: Origin
    valid_error: float | None = None
    settings: dict[str, JsonValue]

    @property
    def place(self) -> tuple[str, str, str]:
        return place_of(self.method, self.dataset, self.at)


def place_of(method: str, dataset: str, at: dict[str, Any]) -> tuple[str, str, str]:
    return method, dataset, repr(sorted(at.items()))


class _File(BaseModel):
    format: int
    selected: list[Choice]


def read_choices(path: Path) -> list[Choice]:
    remedy = "Correct the file, or delete it and run the profile search again."
    try:
        content: Any = read_yaml(path, _MAX_BYTES)
    except FileNotFoundError:
        return []
    except SugarError as error:
        raise SugarError(f"{error} {remedy}") from error
    found = content.get("format") if isinstance(content, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise newer_format(path, found, FORMAT)
    try:
        return _File.model_validate(content).selected
    except ValidationError as error:
        place, cause = explain(error, Choice.model_fields)
        raise SugarError(f"{path}: {place or 'the file'}: {cause} {remedy}") from error


def write_choices(path: Path, choices: Iterable[Choice]) -> None:
    selected = [choice.model_dump(exclude_defaults=True) for choice in choices]
    write_text(path, _HEADING + to_yaml({"format": FORMAT, "selected": selected}))
