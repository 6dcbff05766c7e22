import gzip
import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sugar_cli.core.dataset import Split
from sugar_cli.lab.data.catalogue import CATALOGUE
from sugar_cli.lab.data.formats import UnreadableError, read_files
from tests.lab.data.samples import WEB_PAGE, amat, archive, idx, rows, unpacked_mnist, write, zipped

# Written out here, so that a slip in the catalogue fails a test.
LAYOUTS = [
    ("rectangles", "rectangles_train", "rectangles_test", False),
    ("rectangles-images", "rectangles_im_train", "rectangles_im_test", False),
    ("convex", "convex_train", "50k/convex_test", False),
    ("mnist-basic", "mnist_train", "mnist_test", False),
    (
        "mnist-rot",
        "mnist_all_rotation_normalized_float_train_valid",
        "mnist_all_rotation_normalized_float_test",
        False,
    ),
    ("mnist-back-rand", "mnist_background_random_train", "mnist_background_random_test", True),
    ("mnist-back-image", "mnist_background_images_train", "mnist_background_images_test", True),
    (
        "mnist-rot-back-image",
        "mnist_all_background_images_rotation_normalized_train_valid",
        "mnist_all_background_images_rotation_normalized_test",
        False,
    ),
]
TRAIN, TEST = rows(12, 2), rows(6, 2)


def assert_same(found, expected):
    for split, wanted in zip(found, expected, strict=True):
        assert (split.x.dtype, split.y.dtype) == (np.float32, np.int64)
        assert_array_equal(split.x, wanted.x)
        assert_array_equal(split.y, wanted.y)


def rectangles_with(train_table):
    return zipped({"rectangles_train.amat": train_table, "rectangles_test.amat": amat(TEST)})


def npz(**arrays):
    content = io.BytesIO()
    np.savez(content, **arrays)
    return content.getvalue()


@pytest.mark.parametrize(("name", "train", "test", "transposed"), LAYOUTS)
def test_each_archive_is_read_upright(tmp_path, name, train, test, transposed):
    def stored(split):
        flipped = split.x.reshape(-1, 28, 28).transpose(0, 2, 1).reshape(-1, 784)
        return amat(Split(flipped, split.y) if transposed else split)

    content = zipped({f"{test}.amat": stored(TEST), f"{train}.amat": stored(TRAIN)})
    assert_same(read_files(CATALOGUE[name], write(tmp_path, {"a.zip": content})), (TRAIN, TEST))


def test_an_archive_that_was_zipped_again_is_read(tmp_path):
    content = zipped(
        {
            "__MACOSX/copy/._rectangles_train.amat": b"\0\5\26\7",
            "copy/rectangles_train.amat": amat(TRAIN).replace(b"\n", b" \r\n") + b"\r\n",
            "copy/rectangles_test.amat": amat(TEST).replace(b"   ", b"\t"),
        }
    )
    found = read_files(CATALOGUE["rectangles"], write(tmp_path, {"a.zip": content}))
    assert_same(found, (TRAIN, TEST))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (WEB_PAGE, "HTML page"),
        (archive("rectangles")[:5000], "cut off"),
        (b"plain text", "not a zip file"),
        (archive("convex"), "no member rectangles_train.amat"),
        (rectangles_with(b"\n"), "no full row"),
        (rectangles_with(amat(rows(1, 2))), "one training row"),
        (rectangles_with(amat(TRAIN)[:-100]), "in rectangles_train.amat, the number of columns"),
        (rectangles_with(amat(Split(TRAIN.x[:, 1:], TRAIN.y))), "784 numbers, not 785"),
        (rectangles_with(amat(Split(TRAIN.x * 255, TRAIN.y))), "from 0 to 255"),
        (rectangles_with(amat(Split(TRAIN.x * np.nan, TRAIN.y))), "from nan"),
        (rectangles_with(amat(Split(TRAIN.x, TRAIN.y * 2))), "row 2 has the label 2,"),
        (rectangles_with(amat(Split(TRAIN.x, TRAIN.y / 2))), "row 2 has the label 0.5,"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_archive_is_named_with_its_fault(tmp_path, content, cause):
    with pytest.raises(UnreadableError, match=rf"a\.zip cannot be used: .*{cause}"):
        read_files(CATALOGUE["rectangles"], write(tmp_path, {"a.zip": content}))


def test_the_conversion_of_convex_is_read(tmp_path):
    content = npz(X=TRAIN.x.astype(float), Y=TRAIN.y[:, None], Xtest=TEST.x, Ytest=TEST.y[:, None])
    found = read_files(CATALOGUE["convex"], write(tmp_path, {"convex.npz": content}))
    assert_same(found, (TRAIN, TEST))


def test_a_pickle_in_the_conversion_is_refused(tmp_path):
    content = npz(X=TRAIN.x.astype(object), Y=TRAIN.y, Xtest=TEST.x, Ytest=TEST.y)
    with pytest.raises(UnreadableError, match="Object arrays cannot be loaded"):
        read_files(CATALOGUE["convex"], write(tmp_path, {"convex.npz": content}))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_mnist_is_read_packed_or_not_whatever_its_name(tmp_path, pack):
    files = {name: pack(content) for name, content in unpacked_mnist().items()}
    assert_same(read_files(CATALOGUE["mnist"], write(tmp_path, files)), (rows(12, 10), rows(6, 10)))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("train-images-idx3-ubyte", idx(np.ones((12, 28, 28)))[:-1], "cut off"),
        ("train-images-idx3-ubyte", gzip.compress(idx(np.ones((12, 28, 28))))[:-9], "cut off"),
        ("train-images-idx3-ubyte", idx(np.ones(12)), "not an IDX file of images"),
        ("t10k-images-idx3-ubyte", idx(np.ones((6, 16, 16))), "not MNIST's"),
        ("t10k-labels-idx1-ubyte", idx(np.ones(5)), "5 labels for 6 images"),
        ("t10k-labels-idx1-ubyte", idx(np.full(6, 10)), "the label 10"),
        ("t10k-labels-idx1-ubyte", WEB_PAGE, "HTML page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_mnist_file_is_named_with_its_fault(tmp_path, name, content, cause):
    with pytest.raises(UnreadableError, match=f"{name} cannot be used: .*{cause}"):
        read_files(CATALOGUE["mnist"], write(tmp_path, unpacked_mnist() | {name: content}))
