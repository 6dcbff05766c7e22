"""What the page shows of an assessment, as plain data. Errors and shares are in percent."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sugar_cli.study.assess.assessment import Assessed
from sugar_cli.study.assess.intervals import Rate
from sugar_cli.study.labelling.recheck import suspect_labels
from sugar_cli.study.summary import Summary

_MOST_DOUBTS = 1000


def figures_of(summary: Summary, assessed: Assessed, classes: Sequence[str]) -> dict[str, Any]:
    suspects = []
    if assessed.estimate:  # a class's only label cannot be predicted, which is no fault of its own
        held_out, counts = assessed.estimate.held_out, np.array([*summary.table.labels.values()])
        suspects = suspect_labels(held_out.take(counts[held_out.labels] > 1), _MOST_DOUBTS)
    return {
        "labels": sum(summary.table.labels.values()),
        "error": summary.error and in_percent(summary.error),
        "accepted": 100 * float(summary.accepted.share) if summary.accepted else 0,
        "shares": [{"name": name} | in_percent(share) for name, share in summary.shares.items()],
        "verdict": summary.verdict,
        "cautions": list(map(str, [*summary.cautions, *summary.warnings])),
        "doubts": {
            each.row: {
                "given": classes[each.given],
                "name": classes[each.likelier],
                "probability": 100 * float(each.likelier_probability),
            }
            for each in suspects
        },
    }


def in_percent(rate: Rate) -> dict[str, Any]:
    return {part: 100 * float(getattr(rate, part)) for part in ("estimate", "low", "high")}
