"""Making a quantised ONNX model treat each token alike, whatever else is in its batch.

Before each product with int8 weights, such a model rounds its input to 8 bits, on one scale for
the whole batch. So a text's vector depends on the other texts: with all-MiniLM-L6-v2, its cosine
with itself falls to 0.98. Here each token gets its own scale instead:

    x W  =  peak · (round(127 x / peak) W) / 127,    where peak = max |x| over the token's features.

This is also closer to the model that was not quantised.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_node, make_opsetid
from onnx.numpy_helper import from_array

_STEP, _ZERO = "per_token_step", "per_token_zero"
_RUNTIME_OPERATORS = "com.microsoft"


def with_scale_per_token(path: Path) -> bytes:
    """The model in the file, which ONNX Runtime's `quantize_dynamic` may have written."""
    model = onnx.load(path, load_external_data=False)
    graph, nodes = model.graph, []
    made_by = {name: node for node in graph.node for name in node.output}
    replaced = set()
    for node in graph.node:
        if node.op_type == "DynamicQuantizeLinear":
            [x], (rounded, _, _) = node.input, node.output
            sizes, peak, within_one = (f"{rounded}/{name}" for name in ("sizes", "peak", "within"))
            nodes += [
                make_node("Abs", [x], [sizes]),
                make_node("ReduceMax", [sizes], [peak], axes=[-1]),
                make_node("Div", [x, peak], [within_one]),
                make_node("QuantizeLinear", [within_one, _STEP, _ZERO], [rounded]),
            ]
        elif product := _product_before(node, made_by):
            # The pattern is Mul(Cast(MatMulInteger(x, W, …)), Mul(x's scale, W's scale)).
            cast, scales = (made_by[name] for name in node.input)
            (rounded, weights, _, weights_zero), [result] = product.input, node.output
            inputs = [rounded, weights, _STEP, scales.input[1], _ZERO, weights_zero]
            unscaled = f"{result}/unscaled"
            nodes += [
                make_node("MatMulIntegerToFloat", inputs, [unscaled], domain=_RUNTIME_OPERATORS),
                make_node("Mul", [unscaled, f"{rounded}/peak"], [result]),
            ]
            replaced |= {each.output[0] for each in (product, cast, scales)}
        else:
            nodes.append(node)
    graph.ClearField("node")
    graph.node.extend(node for node in nodes if node.output[0] not in replaced)
    graph.initializer.append(from_array(np.array(1 / 127, np.float32), _STEP))
    graph.initializer.append(from_array(np.array(128, np.uint8), _ZERO))
    model.opset_import.append(make_opsetid(_RUNTIME_OPERATORS, 1))
    return model.SerializeToString()


def _product_before(
    node: onnx.NodeProto, made_by: dict[str, onnx.NodeProto]
) -> onnx.NodeProto | None:
    """The product of integers whose result this node scales, if it does."""
    for operator in "Mul", "Cast":
        if node.op_type != operator or node.input[0] not in made_by:
            return None
        node = made_by[node.input[0]]
    return node if node.op_type == "MatMulInteger" else None
