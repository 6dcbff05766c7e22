"""How every command meets its surroundings: the standard streams, and errors as messages."""

import errno
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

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
    except ImportError as error:
        # This is how Linux reports that a library does not fit under a limit on memory.
        if "failed to map segment" not in str(error):
            raise
        raise _out_of_memory("a library could not be loaded") from error
    except BrokenPipeError:
        raise  # click ends quietly when the reader of a pipe has left
    except OSError as error:
        if error.errno == errno.ENOMEM:
            raise _out_of_memory("") from error
        place = "Standard output" if _stdout_has_failed() else error.filename
        cause = str(error.strerror or error)
        raise click.ClickException(f"{place}: {cause}" if place else cause) from error


def _out_of_memory(detail: str) -> click.ClickException:
    in_brackets = f" ({detail})" if detail else ""
    return click.ClickException(f"There is not enough memory for this command{in_brackets}.")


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
