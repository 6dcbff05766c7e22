"""Backgrounds cut from the two photographs that come with scikit-learn."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sugar_cli.core.arrays import Floats
from sugar_cli.lab.data.catalogue import SIDE

_LUMA = (0.299, 0.587, 0.114)
_FLAT_BELOW = 0.03  # a patch with a lower standard deviation shows only JPEG noise when stretched


def random_patches(count: int, rng: np.random.Generator) -> Floats:
    """Grey patches (count × 28 × 28) that are not flat, each stretched to span [0, 1]."""
    windows = _windows()
    patches = np.empty((0, SIDE, SIDE), np.float32)
    while len(patches) < count:
        drawn = windows[tuple(rng.integers(windows.shape[:3], size=(count, 3)).T)]
        patches = np.concatenate([patches, drawn[drawn.std(axis=(1, 2)) >= _FLAT_BELOW]])
    patches = patches[:count] - patches[:count].min(axis=(1, 2), keepdims=True)
    return patches / patches.max(axis=(1, 2), keepdims=True)


@cache
def _windows() -> Floats:
    """A view of every patch: photograph × top × left × 28 × 28."""
    from sklearn.datasets import load_sample_images

    grey = (np.stack(load_sample_images().images) * _LUMA).sum(axis=-1) / 255
    return sliding_window_view(grey.astype(np.float32), (SIDE, SIDE), axis=(1, 2))
