"""The data sets by name: their files, addresses, checksums and splits."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from sugar_cli.core.dataset import Origin
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion

SIDE = 28
PIXELS = SIDE * SIDE
FRAMES = 36  # the number of images in one full turn of a digit, in mnist-turning

_MNIST_FOLDERS = (
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
)
_LISA_FOLDER = "https://www.iro.umontreal.ca/~lisa/icml2007data/"
_RECTANGLES_COPY = (
    "https://raw.githubusercontent.com/markvdw/convgp/"
    "47aabac0a90a6959cbcfa6b52ea3a4ac36664eee/datasets/"
)
_CONVEX_CONVERSION = (
    "https://raw.githubusercontent.com/brain-iith/Convolutional-Deep-Gaussian-Processes/"
    "62b96b6bdf11b679d8159202b264e0f6a08e144f/data/"
)
_LDS_FOLDER = "http://olivier.chapelle.cc/lds/"
_LDS_COPY = (
    "https://raw.githubusercontent.com/edche/star_svm/"
    "c96d22fd79e28287ed8b400b00d6251214cdf3e9/data/"
)
_WEB_ARCHIVE = "https://web.archive.org/web/20180519112150/"  # it serves the nearest snapshot


class Sizes(NamedTuple):
    train: int
    valid: int
    test: int


@dataclass(frozen=True)
class File:
    """A file that can be downloaded from each of `folders`, the URLs that `name` completes.

    `checksum` has the form "algorithm:digest". `size`, in bytes, is only shown to the user and may
    be approximate. `published_name` completes the URLs instead, if it is a name like test.csv.
    """

    name: str
    checksum: str
    folders: tuple[str, ...] = ()
    size: int = 0
    published_name: str = ""


@dataclass(frozen=True)
class BenchmarkEntry:
    """A set of a benchmark, which is kept as one file in `folder`, inside the data folder.

    Methods are designed and tuned on the `part` develop, and only checked on confirm.
    """

    folder: ClassVar[str]

    name: str
    part: str
    class_count: int
    creators: str
    file: File

    @property
    def credit(self) -> str:
        return f"by {self.creators}"


Part = tuple[File, ...]  # alternative files with the same content, the preferred one first


@dataclass(frozen=True)
class Entry:
    """A data set. It needs one file from each of its `parts`; with no parts, it is generated.

    `members` names the training and test tables inside a zip archive. `substitute` is the origin
    of the data that the set's recipe builds, or None if there is no recipe. A set with a
    `split_count` is transductive: see `Dataset`.
    """

    name: str
    class_count: int
    sizes: Sizes
    parts: tuple[Part, ...]
    members: tuple[str, ...] = ()
    transposed: bool = False
    substitute: Origin | None = None
    split_count: int = 0

    @property
    def from_digits(self) -> bool:
        """Whether the recipe varies MNIST's digits, as opposed to drawing shapes."""
        return self.name.startswith("mnist-")


def _with_fallbacks(*folders: str, archived: str | None = None) -> tuple[str, ...]:
    """The folders, then their http:// forms, and last the web archive's copy of `archived`.

    Plain http is safe here, because a download with the wrong checksum is never used.
    """

    def plain(folder: str) -> str:
        return folder.replace("https://", "http://")

    archive = [_WEB_ARCHIVE + plain(archived)] if archived else []
    return tuple(dict.fromkeys([*folders, *map(plain, folders), *archive]))


def _idx(name: str, size: int, packed_sha256: str, unpacked_sha256: str) -> Part:
    return (
        File(f"{name}.gz", f"sha256:{packed_sha256}", _with_fallbacks(*_MNIST_FOLDERS), size),
        File(name, f"sha256:{unpacked_sha256}"),
        File(name.replace("-idx", ".idx"), f"sha256:{unpacked_sha256}"),
    )


def _archive(name: str, megabytes: float, sha1: str, *copies: str) -> Part:
    folders = _with_fallbacks(_LISA_FOLDER, *copies, archived=_LISA_FOLDER)
    return (File(name, f"sha1:{sha1}", folders, round(megabytes * 1e6)),)


def _mat(name: str, size: int, sha256: str) -> Part:
    folders = _with_fallbacks(_LDS_COPY, _LDS_FOLDER, archived=_LDS_FOLDER)
    return (File(name, f"sha256:{sha256}", folders, size),)


_USUAL_SIZES = Sizes(10_000, 2_000, 50_000)

_ENTRIES = (
    Entry(
        "mnist",
        class_count=10,
        sizes=Sizes(50_000, 10_000, 10_000),
        parts=(
            _idx(
                "train-images-idx3-ubyte",
                9_912_422,
                "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
                "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
            ),
            _idx(
                "train-labels-idx1-ubyte",
                28_881,
                "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
                "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
            ),
            _idx(
                "t10k-images-idx3-ubyte",
                1_648_877,
                "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
                "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
            ),
            _idx(
                "t10k-labels-idx1-ubyte",
                4_542,
                "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
                "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
            ),
        ),
    ),
    Entry(
        "rectangles",
        class_count=2,
        sizes=Sizes(1_000, 200, 50_000),
        parts=(
            _archive(
                "rectangles.zip", 2.7, "b8d456b1f83bea5efebe76a47a9535adc4b72586", _RECTANGLES_COPY
            ),
        ),
        members=("rectangles_train.amat", "rectangles_test.amat"),
        substitute="rebuilt",
    ),
    Entry(
        "rectangles-images",
        class_count=2,
        sizes=_USUAL_SIZES,
        parts=(_archive("rectangles_images.zip", 82, "2700ba92129ae195e93070d8b27f830323573a57"),),
        members=("rectangles_im_train.amat", "rectangles_im_test.amat"),
        substitute="stand-in",
    ),
    Entry(
        "convex",
        class_count=2,
        sizes=Sizes(7_000, 1_000, 50_000),
        parts=(
            (
                *_archive("convex.zip", 3.4, "61eab3c60e0e1caeaa0b82abf827f1809cfd2ef9"),
                File(
                    "convex.npz",
                    "sha256:5da767467655ec4165d8d512a47c8177984a50c717d4b8cd0e485278c4aaddac",
                    _with_fallbacks(_CONVEX_CONVERSION),
                    3_297_383,
                ),
            ),
        ),
        members=("convex_train.amat", "50k/convex_test.amat"),
        substitute="stand-in",
    ),
    Entry(
        "mnist-basic",
        class_count=10,
        sizes=_USUAL_SIZES,
        parts=(_archive("mnist.zip", 23, "14ac2e9135705499b80bf7efac981377940150c8"),),
        members=("mnist_train.amat", "mnist_test.amat"),
        substitute="rebuilt",
    ),
    Entry(
        "mnist-rot",
        class_count=10,
        sizes=_USUAL_SIZES,
        parts=(_archive("mnist_rotation_new.zip", 56, "e67f72fa42029f62fd8eb92b0638c1b9761c9a63"),),
        members=(
            "mnist_all_rotation_normalized_float_train_valid.amat",
            "mnist_all_rotation_normalized_float_test.amat",
        ),
        substitute="rebuilt",
    ),
    Entry(
        "mnist-back-rand",
        class_count=10,
        sizes=_USUAL_SIZES,
        parts=(
            _archive(
                "mnist_background_random.zip", 219, "75e11ec966459c1162979e78ab4e21f9ab7fb5cd"
            ),
        ),
        members=("mnist_background_random_train.amat", "mnist_background_random_test.amat"),
        transposed=True,
        substitute="rebuilt",
    ),
    Entry(
        "mnist-back-image",
        class_count=10,
        sizes=_USUAL_SIZES,
        parts=(
            _archive("mnist_background_images.zip", 88, "fb6fce9ed6372e0068ff7cb3e7b9e78dbda7ceae"),
        ),
        members=("mnist_background_images_train.amat", "mnist_background_images_test.amat"),
        transposed=True,
        substitute="stand-in",
    ),
    Entry(
        "mnist-rot-back-image",
        class_count=10,
        sizes=_USUAL_SIZES,
        parts=(
            _archive(
                "mnist_rotation_back_image_new.zip", 115, "902bb7e96136dd76e9f2924d7fdb9eb832f7bc33"
            ),
        ),
        members=(
            "mnist_all_background_images_rotation_normalized_train_valid.amat",
            "mnist_all_background_images_rotation_normalized_test.amat",
        ),
        substitute="stand-in",
    ),
    Entry(
        "g50c",
        class_count=2,
        sizes=Sizes(550, 0, 0),
        parts=(
            _mat(
                "g50c.mat",
                232_472,
                "9f0d95cb5884d817c1165861b347a428bcc255566d1e74c871bd0de58b23423f",
            ),
        ),
        substitute="rebuilt",
        split_count=10,
    ),
    Entry(
        "text",
        class_count=2,
        sizes=Sizes(1_946, 0, 0),
        parts=(
            _mat(
                "text1.mat",
                1_772_784,
                "2254d508519ae589afd132a3d00cd6b6de0d29caacc00168daa9fa1984618c09",
            ),
        ),
        split_count=10,
    ),
    Entry(
        "uspst",
        class_count=10,
        sizes=Sizes(2_007, 0, 0),
        parts=(
            _mat(
                "uspst.mat",
                4_152_856,
                "53577dbe246b303b07e5a03bcd7ea93582c8c2bbfac1508040f829d24c4a4918",
            ),
        ),
        split_count=10,
    ),
    Entry(
        "mnist-turning",
        class_count=10,
        sizes=Sizes(1_500 * FRAMES, 2_000, 10_000),
        parts=(),
        substitute="stand-in",
    ),
)

CATALOGUE = {entry.name: entry for entry in _ENTRIES}


def find_entry(name: str) -> Entry:
    if name not in CATALOGUE:
        raise SugarError(f"No data set is called {name!r}. {suggestion(name, CATALOGUE)}")
    return CATALOGUE[name]
