"""A process that ends a command which a limit on memory has left stuck. It works only on Linux.

When an allocation fails, OpenBLAS may try it again for ever, and so may Python itself while it
handles a MemoryError. Both hold the interpreter's lock, so only another process can notice.
It is run as a script, with the command's process id, its limit in bytes, and what to print.
"""

import os
import select
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

MARGIN = 256 * 2**20  # more than any one library or buffer of BLAS asks for
_WAKE_SECONDS = 0.25
_STUCK_SECONDS = 2  # of processor time
_KERNEL_SHARE = 0.2


class Usage(NamedTuple):
    size: int
    page_faults: int
    user_seconds: float
    kernel_seconds: float


def usage_of(pid: int) -> Usage:
    fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    faults, user, kernel, size = (int(fields[place]) for place in (7, 11, 12, 20))  # see proc(5)
    ticks = os.sysconf("SC_CLK_TCK")
    return Usage(size, faults, user / ticks, kernel / ticks)


class Watch:
    """A stuck process is near the limit, keeps calling on the kernel, and touches no new memory."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._since: dict[int, Usage] = {}

    def is_near_limit(self, usage: Usage) -> bool:
        return usage.size > self._limit - MARGIN

    def is_stuck(self, pid: int, now: Usage) -> bool:
        then = self._since.setdefault(pid, now)
        kernel = now.kernel_seconds - then.kernel_seconds
        total = kernel + now.user_seconds - then.user_seconds
        unchanged = (now.size, now.page_faults) == (then.size, then.page_faults)
        if unchanged and total < _STUCK_SECONDS:
            return False
        self._since[pid] = now
        return unchanged and self.is_near_limit(now) and kernel > _KERNEL_SHARE * total


def _watch(command: psutil.Process, watch: Watch, message: str) -> None:
    """A command that ends in good order kills this process first. Otherwise its pipe closes."""
    near_limit = False
    while not select.select([sys.stdin], [], [], _WAKE_SECONDS)[0]:
        with suppress(psutil.Error, OSError):  # a process has just ended
            usage = usage_of(command.pid)
            near_limit = watch.is_near_limit(usage) if usage.size else near_limit
            if watch.is_stuck(command.pid, usage):
                print(message, file=sys.stderr, flush=True)
                command.kill()
                return
            for worker in command.children():
                if watch.is_stuck(worker.pid, usage_of(worker.pid)):
                    worker.kill()  # the command reports that
    if near_limit:  # compiled code has given up
        print(message, file=sys.stderr)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(psutil.Error):
        _watch(psutil.Process(int(sys.argv[1])), Watch(int(sys.argv[2])), sys.argv[3])
