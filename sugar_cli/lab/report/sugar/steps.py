"""From the paper's autoencoder to its SUGAR, one change at a time, as the audit runs them."""

from dataclasses import dataclass
from itertools import pairwise

from sugar_cli.lab.report.paper import published
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.verdicts import Comparison, compare

AS_PRINTED, AUTHORS_CODE = "as-printed", "authors-code"
READINGS = {AS_PRINTED: "As printed", AUTHORS_CODE: "As in the authors' code"}
# What each step changes, and the entry that has made the change. {} stands for the reading.
STEPS = {
    "Weight decay off": "ae/{}-no-decay",
    "L1 penalty and its early stop": "sugar/{}-l1",
    "Learning rate times α": "sugar/{}-rate",
    "Hashing term on": "sugar/{}-hashing",
    "Bridge on": "sugar/{}-shuffled",
    "True labels, not shuffled": "sugar/{}",
}
AUXILIARY_STEPS = 3  # the last ones


@dataclass(frozen=True)
class Step:
    """`comparison` is the error of `cell` minus that of the step before."""

    cell: ResultCell
    comparison: Comparison


@dataclass(frozen=True)
class Chain:
    """One reading's steps. `total` is SUGAR's error minus that of the `autoencoder`."""

    reading: str
    autoencoder: ResultCell
    steps: dict[str, Step]
    total: Comparison

    @property
    def cells(self) -> list[ResultCell]:
        return [self.autoencoder, *(step.cell for step in self.steps.values())]


def chains(run: Run) -> list[Chain]:
    """Those of which some part has been run."""
    found = [_chain(run, reading) for reading in READINGS]
    return [chain for chain in found if any(cell.rows for cell in chain.cells)]


def _chain(run: Run, reading: str) -> Chain:
    # The authors' code has no weight decay to turn off.
    names = list(STEPS)[reading == AUTHORS_CODE :]
    labels = "ae/{}", *(STEPS[name] for name in names)
    cells = [run.entry(label.format(reading)) for label in labels]
    steps = {
        name: Step(after, compare(run, name, [(after, before)]))
        for name, (before, after) in zip(names, pairwise(cells), strict=True)
    }
    total = compare(run, "SUGAR minus the autoencoder", [(cells[-1], cells[0])])
    return Chain(reading, cells[0], steps, total)


def published_ends() -> tuple[float, float]:
    """The errors of the autoencoder and of SUGAR in Figure 5b, at the audit's 1,000 labels."""
    [start], [end] = (published("fig5b", method=name, labels="1000") for name in ("ae", "sugar"))
    return start, end
