"""What the slides' three tables say about EmbedNN, each as a test of a run."""

from collections.abc import Sequence
from statistics import fmean

from sugar_cli.report.embednn.slides import DEEP, SMALL, Place, Slide
from sugar_cli.report.paper import TITLES
from sugar_cli.report.results.intervals import mean_error
from sugar_cli.report.results.runs import ResultCell, Run, repeat_name
from sugar_cli.report.tables import percent
from sugar_cli.report.verdicts import (
    Comparison,
    Finding,
    close_throughout,
    compare,
    each_close,
    each_lower,
    lower_throughout,
    obstacle,
)

# Three depths are averaged: with 100 labels, any one of them is noisy.
SHALLOWEST, DEEPEST = 2, (8, 10, 15)
_OVERALL = {"dataset": "the sets", "labels": "label counts", "layers": "depths"}


def beats_nn_on_each_set(run: Run) -> Finding:
    return each_lower(
        *(
            _compare(run, SMALL, f"EmbedNN-O minus NN on {dataset}", "embednn-o", "nn", [dataset])
            for dataset in SMALL.places
        )
    )


def is_competitive(run: Run) -> Finding:
    return each_close(*(_overall(run, SMALL, "embednn-o", rival) for rival in ("tsvm", "lapsvm")))


def beats_nn_throughout(slide: Slide, method: str, run: Run) -> Finding:
    points = [_compare(run, slide, slide.name(x), method, "nn", [x]) for x in slide.places]
    return lower_throughout(_overall(run, slide, method, "nn"), points)


def errors_are_reached(slide: Slide, run: Run) -> Finding:
    points = [_excess(run, slide, f"With {slide.name(x)}", [x]) for x in slide.places]
    return close_throughout(_excess(run, slide, "On average", slide.places), points)


def only_embedding_gains_from_depth(run: Run) -> Finding:
    def deep_and_shallow(method: str) -> list[tuple[ResultCell, ResultCell]]:
        return [(DEEP.cell(run, method, x), DEEP.cell(run, method, SHALLOWEST)) for x in DEEPEST]

    reversed_pairs = [(shallow, deep) for deep, shallow in deep_and_shallow("nn")]
    return each_lower(
        compare(run, "Shallow NN minus deep", reversed_pairs),
        *(
            compare(run, f"Deep {TITLES[method]} minus shallow", deep_and_shallow(method))
            for method in ("embednn-o", "embednn-all")
        ),
    )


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
    theirs = _published_mean(slide, "embednn-o", places)
    ours = mean_error(*cells) if all(cell.trials for cell in cells) else None
    label = f"{where}, our {percent(ours.value)}" if ours else f"{where}, ours"
    return Comparison(
        f"{label} minus the published {percent(theirs)}",
        ours.minus(theirs) if ours else None,
        obstacle(cells, ours),
        repeat=repeat_name(cells),
    )


def _published_mean(slide: Slide, method: str, places: Sequence[Place]) -> float:
    errors = slide.errors(method)
    return fmean(errors[place] for place in places)
