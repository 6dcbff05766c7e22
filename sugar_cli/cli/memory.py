"""Running under a limit on address space, as `ulimit -v` and some clusters set."""

import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

OUT_OF_MEMORY = "There is not enough memory for this command"
# By default these libraries reserve hundreds of megabytes that they never use.
_THRIFT = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
_M_ARENA_MAX = -8  # glibc's setting. Otherwise it reserves 64 MB for each thread.


def _limit() -> int | None:
    if sys.platform != "linux":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def has_reached_limit() -> bool:
    """Whether the process has come so near its limit that an allocation may well have failed."""
    if limit := _limit():
        from sugar_cli.cli.watchdog import MARGIN

        with suppress(OSError):
            if peak := re.search(rb"VmPeak:\s*(\d+)", Path("/proc/self/status").read_bytes()):
                return 1024 * int(peak[1]) > limit - MARGIN
    return False


@contextmanager
def within_memory_limit() -> Iterator[None]:
    """If there is a limit, waste no address space, and have a watchdog look out for a hang."""
    if not (limit := _limit()):
        yield
        return
    from sugar_cli.cli import watchdog

    for name, value in _THRIFT.items():
        os.environ.setdefault(name, value)
    with suppress(AttributeError):  # musl has no such setting
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    sys.unraisablehook = _unless_out_of_memory
    arguments = str(os.getpid()), str(limit), f"Error: {OUT_OF_MEMORY}."
    command = [sys.executable, "-P", watchdog.__file__, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def _unless_out_of_memory(unraisable: Any) -> None:
    """With no memory left, closing a generator fails too, and Python would print a traceback."""
    if not issubclass(unraisable.exc_type, MemoryError):
        sys.__unraisablehook__(unraisable)
