"""Choosing between a module of compiled loops and its twin in plain NumPy."""

import os
import warnings
from collections.abc import Callable
from importlib import import_module
from types import ModuleType

import numpy as np

from sugar_cli.core.arrays import Floats


def compiled_or(
    name: str, twin: ModuleType, sample: Callable[[ModuleType], list[Floats]]
) -> ModuleType:
    """The module `name` if it works with the installed numba, and otherwise its `twin`.

    It works if `sample` gets the same results from both.
    """
    if os.environ.get("SUGAR_NO_SIMD"):
        return twin
    try:
        # Loading numba takes a second, which a run with nothing left to train should not pay.
        compiled = import_module(f"{__package__}.{name}")
        for ours, expected in zip(sample(compiled), sample(twin), strict=True):
            if not np.allclose(ours, expected, rtol=1e-3, atol=1e-3):
                raise ArithmeticError("they give wrong results")
    except MemoryError:
        raise
    except Exception as error:  # a change in numba's internals can raise anything
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        warnings.warn(
            f"sugar's compiled loops cannot be used ({cause}), so it uses NumPy, which is slower.",
            stacklevel=1,
        )
        return twin
    return compiled
