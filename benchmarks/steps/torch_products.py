"""The two libraries through which PyTorch can multiply float32 matrices on a CPU.

Its usual calls go to BLAS. On x86 that is MKL, which leaves AVX-512 unused on AMD's processors.
oneDNN uses it, but only PyTorch's own compiler is meant to call it.
"""

from collections.abc import Callable
from functools import partial
from timeit import repeat
from typing import Any

import torch
from torch import Tensor

HAS_ONEDNN = torch.backends.mkldnn.is_available()
_IN_PLACE = {"sigmoid": Tensor.sigmoid_, "tanh": Tensor.tanh_, "relu": Tensor.relu_}


class Blas:
    mm: Any = staticmethod(torch.mm)
    addmm_: Any = staticmethod(Tensor.addmm_)

    @staticmethod
    def layer(bias: Tensor, x: Tensor, weights: Tensor, activation: str) -> Tensor:
        return _IN_PLACE[activation](torch.addmm(bias, x, weights))

    @staticmethod
    def store(out: Tensor, left: Tensor, right: Tensor) -> None:
        torch.mm(left, right, out=out)


class _OneDnn:
    @staticmethod
    def layer(bias: Tensor | None, x: Tensor, weights: Tensor, activation: str) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise.default(x, weights.T, bias, activation, [], "")

    @classmethod
    def mm(cls, left: Tensor, right: Tensor) -> Tensor:
        return cls.layer(None, left, right, "none")

    @classmethod
    def addmm_(cls, out: Tensor, left: Tensor, right: Tensor, alpha: float = 1) -> Tensor:
        return out.add_(cls.mm(left, right), alpha=alpha)

    @classmethod
    def store(cls, out: Tensor, left: Tensor, right: Tensor) -> None:
        out.copy_(cls.mm(left, right))


def _quicker(name: str) -> Any:
    """That call, through whichever library was quicker when it first met such matrices."""
    chosen: dict[Any, Callable[..., Tensor]] = {}

    def call(*arguments: Any, **options: Any) -> Tensor:
        key = arguments[0].shape, arguments[1].stride(), arguments[-1 if name == "mm" else 2].shape
        if key not in chosen:
            copies = arguments[0].clone(), *arguments[1:]  # some calls write to the first
            chosen[key] = min(
                (getattr(library, name) for library in (Blas, _OneDnn)),
                key=lambda each: min(repeat(partial(each, *copies, **options), number=1, repeat=9)),
            )
        return chosen[key](*arguments, **options)

    return staticmethod(call)


class Quicker(Blas):
    mm, addmm_, layer, store = map(_quicker, ("mm", "addmm_", "layer", "store"))


LIBRARIES = {"torch-manual": Blas} | ({"torch-onednn": Quicker} if HAS_ONEDNN else {})
