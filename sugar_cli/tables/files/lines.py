"""The lines of a text file, which may be gzipped, in whichever encoding it has."""

import codecs
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path

from charset_normalizer import from_bytes

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.files.source import MAX_UNPACKED_BYTES, check_unpacked

MAX_LINE_CHARACTERS = 20_000_000
_SPARE_LINES = 2**20  # Excel may write a whole sheet's worth of blank ones
_BLOCK_BYTES = 2**20
# By preference. Given more to choose from, a short Western text is often taken for another script.
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NAME_IT = "its encoding with --encoding, such as cp1250, cp1251, shift_jis, gbk or mac_roman"
_SIGNATURES = {
    b"\x1f\x8b": ("a gzip file", ".gz"),
    b"PK\x03\x04": ("an Excel workbook", ".xlsx"),
    b"PAR1": ("a Parquet file", ".parquet"),
}


def encoding_of(path: Path, named: str | None, warn: Callable[[str], None]) -> str:
    """The encoding to read a file in: that of its byte-order mark, the `named` one, or a usual one.

    The mark comes first because a command's one --encoding also meets the sheets that we write.
    """
    if named is not None:
        named = _standard_name(named)
    line = _first_line_past_ascii(path)
    # The threshold is lifted because a line of a table need not look like prose.
    fitting = from_bytes(
        line, cp_isolation=_USUAL_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    found = min(fitting, key=lambda match: _USUAL_ENCODINGS.index(match.encoding), default=None)
    if named and not (found and found.bom):
        if line and found and found.encoding == "utf_8" and not named.startswith("utf"):
            warn(
                f"{path} is read as {named}, but it looks like UTF-8, in which it has "
                f"{_odd_word(str(found))}. If that is right, leave out --encoding."
            )
        return named
    if not found:
        raise _unreadable(path, "UTF-8, UTF-16 or Windows-1252")
    if found.encoding == "cp1252":
        warn(
            f"{path} is not Unicode, so it is read as Windows-1252, in which it has "
            f"{_odd_word(str(found))}. If that is wrong, name {_NAME_IT}."
        )
    return _standard_name(found.encoding)


def unless_utf8(path: Path, named: str | None) -> str | None:
    """A table's encoding, for a file that goes with the table but may have been saved as UTF-8."""
    with suppress(SugarError):
        if named and encoding_of(path, None, lambda _: None) == "utf-8":
            return None
    return named


def _standard_name(encoding: str) -> str:
    try:
        "a".encode(encoding)  # this also refuses codecs that are not for text, such as base64
    except (LookupError, ValueError):
        raise SugarError(f"There is no encoding {in_quotes(encoding)}. Name {_NAME_IT}.") from None
    return codecs.lookup(encoding).name


def _first_line_past_ascii(path: Path) -> bytes:
    """The lines before it are the same in every encoding, and may be most of a large file."""
    with _unpacking(path), (gzip.open if _is_gzipped(path) else open)(path, "rb") as file:
        while file.tell() < MAX_UNPACKED_BYTES and (block := file.read(_BLOCK_BYTES)):
            block += file.readline(MAX_LINE_CHARACTERS)
            if not block.isascii():
                line = next(line for line in block.splitlines() if not line.isascii())
                return line + b" " * (len(line) % 2)  # UTF-16 comes in pairs of bytes
    return b""


def _odd_word(line: str) -> str:
    words = re.split(r"""[ \t,;|"']""", line)
    return in_quotes(next(word for word in words if not word.isascii()))


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def _unpacking(path: Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise SugarError(f"{path} is damaged, or is not a gzip file.") from error


def misnamed(path: Path) -> SugarError | None:
    """The error for a file that is not text, if it is in a format that we read."""
    with path.open("rb") as file:
        start = file.read(4)
    for signature, (kind, ending) in _SIGNATURES.items():
        if start.startswith(signature) and path.suffix.lower() != ending:
            return SugarError(
                f"{path} is not text, but looks like {kind}. If it is one, give its name the "
                f"ending {ending}."
            )
    return None


def _unreadable(path: Path, encoding: str) -> SugarError:
    return misnamed(path) or SugarError(
        f"{path} cannot be read as {encoding}. Save it as “CSV UTF-8”, or name {_NAME_IT}."
    )


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    opener = gzip.open if _is_gzipped(path) else open
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    with _unpacking(path), opener(path, "rt", encoding=codec, newline="") as file:
        for number in count(1):
            try:
                line = file.readline(MAX_LINE_CHARACTERS + 1)
            except UnicodeError as error:
                raise _unreadable(path, encoding) from error
            if not line:
                return
            if len(line) > MAX_LINE_CHARACTERS:
                raise SugarError(
                    f"{path}, line {number} is past the limit of {MAX_LINE_CHARACTERS:,} "
                    "characters."
                )
            yield line


def count_lines(path: Path, skip: int, blank: str, most: int, encoding: str) -> int:
    """Count the lines that hold more than `blank` characters, and stop past `most`."""
    if _is_gzipped(path):
        with _unpacking(path), gzip.open(path) as file:
            lines = 0
            while part := file.read(_BLOCK_BYTES):  # the size that it states wraps round at 4 GiB
                check_unpacked(path, file.tell())
                if (lines := lines + part.count(b"\n")) > 2 * most + _SPARE_LINES:
                    return lines
    filled = (line for line in islice(text_lines(path, encoding), skip, None) if line.strip(blank))
    return sum(1 for _ in islice(filled, most + 1))
