"""Times one training step of ours and of the peers, on one thread."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

import click
import numpy as np
import torch

from benchmarks.steps import papers, plus
from benchmarks.steps.case import Case, cpu_seconds
from benchmarks.steps.torch_products import LIBRARIES
from sugar_cli.methods.compute import layers

CASES: dict[str, Callable[[], Case]] = {
    name + suffix: partial(make, size)
    for size, suffix in ((10, ""), (100, "-b100"))
    for name, make in (
        ("sugar-step", papers.sugar_step),
        ("ae-step", papers.ae_step),
        ("finetune-step", papers.finetuning_step),
        ("embednn-step", papers.embednn_step),
    )
} | {"plus-step-narrow": plus.narrow_step, "plus-step-wide": plus.wide_step}


def sgemm_peak() -> float:
    """Multiply-adds per second in a large float32 product: the best of any library here."""
    square = np.ones((768, 768), np.float32)
    tensor = torch.from_numpy(square)
    products = [partial(each, square, square) for each in (np.matmul, layers.backward)]
    products += [partial(library.mm, tensor, tensor) for library in LIBRARIES.values()]
    return len(square) ** 3 / min(cpu_seconds(product, 1) for product in products * 8)


def measure(names: Collection[str] = ()) -> Iterator[dict[str, Any]]:
    if unknown := set(names) - CASES.keys():
        raise click.UsageError(f"There is no case {min(unknown)}. Choose from {', '.join(CASES)}.")
    peak = sgemm_peak()
    for name in names or CASES:
        case = CASES[name]()
        case.require_agreement()
        ours, peers = case.seconds_a_step()
        peak = max(peak, sgemm_peak())  # on a shared machine, one reading can be far too low
        for peer, seconds in peers.items():
            yield {
                "case": name,
                "peer": peer,
                "ratio": seconds / ours,
                "seconds": ours,
                "peer_seconds": seconds,
                "share_of_peak": case.multiply_adds / ours / peak,
                "peak_gflops": 2 * peak / 1e9,
            }
