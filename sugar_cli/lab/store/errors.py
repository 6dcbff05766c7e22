"""Why a stored file cannot be read."""

from pathlib import Path

from sugar_cli.core.errors import SugarError


class DamagedFileError(SugarError):
    """A stored file is not as it was written. What it held can be computed again."""


def newer_format(path: Path, found: object, known: int) -> SugarError:
    return SugarError(f"{path} has format {found}, and this sugar reads {known}. Upgrade sugar.")
