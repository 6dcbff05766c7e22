"""The pair losses of sugar-plus, as gradients with respect to codes of length 1 (m × K)."""

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats
from sugar_cli.methods.compute.layers import backward, forward
from sugar_cli.methods.compute.row_kernels import contrastive_gradient
from sugar_cli.methods.nn.activations import sigmoid

TEMPERATURE = 0.2
THRESHOLD = 0.5  # the cosine at which a pair is as likely similar as not


def contrastive_loss_gradient(codes: Floats, affinity: Floats) -> Floats:
    """The gradient of the supervised contrastive loss (Khosla et al., 2020).

    The loss is the mean over i of −Σⱼ aᵢⱼ log softmaxⱼ(uᵢ·uⱼ/τ), for j ≠ i. aᵢⱼ is `affinity`, with
    each row scaled to sum to 1. A row that is similar to no other contributes nothing.
    `affinity` must be symmetric.
    """
    return backward(contrastive_gradient(forward(codes, codes), affinity, TEMPERATURE), codes)


def given_pair_gradient(codes: Floats, similar: Booleans) -> Floats:
    """The gradient of the mean log-loss of sigmoid((u·u′ − ½)/τ) on the given pairs.

    Pair p consists of the rows 2p and 2p + 1 of `codes`.
    """
    ends = codes.reshape(len(similar), 2, -1)
    error = sigmoid((np.vecdot(ends[:, 0], ends[:, 1]) - THRESHOLD) / TEMPERATURE) - similar
    error /= TEMPERATURE * len(similar)
    return (error[:, None, None] * ends[:, ::-1]).reshape(codes.shape)
