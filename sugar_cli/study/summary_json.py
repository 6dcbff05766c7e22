"""A `Summary` as the file of `sugar fit --json`, in which fractions become percentages."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sugar_cli import __version__

if TYPE_CHECKING:
    from sugar_cli.study.summary import Summary

FORMAT = 1
_IN_PERCENT = "error", "plain_errors", "recall", "confusion", "shares", "accepted", "doubling_gain"


def as_json(summary: Summary) -> str:
    content = asdict(summary)
    content |= {name: _in_percent(content[name]) for name in _IN_PERCENT}
    content["model"]["shares"] = _in_percent(summary.model.shares)
    if summary.accepted:  # a probability, to be compared with those of `sugar predict`
        content["accepted"]["threshold"] = summary.accepted.threshold
    if summary.error_for:
        content["error_for"]["text"] = str(summary.error_for)
    for name in "warnings", "cautions":
        content[name] = [{"kind": each.kind, "text": str(each)} for each in getattr(summary, name)]
    header = {"sugar_version": __version__, "format": FORMAT, "verdict": summary.verdict}
    return json.dumps(header | content, indent=2) + "\n"


def _in_percent(value: Any) -> Any:
    """Whole numbers are counts, and stay as they are."""
    if isinstance(value, dict):
        return {name: _in_percent(each) for name, each in value.items()}
    return round(100 * value, 4) if isinstance(value, float) else value
