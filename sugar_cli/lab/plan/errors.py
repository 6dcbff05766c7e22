"""Errors in a method's settings or in its code, and how they are worded."""

import traceback
from pathlib import Path

from sugar_cli.core.errors import SugarError

MEMORY_ADVICE = "Try a lower --jobs, or fewer rows."


class SettingError(SugarError):
    """`name` is the setting at fault, or empty if the fault lies in their combination."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(cause)
        self.name = name


def describe(error: BaseException) -> str:
    """The error in one line. It names no folder, because records are stored and shared.

    It points to the last line of the user's code that ran, or else to the line that raised.
    """
    message = " ".join(str(error).split())[:500]
    if isinstance(error, SugarError):
        return message
    frames = list(traceback.extract_tb(error.__traceback__))
    # Only a user's files are compiled under a name without a folder.
    frames = [f for f in frames if f.filename == f"{Path(f.filename).stem}.py"] or frames
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    if isinstance(error, MemoryError):
        return f"Out of memory{message and ': '}{message}{place}. {MEMORY_ADVICE}"
    return f"{type(error).__name__}: {message}{place}"
