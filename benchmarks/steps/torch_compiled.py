"""The manual steps under `torch.compile`, which fuses the element-wise work between the products.

So these write out what the manual steps leave to PyTorch's fused optimisers. The products go to
BLAS, since the compiler calls oneDNN only with weights that never change.
"""

import shutil
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch

from benchmarks.steps import torch_manual
from benchmarks.steps.case import Program
from benchmarks.steps.torch_plus import ManualPlus
from benchmarks.steps.torch_products import Blas
from sugar_cli.methods.compute.kernels import L1_SMOOTHING

NAME = "torch-compile"


def peers(program: Callable[[Any], Program], kind: type, *arguments: Any) -> dict[str, Program]:
    """The compiled peer, if there is a C++ compiler for it."""
    has_compiler = shutil.which("g++") or shutil.which("clang++")
    return {NAME: program(kind(*arguments, Blas))} if has_compiler else {}


class _Compiled:
    @cached_property
    def descend(self) -> Any:
        return torch.compile(super().descend, dynamic=False, fullgraph=True)  # type: ignore[misc]


class Autoencoder(_Compiled, torch_manual.ManualAutoencoder):
    def shrink(self) -> None:
        w = self.weights
        w.sub_(self.rate * self.l1 * w * (w * w + L1_SMOOTHING).rsqrt())


class Classifier(_Compiled, torch_manual.ManualClassifier):
    pass


class EmbedNN(_Compiled, torch_manual.ManualEmbedNN):
    pass


class Plus(_Compiled, ManualPlus):
    def _adam(self) -> None:
        torch._foreach_mul_(self.weights, 1 - self.rate * self.decay)
        steps = self.steps.add_(1)
        mean = self.mean.lerp_(self.gradient, 0.1) / (1 - 0.9**steps)
        square = self.square.lerp_(self.gradient**2, 0.01) / (1 - 0.99**steps)
        self.values.sub_(self.rate * mean / (square.sqrt() + 1e-8))
