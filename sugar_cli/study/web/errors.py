"""The comparisons of errors: with plain models, without the unlabelled rows, with fewer labels."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from sugar_cli.core.arrays import Integers
from sugar_cli.study.assess.assessment import ErrorEstimate
from sugar_cli.study.assess.comparisons import Comparisons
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
    errors = {OURS: estimate.errors.error} | {n: estimate.plain_error(n) for n in estimate.plain}
    verdicts = {name: _verdict(estimate, guesses) for name, guesses in estimate.plain.items()}
    return Comparison(error_chart(errors), verdicts)


def against_labels_only(estimate: ErrorEstimate, comparisons: Comparisons) -> Comparison | None:
    if not comparisons.labels_only:
        return None
    errors, name, guesses = estimate.errors, "Without them", comparisons.labels_only.predictions
    chart = error_chart({"With them": errors.error, name: errors.of_other(guesses)})
    return Comparison(chart, {name: _verdict(estimate, guesses)})


def against_fewer_labels(estimate: ErrorEstimate, comparisons: Comparisons) -> Comparison | None:
    """The numbers of labels are on a logarithmic axis."""
    if len(comparisons.curve) < 2:
        return None
    results = {f"{labels:,}": result.predictions for labels, result in comparisons.curve.items()}
    sizes = np.log(list(comparisons.curve))
    places = (8 + 84 * (sizes - sizes[0]) / np.ptp(sizes)).tolist()
    errors = {name: estimate.errors.of_other(guesses) for name, guesses in results.items()}
    chart = error_chart(errors, places, list(zip(places, results, strict=True)))
    fewer = list(results.items())[:-1]
    return Comparison(chart, {name: _verdict(estimate, guesses) for name, guesses in fewer})


def _verdict(estimate: ErrorEstimate, guesses: Integers) -> Verdict:
    ours, theirs = estimate.held_out.wrong, guesses != estimate.held_out.labels
    if estimate.beats(ours, theirs):
        return "better"
    return "worse" if estimate.beats(theirs, ours) else "unclear"
