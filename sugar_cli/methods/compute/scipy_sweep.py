"""Jacobi sweeps in SciPy: the twin of `sweep_kernel`."""

from typing import Any

from sugar_cli.core.arrays import Floats


def sweep(matrix: Any, b: Floats, count: int) -> Floats:
    """u ← Wu + b, `count` times from u = b, for the CSR `matrix` W."""
    u = b
    for _ in range(count):
        u = matrix @ u
        u += b
    return u
