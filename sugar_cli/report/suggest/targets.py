"""What `sugar suggest` was built to reach on the tables, beside what it reaches."""

from collections.abc import Iterator

from sugar_cli.report.suggest.curves import MORE_RANDOM, RANDOM, SUGGEST, Curves, notes_on
from sugar_cli.report.tables import ResultTable, TableEntry, difference_entry, signed

_BUDGET, _RANDOM_BUDGET = 100, 150
_MOST_LOSS = 3  # points, on any one table
_TARGETS = (
    (f"{_BUDGET} suggested labels against {_RANDOM_BUDGET} random ones", 0),
    ("The mean, at the budget where it gains least", 0),
    (f"The worst table, with {_BUDGET} labels", _MOST_LOSS),
    ("The worst table, at any budget", _MOST_LOSS),
)


def targets_table(found: list[Curves]) -> ResultTable | None:
    """Each part has a column. A reduced or changed run has none, as the targets are not for it."""
    parts = [curves for curves in found if _can_be_judged(curves)]
    if not parts:
        return None
    rows = [[TableEntry(name), TableEntry(f"at most {most}")] for name, most in _TARGETS]
    for curves in parts:
        for row, (_, most), (value, aside) in zip(rows, _TARGETS, _measured(curves), strict=True):
            row.append(_judged(value, aside, most))
    notes = [
        *notes_on(parts),
        f"Each figure is the test error with {SUGGEST} minus that with {RANDOM} labels, in points. "
        "A target is judged by that figure alone. Brackets hold its 95% interval over tables.",
    ]
    header = ["", "Target", *(f"{c.name} ({len(c.groups[0].tables)} tables)" for c in parts)]
    return ResultTable("The targets of suggest", header, rows, notes)


def _can_be_judged(curves: Curves) -> bool:
    own = curves.suggested
    return (
        curves.is_part
        and curves.run.profile == "paper"
        and curves.most_random == _RANDOM_BUDGET
        and own[-1].labels == _BUDGET
        and all(RANDOM in group.trials for group in own)
    )


def _measured(curves: Curves) -> Iterator[tuple[float, str]]:
    """Each target's figure, and what stands beside it."""
    groups = curves.suggested
    saving = curves.gap(groups[-1], MORE_RANDOM)
    assert saving
    yield saving.value, difference_entry(saving).aside if saving.low < saving.high else ""
    yield max(
        (gap.value, f"({group.labels} labels)")
        for group in groups
        if (gap := curves.gap(group, RANDOM))
    )
    yield max(
        (gap, f"({table})") for table, gap in groups[-1].differences(SUGGEST, [RANDOM]).items()
    )
    yield max(
        (gap, f"({table}, {group.labels} labels)")
        for group in groups
        for table, gap in group.differences(SUGGEST, [RANDOM]).items()
    )


def _judged(value: float, aside: str, most: int) -> TableEntry:
    met = round(value, 9) <= most
    return TableEntry(f"{'met' if met else 'missed'}: {signed(value)}", aside, bold=not met)
