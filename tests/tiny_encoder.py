"""A stand-in for the default text encoder, with files of the same kinds.

Its tokens are pairs of letters, and each has a random vector. So texts are near each other as far
as they have the same words, and it knows no synonyms.
"""

import json
import string
from itertools import product

import numpy as np
from onnx import TensorProto, save
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
from onnx.numpy_helper import from_array

from sugar_cli.features.pretrained.hub import ONNX_FILES, TEXT_ENCODER

WIDTH = 48
_PIECES = [
    *string.ascii_lowercase + string.digits,
    *map("".join, product(string.ascii_lowercase, repeat=2)),
]
TOKENS = ["[UNK]", "[CLS]", "[SEP]", *_PIECES, *(f"##{piece}" for piece in _PIECES)]


def default_folder(hub_cache):
    name = TEXT_ENCODER.name.replace("/", "--")
    return hub_cache / f"models--{name}" / "snapshots" / TEXT_ENCODER.revision


def weights(seed=0):
    """The tokens' vectors, and the whole numbers that they are multiplied by."""
    random = np.random.default_rng(seed)
    table = random.normal(size=(len(TOKENS), WIDTH)).astype(np.float32)
    table[1:3] /= 100
    rotation = np.linalg.qr(random.normal(size=(WIDTH, WIDTH)))[0]
    return table, np.round(100 * rotation).astype(np.int8)


def write(folder, seed=0):
    model_file, tokenizer_file = (folder / name for name in ONNX_FILES)
    model_file.parent.mkdir(parents=True)
    save(_model(*weights(seed)), model_file)
    tokenizer_file.write_text(json.dumps(_tokenizer()))
    return folder


def _model(table, matrix):
    """One layer, as ONNX Runtime's `quantize_dynamic` writes it."""
    nodes = [
        make_node("Gather", ["table", "input_ids"], ["x"]),
        make_node("DynamicQuantizeLinear", ["x"], ["rounded", "step", "zero"]),
        make_node("Mul", ["step", "matrix_step"], ["steps"]),
        make_node("MatMulInteger", ["rounded", "matrix", "zero", "matrix_zero"], ["whole"]),
        make_node("Cast", ["whole"], ["real"], to=TensorProto.FLOAT),
        make_node("Mul", ["real", "steps"], ["last_hidden_state"]),
    ]
    arrays = {"table": table, "matrix": matrix, "matrix_step": np.float32(0.01)}
    arrays["matrix_zero"] = np.int8(0)
    graph = make_graph(
        nodes,
        "tiny",
        [make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, None)],
        [from_array(np.asarray(values), name) for name, values in arrays.items()],
    )
    return make_model(graph, opset_imports=[make_opsetid("", 11)], ir_version=6)


def _tokenizer():
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": None,
            "lowercase": True,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: place for place, token in enumerate(TOKENS)},
        },
    }
