"""Pictures as they come, in a folder or named by a column."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.pictures import fault_of, read_picture, thumbnail
from sugar_cli.tables.reader import Stream, read_table

NOISE = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
GREY = np.tile(np.uint8([0, 100, 255]).repeat(16), (32, 1))  # three upright stripes


def save(path, picture=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (picture or Image.fromarray(NOISE)).save(path, **options)
    return str(path)


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return Image.fromarray(np.rot90(GREY)), {"exif": exif}


def see_through():
    alpha = np.where(GREY == 255, 0, 255).astype(np.uint8)
    return Image.fromarray(np.dstack([GREY % 255] * 3 + [alpha])), {}


def with_see_through_palette():
    picture = Image.fromarray(GREY // 100).convert("P")
    picture.putpalette([0] * 3 + [100] * 3 + [0] * 3)
    return picture, {"transparency": 2}


FORMS = {
    "grey.jpg": lambda: (Image.fromarray(GREY), {}),
    "turned.JPG": turned,
    "turned.tiff": turned,
    "cmyk.jpeg": lambda: (Image.fromarray(GREY).convert("CMYK"), {}),
    "alpha.png": see_through,
    "alpha.webp": see_through,
    "palette.gif": with_see_through_palette,
    "deep.png": lambda: (Image.fromarray(GREY.astype(np.uint16) * 257), {}),
    "real.tif": lambda: (Image.fromarray(GREY / np.float32(255)), {}),
    "misnamed.jpg": lambda: (Image.fromarray(GREY), {"format": "PNG"}),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_picture_is_read_as_a_viewer_shows_it(name, tmp_path):
    picture, options = FORMS[name]()
    path = save(tmp_path / name, picture, **options)
    assert fault_of(path) is None
    pixels = np.asarray(read_picture(path, 32), int)
    assert np.abs(pixels - GREY[:, :, None]).mean() < 2


def test_a_thumbnail_is_small_and_upright_and_has_no_metadata(tmp_path):
    picture, options = turned()
    path = save(tmp_path / "a.jpg", picture, comment="at home", **options)
    small = Image.open(io.BytesIO(jpeg := thumbnail(path, 24)))
    assert (small.size, dict(small.getexif())) == ((24, 16), {})
    assert b"at home" not in jpeg
    assert thumbnail(str(tmp_path / "absent.jpg"), 24) is None


def with_size(png, side):
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def test_a_folder_is_a_table_of_the_pictures_that_can_be_read(tmp_path):
    good = ["cat/1.jpg", "cat/old/2.PNG", "dog/1.jpg", "loose.png", "with video.jpg"]
    for name in [*good, ".hidden/1.jpg", "cat/._1.jpg", "__MACOSX/1.jpg"]:
        save(tmp_path / name)
    jpeg, png = ((tmp_path / name).read_bytes() for name in good[:2])
    others = {
        "with video.jpg": jpeg + bytes(5000),
        "cat/notes.txt": b"stray",
        "cat/Thumbs.db": b"stray",
        "cut.jpg": jpeg[:-500],
        "cut.png": png[:-500],
        "empty.jpg": b"",
        "huge.png": with_size(png, 11_000),
        "huger.png": with_size(png, 60_000),
        "phone.heic": bytes(50),
    }
    for name, content in others.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "dog/again").symlink_to(tmp_path)

    table = read_table(tmp_path)
    assert table.texts == {"id": good, "label": ["cat", "cat", "dog", "", ""]}
    assert table.x.raw[:, 0].tolist() == [str(tmp_path / name) for name in good]
    assert table.source.remarks == [
        "6 pictures cannot be read, and are left out: 'cut.jpg' (damaged), 'cut.png' (damaged), "
        "'empty.jpg' (damaged), 'huge.png' (past the limit of 120 megapixels), 'huger.png' (past "
        "the limit of 120 megapixels), 'phone.heic' (HEIC: save it as JPEG).",
        "A picture's label is the name of its outermost subfolder, so 'cat/old/2.PNG' has the "
        "label 'cat'.",
    ]
    assert read_table(tmp_path, label="pet").columns.label == "pet"


def test_a_folder_without_pictures_is_refused(write, tmp_path):
    write("a,b\n1,2\n")
    with pytest.raises(SugarError, match="is a folder, but has no picture"):
        read_table(tmp_path)


@pytest.mark.parametrize("id", [None, "photo"])
def test_paths_start_from_the_table_and_a_missing_picture_is_a_gap(id, write, tmp_path):
    names = "p/a b.jpg", "p/B.png", "c.jpg"
    full = [save(tmp_path / name) for name in names]
    cells = [names[0], r"p\B.png", full[2], "NA", "p/gone.jpg"]
    path = write("kind;photo\n" + "".join(f"x;{cell}\n" for cell in cells))
    table = read_table(path, label="kind", id=id)
    assert table.x.raw[:, 0].tolist() == [*full, "", ""]
    assert table.source.remarks == [
        "1 picture cannot be read, and is taken as missing: 'p/gone.jpg' (not found)."
    ]
    for data, expected in (path, cells), (tmp_path / "p", ["B.png", "a b.jpg"]):
        stream = Stream(data, table.columns)
        assert (stream.id_name, next(iter(stream))[1]) == ("photo", expected)


def test_the_names_of_pictures_that_are_not_there_are_left_out(write):
    path = write("file,size\n" + "".join(f"scan{n}.png,{n % 7}\n" for n in range(20)))
    [left] = read_table(path).left_out
    assert left.reason == f"it names pictures, such as 'scan0.png', that are not in {path.parent}"
    with pytest.raises(SugarError, match="no column left"):
        read_table(Path(path), label="size", id="file")
