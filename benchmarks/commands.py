"""Running a `sugar` command, and measuring what it uses. It needs Linux or macOS."""

import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float  # with those of its child processes
    megabytes: float  # the peak of its largest process


def timed(*arguments: object, checkout: Path = Path(__file__).parents[1]) -> Usage:
    """Runs the code in `checkout`. The command's standard output is dropped."""
    # Without -P, a `sugar_cli` in the current folder would come before PYTHONPATH.
    command = [sys.executable, "-P", "-m", "sugar_cli", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status, usage = os.wait4(
        os.posix_spawn(sys.executable, command, environment, file_actions=quiet), 0
    )
    if status:
        raise RuntimeError(f"sugar {arguments[0]} failed.")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
