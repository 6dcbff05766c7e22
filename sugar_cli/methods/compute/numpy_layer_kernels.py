"""The product of `layer_kernels.py` in plain NumPy, for float64 or where it cannot be compiled."""

import numpy as np

from sugar_cli.core.arrays import Floats


def product(
    left: Floats,
    flip_left: bool,
    right: Floats,
    flip_right: bool,
    start: Floats,
    floor: float,
    gate: Floats,
) -> Floats:
    """left·right + start, where a flipped matrix is transposed first.

    The result is zero wherever `gate` is not positive or, with no gate, at least `floor`.
    `start` may have a single row. `start` and `gate` are left out by giving them no rows.
    """
    out = (left.T if flip_left else left) @ (right.T if flip_right else right)
    if len(start):
        out += start
    if len(gate):
        return np.multiply(out, gate > 0, out=out)
    return np.maximum(out, floor, out=out) if floor > -np.inf else out
