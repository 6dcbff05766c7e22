"""Virtual adversarial training (Miyato et al., 2018): no small step should change a prediction.

The loss is cross-entropy + α KL(p(x) ‖ p(x + r)), with p(x) held fixed. r is the step of length ε
that raises this divergence most. One power iteration finds it: r follows the divergence's gradient
at x + ξ d, for a random unit vector d. The passes that find p(x) and r have no noise, unless
`shared_noise` gives them that of the pass at x + r.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sugar_cli.methods.base import NonNegative, Positive
from sugar_cli.methods.modern.base import Batch, Objective, TorchMethod

if TYPE_CHECKING:
    from torch import Tensor

    from sugar_cli.methods.modern.network import Network


class Vat(TorchMethod):
    kind = "vat"
    passes = 2

    input_noise: NonNegative = 0
    hidden_noise: NonNegative = 0.5
    output_noise: NonNegative = 0
    unlabelled_weight: NonNegative = 1  # α
    radius: Positive = 5  # ε
    # ξ. The published 1e-6 is mostly lost to rounding in float32, and wholly in bfloat16.
    probe_radius: Positive = 0.5
    # Normalised apart, as published, the two batches can come to give a class different outputs.
    # Normalising them together prevents that in short trainings with a small `radius`.
    joint_batch: bool = False
    # The three passes of the unlabelled rows share one draw of noise, as in the authors' code.
    shared_noise: bool = False

    def objective(self, network: Network, random: np.random.Generator) -> Objective:
        import torch
        from torch.nn.functional import cross_entropy, kl_div, normalize

        def divergence(logits: Tensor, target: Tensor) -> Tensor:
            return kl_div(logits.log_softmax(dim=1), target, reduction="batchmean")

        def loss(batch: Batch) -> Tensor:
            rows = batch.unlabelled
            noise = network.draw_noise(rows) if self.shared_noise else None
            with torch.no_grad():
                target = network.logits(rows, noise).softmax(dim=1)
            direction = normalize(network.gaussian.like(rows))
            near = rows.add(direction, alpha=self.probe_radius).requires_grad_()
            [slope] = torch.autograd.grad(divergence(network.logits(near, noise), target), near)
            # Where the network is sure of a row, the slope is far below the default `eps`.
            far = rows.add(normalize(slope, eps=1e-20), alpha=self.radius)
            batches = [batch.x, far]
            noises = [network.draw_noise(batch.x), noise or network.draw_noise(far)]
            if self.joint_batch:
                batches = [torch.cat(batches)]
                noises = [[torch.cat(layer) for layer in zip(*noises, strict=True)]]
            logits = torch.cat([each.logits for each in network.encode(batches, noises)])
            labelled, attacked = logits.split([len(batch.x), len(far)])
            smoothness = divergence(attacked, target)
            return cross_entropy(labelled, batch.y) + self.unlabelled_weight * smoothness

        return Objective(loss, reference="labelled, with noise" if self.shared_noise else "all")
