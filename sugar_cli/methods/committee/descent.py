"""The compiled walk of many rows down the trees of a forest."""

import numpy as np
from numba import njit

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.compute.caching import CAN_CACHE


# The arrays may come from a damaged file, so every index is checked.
@njit(cache=CAN_CACHE, nogil=True, boundscheck=True)
def leaves(
    x: Floats, roots: Integers, columns: Integers, thresholds: Floats, children: Integers
) -> Integers:
    """The leaf that each row reaches in each tree, as rows × trees.

    All rows go down a level together, so that the processor need not wait for one row's memory.
    """
    reached = np.empty((len(x), len(roots)), np.int32)
    nodes, moving = np.empty(len(x), np.uint32), np.empty(len(x), np.uint32)
    for tree, root in enumerate(roots):
        for row in range(len(x)):
            nodes[row], moving[row] = root, row
        count = len(x)
        while count:
            left = 0
            for place in range(count):
                row = moving[place]
                node = nodes[row]
                child = children[node, np.uint32(x[row, columns[node]] > thresholds[node])]
                nodes[row], moving[left] = child, row
                left += child != node
            count = left
        for row in range(len(x)):
            reached[row, tree] = nodes[row]
    return reached
