"""How every command meets its surroundings: standard streams, signals, and errors as messages."""

import errno
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from sugar_cli.cli.memory import OUT_OF_MEMORY, has_reached_limit
from sugar_cli.core.errors import SugarError


def prepare_streams() -> None:
    """Make it safe to start with a closed stream, or with one that cannot encode every symbol.

    A closed `sys.stdout` stays None, so that a command whose result would be lost can refuse.
    """
    # Otherwise the next file to be opened would get the closed stream's number, and its output.
    for number, stream in enumerate((sys.stdin, sys.stdout, sys.stderr)):
        if stream is None:
            _discard(number)
    if sys.stderr is None:
        sys.stderr = os.fdopen(2, "w", errors="backslashreplace", closefd=False)
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def signals_as_exits() -> Iterator[None]:
    """Let SIGTERM and SIGHUP end a command as Ctrl-C does: its partial files and workers go too."""

    def leave(number: int, frame: object) -> None:
        if not isinstance(sys.exception(), SystemExit):  # a repeat must not cut the tidying short
            sys.exit(128 + number)

    numbers = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP")
        and signal.getsignal(number) == signal.SIG_DFL  # under nohup, SIGHUP stays ignored
        and threading.current_thread() is threading.main_thread()
    ]
    for number in numbers:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Keep the garbage collector off what is imported here, now and when the process ends."""
    modules, collecting = len(sys.modules), gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > modules:
            gc.freeze()
        if collecting:
            gc.enable()


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """Turn every error that is not a bug in sugar into a message and the exit status 1."""
    try:
        yield
    except SugarError as error:
        raise click.ClickException(str(error)) from error
    except MemoryError as error:
        raise _out_of_memory(str(error)) from error
    except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
        raise  # click ends quietly when the reader of a pipe has left
    except OSError as error:
        if error.errno == errno.ENOMEM or (not error.errno and has_reached_limit()):
            raise _out_of_memory("") from error
        place = "Standard output" if _stdout_has_failed() else error.filename
        cause = str(error.strerror or error)
        raise click.ClickException(f"{place}: {cause}" if place else cause) from error
    except Exception as error:
        # This is how Linux reports that a library does not fit under a limit on memory.
        if isinstance(error, ImportError) and "failed to map segment" in str(error):
            raise _out_of_memory("a library could not be loaded") from error
        if has_reached_limit():  # libraries have many names for it, as in "can't start new thread"
            raise _out_of_memory(str(error).partition("\n")[0] or repr(error)) from error
        raise


def _out_of_memory(detail: str) -> click.ClickException:
    in_brackets = f" ({detail})" if detail else ""
    return click.ClickException(f"{OUT_OF_MEMORY}{in_brackets}.")


def _stdout_has_failed() -> bool:
    """If so, what it still holds is dropped, or Python would fail on it again as it exits."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        _discard(sys.stdout.fileno())
        return True
    return False


def _discard(number: int) -> None:
    """Point a file descriptor at the null device."""
    null = os.open(os.devnull, os.O_RDWR)
    if null != number:
        os.dup2(null, number)
        os.close(null)
    os.set_inheritable(number, True)
