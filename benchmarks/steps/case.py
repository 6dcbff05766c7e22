"""A case is one training step, written by us and by each peer. This checks and times them."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.nn.network import Network

ROUNDS = 20
_CHECKED_STEPS = 5
_TOLERANCE = 0.01  # as a share of how far training moved an array
_ROUNDING = 1e-6  # as a share of the array itself


def cpu_seconds(work: Callable[[], Any], calls: int) -> float:
    start = time.process_time()
    for _ in range(calls):
        work()
    return (time.process_time() - start) / calls


def parameters(network: Network) -> list[Floats]:
    """A copy of each layer's weights and then its bias, from the input up."""
    layers = filter(None, [*network.hidden, network.output])
    return [np.array(values) for layer in layers for values in (layer.weights, layer.bias)]


@dataclass(frozen=True)
class Program:
    """`learned` gives the trained arrays. It is None for a peer whose maths differs from ours."""

    step: Callable[[], Any]
    learned: Callable[[], Sequence[Any]] | None
    timer: Callable[[int], float] | None = None  # replaces the plain timing of that many steps

    def seconds_a_step(self, steps: int) -> float:
        return self.timer(steps) if self.timer else cpu_seconds(self.step, steps)

    def arrays(self) -> list[Floats]:
        assert self.learned
        return [torch.as_tensor(each).detach().numpy().copy() for each in self.learned()]


@dataclass(frozen=True)
class Case:
    """All the programs start from the same weights, and draw the same batches and noise."""

    multiply_adds: int  # in the large products of one step
    round_steps: int
    ours: Program
    peers: dict[str, Program]

    def require_agreement(self, steps: int = _CHECKED_STEPS) -> None:
        """Train every program, and raise unless the peers learn what we do. Call it first."""

        def trained(program: Program) -> list[Floats]:
            for _ in range(steps):
                program.step()
            return program.arrays()

        start, ours = self.ours.arrays(), trained(self.ours)
        norm = np.linalg.norm
        for name, peer in self.peers.items():
            if not peer.learned:
                continue
            for place, (old, new, theirs) in enumerate(
                zip(start, ours, trained(peer), strict=True)
            ):
                gap, moved = norm(theirs - new), norm(new - old)
                if not gap <= _TOLERANCE * moved + _ROUNDING * norm(new):
                    raise ArithmeticError(
                        f"{name} differs from ours by {gap:.3g} in array {place}, "
                        f"which training moved by {moved:.3g}"
                    )

    def seconds_a_step(self) -> tuple[float, dict[str, float]]:
        """Our mean CPU time and each peer's. Taking turns spreads any load over all of them."""
        programs = [self.ours, *self.peers.values()]

        def turn(program: Program) -> float:
            # Denormal numbers would slow the peers down. Our code must avoid them by itself.
            torch.set_flush_denormal(program is not self.ours)
            seconds = program.seconds_a_step(self.round_steps)
            torch.set_flush_denormal(False)
            return seconds

        _warm_up, *rounds = ([turn(program) for program in programs] for _ in range(1 + ROUNDS))
        ours, *peers = np.mean(rounds, axis=0).tolist()
        return ours, dict(zip(self.peers, peers, strict=True))
