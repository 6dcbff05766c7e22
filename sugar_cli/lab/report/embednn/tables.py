"""The slides' three tables, ours beside the published values."""

from collections.abc import Sequence
from functools import partial

from sugar_cli.lab.report.embednn.slides import DEEP, MNIST, PICTURE, SMALL, Place, Slide
from sugar_cli.lab.report.extension import difference_table
from sugar_cli.lab.report.paper import TITLES
from sugar_cli.lab.report.results.runs import NOT_RUN, ResultCell, Run, repeat_name
from sugar_cli.lab.report.results.trials import Value
from sugar_cli.lab.report.tables import (
    LOST_MARK,
    ResultTable,
    TableEntry,
    TableSet,
    cell_fields,
    lost_notes,
    method_title,
    percent,
    untuned_mark,
)

_SLIP, _TUNED, _NO_ROW = "ᵃᵇᶜ"
_TUNED_ON_TEST = {(SMALL, "svm"), (SMALL, "tsvm")}
_TITLES = {
    SMALL: "Test error (%) on the small sets",
    MNIST: "Test error (%) on MNIST, by the number of labels",
    DEEP: "Test error (%) on MNIST, by depth",
}
_AXIS_TITLES = {"dataset": "Data set", "labels": "Training labels", "layers": "Depth"}
_REMARKS = {
    SMALL: "The test rows are a split's unlabelled rows. Each split selects its own settings, by "
    "five-fold cross-validation on its training labels.",
    MNIST: "Validation labels come on top of the training labels. The slides do not state theirs.",
    DEEP: "Validation labels come on top of the training labels. The slides' layers have 50 units, "
    "and they state no number of labels.",
}
_READING_NOTE = (
    "Each cell has our error, then in parentheses the one in the slides on Weston, Ratle and "
    "Collobert (ICML 2008), or a dash where they have none. Our lowest error in a complete column "
    "is bold."
)


def slide_tables(slide: Slide, run: Run) -> TableSet:
    """A method that a spec adds gets a row. The spec's other variants get a table of their own."""
    placed = [trial for trial in run.trials if slide.place(trial) and trial.label not in run.added]
    others = [trial.method for trial in placed if not trial.variant]
    methods = dict.fromkeys([*slide.methods, *others, *run.added])
    plain = [(method, "") for method in methods]
    variants = list(
        dict.fromkeys((t.method, t.variant) for t in placed if t.variant not in ("", PICTURE))
    )
    places = slide.places_in(run)
    records = [
        _record(slide, run, method, variant, place)
        for method, variant in plain + variants
        for place in places
        if not variant or slide.cell(run, method, place, variant).rows
    ]
    tables = [_main_table(slide, run, list(methods), places)]
    if variants:
        tables.append(_variant_table(slide, run, variants, places))
    return TableSet(tables, records)


def slide_differences(slide: Slide, run: Run, added: str) -> TableSet:
    def cells_at(place: Place, method: str) -> list[ResultCell]:
        return [slide.cell(run, method, place)]

    places = {slide.name(place): partial(cells_at, place) for place in slide.places_in(run)}
    return difference_table(run, added, slide.methods, places, _AXIS_TITLES[slide.axis])


def _main_table(slide: Slide, run: Run, methods: list[str], places: list[Place]) -> ResultTable:
    grid = [[slide.cell(run, method, place) for place in places] for method in methods]
    lowest = [_lowest(column) for column in zip(*grid, strict=True)]
    rows = [
        [
            TableEntry(method_title(run, method)),
            *(
                TableEntry(_ours(cell), _theirs(slide, method, x), bold=_ours(cell) == best)
                for x, cell, best in zip(places, cells, lowest, strict=True)
            ),
            TableEntry(_counts(cells, "valid_labels")),
        ]
        for method, cells in zip(methods, grid, strict=True)
    ]
    every = [cell for cells in grid for cell in cells]
    notes = [_describe(slide, run, every), _READING_NOTE, _REMARKS[slide]]
    counts = {
        method_title(run, method): {len(cell.trials) for cell in cells}
        for method, cells in zip(methods, grid, strict=True)
    }
    single = [name for name, found in counts.items() if 1 in found]
    if single and any(max(found) > 1 for found in counts.values()):
        notes.append(f"These have only one {repeat_name(every)}: {', '.join(single)}.")
    notes += _footnotes(slide) + lost_notes(every)
    return ResultTable(run.titled(_TITLES[slide]), _header(slide, places), rows, notes)


def _variant_table(
    slide: Slide, run: Run, variants: list[tuple[str, str]], places: list[Place]
) -> ResultTable:
    grid = [[slide.cell(run, method, x, variant) for x in places] for method, variant in variants]
    rows = [
        [
            TableEntry(
                TITLES.get(method, method),
                f"({variant})" + untuned_mark(run, f"{method}/{variant}"),
            ),
            *(TableEntry("" if cell.status == NOT_RUN else _ours(cell)) for cell in cells),
            TableEntry(_counts(cells, "valid_labels")),
        ]
        for (method, variant), cells in zip(variants, grid, strict=True)
    ]
    every = [cell for cells in grid for cell in cells]
    notes = [_describe(slide, run, every), "These variants are not in the slides."]
    title = run.titled(f"{_TITLES[slide]}: variants")
    return ResultTable(title, _header(slide, places), rows, notes + lost_notes(every))


def _header(slide: Slide, places: Sequence[Place]) -> list[str]:
    return ["Method", *map(slide.name, places), "Validation labels"]


def _describe(slide: Slide, run: Run, cells: list[ResultCell]) -> str:
    labels = _counts(cells, "labels") if slide.axis != "labels" else ""
    return run.describe(cells) + (f" Training labels: {labels}." if labels else "")


def _ours(cell: ResultCell) -> str:
    return percent(cell.error) + (LOST_MARK if cell.lost else "") if cell.trials else cell.status


def _lowest(column: Sequence[ResultCell]) -> str | None:
    complete = all(cell.trials for cell in column)
    return _ours(min(column, key=lambda cell: cell.error)) if complete else None


def _theirs(slide: Slide, method: str, place: Place) -> str:
    error = slide.errors(method).get(place)
    if error is None:
        return "(–)" + (_NO_ROW if slide.elsewhere(method, place) else "")
    slip = _SLIP if slide.elsewhere(method, place) else ""
    return f"({percent(error)}){slip}{_TUNED if (slide, method) in _TUNED_ON_TEST else ''}"


def _counts(cells: Sequence[ResultCell], column: str) -> str:
    """One number if the cells agree, and else each cell's in turn."""
    means = [mean for cell in cells if (mean := cell.mean(column)) is not None]
    return " / ".join(f"{mean:,.0f}" for mean in (means if len(set(means)) > 1 else means[:1]))


def _footnotes(slide: Slide) -> list[str]:
    slips, absent = [], []
    for method in slide.methods:
        for place in slide.places:
            if other := slide.elsewhere(method, place):
                error, source = percent(other[0]), other[1]
                if place in slide.errors(method):
                    slips.append(f"{TITLES[method]}, {slide.name(place)}, is {error} in {source}")
                else:
                    absent.append(f"{error} on {slide.name(place)}")
    notes = [f"{_SLIP} Probably a slip in the slides: {'; '.join(slips)}."] if slips else []
    if slide is SMALL:
        notes += [
            f"{_TUNED} The published error was tuned on test rows. Ours was not, "
            "so it can be expected to be higher.",
            f"{_NO_ROW} Not in the slides. The graph method of Chapelle and Zien (2005) has "
            f"{', '.join(absent)}.",
        ]
    return notes


def _record(slide: Slide, run: Run, method: str, variant: str, place: Place) -> dict[str, Value]:
    cell = slide.cell(run, method, place, variant)
    dataset = place if isinstance(place, str) else "mnist"
    other, source = (None if variant else slide.elsewhere(method, place)) or (None, None)
    return (
        {"dataset": dataset, "method": method, "variant": variant}
        | {column: cell.mean(column) for column in ("labels", "valid_labels")}
        | {slide.axis: place}
        | cell_fields(run, dataset, cell)
        | {"published_error": None if variant else slide.errors(method).get(place)}
        | {"other_error": other, "other_source": source}
    )
