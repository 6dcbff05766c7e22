"""What the methods whose model is a `Network` share when they train on a user's table."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from sugar_cli.core.arrays import Arrays
from sugar_cli.core.errors import SugarError
from sugar_cli.methods import cost
from sugar_cli.methods.base import Problem
from sugar_cli.methods.nn.activations import ACTIVATIONS
from sugar_cli.methods.nn.network import Network
from sugar_cli.methods.table_method import TableMethod, TrainedModel

MAX_WEIGHTS = 50_000_000


class NetworkMethod(TableMethod):
    """A method that has the setting `widths` and, unless it overrides `restore`, `activation`."""

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Arrays) -> TrainedModel:
        require_layers(arrays, settings["widths"])
        return Network.from_arrays(arrays, ACTIVATIONS[settings["activation"]])

    def for_table(self, problem: Problem) -> TableMethod:
        method = self.resolve_for_table(problem)
        weights = cost.weight_count([problem.x.shape[1], *(dict(method)["widths"] or ())])
        if weights > MAX_WEIGHTS:
            raise SugarError(
                f"These widths need {weights:,} weights, past the limit of {MAX_WEIGHTS:,}."
            )
        return method

    @abstractmethod
    def resolve_for_table(self, problem: Problem) -> TableMethod:
        """As `for_table`, which adds a limit on the size of the network."""


def require_layers(arrays: Arrays, widths: Sequence[int]) -> None:
    """Raises `ValueError` or `KeyError` unless `arrays` are just the layers of such a network."""
    sizes = arrays["layer1_weights"].shape[-1], *widths
    layers = {f"layer{depth}": pair for depth, pair in enumerate(pairwise(sizes), 1)}
    if "output_bias" in arrays:
        layers["output"] = sizes[-1], arrays["output_bias"].size
    shapes: dict[str, tuple[int, ...]] = {}
    for name, (inputs, units) in layers.items():
        shapes |= {f"{name}_weights": (units, inputs), f"{name}_bias": (units,)}
    if shapes != {name: values.shape for name, values in arrays.items()}:
        raise ValueError("the arrays do not have the shapes that the widths call for")
