"""Pseudo-label (Lee, 2013): an unlabelled row is trained towards its most probable class.

The loss is cross-entropy + α × the cross-entropy of the pseudo-labels, which a clean pass gives
afresh at each step. α is 0 at first, and then rises linearly. Lee keeps every pseudo-label, and
Oliver et al. (2018) only those whose probability is above a threshold of 0.95.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sugar_cli.methods.base import NonNegative
from sugar_cli.methods.modern.base import Batch, Objective, Share, TorchMethod

if TYPE_CHECKING:
    from torch import Tensor

    from sugar_cli.methods.modern.network import Network


_RAMP = 0.1, 0.6  # α rises between these shares of the training; Lee's epochs 100 and 600


class PseudoLabel(TorchMethod):
    kind = "pseudo-label"
    passes = 1.3

    unlabelled_weight: NonNegative = 3  # α at the end
    threshold: Share = 0

    def objective(self, network: Network, random: np.random.Generator) -> Objective:
        import torch
        from torch.nn.functional import cross_entropy

        def loss(batch: Batch) -> Tensor:
            weight = float(np.interp(batch.done, _RAMP, (0, self.unlabelled_weight)))
            if not weight:
                return cross_entropy(network(batch.x)[0], batch.y)
            with torch.no_grad():
                confidence, guesses = network.logits(batch.unlabelled).softmax(dim=1).max(dim=1)
            labelled, unlabelled = network(batch.x, batch.unlabelled)
            losses = cross_entropy(unlabelled, guesses, reduction="none")
            kept = losses * (confidence >= self.threshold)
            return cross_entropy(labelled, batch.y) + weight * kept.mean()

        return Objective(loss)
