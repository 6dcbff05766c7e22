"""Finding and reading a spec, and joining it to the shipped experiment that it extends."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.lab.data.user_tables import DataEntry
from sugar_cli.lab.plan.spec import KEYS, MethodEntry, Profile, Spec
from sugar_cli.lab.store.declaration import Extension
from sugar_cli.lab.store.plain_yaml import explain, read_yaml
from sugar_cli.lab.store.reference import reference_folder

MAX_BYTES = 256 << 10
SELECTED_SUFFIX = ".selected.yaml"
SHIPPED_FOLDER = Path(str(files("sugar_cli.specs")))
_RESERVED = ("reference", "figures")
_KEYS_BESIDE_EXTENDS = {"extends", "title", "methods", "datasets", "profiles", "table"}


@dataclass(frozen=True)
class Addition:
    """A method that a spec adds to the experiment that it extends.

    `place` is where the user wrote it. It is run on the data sets, seeds and protocol settings of
    `peer`, an entry of that experiment.
    """

    place: str
    peer: MethodEntry


@dataclass(frozen=True)
class SpecFile:
    """If the file extends the experiment `base`, then `spec` holds the entries of both.

    `additions` has the file's own entries, by their index in `spec.methods`.
    """

    path: Path
    spec: Spec
    base: "SpecFile | None" = None
    additions: Mapping[int, Addition] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def is_shipped(self) -> bool:
        """A user may keep a spec among ours in a checkout, but it has no reference results."""
        among_ours = self.path.resolve().parent == SHIPPED_FOLDER.resolve()
        return among_ours and (reference_folder() / self.name).is_dir()

    @property
    def selection_path(self) -> Path:
        """Where the selection that comes with the spec is, if it has one."""
        return self.path.with_name(self.name + SELECTED_SUFFIX)

    @property
    def data(self) -> dict[str, DataEntry]:
        folder = (self.base or self).path.parent
        return {name: entry.within(folder) for name, entry in self.spec.data.items()}

    @property
    def extension(self) -> Extension | None:
        if not self.base:
            return None
        added = dict.fromkeys(self.spec.methods[index].label for index in self.additions)
        return Extension(extends=self.base.name, added=list(added))

    def is_inherited(self, index: int) -> bool:
        return self.base is not None and index not in self.additions

    def entry_place(self, index: int) -> str:
        """How a message refers to an entry of `spec.methods`."""
        if index in self.additions:
            return self.additions[index].place
        return f"{self.base.name}'s methods[{index}]" if self.base else f"methods[{index}]"

    def mistake(self, place: str, cause: str) -> SugarError:
        return SugarError(f"{self.path}: {place}: {cause}")


def read_spec(path_or_name: str) -> SpecFile:
    file = _read(_find(path_or_name))
    return _extended(file, file.spec.extends) if file.spec.extends else file


def _shipped() -> dict[str, Path]:
    found = SHIPPED_FOLDER.glob("*.yaml")
    return {path.stem: path for path in found if not path.name.endswith(SELECTED_SUFFIX)}


def _find(path_or_name: str) -> Path:
    if Path(path_or_name).is_file():
        return Path(path_or_name)
    shipped = _shipped()
    if path_or_name not in shipped:
        hint = suggestion(path_or_name, shipped)
        raise SugarError(f"'{path_or_name}' is neither a file nor a shipped experiment. {hint}")
    return shipped[path_or_name]


def _read(path: Path) -> SpecFile:
    if path.stem.lower() in _RESERVED or path.stem.startswith("."):
        raise SugarError(f"{path}: an experiment cannot be called '{path.stem}'. Rename the file.")
    content = read_yaml(path, MAX_BYTES)
    try:
        return SpecFile(path, Spec.model_validate(content))
    except ValidationError as error:
        place, cause = explain(error, KEYS)
        raise SugarError(f"{path}: {place or 'the spec'}: {cause}") from error


def _extended(file: SpecFile, base_name: str) -> SpecFile:
    shipped = _shipped()
    if base_name not in shipped:
        hint = suggestion(base_name, shipped)
        raise file.mistake("extends", f"no shipped experiment is called '{base_name}'. {hint}")
    if file.name in shipped and not shipped[file.name].samefile(file.path):
        cause = f"the results would share a folder with the shipped {file.name}. Rename the file."
        raise file.mistake("extends", cause)
    base = _read(shipped[base_name])
    if base.spec.extends:
        raise file.mistake("extends", f"{base_name} extends another experiment. Name that one.")
    _check_only_adds(file, base)
    methods, additions = _joined_entries(file, base)
    profiles = dict(base.spec.profiles)
    for name, profile in file.spec.profiles.items():
        inherited = profiles.get(name, Profile())
        parts = inherited.methods | profile.methods
        profiles[name] = inherited.model_copy(update={"methods": parts})
    joined = {
        "title": file.spec.title or base.spec.title,
        "methods": methods,
        "profiles": profiles,
        "table": file.spec.table or base.spec.table,
    }
    return SpecFile(file.path, base.spec.model_copy(update=joined), base, additions)


def _check_only_adds(file: SpecFile, base: SpecFile) -> None:
    """The inherited methods must stay as they are, or their columns would not be the base's."""
    unchanged = f"a spec that extends {base.name} cannot change its methods."
    if others := sorted(file.spec.model_fields_set - _KEYS_BESIDE_EXTENDS):
        advice = "To use your own data, write a spec without `extends`."
        if others[0] != "data":
            advice = "Move this key into your method's entry."
        raise file.mistake(others[0], f"{unchanged} {advice}")
    for index, entry in enumerate(file.spec.methods):
        if any(entry.label == other.label for other in base.spec.methods):
            cause = (
                f"{base.name} already has '{entry.label}', with its selected settings. "
                "Leave it out, or give your entry a `variant` or another `name`."
            )
            raise file.mistake(f"methods[{index}]", cause)
    inherited = {name for entry in base.spec.methods for name in (entry.label, entry.shown_name)}
    for name, profile in file.spec.profiles.items():
        if others := sorted(profile.model_fields_set - {"methods"}):
            advice = "Put this key under `methods`, beneath your method's name."
            raise file.mistake(f"profiles.{name}.{others[0]}", f"{unchanged} {advice}")
        if others := sorted(profile.methods.keys() & inherited):
            raise file.mistake(f"profiles.{name}.methods.{others[0]}", unchanged)


def _joined_entries(
    file: SpecFile, base: SpecFile
) -> tuple[list[MethodEntry], dict[int, Addition]]:
    """The base's entries and then the file's, each with its own list of data sets.

    The peer of the file's entries is the base's first method that is not a variant. Where that
    method has several entries, each of the file's is repeated once for each of them.
    """

    def datasets_of(entry: MethodEntry) -> list[str]:
        if entry.datasets is not None:
            return entry.datasets
        return base.spec.datasets or list(base.spec.data)

    def copy_on(entry: MethodEntry, datasets: list[str]) -> MethodEntry:
        kept = [name for name in datasets if name in wanted]
        return entry.model_copy(update={"datasets": kept})

    first = min(base.spec.methods, key=lambda entry: entry.variant is not None)
    peers = [entry for entry in base.spec.methods if entry.label == first.label]
    offered = [name for peer in peers for name in datasets_of(peer)]
    wanted = _chosen_datasets(file, "datasets", file.spec.datasets, offered)
    methods = [copy_on(entry, datasets_of(entry)) for entry in base.spec.methods]
    additions = {}
    for index, entry in enumerate(file.spec.methods):
        own = _chosen_datasets(file, f"methods[{index}].datasets", entry.datasets, wanted)
        for peer in peers:
            additions[len(methods)] = Addition(f"methods[{index}]", peer)
            methods.append(copy_on(entry, [name for name in datasets_of(peer) if name in own]))
    return methods, additions


def _chosen_datasets(
    file: SpecFile, place: str, listed: list[str] | None, offered: list[str]
) -> list[str]:
    for name in listed or ():
        if name not in offered:
            cause = (
                f"'{name}' is not one of this experiment's: {', '.join(dict.fromkeys(offered))}."
            )
            raise file.mistake(place, cause)
    return offered if listed is None else listed
