"""Recipes that build substitutes for the sets of Larochelle et al. (2007), g50c and a video."""

import zlib
from collections.abc import Callable

import numpy as np
from scipy import ndimage

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.dataset import Dataset, Split
from sugar_cli.lab.data import shapes
from sugar_cli.lab.data.catalogue import FRAMES, PIXELS, SIDE, Entry, Sizes
from sugar_cli.lab.data.photographs import random_patches
from sugar_cli.lab.data.progress import progress_bar

_SEED = 2007
_BLOCK_ROWS = 2000  # this fixes the order of random draws, so changing it changes every substitute
_G50C_FEATURES, _G50C_LABELS = 50, 50
_G50C_SHIFT = 0.2326  # the shift of each feature's mean that makes the best possible error 5%


def rotate(images: Floats, rng: np.random.Generator) -> Floats:
    return _turn(images, rng.uniform(0, 360, len(images)))


def _turn(images: Floats, angles: Floats) -> Floats:
    turned = [
        ndimage.rotate(image, angle, reshape=False, order=3)
        for image, angle in zip(images, angles, strict=True)
    ]
    return np.clip(turned, 0, 1)


def over_noise(images: Floats, rng: np.random.Generator) -> Floats:
    return np.maximum(images, rng.random(images.shape, np.float32))


def over_photographs(images: Floats, rng: np.random.Generator) -> Floats:
    return np.maximum(images, random_patches(len(images), rng))


DIGIT_RECIPES: dict[str, tuple[Callable[[Floats, np.random.Generator], Floats], ...]] = {
    "mnist-basic": (),
    "mnist-rot": (rotate,),
    "mnist-back-rand": (over_noise,),
    "mnist-back-image": (over_photographs,),
    "mnist-rot-back-image": (rotate, over_photographs),
}
SHAPE_RECIPES = {
    "rectangles": shapes.rectangle_outlines,
    "rectangles-images": shapes.rectangles_of_patches,
    "convex": shapes.convex_or_not,
}


def build_shapes(entry: Entry) -> list[Split]:
    """The training, validation and test splits."""
    draw = SHAPE_RECIPES[entry.name]
    return _build(entry.name, entry.sizes, lambda rows, rng: draw(len(rows), rng))


def build_digits(entry: Entry, mnist: Dataset) -> list[Split]:
    """Row i is made from MNIST's digit i. With fewer digits than rows, every split is smaller."""
    sources = (mnist.train, mnist.valid, mnist.test)
    digits = [row for split in sources for row in np.asarray(split.x)]
    labels = np.concatenate([split.y for split in sources])

    def vary(rows: range, rng: np.random.Generator) -> tuple[Floats, Integers]:
        images = np.reshape(digits[rows.start : rows.stop], (-1, SIDE, SIDE))
        for step in DIGIT_RECIPES[entry.name]:
            images = step(images, rng)
        return images, labels[rows]

    return _build(entry.name, _scaled_down(entry.sizes, len(labels)), vary)


def build_turning(entry: Entry, mnist: Dataset) -> list[Split]:
    """Each training digit makes one full turn over `FRAMES` rows. Other digits get one angle.

    Each split uses the first digits of the same split of MNIST.
    """
    rng = _generator(entry.name)
    sources, repeats = (mnist.train, mnist.valid, mnist.test), (FRAMES, 1, 1)
    digits, labels, angles, sizes = [], [], [], []
    for source, size, frames in zip(sources, entry.sizes, repeats, strict=True):
        count = min(len(source), max(1, size // frames))
        digits += [row for row in np.asarray(source.x[:count]) for _ in range(frames)]
        labels += np.repeat(source.y[:count], frames).tolist()
        turns = rng.random((count, 1)) + np.arange(frames) / frames
        angles += (360 * turns).ravel().tolist()
        sizes.append(count * frames)

    def draw_frames(rows: range, _: np.random.Generator) -> tuple[Floats, Integers]:
        block = slice(rows.start, rows.stop)
        images = np.reshape(digits[block], (-1, SIDE, SIDE))
        return _turn(images, np.array(angles[block])), np.array(labels[block])

    return _build(entry.name, Sizes(*sizes), draw_frames)


def build_g50c(entry: Entry) -> tuple[Split, Integers]:
    """Two Gaussians of equal size, and for each split the rows that it labels."""
    rng, count = _generator(entry.name), entry.sizes.train
    y = rng.permutation(count) % 2
    x = _G50C_SHIFT * (2 * y[:, None] - 1) + rng.standard_normal((count, _G50C_FEATURES))
    labels = min(_G50C_LABELS, count // 2)
    labelled = [rng.permutation(count)[:labels] for _ in range(entry.split_count)]
    return Split(x.astype(np.float32), y), np.sort(labelled)


def _generator(name: str) -> np.random.Generator:
    return np.random.default_rng([_SEED, zlib.crc32(name.encode())])


def _scaled_down(sizes: Sizes, available: int) -> Sizes:
    total = min(available, sum(sizes))
    train, valid = (max(1, size * total // sum(sizes)) for size in sizes[:2])
    return Sizes(train, valid, total - train - valid)


def _build(
    name: str, sizes: Sizes, make: Callable[[range, np.random.Generator], tuple[Floats, Integers]]
) -> list[Split]:
    rng, total = _generator(name), sum(sizes)
    x, y = np.empty((total, PIXELS), np.float32), np.empty(total, np.int64)
    with progress_bar(f"Building {name}", total, " rows") as bar:
        for start in range(0, total, _BLOCK_ROWS):
            rows = range(total)[start : start + _BLOCK_ROWS]
            images, y[rows] = make(rows, rng)
            x[rows] = images.reshape(-1, PIXELS)
            bar.update(len(rows))
    cuts = np.cumsum(sizes[:2])
    return list(map(Split, np.split(x, cuts), np.split(y, cuts)))
