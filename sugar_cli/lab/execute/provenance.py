"""What a record says about the code and the machine. It holds no path and no host name."""

import json
import platform
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_info

import sugar_cli

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn")


@cache
def machine() -> dict[str, Any]:
    """The versions and hardware of this process. Workers call it, as their machines may differ."""
    blas = {
        " ".join(str(pool[part]) for part in ("internal_api", "version") if pool.get(part))
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return {
        "sugar": sugar_cli.__version__,
        "python": platform.python_version(),
        **{name: metadata.version(name) for name in _LIBRARIES},
        "blas": ", ".join(sorted(blas)),
        "processor": _processor(),
        "system": f"{platform.system()} {platform.machine()}",
    }


@cache
def commit() -> str | None:
    """The commit of the checkout that sugar runs from, or of the git URL it was installed from."""
    package = Path(sugar_cli.__file__).parent
    try:
        if not (package.parent / ".git").exists():
            origin = metadata.distribution("sugar-repro").read_text("direct_url.json")
            return json.loads(origin or "{}").get("vcs_info", {}).get("commit_id")
        changed = _git(package, "status", "--porcelain", ".")
        return _git(package, "rev-parse", "HEAD") + ("-dirty" if changed else "")
    except (OSError, subprocess.SubprocessError, metadata.PackageNotFoundError):
        return None


def _git(folder: Path, *words: str) -> str:
    command = ["git", "--no-optional-locks", *words]
    found = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return found.stdout.strip()


def _processor() -> str:
    listing = Path("/proc/cpuinfo")  # on Linux, `platform` gives only the architecture
    for line in listing.read_text().splitlines() if listing.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
