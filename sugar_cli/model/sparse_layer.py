"""Faster layers for predicting many rows of categories or text, which are mostly zeros."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sugar_cli.core.arrays import Floats, Rows
from sugar_cli.methods.nn.activations import RELU
from sugar_cli.methods.nn.network import Layer, Network
from sugar_cli.methods.table_method import TrainedModel

_LEAST_WORK = 5e9  # multiplications; fewer take less time than loading numba
_MOST_NONZERO = 0.25
_CACHE_LINE = 64


class SparseLayer(Layer):
    """It skips the zeros among its inputs. The output is float64, even for inputs in float32."""

    @classmethod
    def of(cls, layer: Layer) -> "SparseLayer":
        """Each input's weights lie together, and the first start a line of the cache."""
        weights = layer.weights
        memory = np.empty(weights.nbytes + _CACHE_LINE, np.uint8)
        start = -memory.ctypes.data % _CACHE_LINE
        copy = np.ndarray(weights.shape, weights.dtype, memory, start, order="F")
        copy[:] = weights
        return cls(copy, layer.bias)

    def __call__(self, x: Floats) -> Floats:
        from sugar_cli.model.sparse_product import product

        if (*self.bias.shape, x.shape[1]) != self.weights.shape:  # the loop checks no index
            raise ValueError("the weights do not fit the features")
        return product(np.ascontiguousarray(x), self.weights.T, self.bias)


def with_sparse_layers(
    trained: TrainedModel, row_count: int, sample: Callable[[], Rows]
) -> TrainedModel:
    """`trained` itself, unless a `SparseLayer` is faster on so many rows like those of `sample`."""
    network = getattr(trained, "network", trained)  # a blend has one among its members
    if not (isinstance(network, Network) and network.hidden):
        return trained
    if getattr(network, "exponent", 1) != 1:  # sugar-plus's power of the inputs leaves no zeros
        return trained
    if row_count * network.hidden[0].weights.size < _LEAST_WORK:
        return trained
    if not isinstance(x := sample(), np.ndarray) or np.count_nonzero(x) > _MOST_NONZERO * x.size:
        return trained
    count = len(network.hidden) if network.activation is RELU else 1  # ReLU gives many zeros too
    sparse = map(SparseLayer.of, network.hidden[:count])
    faster = replace(network, hidden=[*sparse, *network.hidden[count:]])
    return faster if network is trained else replace(trained, network=faster)  # type: ignore[type-var]
