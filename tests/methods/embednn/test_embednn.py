"""EmbedNN's step against finite differences of its objective, written out here in float64."""

import copy
from dataclasses import replace
from itertools import chain, repeat

import numpy as np
import pytest
from scipy import sparse
from scipy.special import log_softmax, softmax

from sugar_cli.core.errors import DivergedError
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import Shape, Streams
from sugar_cli.methods.embednn import pair_sources
from sugar_cli.methods.embednn.step import EmbeddingTrainer, StepSettings
from sugar_cli.methods.graph.search import nearest
from sugar_cli.methods.registry import build
from tests.methods.oracle import finite_differences
from tests.methods.problems import blobs, train

LOSSES = "margin", "margin-squared", "mds", "eigenmaps"
MODES = "output", "hidden", "auxiliary", "all"
SIZE, MARGIN, WEIGHT = 6, 0.8, 0.7
SMALL = blobs(rows=20, features=6)
FEW = replace(SMALL, supervision=Supervision(np.arange(SIZE), SMALL.supervision.labels[:SIZE], 3))


def pair_term(loss, f, pairs, lengths):
    total = 0
    for p, (i, j) in enumerate(zip(pairs.first, pairs.second, strict=True)):
        d = np.linalg.norm(f[i] - f[j])
        if loss == "mds":
            total += (d - lengths[p]) ** 2
        elif pairs.similar[p]:
            total += pairs.weights[p] * d**2
            if loss == "eigenmaps":
                k = f.shape[1]
                whitened = np.cov(f.T, bias=True) * 2 * k / MARGIN**2
                excess = np.square(whitened - np.identity(k)).sum() / k
                total += 2 * MARGIN**2 * (np.sqrt(1 + excess) - 1)
        elif loss == "margin":
            total += max(0, MARGIN - d) ** 2
        elif loss == "margin-squared":
            total += max(0, MARGIN - d**2)
    return total


def check_step(problem, **given):
    settings = StepSettings(
        widths=(5, 4), embed_layer=2, head_units=3, head_outputs=2, batch_size=SIZE,
        margin=MARGIN, pair_weight=WEIGHT, **given,
    )  # fmt: skip
    x, labels = SMALL.x.astype(np.float64), problem.supervision.labels
    graph = dict(zip(("neighbours", "distances"), nearest(SMALL.x, 3), strict=True))
    pairs = next(pair_sources.from_graph(graph, 1.0, SIZE, np.random.default_rng(1)))
    embeds = settings.embed != "nowhere"
    trainer = EmbeddingTrainer(
        settings, problem, repeat(pairs) if embeds else None, Streams.of(0, 0)
    )
    network = trainer.network
    layers = [*network.hidden, *filter(None, [network.output]), *chain(*trainer.heads.values())]
    exact = {id(layer): copy.deepcopy(layer) for layer in layers}
    for layer in exact.values():
        layer.weights, layer.bias = layer.weights.astype(float), layer.bias.astype(float)
    gaps = x[pairs.rows[pairs.first]] - x[pairs.rows[pairs.second]]
    lengths = MARGIN * np.linalg.norm(gaps, axis=1) / getattr(trainer, "spread", 1)

    def linear(layer, below):
        return below @ exact[id(layer)].weights.T + exact[id(layer)].bias

    def codes(rows):
        first = np.tanh(linear(network.hidden[0], rows))
        return first, np.tanh(linear(network.hidden[1], first))

    def embeddings(rows):
        hidden = codes(rows)
        if settings.embed == "output":
            scores = linear(network.output, hidden[1])
            return [softmax(scores, axis=1) if settings.class_loss == "log" else scores]
        if settings.embed == "hidden":
            return [hidden[1]]
        if settings.embed == "auxiliary":
            return [linear(trainer.heads[1][0], hidden[1])]
        return [
            linear(outer, np.tanh(linear(inner, hidden[depth])))
            for depth, (inner, outer) in trainer.heads.items()
        ]

    def objective():
        total = 0
        if len(labels):
            scores, own = linear(network.output, codes(x[:SIZE])[1]), np.identity(3)[labels]
            if settings.class_loss == "log":
                total -= (own * log_softmax(scores, axis=1)).sum()
            else:
                total += np.maximum(0, 1 - (2 * own - 1) * scores).sum()
        outputs = embeddings(x[pairs.rows])
        weight = WEIGHT / len(outputs) if settings.average_heads else WEIGHT
        for f in outputs:
            total += weight * pair_term(settings.pair_loss, f, pairs, lengths)
        return total / SIZE

    trainer.step(0.5)
    for layer in layers:
        old = exact[id(layer)]
        assert not np.allclose(old.weights, layer.weights, atol=1e-5)
        for before, after in (old.weights, layer.weights), (old.bias, layer.bias):
            gradient = finite_differences(objective, before)
            np.testing.assert_allclose((before - after) / 0.5, gradient, rtol=2e-3, atol=2e-5)


def test_the_pair_loss_can_be_averaged_over_the_heads():
    check_step(FEW, embed="all", average_heads=True)


@pytest.mark.parametrize("embed", MODES)
@pytest.mark.parametrize("pair_loss", LOSSES)
def test_each_loss_in_each_mode(embed, pair_loss):
    check_step(FEW, embed=embed, pair_loss=pair_loss)


@pytest.mark.parametrize("embed", ["nowhere", "output"])
def test_the_log_loss(embed):
    check_step(FEW, embed=embed, class_loss="log")


def test_the_step_on_sparse_rows():
    check_step(replace(FEW, x=sparse.csr_array(FEW.x)), embed="all", pair_loss="mds")


def test_the_step_with_no_labels():
    none = np.empty(0, int)
    check_step(replace(FEW, supervision=Supervision(none, none, 0)), embed="hidden")


def error(name, problem, **settings):
    predicted = train(name, problem, **settings)[-1].predict(problem.valid.x)
    return np.mean(predicted != problem.valid.y)


def test_neighbours_make_up_for_having_one_label_a_class():
    problem = blobs(rows=600, features=60, valid_rows=300, noise=0.7)
    labels, rows = np.unique(problem.supervision.labels, return_index=True)
    problem = replace(problem, supervision=Supervision(rows, labels, 3))
    settings = {"widths": 30, "finetune_epochs": 3, "finetune_rate": 0.003, "margin": 3}
    assert error("embednn-o", problem, **settings) < 0.05
    assert error("nn", problem, **settings) > 0.15


@pytest.mark.parametrize("pair_source", ["neighbours", "sequence"])
def test_only_the_pair_loss_sets_it_apart_from_the_plain_network(pair_source):
    settings = {"finetune_epochs": 1, "epoch_steps": 20, "pair_source": pair_source}
    plain = train("nn", FEW, **settings)[-1].arrays
    faint = train("embednn-all", FEW, pair_weight=1e-9, **settings)[-1].arrays
    for name, values in plain.items():
        np.testing.assert_allclose(faint[name], values, atol=1e-5)


def test_the_graph_is_shared_by_all_modes_and_labels():
    graphs = {build(name, {}).stages()[0] for name in ("embednn-o", "embednn-i", "embednn-all")}
    assert [graph.reads_labels for graph in graphs] == [False]


def test_eigenmaps_do_not_collapse():
    settings = StepSettings(widths=3, embed="hidden", pair_loss="eigenmaps", margin=1)
    none = np.empty(0, int)
    problem = replace(blobs(), supervision=Supervision(none, none, 0))
    graph = dict(zip(("neighbours", "distances"), nearest(problem.x, 5), strict=True))
    pairs = pair_sources.from_graph(graph, None, 10, np.random.default_rng(0))
    trainer = EmbeddingTrainer(settings, problem, pairs, Streams.of(0, 0))
    for _ in range(2000):
        trainer.step(0.01)
    assert np.linalg.eigvalsh(np.cov(trainer.network.encode(problem.x).T)).min() > 0.01


def test_too_high_a_rate_is_reported_as_divergence():
    with pytest.raises(DivergedError):
        train("embednn-o", FEW, finetune_rate=1e3, pair_weight=100, finetune_epochs=1)


@pytest.mark.parametrize("given", [{}, {"batch_size": 5, "finetune_epochs": 3}])
def test_a_run_is_planned_with_the_schedule_that_a_table_gets(given):
    method, problem = build("embednn-o", given), blobs(rows=1500)
    shape = Shape(*problem.x.shape, 100, 0, 0, 3)
    planned, chosen = method.for_row_count(1500), method.for_table(problem)
    assert planned.stages()[-1].cost(shape) == chosen.stages()[-1].cost(shape)
    assert planned.stages()[-1].cost(shape) != method.stages()[-1].cost(shape)
