"""The training loop that all the later methods share."""

import time
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn

from sugar_cli.core.arrays import Floats
from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.methods.base import Outcome, Problem, Progress, Streams
from sugar_cli.methods.modern.base import Batch, TorchMethod
from sugar_cli.methods.modern.network import Gaussian, Network, Noise
from sugar_cli.methods.nn.batches import blocks, endless

_CHECKPOINTS = 10  # as many as sugar-plus has
_REFERENCE_ROWS = 2000  # at most so many give the statistics by which predictions are normalised


class MixedAdam:
    """Adam on float32 copies of the parameters, since bfloat16 would round small steps away."""

    def __init__(self, parameters: Iterable[Tensor], momentum: float | None = None) -> None:
        self._parameters = list(parameters)
        copies = [each.detach().float() for each in self._parameters]  # shared, if float32
        for copy in copies:
            copy.grad = torch.zeros_like(copy)  # reused, as fresh memory is slow to fault in
        self._copies = copies
        self._adam = torch.optim.Adam(copies, betas=(momentum or 0.9, 0.999), fused=True)

    @torch.no_grad()
    def step(self, loss: Tensor, rate: float) -> None:
        gradients = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        for copy, gradient in zip(self._copies, gradients, strict=True):
            copy.grad.copy_(gradient)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for parameter, copy in zip(self._parameters, self._copies, strict=True):
            parameter.copy_(copy)


def schedule(
    method: TorchMethod, clock: Callable[[], float] = time.process_time
) -> Iterator[float]:
    """Before each step, the share of the training that is over: of its steps, or of its time."""
    start = clock()
    for step in count():
        budget = method.cpu_seconds
        done = (clock() - start) / budget if budget and step else step / method.steps
        if done >= 1:
            return
        yield done


def rate_at(method: TorchMethod, done: float) -> float:
    return method.rate * (min(1, (1 - done) / method.anneal_share) if method.anneal_share else 1)


class Reference(NamedTuple):
    """The pass by whose statistics predictions are normalised."""

    rows: Tensor
    noise: Noise = None


class Checkpoints:
    """The validation curve against CPU time, and the network to keep. A tie goes to the later."""

    def __init__(
        self, network: Network, reference: Reference, valid: Split, keep_best: bool
    ) -> None:
        self._network, self._reference, self._valid = network, reference, valid
        self._keep_best, self._start = keep_best, time.process_time()
        self.errors: list[float] = []
        self.seconds: list[float] = []
        self.kept, self.kept_at = network, _CHECKPOINTS

    def add(self, number: int) -> None:
        network, valid = self._network, self._valid
        if not all(values.isfinite().all() for values in network.parameters()):
            raise DivergedError("Training diverged: try a lower learning rate.")
        if not len(valid):
            return
        guesses = _probabilities(network, self._reference)(valid.x).argmax(axis=1)
        self.errors.append(100 * float(np.mean(guesses != valid.y)))
        self.seconds.append(time.process_time() - self._start)
        if self._keep_best and self.errors[-1] == min(self.errors):
            self.kept, self.kept_at = deepcopy(network), number


def train(method: TorchMethod, problem: Problem, streams: Streams, progress: Progress) -> Outcome:
    known = problem.supervision
    if len(known.rows) < 2:
        raise SugarError(f"{method.kind} normalises its batches, so it needs at least two labels.")
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    dtype = torch.bfloat16 if method.bfloat16 and _has_bfloat16(device) else torch.float32
    tensor = partial(torch.tensor, device=device)

    sizes = problem.x.shape[1], *method.widths, known.class_count
    noise = method.input_noise, *[method.hidden_noise] * len(method.widths), method.output_noise
    gaussian = Gaussian(streams.noise)
    network = Network(sizes, noise, streams.weights, gaussian, dtype, method.noise_after_relu)
    objective = method.objective(network.to(device), streams.weights)
    trained = nn.ModuleList([network, *objective.helpers]).to(device)
    optimiser = MixedAdam(trained.parameters(), method.momentum)

    rows = tensor(np.asarray(problem.x, np.float32))
    x, y = rows[tensor(known.rows)], tensor(known.labels).long()
    for_labelled, for_unlabelled, for_reference = streams.batches.spawn(3)
    labelled = map(tensor, endless(len(x), method.batch_size, for_labelled))
    unlabelled = map(tensor, endless(len(rows), method.unlabelled_batch_size, for_unlabelled))
    source = rows if objective.reference == "all" else x
    sample = source[tensor(next(endless(len(source), _REFERENCE_ROWS, for_reference)))]
    reference = Reference(sample)
    if objective.reference == "labelled, with noise":
        sample = sample.repeat(_REFERENCE_ROWS // len(sample), 1)  # so that the noise averages out
        reference = Reference(sample, network.draw_noise(sample))

    checkpoints = Checkpoints(
        objective.predictor or network, reference, problem.valid, method.keep_best
    )
    passed = 0
    for step, done in enumerate(schedule(method)):
        if int(done * _CHECKPOINTS) > passed:
            checkpoints.add(passed := int(done * _CHECKPOINTS))
        chosen = next(labelled)
        batch = Batch(x[chosen], y[chosen], rows[next(unlabelled)], step, done)
        optimiser.step(objective.loss(batch), rate_at(method, done))
        progress(done)
    checkpoints.add(_CHECKPOINTS)

    probabilities = _probabilities(checkpoints.kept, reference)
    return Outcome(
        metrics={
            "steps": step + 1,
            "best_epoch": checkpoints.kept_at,
            "bfloat16": dtype == torch.bfloat16,
            "gpu": device.type != "cpu",
        },
        plot_data={
            "valid_curve": np.array(checkpoints.errors, np.float32),
            "valid_seconds": np.array(checkpoints.seconds, np.float32),
        },
        predict=lambda x: probabilities(x).argmax(axis=1),
        probabilities=probabilities,
    )


def _probabilities(network: Network, reference: Reference) -> Callable[[Floats], Floats]:
    logits = network.classifier(*reference)

    def probabilities(x: Floats) -> Floats:
        found = np.empty((len(x), network.sizes[-1]), np.float32)
        for block in blocks(len(x)):
            found[block] = logits(reference.rows.new_tensor(x[block])).softmax(dim=1).cpu().numpy()
        return found

    return probabilities


def _has_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, PyTorch emulates bfloat16, which is slower than float32."""
    if device.type == "cpu":
        allowed = torch.backends.cpu.get_cpu_capability() == "AVX512"  # a user can limit it
        return allowed and bool(get_host_cpu_features().get("avx512bf16"))
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
