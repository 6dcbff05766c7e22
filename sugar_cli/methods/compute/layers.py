"""The passes of a batch (m rows) through a ReLU layer with weights W (K × D).

Every matrix must be C-contiguous. float32 takes the compiled path.
"""

from functools import cache
from types import ModuleType

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute import numpy_layer_kernels
from sugar_cli.methods.compute.fallback import compiled_or

NOTHING = np.empty((0, 0), np.float32)
_NO_FLOOR = -np.inf
_LARGE_BLOCK_BYTES = 31 * 2**20  # glibc ignores blocks above 32 MiB


@cache
def _kernels(dtype: np.dtype) -> ModuleType:
    if dtype != np.float32:
        return numpy_layer_kernels
    # glibc returns freed memory to the system, and a step then spends a third of its time on page
    # faults to get it back. It keeps up to twice the largest block that it has seen freed.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
    return compiled_or("layer_kernels", numpy_layer_kernels, _sample)


def is_compiled(dtype: np.dtype) -> bool:
    return _kernels(dtype) is not numpy_layer_kernels


def _sample(kernels: ModuleType) -> list[Floats]:
    """Products of a dense and a sparse matrix, which have both whole and partial tiles."""
    random = np.random.default_rng(0)
    dense, right, gate = random.standard_normal((3, 135, 135), np.float32)
    return [
        kernels.product(left, flip, right, flip, right[:1], 0.0, gate if flip else NOTHING)
        for left in (dense, dense * (dense > 1))
        for flip in (False, True)
    ]


def forward(x: Floats, weights: Floats, bias: Floats = NOTHING, relu: bool = False) -> Floats:
    """X Wᵀ + b, from m × D to m × K."""
    start, floor = bias[None] if bias.size else bias, 0.0 if relu else _NO_FLOOR
    return _kernels(x.dtype).product(x, False, weights, True, start, floor, NOTHING)


def backward(
    error: Floats, weights: Floats, below: Floats = NOTHING, start: Floats = NOTHING
) -> Floats:
    """`start` + E W, from m × K to m × D. It is zero where the ReLU `below` gave zero."""
    return _kernels(error.dtype).product(error, False, weights, False, start, _NO_FLOOR, below)


def weight_gradient(error: Floats, x: Floats) -> Floats:
    """EᵀX, which is K × D."""
    return _kernels(error.dtype).product(error, True, x, False, NOTHING, _NO_FLOOR, NOTHING)
