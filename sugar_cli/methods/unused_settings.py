"""The settings that can have no effect when a method trains on a user's table, and why.

A setting is unused if the model is the same whatever its value. The tests hold this list to that
rule, by training each family of methods with each setting changed.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

from sugar_cli.methods.base import Problem
from sugar_cli.methods.embednn.method import EmbedNN
from sugar_cli.methods.plus.blend import SugarBlend
from sugar_cli.methods.plus.column_map import column_map
from sugar_cli.methods.plus.method import SugarPlus
from sugar_cli.methods.plus.settings import PlusSettings
from sugar_cli.methods.sugar.stacks import NeuralNetwork, StackedSugars
from sugar_cli.methods.table_method import TableMethod
from sugar_cli.methods.traits import Traits

_Reasons: TypeAlias = Iterator[tuple[Sequence[str], str]]  # some settings, and why they are unused

_NO_LABELS = "no row has a label"
_FINETUNING = "finetune_rate", "finetune_epochs", "finetune_decay", "finetune_batch_size"
_RECONSTRUCTION = "loss", "masking", "gaussian_noise", "contraction"
_HASHING = "hashing_scale", "shuffle_labels"
_GRAPH = "neighbours", "metric", "heat"
_HEADS = "embed_layer", "head_units", "head_outputs", "average_heads"
_PAIRS = "pair_source", "pair_loss", "margin", *_GRAPH, *_HEADS


def unused_settings(
    method: TableMethod, problem: Problem, given: Mapping[str, Any]
) -> dict[str, str]:
    """A reason for each of the `given` settings that is unused. `for_table` made the `method`."""
    found = _reasons(method, problem, given)
    return {name: reason for names, reason in found for name in names if name in given}


def _reasons(method: TableMethod, problem: Problem, given: Mapping[str, Any]) -> _Reasons:
    yield ["patience"], "there are no validation rows to stop on"
    yield ["filters", "picture"], "only the figures of an experiment use it"
    if isinstance(method, NeuralNetwork):
        yield from _of_network(method, problem)
    if isinstance(method, StackedSugars):
        yield from _of_sugar(method, problem)
    if isinstance(method, EmbedNN):
        yield from _of_embednn(method, problem)
    if isinstance(method, SugarPlus):
        yield from _of_plus(method, problem, given)


def _of_network(method: NeuralNetwork, problem: Problem) -> _Reasons:
    if not len(problem.supervision.rows):
        yield _FINETUNING, _NO_LABELS
    if method.finetune_batch_size and not method.pretraining():
        yield ["batch_size"], "finetune_batch_size takes its place"


def _of_sugar(method: StackedSugars, problem: Problem) -> _Reasons:
    known, sizes = problem.supervision, (problem.x.shape[1], *method.widths)
    if not method.alpha:
        yield _RECONSTRUCTION, "alpha=0 turns reconstruction off"
    if method.drop_auxiliary:
        yield ["epsilon", *_HASHING], "drop_auxiliary turns the hashing term off"
    elif method.alpha == 1 or not method.epsilon:
        yield _HASHING, "alpha=1 or epsilon=0 turns the hashing term off"
    elif not len(known.rows) and not len(known.pairs):
        yield _HASHING, "the hashing term needs labels or pairs"
    elif all(units >= inputs for inputs, units in pairwise(sizes)):
        yield _HASHING, "the hashing term needs a layer that is narrower than its input"


def _of_embednn(method: EmbedNN, problem: Problem) -> _Reasons:
    if not len(problem.supervision.rows):
        yield ["class_loss"], _NO_LABELS
    if method.embed == "nowhere":
        yield ["pair_weight", *_PAIRS], "it has no pair loss"
        return
    if not method.pair_weight:
        yield _PAIRS, "pair_weight=0 turns the pair loss off"
        return
    if method.pair_source != "neighbours":
        yield _GRAPH, f"with pair_source={method.pair_source} it builds no neighbour graph"
    elif method.pair_loss == "mds":
        yield ["heat"], "pair_loss=mds does not weigh pairs"
    used = {
        "output": (),
        "hidden": ("embed_layer",),
        "auxiliary": ("embed_layer", "head_outputs"),
        "all": ("head_units", "head_outputs", "average_heads"),
    }[method.embed]
    yield [name for name in _HEADS if name not in used], f"embed={method.embed} does not use it"
    if method.embed == "all" and len(method.widths) == 1:
        yield ["average_heads"], "one hidden layer has only one head"


def _of_plus(method: SugarPlus, problem: Problem, given: Mapping[str, Any]) -> _Reasons:
    known, data = problem.supervision, Traits.of(problem)
    if not len(known.rows):
        yield ["class_weight", "adversarial", "learn_exponent"], _NO_LABELS
    if len(known.rows) == data.rows and not data.pairs and not isinstance(method, SugarBlend):
        yield ["neighbours"], "every row has a label"
    if method.pair_weight == 0:
        yield ["shuffle_labels"], "pair_weight=0 turns the pair losses off"
    elif not len(known.rows) and not len(known.pairs):
        yield ["shuffle_labels"], "there are no labels or pairs"
    if (method.field or 0) >= data.features:
        yield ["field"], f"a field must be smaller than the number of features, {data.features}"
    if given.get("warp") and not column_map(problem.x):
        yield ["warp"], "the columns do not form a picture"
    if method.long:
        own = {name: given[name] for name in given.keys() & PlusSettings.model_fields.keys()}
        own["warp"] = method.warp
        long, short = (PlusSettings(**own | {"long": on}).resolve(data) for on in (True, False))
        if short == long.model_copy(update={"long": False}):
            yield ["long"], "steps sets the length of training"
