"""sugar-plus and sugar-blend, our own semi-supervised methods.

sugar-plus is a ReLU network that is trained on labels and pseudo-labels, with adversarial noise and
a contrastive loss. sugar-blend averages it with the committee. `method` and `blend` define the two,
`training` runs the training loop, `batches` feeds it, and `step` is one update of the weights.
"""
