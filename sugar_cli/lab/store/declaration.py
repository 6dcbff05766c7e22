"""What a spec says about its report, kept beside its results so that `sugar plot` needs no spec.

table.json holds the table that the spec declares. extends.json says which shipped experiment the
spec extends, and with which methods.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import write_text

TABLE_FILE = "table.json"
EXTENDS_FILE = "extends.json"
FORMAT = 1
_Stored = TypeVar("_Stored")


def _one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


_Name = Annotated[str, StringConstraints(min_length=1)]
_Names = Annotated[list[_Name], BeforeValidator(_one_or_many), Field(min_length=1)]


class TableDeclaration(BaseModel):
    """A spec's `table:` key. `rows` and `columns` each name one column of trials.csv, or several.

    Every other method is compared with the method `baseline`, seed by seed.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    rows: _Names = ["dataset"]
    columns: _Names = ["method"]
    baseline: _Name | None = None

    @model_validator(mode="after")
    def _each_name_once(self) -> Self:
        names = self.rows + self.columns
        for name in names:
            if names.count(name) > 1:
                raise ValueError(
                    f"'{name}' is used twice, in rows {self.rows} and columns {self.columns}"
                )
        return self


class Extension(BaseModel):
    """A spec that adds methods to the shipped experiment `extends`. trials.csv has rows of both.

    `added` lists the new entries, each as `name` or `name/variant`.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    extends: _Name
    added: list[_Name]


def write_declaration(experiment_folder: Path, declaration: TableDeclaration | None) -> None:
    """Store `declaration`. None removes the one that an earlier spec left."""
    keys = {"table": declaration.model_dump()} if declaration else None
    write_keys(experiment_folder / TABLE_FILE, keys)


def read_declaration(experiment_folder: Path) -> TableDeclaration | None:
    return read_keys(
        experiment_folder / TABLE_FILE, lambda keys: TableDeclaration.model_validate(keys["table"])
    )


def write_extension(experiment_folder: Path, extension: Extension | None) -> None:
    """Store `extension`. None removes the one that an earlier spec left."""
    write_keys(experiment_folder / EXTENDS_FILE, extension.model_dump() if extension else None)


def read_extension(experiment_folder: Path) -> Extension | None:
    """None for an experiment that extends no other."""
    return read_keys(experiment_folder / EXTENDS_FILE, Extension.model_validate)


def write_keys(path: Path, keys: dict[str, Any] | None) -> None:
    """Write a small JSON file that states its format. None removes the file."""
    if keys is None:
        path.unlink(missing_ok=True)
    else:
        write_text(path, json.dumps({"format": FORMAT} | keys, indent=2) + "\n")


def read_keys(path: Path, validate: Callable[[dict[str, Any]], _Stored]) -> _Stored | None:
    """Read what `write_keys` wrote. None if there is no such file."""
    try:
        keys = json.loads(path.read_bytes())
        if (found := keys.pop("format")) == FORMAT:
            return validate(keys)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise SugarError(f"{path} is damaged. Run the spec again to rewrite it.") from error
    raise SugarError(f"{path} has format {found!r}, and this sugar reads {FORMAT}. Upgrade it.")
