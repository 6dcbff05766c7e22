"""Drawing the shapes of the rectangles and convex sets (Larochelle et al. 2007)."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy import fft

from sugar_cli.core.arrays import Booleans, Floats, Integers
from sugar_cli.lab.data.catalogue import PIXELS, SIDE
from sugar_cli.lab.data.photographs import random_patches

# If the convex recipe is followed literally, a shape's area reveals its label. So each class is
# sampled to match the areas in the real set. These are their 0, 5, 25, 50, 75, 95 and 100% points.
_CONVEX_AREAS = (19, 23, 74, 245, 504, 733, PIXELS + 1)
_NON_CONVEX_AREAS = (19, 31, 94, 252, 487, 715, PIXELS + 1)
_AREA_SHARES = (0.05, 0.20, 0.25, 0.25, 0.20, 0.05)
_BATCH = 2048


def rectangle_outlines(count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
    """Outlines one pixel thick, with sides of 4 to 28 that differ by 3 or more. Label 1 is tall."""
    height, width = _sides(shortest=4, least_difference=3)
    top, left, height, width = _place(height, width, count, rng)
    inside = _boxes(top + 1, left + 1, height - 2, width - 2)
    return _boxes(top, left, height, width) & ~inside, height > width


def rectangles_of_patches(count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
    """A rectangle of one patch over another, covering 25% to 75% of it. Label 1 is tall."""
    height, width = _sides(shortest=10, least_difference=5)
    fits = abs(height * width / PIXELS - 0.5) <= 0.25
    top, left, height, width = _place(height[fits], width[fits], count, rng)
    inside = _boxes(top, left, height, width)
    return np.where(inside, random_patches(count, rng), random_patches(count, rng)), height > width


def convex_or_not(count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
    """White regions on black. Label 1 is convex."""
    labels = rng.integers(2, size=count)
    convex = labels == 1
    images = np.empty((count, SIDE, SIDE), bool)
    images[convex] = _with_areas(_draw_convex, _CONVEX_AREAS, convex.sum(), rng)
    images[~convex] = _with_areas(_draw_non_convex, _NON_CONVEX_AREAS, (~convex).sum(), rng)
    return images, labels


def has_dent(images: Booleans) -> Booleans:
    """Whether a black pixel lies midway between two white ones, which no convex set allows.

    An image convolved with itself counts, at 2p, the white pairs whose midpoint is p.
    """
    size = (2 * SIDE, 2 * SIDE)
    pairs = fft.irfft2(fft.rfft2(images.astype(np.float32), size) ** 2, size)
    return ((pairs[:, ::2, ::2] > 0.5) & ~images).any(axis=(1, 2))


def _sides(shortest: int, least_difference: int) -> tuple[Integers, Integers]:
    height, width = np.mgrid[shortest : SIDE + 1, shortest : SIDE + 1]
    allowed = abs(height - width) >= least_difference
    return height[allowed], width[allowed]


def _place(
    height: Integers, width: Integers, count: int, rng: np.random.Generator
) -> tuple[Integers, Integers, Integers, Integers]:
    chosen = rng.integers(len(height), size=count)
    height, width = height[chosen], width[chosen]
    return rng.integers(SIDE - height + 1), rng.integers(SIDE - width + 1), height, width


def _boxes(top: Integers, left: Integers, height: Integers, width: Integers) -> Booleans:
    line = np.arange(SIDE)
    rows = (line >= top[:, None]) & (line < (top + height)[:, None])
    columns = (line >= left[:, None]) & (line < (left + width)[:, None])
    return rows[:, :, None] & columns[:, None, :]


def _with_areas(
    draw: Callable[[int, range, np.random.Generator], Booleans],
    edges: tuple[int, ...],
    count: int,
    rng: np.random.Generator,
) -> Booleans:
    """Rejection sampling, in which each image first draws the band that its area must lie in."""
    bands = rng.choice(len(_AREA_SHARES), count, p=_AREA_SHARES)
    images = np.empty((count, SIDE, SIDE), bool)
    for band, (low, high) in enumerate(pairwise(edges)):
        waiting = np.flatnonzero(bands == band)
        while len(waiting):
            drawn = draw(len(waiting), range(low, high), rng)
            images[waiting[: len(drawn)]] = drawn
            waiting = waiting[len(drawn) :]
    return images


def _draw_convex(at_most: int, areas: range, rng: np.random.Generator) -> Booleans:
    return _unpack(_within(_intersections(0.195, rng), areas)[:at_most])


def _draw_non_convex(at_most: int, areas: range, rng: np.random.Generator) -> Booleans:
    # A piece of the largest area allowed, or more, could only be rejected later.
    pieces = _within(_intersections(0.07, rng), range(10, areas.stop))
    unions = _combine(np.bitwise_or, pieces, rng.integers(2, 5, _BATCH), rng)
    images = _unpack(_within(unions, areas)[:at_most])
    return images[has_dent(images)]


def _intersections(p: float, rng: np.random.Generator) -> Integers:
    """Intersections of a geometric number of half-planes, packed eight pixels to a byte."""
    angle = rng.uniform(0, 2 * np.pi, (_BATCH, 1, 1))
    top, left = rng.uniform(-0.5, SIDE - 0.5, (2, _BATCH, 1, 1))
    row, column = np.ogrid[:SIDE, :SIDE]
    half_planes = (row - top) * np.sin(angle) >= (column - left) * np.cos(angle)
    packed = np.packbits(half_planes.reshape(-1, PIXELS), axis=1)
    return _combine(np.bitwise_and, packed, rng.geometric(p, _BATCH), rng)


def _combine(
    operation: np.ufunc, pool: Integers, counts: Integers, rng: np.random.Generator
) -> Integers:
    """Result i is `operation` over `counts[i]` random members of the pool."""
    members = pool[rng.integers(len(pool), size=counts.sum())]
    return operation.reduceat(members, counts.cumsum() - counts)


def _within(packed: Integers, areas: range) -> Integers:
    area = np.bitwise_count(packed).sum(axis=1)
    return packed[(area >= areas.start) & (area < areas.stop)]


def _unpack(packed: Integers) -> Booleans:
    return np.unpackbits(packed, axis=1).reshape(-1, SIDE, SIDE).view(bool)
