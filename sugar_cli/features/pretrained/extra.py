"""The extra `torch`, which pictures and all but the default text encoder need."""

import json
import shlex
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlparse

from sugar_cli.core.errors import SugarError

_PACKAGES = "torch", "transformers", "sentence_transformers"


def require_torch(purpose: str) -> None:
    if not all(map(find_spec, _PACKAGES)):
        raise SugarError(
            f"{purpose} needs PyTorch, which comes with the extra `torch`. {_how_to_install()}"
        )


def _how_to_install() -> str:
    """sugar is not on PyPI, so the command names the clone that it was installed from."""
    from importlib import metadata  # both are slow to load
    from urllib.request import url2pathname

    for installed in metadata.distributions(name="sugar-repro"):
        with suppress(KeyError, ValueError):
            origin = json.loads(installed.read_text("direct_url.json") or "")
            clone = Path(url2pathname(urlparse(origin["url"]).path))
            editable = ["--editable"] if origin["dir_info"].get("editable") else []
            if (clone / "setup.cfg").is_file():
                words = [sys.executable, "-m", "pip", "install", *editable, f"{clone}[torch]"]
                return f"To install it, run: {_typed(words)}"
    command = _typed([sys.executable, "-m", "pip", "install", ".[torch]"])
    return f"To install it, run this in a clone of sugar's repository: {command}"


def _typed(words: list[str]) -> str:
    if sys.platform == "win32":
        return " ".join(f'"{word}"' if " " in word else word for word in words)
    return shlex.join(words)
