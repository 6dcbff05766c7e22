"""What the slides' three tables say about EmbedNN, each as a test of a run."""

from collections.abc import Sequence
from statistics import fmean

from sugar_cli.lab.report.embednn.slides import DEEP, FRESH_SEEDS, SMALL, Place, Slide
from sugar_cli.lab.report.paper import TITLES
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.verdicts import (
    WIDE_TOLERANCE,
    Comparison,
    Finding,
    Verdict,
    close_throughout,
    compare,
    compare_with_published,
    each_lower,
    each_within,
    lower_throughout,
)

# Three depths are averaged: with 100 labels, any one of them is noisy.
SHALLOWEST, DEEPEST = 2, (8, 10, 15)
_ADDED_SEEDS = "The table's last three seeds were added after a look at its first three."
_OVERALL = {"dataset": "the sets", "labels": "label counts", "layers": "depths"}


def beats_nn_on_each_set(run: Run) -> Finding:
    return each_lower(
        *(
            _compare(run, SMALL, f"EmbedNN-O minus NN on {dataset}", "embednn-o", "nn", [dataset])
            for dataset in SMALL.places
        )
    )


def is_competitive(run: Run) -> Finding:
    gaps = [_overall(run, SMALL, "embednn-o", rival) for rival in ("tsvm", "lapsvm")]
    return each_within(WIDE_TOLERANCE, *gaps)


def beats_nn_throughout(slide: Slide, method: str, run: Run) -> Finding:
    points = [_compare(run, slide, slide.name(x), method, "nn", [x]) for x in slide.places]
    return lower_throughout(_overall(run, slide, method, "nn"), points)


def errors_are_reached(slide: Slide, run: Run) -> Finding:
    points = [_excess(run, slide, f"With {slide.name(x)}", [x]) for x in slide.places]
    return close_throughout(_excess(run, slide, "On average", slide.places), points)


def nn_worsens_with_depth(run: Run) -> Finding:
    pairs = [(shallow, deep) for deep, shallow in _deep_and_shallow(run, "nn")]
    return each_lower(compare(run, "Shallow NN minus deep", pairs)).adding(_ADDED_SEEDS)


def embednn_all_improves_with_depth(run: Run) -> Finding:
    pairs = _deep_and_shallow(run, "embednn-all")
    return each_lower(compare(run, "Deep EmbedNN-ALL minus shallow", pairs)).adding(_ADDED_SEEDS)


def embednn_o_improves_with_depth(run: Run) -> Finding:
    """Only the fresh seeds decide: the table's were extended after a look at this comparison."""
    table = compare(run, "deep EmbedNN-O minus shallow", _deep_and_shallow(run, "embednn-o"))
    if run.cell(method="embednn-o", variant=FRESH_SEEDS).rows:
        pairs = _deep_and_shallow(run, "embednn-o", FRESH_SEEDS)
        finding = each_lower(compare(run, "On fresh seeds, deep EmbedNN-O minus shallow", pairs))
    else:
        cause = "Only fresh seeds can settle this, and they have not been run."
        finding = Finding(Verdict.INCONCLUSIVE, [cause])
    return finding.adding(f"{_ADDED_SEEDS} On its seeds, which are not judged, {table}")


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
    gain = _published_mean(slide, rival, places) - _published_mean(slide, favoured, places)
    return compare(run, label, pairs, gain)


def _excess(run: Run, slide: Slide, where: str, places: Sequence[Place]) -> Comparison:
    """EmbedNN-O's error minus the published one."""
    cells = [slide.cell(run, "embednn-o", place) for place in places]
    return compare_with_published(where, cells, _published_mean(slide, "embednn-o", places))


def _published_mean(slide: Slide, method: str, places: Sequence[Place]) -> float:
    errors = slide.errors(method)
    return fmean(errors[place] for place in places)
