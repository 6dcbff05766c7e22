"""The page: one file with no script and no outside reference, so it opens offline."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sugar_cli import __version__
from sugar_cli.methods.base import Progress, part_of
from sugar_cli.study import summary_text
from sugar_cli.study.assess import assessment, comparisons, reliance
from sugar_cli.study.assess.cautions import checked_rows
from sugar_cli.study.fitting import Fitted
from sugar_cli.study.labelling.recheck import suspect_labels
from sugar_cli.study.progress import progress_bar
from sugar_cli.study.web import classes, code_map, confidence, errors
from sugar_cli.study.web.columns import column_readings

_SUSPECTS = 20
_TRAINING_SHARE = 0.8  # of the progress bar


def fit_page(fitted: Fitted, title: str) -> bytes:
    """`title` names the table. Nothing here changes the model."""
    with progress_bar("Report") as progress:
        content = _about_classes(fitted, part_of(progress, 0, _TRAINING_SHARE))
        content |= _about_any_model(fitted, [each.row for each in content["suspects"]])
    page = _environment().get_template("fit.html").render(title=title, **content)
    return page.encode(errors="replace")  # a file's name need not be valid Unicode


def _about_any_model(fitted: Fitted, suspects: list[int]) -> dict[str, Any]:
    table, measurable = fitted.table, len(fitted.table.x.columns) <= reliance.MOST_COLUMNS
    ids = table.texts.get("id")
    return {
        "fitted": fitted,
        "summary": fitted.summary,
        "classes": fitted.saved.classes,
        "rows": len(table.x),
        "labelled": len(fitted.examples.labelled),
        "model": summary_text.describe_model(fitted.summary.model),
        "shares": summary_text.describe_shares(fitted.summary.model),
        "columns": column_readings(table),
        "reliance": reliance.column_reliance(fitted.saved, table.x) if measurable else None,
        "map": code_map.code_map(fitted, suspects),
        "row_id": lambda row: ids[row] if ids else "",
    }


def _about_classes(fitted: Fitted, progress: Progress) -> dict[str, Any]:
    examples, estimate, model = fitted.examples, fitted.assessed.estimate, fitted.saved.model
    content: dict[str, Any] = {"estimate": estimate, "suspects": []}
    if not fitted.saved.classes:
        return content
    unlabelled = model.probabilities(examples.x[checked_rows(examples, model.seed)])
    held_out = estimate.held_out if estimate else None
    labels = examples.labels[examples.labelled]
    content["results"] = classes.class_results(fitted.saved.classes, labels, held_out, unlabelled)
    if not (estimate and held_out):
        return content
    compared = comparisons.compare(fitted.assessed, held_out, progress)
    thresholds = confidence.thresholds(held_out, unlabelled)
    return content | {
        "error": held_out.mistakes,
        "weak_class": classes.weak_class(content["results"], held_out.mistakes.rate),
        "plain": errors.against_plain_models(estimate),
        "confusion": held_out.confusion,
        "cells": classes.confusion_cells(held_out.confusion),
        "compared": compared,
        "labels_only": errors.against_labels_only(compared),
        "curve": errors.against_fewer_labels(compared),
        "thresholds": thresholds,
        "threshold": confidence.worth_using(thresholds),
        "threshold_chart": confidence.threshold_chart(thresholds),
        "suspects": suspect_labels(held_out, _SUSPECTS),
    }


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": _percent,
        "at": "{:.1f}%".format,
        "cut": lambda text, most: text if len(text) <= most else f"{text[: most - 1]}…",
    }
    environment.globals |= {
        "version": __version__,
        "least_to_score": assessment.LEAST_TO_SCORE,
        "budget_minutes": comparisons.BUDGET_SECONDS // 60,
        "most_columns": reliance.MOST_COLUMNS,
        "sure": code_map.SURE,
        "name_letters": code_map.NAME_LETTERS,
    }
    return environment


def _percent(share: float, digits: int = 0) -> str:
    """A share that is nearly 0 or 1 is never rounded to look like none or all."""
    least = 10.0 ** -(digits + 2)
    if 0 < share < least / 2:
        return f"<{least:.{digits}%}"
    if 1 - least / 2 <= share < 1:
        return f">{1 - least:.{digits}%}"
    return f"{share:.{digits}%}"
