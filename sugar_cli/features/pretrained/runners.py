"""Loading an encoder, once for a process, with the library that its files are for."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

from sugar_cli.core.errors import SugarError
from sugar_cli.features.pretrained import hub
from sugar_cli.features.pretrained.extra import require_torch
from sugar_cli.tables.values import Encoder, Kind

_loading = threading.Lock()


def require_libraries(name: str, kind: Kind) -> None:
    """It is asked before a download, which could be long and of no use."""
    if kind == "picture":
        require_torch("Reading pictures")
    elif name != hub.TEXT_ENCODER.name and not _is_for_onnx(Path(name)):
        require_torch(f"The encoder {name}")


def runner(encoder: Encoder, kind: Kind) -> Any:
    """A function from texts, or from the paths of pictures, to their vectors."""
    if not hub.is_folder(encoder):
        require_libraries(encoder.name, kind)
    with _loading:
        return _loaded(hub.folder_of(encoder), encoder.revision, kind)


@lru_cache(maxsize=2)
def _loaded(folder: Path, revision: str, kind: Kind) -> Any:
    try:
        if kind == "text" and _is_for_onnx(folder):
            from sugar_cli.features.pretrained.onnx_texts import OnnxTexts

            return OnnxTexts(folder)
        require_libraries(str(folder), kind)
        from sugar_cli.features.pretrained.torch_models import TorchPictures, TorchTexts

        return TorchPictures(folder) if kind == "picture" else TorchTexts(folder)
    except (SugarError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own
        cause = f"{str(error).strip():.300}"
        if "trust_remote_code" in str(error):
            cause = "it needs code of its own, which sugar never runs."
        raise SugarError(f"The encoder in {folder} cannot be loaded: {cause}") from error


def _is_for_onnx(folder: Path) -> bool:
    """Whether it has the files of the default encoder, and none for sentence-transformers."""
    has_files = all((folder / name).is_file() for name in hub.ONNX_FILES)
    return has_files and not (folder / "modules.json").exists()
