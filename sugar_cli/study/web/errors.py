"""The comparisons of errors: with plain models, without the unlabelled rows, with fewer labels."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from sugar_cli.core.arrays import Booleans
from sugar_cli.study.assess.assessment import ErrorEstimate
from sugar_cli.study.assess.comparisons import Comparisons
from sugar_cli.study.assess.held_out import HeldOut, clearly_better
from sugar_cli.study.web.charts import ErrorChart, error_chart

Verdict: TypeAlias = Literal["better", "worse", "unclear"]
OURS = "This model"


@dataclass(frozen=True)
class Comparison:
    """`verdicts` say how the model did against each other mark, by the mark's name."""

    chart: ErrorChart
    verdicts: dict[str, Verdict]

    def those(self, verdict: Verdict) -> list[str]:
        return [name for name, found in self.verdicts.items() if found == verdict]


def against_plain_models(estimate: ErrorEstimate) -> Comparison:
    ours = estimate.held_out
    errors = {name: ours.mistakes_of(guesses) for name, guesses in estimate.plain.items()}
    verdicts = {
        name: _verdict(ours, guesses != ours.labels) for name, guesses in estimate.plain.items()
    }
    return Comparison(error_chart({OURS: ours.mistakes} | errors), verdicts)


def against_labels_only(comparisons: Comparisons) -> Comparison | None:
    if not (other := comparisons.labels_only):
        return None
    ours, name = comparisons.usual, "Without them"
    chart = error_chart({"With them": ours.mistakes, name: other.mistakes})
    return Comparison(chart, {name: _verdict(ours, other.wrong)})


def against_fewer_labels(comparisons: Comparisons) -> Comparison | None:
    """The numbers of labels are on a logarithmic axis."""
    if len(comparisons.curve) < 2:
        return None
    results = {f"{labels:,}": result for labels, result in comparisons.curve.items()}
    sizes = np.log(list(comparisons.curve))
    places = (8 + 84 * (sizes - sizes[0]) / np.ptp(sizes)).tolist()
    errors = {name: result.mistakes for name, result in results.items()}
    chart = error_chart(errors, places, list(zip(places, results, strict=True)))
    fewer = list(results.items())[:-1]
    return Comparison(chart, {name: _verdict(comparisons.usual, r.wrong) for name, r in fewer})


def _verdict(ours: HeldOut, other_wrong: Booleans) -> Verdict:
    if clearly_better(ours.wrong, other_wrong):
        return "better"
    return "worse" if clearly_better(other_wrong, ours.wrong) else "unclear"
