"""Opening pictures as they come from cameras, scanners and the web."""

import io
import mmap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from sugar_cli.core.errors import SugarError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 120_000_000
# The last two cannot be read, but whoever has such files is to be told so.
SUFFIXES = "jpg", "jpeg", "jfif", "png", "gif", "bmp", "tif", "tiff", "webp", "avif", "heic", "heif"
# Pillow knows many more, and hands some of them to other programs.
_FORMATS = "JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF"
_END_MARKS = {"JPEG": b"\xff\xd9", "MPO": b"\xff\xd9", "PNG": b"IEND"}
_HUGE = f"past the limit of {MAX_PIXELS // 10**6} megapixels"
_MOST_NAMED = 10
_DAMAGED = "damaged"


class UnreadableError(SugarError):
    """Its text says why in a few words, such as "not found"."""


def read_picture(path: str, side: int) -> "Image":
    """Upright, in RGB, and on white where it is transparent.

    A large picture may be reduced, but not to under `side` pixels either way.
    """
    from PIL import Image, ImageOps

    with _opened(path) as (opened, _):
        opened.draft(None, (2 * side, 2 * side))  # a JPEG can be decoded at an eighth of its size
        picture = ImageOps.exif_transpose(opened)
        if picture.mode[0] in "IF":  # converting would turn every value above 255 white
            values = np.asarray(picture, np.float32)
            picture = Image.fromarray((255 * values.clip(0) / (values.max() or 1)).astype(np.uint8))
        if picture.has_transparency_data:
            white = Image.new("RGBA", picture.size, "white")
            picture = Image.alpha_composite(white, picture.convert("RGBA"))
        return picture.convert("RGB")


def thumbnail(path: str, side: int) -> bytes | None:
    """A JPEG of at most `side` pixels either way, with no metadata, if the picture can be read."""
    try:
        picture = read_picture(path, side)
    except UnreadableError:
        return None
    picture.thumbnail((side, side))
    picture.info.clear()
    picture.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def fault_of(path: str) -> str | None:
    """Why a picture cannot be read. It is decoded only if it seems to have been cut short."""
    try:
        with _opened(path) as (picture, file):
            if mark := _END_MARKS.get(picture.format or ""):
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                    is_whole = content.rfind(mark, file.tell()) >= 0
                if not is_whole:
                    picture.load()
    except UnreadableError as error:
        return str(error)
    return None


def about_faults(faults: Mapping[str, str], fate: str) -> str:
    """A warning, from the fault of each picture by its name. `fate` says what became of them."""
    named = [f"{name!r} ({fault})" for name, fault in list(faults.items())[:_MOST_NAMED]]
    more = f" and {len(faults) - len(named):,} more" if len(faults) > len(named) else ""
    count = f"{len(faults):,} pictures cannot be read, and are"
    if len(faults) == 1:
        count = "1 picture cannot be read, and is"
    return f"{count} {fate}: {', '.join(named)}{more}."


def about_damage(paths: Sequence[str]) -> str:
    return about_faults(dict.fromkeys(paths, _DAMAGED), "taken as missing")


def is_file(path: str | Path) -> bool:
    """Unlike `Path.is_file`, it takes any cell, however long."""
    try:
        return Path(path).is_file()
    except OSError:
        return False


@contextmanager
def _opened(path: str) -> Iterator[tuple["Image", BinaryIO]]:
    from PIL import Image

    if not is_file(path):
        raise UnreadableError("not found")
    formats = [name for name in _FORMATS if name in Image.registered_extensions().values()]
    try:
        # Pillow warns of odd metadata, and of sizes that are within our limit.
        with warnings.catch_warnings(action="ignore"), Path(path).open("rb") as file:
            picture = Image.open(file, formats=formats)  # given a path, it garbles a rotated TIFF
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield picture, file
    except Image.DecompressionBombError as error:
        raise UnreadableError(_HUGE) from error
    except PermissionError as error:
        raise UnreadableError("no permission") from error
    except MemoryError:
        raise
    except Exception as error:  # each decoder has its own
        is_heic = path.lower().endswith((".heic", ".heif"))
        raise UnreadableError("HEIC: save it as JPEG" if is_heic else _DAMAGED) from error
