"""The compiled product of rows that are mostly zeros with a matrix of weights."""

import numpy as np
from numba import njit

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute.caching import CAN_CACHE


@njit(cache=CAN_CACHE, nogil=True, fastmath={"contract"})
def product(x: Floats, weights: Floats, bias: Floats) -> Floats:
    """X W + b in float64, from m × D and D × K. Only the weights of nonzero features are read."""
    out = np.empty((len(x), weights.shape[1]))
    nonzero = np.zeros(x.shape[1] + 1, np.uint32)
    for i in range(len(x)):
        row, total, count = x[i], out[i], 0
        for k in range(len(total)):
            total[k] = bias[k]
        for place in range(len(row)):  # a branch here would be mispredicted
            nonzero[np.uint32(count)] = place
            count += row[place] != 0
        # Four features at a time, so that `total` is loaded and stored less often.
        for start in range(0, count - 3, 4):
            a, b, c, d = nonzero[start], nonzero[start + 1], nonzero[start + 2], nonzero[start + 3]
            xa, xb = np.float64(row[a]), np.float64(row[b])
            xc, xd = np.float64(row[c]), np.float64(row[d])
            wa, wb, wc, wd = weights[a], weights[b], weights[c], weights[d]
            for k in range(len(total)):
                total[k] = total[k] + xa * wa[k] + xb * wb[k] + xc * wc[k] + xd * wd[k]
        for a in nonzero[count - count % 4 : count]:
            xa, wa = np.float64(row[a]), weights[a]
            for k in range(len(total)):
                total[k] += xa * wa[k]
    return out
