"""The page: one file with no script and no outside reference, so it opens offline."""

from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sugar_cli import __version__
from sugar_cli.methods.base import Progress, part_of
from sugar_cli.model.cutoffs import cutoff_for
from sugar_cli.study import summary_text
from sugar_cli.study.assess import comparisons, folds, reliance
from sugar_cli.study.assess.telling_words import telling_words
from sugar_cli.study.fitting import Fitted
from sugar_cli.study.labelling.recheck import suspect_labels
from sugar_cli.study.labelling.sheets.contents import Contents
from sugar_cli.study.progress import progress_bar
from sugar_cli.study.web import classes, code_map, errors, pictures
from sugar_cli.study.web.columns import column_readings

_SUSPECTS = 20
_SHOWN_CELLS = 40  # of a doubtful row
_ACCURACIES = 0.8, 0.9, 0.95, 0.99
_TRAINING_SHARE = 0.8  # of the progress bar


def fit_page(fitted: Fitted, title: str, contents: Callable[[], Contents]) -> bytes:
    """`title` names the table, and `contents` reads its cells. Nothing here changes the model."""
    with progress_bar("Report") as progress:
        content = _about_classes(fitted, part_of(progress, 0, _TRAINING_SHARE))
        content |= _about_any_model(fitted, [each.row for each in content["suspects"]])
    content["cells_of"] = lambda row: _cells(contents(), list(content["reliance"] or ()), row)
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
        "words": telling_words(fitted.saved, table.x),
        "map": code_map.code_map(fitted, suspects),
        "pictures": pictures.gallery(fitted, suspects),
        "row_id": lambda row: ids[row] if ids else "",
    }


def _about_classes(fitted: Fitted, progress: Progress) -> dict[str, Any]:
    assessed, summary, estimate = fitted.assessed, fitted.summary, fitted.assessed.estimate
    results = classes.class_results(summary, estimate.errors if estimate else None)
    content: dict[str, Any] = {"estimate": estimate, "suspects": [], "results": results}
    if not (estimate and summary.error):
        return content
    held_out, confusion = estimate.held_out, estimate.errors.confusion
    compared = comparisons.compare(assessed.training, estimate.folds.each, held_out, progress)
    # A class's only label was judged by a model that did not know the class.
    has_company = estimate.evidence.label_counts[held_out.labels] > 1
    return content | {
        "error": summary.error,
        "mistakes": int(held_out.wrong.sum()),
        "weak_class": classes.weak_class(results, summary.error.estimate),
        "plain": errors.against_plain_models(estimate),
        "confusion": confusion,
        "cells": classes.confusion_cells(confusion),
        "compared": compared,
        "labels_only": errors.against_labels_only(estimate, compared),
        "curve": errors.against_fewer_labels(estimate, compared),
        "cutoffs": [cutoff_for(estimate.cutoffs, accuracy) for accuracy in _ACCURACIES],
        "suspects": suspect_labels(held_out.take(has_company), _SUSPECTS),
    }


def _cells(contents: Contents, by_reliance: list[str], row: int) -> list[tuple[str, str]]:
    """A row's cells as its table has them, from the columns that the model relies on most."""
    names = by_reliance or contents.table.columns.feature_names
    shown = [name for name in names if name in contents.columns][:_SHOWN_CELLS]
    return [(name, contents.columns[name].cell(row)) for name in shown]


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
        "least_to_score": folds.LEAST_TO_SCORE,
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
