"""A text that is longer than an encoder takes is read in windows, and their vectors averaged."""

from itertools import pairwise

import numpy as np

MOST_WINDOWS = 16


def windows(tokens: int, most_tokens: int) -> list[slice]:
    """Windows of about one size. They cover the text, or else are spread over all its length."""
    count = max(1, -(-tokens // most_tokens))
    every = [slice(*ends) for ends in pairwise(tokens * i // count for i in range(count + 1))]
    if count <= MOST_WINDOWS:
        return every
    return [every[i] for i in np.linspace(0, count - 1, MOST_WINDOWS).round().astype(int)]
