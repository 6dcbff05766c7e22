"""Times one training step of ours and of the peers, on digit-like rows."""

import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any, TypeAlias

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks import peers
from benchmarks.problems import CLASSES, PIXELS, digit_like
from sugar_cli.methods.base import Problem, Streams
from sugar_cli.methods.cost import weight_count
from sugar_cli.methods.embednn.method import Embedding
from sugar_cli.methods.embednn.step import EmbeddingTrainer
from sugar_cli.methods.graph.neighbours import NeighbourGraph
from sugar_cli.methods.nn.batches import endless
from sugar_cli.methods.nn.finetuning import Finetuning, finetune_step
from sugar_cli.methods.pairs import pair_batches
from sugar_cli.methods.sugar.layer import SugarLayer, SugarTrainer

ROUNDS = 9
STEPS = 100  # per round; a whole period of the bridge, so that its cost is included
EPOCH_ROWS = 10_000  # Table 3's usual training rows; torch-lazy projects once per such epoch

Timer: TypeAlias = Callable[[], float]  # runs a round, and returns the seconds per step


@dataclass(frozen=True)
class StepCase:
    name: str
    multiply_adds: int  # in the products of one step, for one row
    ours: Timer
    peers: dict[str, Timer]


def timer(work: Callable[[], Any], calls: int = STEPS, steps_a_call: float = 1) -> Timer:
    def run() -> float:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return (time.perf_counter() - start) / (calls * steps_a_call)

    return run


def _trainer(problem: Problem, settings: SugarLayer) -> SugarTrainer:
    streams = Streams.of(0, 0)
    pairs = pair_batches(problem.supervision, settings.batch_size, streams.pairs)
    return SugarTrainer(settings, problem.x, pairs, streams)


def _batches(problem: Problem, size: int) -> Iterator[Any]:
    return endless(len(problem.x), size, np.random.default_rng(0))


def sugar_step(problem: Problem, size: int) -> StepCase:
    settings = SugarLayer(widths=(500,), batch_size=size)
    ours, batches = _trainer(problem, settings), _batches(problem, size)
    peer = peers.TorchSugar(settings, ours.main.layer.weights, ours.projection)
    pairs = pair_batches(problem.supervision, size, np.random.default_rng(0))

    def step(projects: bool) -> None:
        rows, omega = next(pairs)
        peer.hashing_step(problem.x[rows] - ours.centre, omega)
        if projects:
            peer.project()
        peer.step(problem.x[next(batches)])

    unprojected, projection = timer(lambda: step(False)), timer(peer.project, 1, EPOCH_ROWS / size)
    return StepCase(
        "sugar-step",
        8 * 500 * PIXELS,
        timer(lambda: ours.step(next(batches))),
        {
            "torch": timer(lambda: step(True), 10),
            "torch-lazy": lambda: unprojected() + projection(),
        },
    )


def ae_step(problem: Problem, size: int) -> StepCase:
    settings = SugarLayer(widths=(500,), batch_size=size, alpha=1, epsilon=0)
    ours, batches = _trainer(problem, settings), _batches(problem, size)
    peer = peers.TorchAutoencoder(settings, ours.main.layer.weights)
    return StepCase(
        "ae-step",
        5 * 500 * PIXELS,
        timer(lambda: ours.step(next(batches))),
        {"torch": timer(lambda: peer.step(problem.x[next(batches)]))},
    )


def finetuning_step(problem: Problem, size: int) -> StepCase:
    stage = Finetuning(widths=(500, 500, 1000))
    sizes, rate = (PIXELS, *stage.widths, CLASSES), stage.finetune_rate
    x, labels, batches = problem.x, problem.supervision.labels, _batches(problem, size)
    network = stage.start({}, PIXELS, CLASSES, np.random.default_rng(0))
    torch_peer = peers.TorchClassifier(sizes, rate)
    sklearn_peer = MLPClassifier(
        stage.widths, "logistic", solver="sgd", batch_size=size, learning_rate_init=rate
    ).set_params(momentum=0, nesterovs_momentum=False, alpha=0, max_iter=1, warm_start=True)
    warnings.simplefilter("ignore", ConvergenceWarning)

    def batch() -> tuple[Any, Any]:
        rows = next(batches)
        return x[rows], labels[rows]

    epoch = slice(STEPS * size)
    return StepCase(
        "finetune-step",
        3 * weight_count(sizes) - PIXELS * stage.widths[0],
        timer(lambda: finetune_step(network, *batch(), rate)),
        {
            "torch": timer(lambda: torch_peer.step(*batch())),
            "sklearn": timer(lambda: sklearn_peer.fit(x[epoch], labels[epoch]), 1, STEPS),
        },
    )


def embednn_step(problem: Problem, size: int) -> StepCase:
    stage = Embedding(widths=(100,), batch_size=size, margin=3, finetune_rate=0.003)
    streams, rate, batches = Streams.of(0, 0), stage.finetune_rate, _batches(problem, size)
    pairs = stage.pairs(problem, NeighbourGraph().run(problem, {}, streams).arrays, streams)
    assert pairs
    ours = EmbeddingTrainer(stage, problem, pairs, streams)
    peer = peers.TorchEmbedNN(stage, PIXELS, CLASSES, rate)

    def peer_step() -> None:
        labelled = next(batches)
        rows = np.concatenate((labelled, next(pairs).rows))
        peer.step(problem.x[rows], problem.supervision.labels[labelled])

    return StepCase(
        "embednn-step",
        3 * (2 * PIXELS + 3 * CLASSES) * stage.widths[0],
        timer(lambda: ours.step(rate)),
        {"torch": timer(peer_step)},
    )


def sgemm_peak() -> float:
    """Multiply-adds per second in a large float32 product: the better of NumPy and PyTorch."""
    square = np.ones((2000, 2000), np.float32)
    tensor = torch.from_numpy(square)
    products = timer(lambda: square @ square, 1), timer(lambda: tensor @ tensor, 1)
    return 2000**3 / min(product() for product in products * 5)


def measure() -> Iterator[dict[str, Any]]:
    problem, peak = digit_like(EPOCH_ROWS), sgemm_peak()
    for size, suffix in (10, ""), (100, "-b100"):
        for make in sugar_step, ae_step, finetuning_step, embednn_step:
            case = make(problem, size)
            timers = {"ours": case.ours, **case.peers}
            # The timers take turns, so that a change in the machine's speed affects all of them.
            _warm_up, *rounds = ({n: run() for n, run in timers.items()} for _ in range(1 + ROUNDS))
            seconds = {name: median(times[name] for times in rounds) for name in timers}
            for peer in case.peers:
                yield {
                    "case": case.name + suffix,
                    "peer": peer,
                    "ratio": seconds[peer] / seconds["ours"],
                    "seconds": seconds["ours"],
                    "peer_seconds": seconds[peer],
                    "share_of_peak": size * case.multiply_adds / seconds["ours"] / peak,
                    "peak_gflops": 2 * peak / 1e9,
                }
