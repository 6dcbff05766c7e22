"""What the slides' three tables say about EmbedNN, each as a test of a run."""

from collections.abc import Sequence
from statistics import fmean

from sugar_cli.lab.report.embednn.slides import DEEP, FRESH_SEEDS, Place, Slide
from sugar_cli.lab.report.paper import TITLES
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.verdicts import (
    Comparison,
    Finding,
    Verdict,
    compare,
    each_lower,
    evidence,
    lower_throughout,
    reaches,
    within,
)

# Three depths are averaged: with 100 labels, any one of them is noisy.
SHALLOWEST, DEEPEST = 2, (8, 10, 15)
_DEEP_MINUS_SHALLOW = "the mean at 8, 10 and 15 layers minus the error at 2"
_OVERALL = {"dataset": "the sets", "labels": "label counts", "layers": "depths"}


def beats_nn(slide: Slide, method: str, run: Run) -> Finding:
    cases = [_compare(run, slide, slide.name(x), method, "nn", [x]) for x in slide.places]
    return lower_throughout(_overall(run, slide, method, "nn"), cases)


def matches(slide: Slide, rival: str, run: Run) -> Finding:
    """On the mean: the slides themselves put EmbedNN-O 2.79 points behind LapSVM on uspst."""
    gap = _overall(run, slide, "embednn-o", rival)
    return Finding(within(gap), evidence(gap))


def reached(slide: Slide, method: str, run: Run) -> Finding:
    theirs = slide.errors(method)
    return reaches({slide.name(x): (slide.cell(run, method, x), theirs[x]) for x in slide.places})


def nn_worsens_with_depth(run: Run) -> Finding:
    pairs = [(shallow, deep) for deep, shallow in _deep_and_shallow(run, "nn")]
    return each_lower(compare(run, "The error at 2 layers minus the mean at 8, 10 and 15", pairs))


def embednn_all_improves_with_depth(run: Run) -> Finding:
    pairs = _deep_and_shallow(run, "embednn-all")
    finding = each_lower(compare(run, _DEEP_MINUS_SHALLOW.capitalize(), pairs))
    if len({cell.mean("finetune_epochs") for pair in pairs for cell in pair if cell.trials}) > 1:
        return finding.adding("Some depths were trained for more epochs than others.")
    return finding


def embednn_o_improves_with_depth(run: Run) -> Finding:
    """Only the fresh seeds decide: the table's were extended after a look at this comparison."""
    if not run.cell(method="embednn-o", variant=FRESH_SEEDS).rows:
        return Finding(Verdict.NONE, [f"The variant {FRESH_SEEDS} has not been run."])
    pairs = _deep_and_shallow(run, "embednn-o", FRESH_SEEDS)
    return each_lower(compare(run, f"On fresh seeds, {_DEEP_MINUS_SHALLOW}", pairs))


def _deep_and_shallow(
    run: Run, method: str, variant: str = ""
) -> list[tuple[ResultCell, ResultCell]]:
    shallow = DEEP.cell(run, method, SHALLOWEST, variant)
    return [(DEEP.cell(run, method, depth, variant), shallow) for depth in DEEPEST]


def _overall(run: Run, slide: Slide, favoured: str, rival: str) -> Comparison:
    label = f"{TITLES[favoured]} minus {TITLES[rival]}, mean over {_OVERALL[slide.axis]}"
    return _compare(run, slide, label, favoured, rival, slide.places)


def _compare(
    run: Run, slide: Slide, label: str, favoured: str, rival: str, places: Sequence[Place]
) -> Comparison:
    pairs = [(slide.cell(run, favoured, x), slide.cell(run, rival, x)) for x in places]
    gain = fmean(slide.errors(rival)[x] - slide.errors(favoured)[x] for x in places)
    return compare(run, label, pairs, gain)
