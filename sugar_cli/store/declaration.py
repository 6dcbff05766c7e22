"""The table that a spec declares, kept beside its results so that `sugar plot` needs no spec."""

import json
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import write_text

FILE_NAME = "table.json"
FORMAT = 1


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


def write_declaration(experiment_folder: Path, declaration: TableDeclaration | None) -> None:
    """Store `declaration`. None removes the one that an earlier spec left."""
    path = experiment_folder / FILE_NAME
    if declaration is None:
        path.unlink(missing_ok=True)
    else:
        content = {"format": FORMAT, "table": declaration.model_dump()}
        write_text(path, json.dumps(content, indent=2) + "\n")


def read_declaration(experiment_folder: Path) -> TableDeclaration | None:
    path = experiment_folder / FILE_NAME
    damaged = SugarError(f"{path} is damaged. Run the spec again to rewrite it.")
    try:
        content = json.loads(path.read_bytes())
        found, table = content["format"], content.get("table")
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged from error
    if found != FORMAT:
        raise SugarError(f"{path} has format {found!r}, and this sugar reads {FORMAT}. Upgrade it.")
    try:
        return TableDeclaration.model_validate(table)
    except ValidationError as error:
        raise damaged from error
