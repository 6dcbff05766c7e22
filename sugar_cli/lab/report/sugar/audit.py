"""The audit: what each part of SUGAR contributes, as paired differences between arms."""

from dataclasses import dataclass, replace
from statistics import fmean

from sugar_cli.lab.report.declared import declared_differences
from sugar_cli.lab.report.paper import TITLES
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.results.trials import TrialRow, Value, show
from sugar_cli.lab.report.tables import (
    INTERVAL_NOTE,
    ResultTable,
    TableEntry,
    TableSet,
    cell_fields,
    difference_entry,
    difference_notes,
    error_entry,
    estimate_fields,
    lost_notes,
)
from sugar_cli.lab.report.verdicts import (
    MARGIN,
    Comparison,
    Finding,
    Verdict,
    compare,
    each_lower,
    effect,
    is_judged,
)
from sugar_cli.lab.store.declaration import TableDeclaration

FULL, TRUE_SWEEP, SHUFFLED_SWEEP = "full", "epsilon-true", "epsilon-shuffled"
SQUARED, SQUARED_SHUFFLED = "squared-loss", "squared-loss-shuffled"
BRIDGE_SHIFT = "metric_layer1_bridge_shift"
_METRICS = ("metric_layer1_hashing_before", "metric_layer1_hashing_after", BRIDGE_SHIFT)
_ARMS = {
    FULL: "the paper's SUGAR",
    "no-bridge": "ε is 0",
    "shuffled-labels": "labels are shuffled in pre-training only",
    "no-l1": "λ is 0",
    "alpha-only": "ε and λ are 0",
    "tuned-ae": "a plain autoencoder, tuned with as many candidates",
    SQUARED: "SUGAR with Algorithm 1's squared error and a linear decoder, tuned separately",
    SQUARED_SHUFFLED: "the same, with labels shuffled in pre-training",
}
_METRICS_NOTE = (
    "Hashing is the objective that the auxiliary network raises (Eq. 8), before and after the "
    "first layer's pre-training. Bridge shift is how far the bridge moved the weights W, "
    "divided by the size of their whole change."
)
_READING_NOTE = (
    f"'The same, within {MARGIN}' means that the interval includes zero and lies within "
    f"±{MARGIN} points. 'Slightly' means that it lies within them and excludes zero. There is no "
    "correction for multiple tests."
)


@dataclass(frozen=True)
class Arm:
    """`comparison` is the error of its ablation's first arm minus this arm's."""

    name: str
    cell: ResultCell
    comparison: Comparison | None


@dataclass(frozen=True)
class Ablation:
    """Arms that share a data set and its labels. The first is the model that the others change."""

    dataset: str
    title: str
    arms: list[Arm]


@dataclass(frozen=True)
class SweepPoint:
    """`comparison` is the error with true labels minus that with shuffled ones."""

    scale: str
    epsilon: float
    true: ResultCell
    shuffled: ResultCell
    comparison: Comparison

    @property
    def dataset(self) -> str:
        return (self.true.rows or self.shuffled.rows)[0].dataset


def _arm_rows(run: Run) -> list[TrialRow]:
    return [row for row in run.trials if row.variant not in (TRUE_SWEEP, SHUFFLED_SWEEP)]


def ablations(run: Run) -> list[Ablation]:
    rows = _arm_rows(run)
    tasks = dict.fromkeys((row.dataset, row.labels) for row in rows)
    found = []
    for task in sorted(tasks, key=lambda task: (task[0], task[1] or 0)):
        own = [row for row in rows if (row.dataset, row.labels) == task]
        found.append(_ablation(run, [row for row in own if row.variant != SQUARED_SHUFFLED], FULL))
        if any(row.variant == SQUARED_SHUFFLED for row in own):
            squared = [row for row in own if row.variant in (SQUARED, SQUARED_SHUFFLED)]
            found.append(_ablation(run, squared, SQUARED))
    return found


def _ablation(run: Run, rows: list[TrialRow], reference: str) -> Ablation:
    found = {row.variant or row.method for row in rows}
    names = [name for name in _ARMS if name in found] + sorted(found - _ARMS.keys())
    cells = {
        name: ResultCell([r for r in rows if (r.variant or r.method) == name]) for name in names
    }
    base = cells.pop(reference, ResultCell([]))
    arms = [Arm(reference, base, None)] + [
        Arm(name, cell, compare(run, f"{reference} minus {name}", [(base, cell)]))
        for name, cell in cells.items()
    ]
    first = (base.rows or rows or run.trials)[0]
    model = TITLES.get(first.method, first.method)
    loss = " with squared error" if reference == SQUARED else ""
    labels = f", {first.labels:,} labels" if first.labels else ""
    return Ablation(
        first.dataset, f"{model}{loss} on {run.with_origin(first.dataset)}{labels}", arms
    )


def epsilon_sweep(run: Run) -> list[SweepPoint]:
    places = {
        (show(row.get("hashing_scale")), epsilon)
        for row in run.trials
        if row.variant in (TRUE_SWEEP, SHUFFLED_SWEEP)
        and isinstance(epsilon := row.get("epsilon"), float)
    }
    points = []
    for scale, epsilon in sorted(places):
        true, shuffled = (
            run.cell(variant=variant, hashing_scale=scale or None, epsilon=epsilon)
            for variant in (TRUE_SWEEP, SHUFFLED_SWEEP)
        )
        comparison = compare(run, "true minus shuffled", [(true, shuffled)])
        points.append(SweepPoint(scale, epsilon, true, shuffled, comparison))
    return points


def arm_is_worse(dataset: str, name: str, run: Run) -> Finding:
    """Whether the arm `name` has a higher error than the model that it changes."""
    pairs = [
        (ablation.arms[0].cell, arm.cell)
        for ablation in ablations(run)
        for arm in ablation.arms[1:]
        if (ablation.dataset, arm.name) == (dataset, name)
    ]
    if not pairs:
        return Finding(Verdict.NONE, [f"The arm {name} has not been run on {dataset}."])
    model = "SUGAR with squared error" if name == SQUARED_SHUFFLED else "SUGAR"
    comparison = compare(run, f"{model} minus the arm {name}", pairs)
    finding = each_lower(comparison)
    if not comparison.change:
        return finding
    full, other = (fmean(cell.error for cell in side) for side in zip(*pairs, strict=True))
    return finding.adding(f"Their test errors are {full:.2f}% and {other:.2f}%.")


def audit_tables(run: Run) -> TableSet:
    found, points = ablations(run), epsilon_sweep(run)
    tables = [_ablation_table(run, ablation) for ablation in found]
    records = [
        _record(run, arm.cell, arm.comparison)
        for each in found
        for arm in each.arms
        if arm.comparison or arm.name == FULL  # or squared-loss would have two rows
    ]
    if points:
        tables.append(_sweep_table(run, points))
    for point in points:
        records += [_record(run, point.true, None), _record(run, point.shuffled, point.comparison)]
    return TableSet(tables, list(filter(None, records)))


def audit_differences(run: Run, added: str) -> TableSet:
    """The sweep of ε is left out, since it would put each arm in a row of its own."""
    return declared_differences(replace(run, trials=_arm_rows(run)), added, TableDeclaration())


def _ablation_table(run: Run, ablation: Ablation) -> ResultTable:
    arms = ablation.arms
    rows = [
        [
            TableEntry(arm.name),
            error_entry(arm.cell),
            *_change_entries(run, ablation.dataset, arm.comparison),
            *_metric_entries(arm.cell),
        ]
        for arm in arms
    ]
    first = arms[0].name.capitalize()
    header = ["Arm", "Test error (%)", f"{first} minus arm", f"{first} is"]
    header += ["Hashing", "Bridge shift"]
    meanings = "; ".join(f"{arm.name} ({_ARMS[arm.name]})" for arm in arms if arm.name in _ARMS)
    notes = _notes(run, [arm.cell for arm in arms], [a.comparison for a in arms if a.comparison])
    return ResultTable(
        run.titled(f"Audit: {ablation.title}"), header, rows, [*notes, f"Arms: {meanings}."]
    )


def _sweep_table(run: Run, points: list[SweepPoint]) -> ResultTable:
    rows = [
        [
            TableEntry(point.scale),
            TableEntry(show(point.epsilon)),
            error_entry(point.true),
            error_entry(point.shuffled),
            *_change_entries(run, point.dataset, point.comparison),
            *_metric_entries(point.true),
        ]
        for point in points
    ]
    header = ["Scale", "ε", "True labels", "Shuffled", "True minus shuffled", "True is"]
    cells = [cell for point in points for cell in (point.true, point.shuffled)]
    notes = _notes(run, cells, [point.comparison for point in points])
    notes.append(
        "Scale says whether the hashing term is scaled as in Algorithm 1 or as in Eq. 6. The last "
        "two columns are for true labels."
    )
    title = run.titled("Audit: test error (%) as the bridge grows stronger")
    return ResultTable(title, [*header, "Hashing", "Bridge shift"], rows, notes, stubs=2)


def _notes(run: Run, cells: list[ResultCell], comparisons: list[Comparison]) -> list[str]:
    paired = difference_notes(comparison.change for comparison in comparisons)
    return [
        run.describe(cells),
        " ".join([INTERVAL_NOTE, *paired]),
        *([_READING_NOTE] if run.profile == "paper" else []),
        _METRICS_NOTE,
        *lost_notes(cells),
    ]


def _reading(run: Run, dataset: str, comparison: Comparison) -> str:
    return effect(comparison) if is_judged(run, dataset) else "not judged"


def _change_entries(run: Run, dataset: str, comparison: Comparison | None) -> list[TableEntry]:
    if not comparison or not comparison.change:
        return [TableEntry("no pair" if comparison else ""), TableEntry("")]
    return [difference_entry(comparison.change), TableEntry(_reading(run, dataset, comparison))]


def _metric_entries(cell: ResultCell) -> list[TableEntry]:
    before, after, shift = map(cell.mean, _METRICS)
    hashing = "" if before is None or after is None else f"{before:z.2f} to {after:z.2f}"
    return [TableEntry(hashing), TableEntry("" if shift is None else f"{shift:.2g}")]


def _record(run: Run, cell: ResultCell, comparison: Comparison | None) -> dict[str, Value]:
    """The difference is that of the tables: full, or true labels, minus this row."""
    if not cell.rows:
        return {}
    first, change = cell.rows[0], comparison.change if comparison else None
    place = ("dataset", "method", "variant", "labels", "hashing_scale", "epsilon")
    return (
        {column: (cell.trials or cell.rows)[0].get(column) for column in place}
        | cell_fields(run, first.dataset, cell)
        | {"comparison": comparison.label if comparison else None}
        | estimate_fields("difference", change)
        | {"paired_seeds": change.seeds if change else 0}
        | {"reading": _reading(run, first.dataset, comparison) if comparison and change else None}
        | {metric: cell.mean(metric) for metric in _METRICS}
    )
