"""The grammar of a spec: which keys it may have, and where."""

from collections.abc import Iterator
from typing import Annotated, Any, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    model_validator,
)

from sugar_cli.core.dataset import Origin
from sugar_cli.lab.data.user_tables import DataEntry
from sugar_cli.lab.plan.search import STRICT, Candidates, Round, distinct
from sugar_cli.lab.protocol.settings import PROTOCOL_SETTINGS
from sugar_cli.lab.store.declaration import TableDeclaration
from sugar_cli.methods.registry import PRESETS, setting_names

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
    sweep: dict[str, Candidates] = {}
    finalists: int | None = Field(None, ge=1)  # a search's best candidates, compared on all seeds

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
            if key in _SETTINGS and key not in cls.model_fields:
                raise ValueError(f"'{key}' is a setting. Put it under `settings`")
            if key in PRESETS:
                raise ValueError(f"an entry is written `method: {key}`, beside its `settings`")
        return given


def _spliced(rounds: Any) -> Any:
    """A list among the rounds stands for its items, so that a YAML alias can be extended."""
    if not isinstance(rounds, list):
        return rounds
    return [each for item in rounds for each in (item if isinstance(item, list) else [item])]


class MethodPart(SpecPart):
    search: Annotated[list[Round] | None, BeforeValidator(_spliced)] = None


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
    """One item of a spec's `methods`."""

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
    extends: Name | None = None
    per_origin: dict[Origin, OriginPart] = {}
    data: dict[Name, DataEntry] = {}
    methods: list[Annotated[MethodEntry, BeforeValidator(_entry)]] = Field(min_length=1)
    profiles: dict[Name, Profile] = Field({}, max_length=20)
    table: TableDeclaration | None = None


KEYS = {
    key
    for part in (Spec, MethodEntry, OriginPart, Round, TableDeclaration, DataEntry)
    for key in part.model_fields
}


def parts_of(scope: Scope | MethodScope, place: str) -> Iterator[tuple[str | None, str, SpecPart]]:
    """The scope and then its `per_dataset` parts, each with the set it covers and its place."""
    yield None, place, scope
    for dataset, part in scope.per_dataset.items():
        yield dataset, f"{place}per_dataset.{dataset}.", part
