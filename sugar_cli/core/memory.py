"""Keeping the memory that temporary arrays free, for the next ones to use."""

import numpy as np


def keep_freed_memory() -> None:
    """glibc hands large arrays back to the system as they are freed, and must fault them in again.

    Once an array of up to 32 MiB has been freed, it keeps twice that much: see the dynamic
    threshold in mallopt(3). This array is never written to, so it takes no memory.
    """
    np.empty(31 * 2**20, np.uint8)
