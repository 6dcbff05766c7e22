"""Whether numba has somewhere to keep the code that it compiles."""

import warnings

from numba import njit


def _can_cache() -> bool:
    """numba tries NUMBA_CACHE_DIR, this package's folder and the user's home, in that order."""
    try:
        njit(cache=True)(_can_cache)  # this looks for a folder, and compiles nothing
    except RuntimeError:
        warnings.warn(
            "There is no writable folder for numba's cache, so every process compiles sugar's "
            "loops again. To save that time, set NUMBA_CACHE_DIR to a writable folder.",
            stacklevel=1,
        )
        return False
    return True


CAN_CACHE = _can_cache()
