"""The grammar of a spec, and finding and reading one."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from sugar_cli.core.dataset import Origin
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.experiment.plan.search import STRICT, Choices, Round, distinct
from sugar_cli.experiment.protocol.datasets import PROTOCOL_SETTINGS
from sugar_cli.methods.registry import PRESETS, setting_names
from sugar_cli.store.declaration import TableDeclaration
from sugar_cli.store.plain_yaml import explain, read_yaml
from sugar_cli.tables.dataset import DataEntry

MAX_BYTES = 256 << 10
SELECTED_SUFFIX = ".selected.yaml"
_RESERVED = ("reference", "figures")
_SETTINGS = PROTOCOL_SETTINGS.union(*map(setting_names, PRESETS))


def _printable(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError(f"{text!r} must be one line of text")
    return text


Name: TypeAlias = Annotated[str, Field(max_length=200), AfterValidator(_printable)]
Names: TypeAlias = Annotated[
    list[Name],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    AfterValidator(distinct),
]
Seeds: TypeAlias = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**32)]], Field(min_length=1), AfterValidator(distinct)
]


class SpecPart(BaseModel):
    """What one part of a spec says about the trials that it covers."""

    model_config = STRICT

    seeds: Seeds | None = None
    settings: dict[str, JsonValue] = {}
    sweep: dict[str, Choices] = {}

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, given: Any) -> Any:
        """YAML reads a key whose lines are all commented out as null."""
        if not isinstance(given, dict):
            return {} if given is None else given
        return {k: v for k, v in given.items() if v is not None or k not in cls.model_fields}

    @model_validator(mode="before")
    @classmethod
    def _no_stray_setting(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key in _SETTINGS:
                raise ValueError(f"'{key}' is a setting. Put it under `settings`")
            if key in PRESETS:
                raise ValueError(f"an entry is written `method: {key}`, beside its `settings`")
        return given


class MethodPart(SpecPart):
    search: list[Round] | None = None


class OriginPart(SpecPart):
    """What holds for data of one origin. With `tune: false`, no search is run on it."""

    tune: bool | None = None


class Scope(SpecPart):
    """The keys that cover every method."""

    datasets: Names | None = None
    per_dataset: dict[str, SpecPart] = {}


class MethodScope(MethodPart):
    """The keys that cover one method."""

    datasets: Names | None = None
    per_dataset: dict[str, MethodPart] = {}


class MethodEntry(MethodScope):
    method: Name
    name: Name | None = None
    variant: Name | None = None
    selection_from: Name | None = None
    per_origin: dict[Origin, OriginPart] = {}

    @property
    def shown_name(self) -> str:
        """A user's method goes by the name of its class."""
        return self.name or self.method.replace(":", ".").rpartition(".")[2]

    @property
    def label(self) -> str:
        """How the rest of the spec refers to this entry."""
        return f"{self.shown_name}/{self.variant}" if self.variant else self.shown_name


class Profile(Scope):
    methods: dict[str, MethodScope] = {}


def _entry(value: Any) -> Any:
    return {"method": value} if isinstance(value, str) else value


class Spec(Scope):
    title: str = ""
    per_origin: dict[Origin, OriginPart] = {}
    data: dict[Name, DataEntry] = {}
    methods: list[Annotated[MethodEntry, BeforeValidator(_entry)]] = Field(min_length=1)
    profiles: dict[Name, Profile] = Field({}, max_length=20)
    table: TableDeclaration | None = None


_KEYS = {
    key
    for part in (Spec, MethodEntry, OriginPart, Round, TableDeclaration, DataEntry)
    for key in part.model_fields
}


@dataclass(frozen=True)
class SpecFile:
    path: Path
    spec: Spec

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def shipped_selection(self) -> Path:
        return self.path.with_name(self.name + SELECTED_SUFFIX)

    @property
    def data(self) -> dict[str, DataEntry]:
        return {name: entry.within(self.path.parent) for name, entry in self.spec.data.items()}

    def mistake(self, place: str, cause: str) -> SugarError:
        return SugarError(f"{self.path}: {place}: {cause}")


def parts_of(scope: Scope | MethodScope, place: str) -> Iterator[tuple[str | None, str, SpecPart]]:
    """A scope and then its `per_dataset` parts: the data set covered, the place, the part."""
    yield None, place, scope
    for dataset, part in scope.per_dataset.items():
        yield dataset, f"{place}per_dataset.{dataset}.", part


def read_spec(path_or_name: str) -> SpecFile:
    path = _find(path_or_name)
    if path.stem.lower() in _RESERVED or path.stem.startswith("."):
        raise SugarError(f"{path}: an experiment cannot be called '{path.stem}'. Rename the file.")
    content = read_yaml(path, MAX_BYTES)
    try:
        return SpecFile(path, Spec.model_validate(content))
    except ValidationError as error:
        place, cause = explain(error, _KEYS)
        raise SugarError(f"{path}: {place or 'the spec'}: {cause}") from error


def _find(path_or_name: str) -> Path:
    if Path(path_or_name).is_file():
        return Path(path_or_name)
    found = Path(str(files("sugar_cli.specs"))).glob("*.yaml")
    shipped = {path.stem: path for path in found if not path.name.endswith(SELECTED_SUFFIX)}
    if path_or_name not in shipped:
        hint = suggestion(path_or_name, shipped)
        raise SugarError(f"'{path_or_name}' is neither a file nor a shipped experiment. {hint}")
    return shipped[path_or_name]
