"""The main network: a tied autoencoder, plain, denoising or contractive (Sections 2.2, 2.5).

With z = s(Wx̃ + b) for a corrupted x̃, and x̂ = g(Wᵀz + c), one step descends

    α · mean over the batch of [L(x, x̂) + μ Σ_k s′_k² ‖W_k‖²] + λ Σ √(W² + ϖ) + ½ decay ‖W‖²

where L is the cross-entropy or ½‖x − x̂‖². That is J₂ of Algorithm 1 without the bridge.
"""

from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
from pydantic import Field, model_validator

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.base import NonNegative, Positive, Settings
from sugar_cli.methods.compute.products import activate, combine, project, update
from sugar_cli.methods.nn.activations import ACTIVATIONS, ActivationName
from sugar_cli.methods.nn.network import Layer

LossName: TypeAlias = Literal["cross-entropy", "squared"]
DecoderName: TypeAlias = Literal["sigmoid", "linear"]
Masking: TypeAlias = Annotated[float, Field(ge=0, lt=1)]


class AutoencoderSettings(Settings):
    activation: ActivationName = "sigmoid"
    loss: LossName = "cross-entropy"
    decoder: DecoderName = "sigmoid"
    masking: Masking = 0.0  # ρ, the share of inputs that are set to zero
    gaussian_noise: NonNegative = 0.0  # σ, the standard deviation of noise added to the inputs
    contraction: NonNegative = 0.0  # μ, the weight of the contractive penalty
    weight_decay: NonNegative = 0.0
    pretrain_rate: Positive = 0.01  # η, the learning rate

    @model_validator(mode="after")
    def _loss_fits_decoder(self) -> Self:
        if self.loss == "cross-entropy" and self.decoder == "linear":
            raise ValueError("a linear decoder needs `loss: squared`")
        return self


class MainNetwork:
    """Trains `layer` in place. `signed` inputs lie in [−1, 1], as a tanh layer's codes do."""

    def __init__(
        self,
        layer: Layer,
        settings: AutoencoderSettings,
        noise: np.random.Generator,
        *,
        alpha: float,
        l1: float,
        signed: bool = False,
    ) -> None:
        self.layer, self.settings, self.noise = layer, settings, noise
        self.alpha, self.l1, self.signed = alpha, l1, signed
        self.activation = ACTIVATIONS[settings.activation]
        self.decoder_bias = np.zeros(layer.weights.shape[1], np.float32)

    def step(self, x: Floats) -> None:
        layer, settings = self.layer, self.settings
        rate = settings.pretrain_rate
        # The errors below include this factor, so they are updates and not gradients.
        scale = -rate * self.alpha / len(x)

        corrupted = self._corrupt(x)
        codes = self.activation.forward(project(corrupted, layer.weights), layer.bias)

        output_error = self._output_error(x, codes)
        output_error *= scale
        code_error = project(output_error, layer.weights)
        decay: float | Floats = rate * settings.weight_decay
        if settings.contraction:
            slope = self.activation.slope(codes)
            pull = (2 * scale * settings.contraction) * slope
            squared_norms = np.vecdot(layer.weights, layer.weights)
            code_error += pull * self.activation.bend(codes) * squared_norms
            decay = decay - (pull * slope).sum(axis=0)
        self.activation.backward(code_error, codes, layer.bias)

        # W is both encoder and decoder: stacking the two gradients updates it in one pass.
        left, right = np.concatenate((code_error, codes)), np.concatenate((corrupted, output_error))
        update(layer.weights, left, right, decay, rate * self.l1)
        self.decoder_bias += output_error.sum(axis=0)

    def _corrupt(self, x: Floats) -> Floats:
        if self.settings.masking:
            x = x * (self.noise.random(x.shape, np.float32) >= self.settings.masking)
        if self.settings.gaussian_noise:
            x = x + self.settings.gaussian_noise * self.noise.standard_normal(x.shape, np.float32)
        return x

    def _output_error(self, x: Floats, codes: Floats) -> Floats:
        """∂L/∂(Wᵀz + c)."""
        output = combine(codes, self.layer.weights)
        if self.settings.decoder == "linear":
            return output + self.decoder_bias - x
        activate(output, self.decoder_bias, logistic=True)
        error = output - ((x + 1) / 2 if self.signed else x)
        if self.settings.loss == "squared":
            error *= output - output * output
        return error
