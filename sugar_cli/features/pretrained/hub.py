"""Finding an encoder's files: in a folder, or on the Hugging Face hub and in its local cache."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.values import Encoder

TEXT_ENCODER = Encoder("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
PICTURE_ENCODER = Encoder("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056")
ONNX_FILES = "onnx/model_quantized.onnx", "tokenizer.json"

# Settings, vocabularies and weights. Code and pickles are never fetched.
_DATA_SUFFIXES = ".json", ".txt", ".model", ".safetensors"
_OTHER_RUNTIMES = "onnx/*", "openvino/*", "coreml/*"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_CONNECT_SECONDS = 5
_FILES = {
    TEXT_ENCODER.name: ONNX_FILES,
    PICTURE_ENCODER.name: ("model.safetensors", "preprocessor_config.json", "config.json"),
}


class UnavailableError(SugarError):
    """An encoder is not on this machine, and could not be downloaded."""


def full_name(name: str) -> str:
    """The path of a folder, or else a name on the hub. One with no owner gets the likeliest."""
    if name and (folder := Path(name).expanduser()).is_dir():
        return str(folder.resolve())
    if not _HUB_NAME.fullmatch(name):
        raise SugarError(
            f"The encoder {name!r:.200} is neither a folder nor a name on the Hugging Face hub, "
            "such as sentence-transformers/all-mpnet-base-v2."
        )
    ours = {pinned.rpartition("/")[2]: pinned for pinned in _FILES}
    return name if "/" in name else ours.get(name, f"sentence-transformers/{name}")


def find_encoder(name: str) -> Encoder:
    """The encoder of this `full_name`, downloaded if need be."""
    if Path(name).is_absolute():
        return Encoder(name, _contents(Path(name)))
    if pinned := [each for each in (TEXT_ENCODER, PICTURE_ENCODER) if each.name == name]:
        folder_of(pinned[0])
        return pinned[0]
    return Encoder(name, _snapshot(name, "main").name)


def folder_of(encoder: Encoder) -> Path:
    """The folder with the files of exactly this revision."""
    if not is_folder(encoder):
        return _snapshot(encoder.name, encoder.revision)
    first, here = Path(encoder.name), Path(PureWindowsPath(encoder.name).name)  # either slash
    for folder in first, here:
        if folder.is_dir() and _contents(folder) == encoder.revision:
            return folder.absolute()
    raise SugarError(
        f"The model was trained with the encoder in {first}, which "
        f"{'has changed' if first.is_dir() else 'is gone'}. Put that encoder back, or put a copy "
        f"named {here} in the current folder, or train the model again."
    )


def is_folder(encoder: Encoder) -> bool:
    return encoder.revision.startswith("sha256:")


def _contents(folder: Path) -> str:
    """A hash of the files that an encoder is made from."""
    states = []
    for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        name = path.relative_to(folder).as_posix()
        is_data = path.suffix in _DATA_SUFFIXES or name in ONNX_FILES
        if is_data and path.is_file() and not (name[0] == "." or path.name[0] == "."):
            states.append((name, (state := path.stat()).st_size, state.st_ctime_ns))
    return _hash_of_files(folder.resolve(), tuple(states))


@cache
def _hash_of_files(folder: Path, states: tuple[tuple[str, int, int], ...]) -> str:
    whole = hashlib.sha256()
    for name, _, _ in sorted(states):
        with (folder / name).open("rb") as file:
            whole.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{whole.hexdigest()}"


def _snapshot(name: str, revision: str) -> Path:
    """A copy on this machine is taken without a look at the network."""
    import huggingface_hub as hub

    def files(**how: Any) -> Path:
        if name not in _FILES:
            wanted = [f"*{end}" for end in _DATA_SUFFIXES]
            how |= {"allow_patterns": wanted, "ignore_patterns": list(_OTHER_RUNTIMES)}
            return Path(hub.snapshot_download(name, revision=revision, **how))
        paths = [hub.hf_hub_download(name, file, revision=revision, **how) for file in _FILES[name]]
        return Path(paths[-1]).parent

    with _explaining_failures(name):
        with suppress(FileNotFoundError):
            return files(local_files_only=True)
        # With no network, a download would try again and again before it gave up.
        seconds: Any = _CONNECT_SECONDS, hub.constants.HF_HUB_ETAG_TIMEOUT
        address = hub.hf_hub_url(name, "config.json", revision=revision)
        with suppress(hub.errors.EntryNotFoundError):
            hub.get_hf_file_metadata(address, timeout=seconds)
        return files()


@contextmanager
def _explaining_failures(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except Exception as error:  # the hub's client passes on those of several libraries
        said = str(error).strip().splitlines() or [type(error).__name__]
        cause = f"it could not be downloaded ({said[0].rstrip('.'):.150})"
        if isinstance(error, errors.OfflineModeIsEnabled):
            cause = "HF_HUB_OFFLINE forbids a download"
        elif isinstance(error, errors.RepositoryNotFoundError):
            cause = "the Hugging Face hub has no public model of that name"
        raise UnavailableError(
            f"The encoder {name} is not on this machine, and {cause}."
        ) from error
