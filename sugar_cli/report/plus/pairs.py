"""The pairs benchmark: how well the codes that are learned without labels separate the classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sugar_cli.core.errors import DataMissingError
from sugar_cli.report.paper import TITLES
from sugar_cli.report.plus.labels import PLUS
from sugar_cli.report.results.intervals import Estimate, over_seeds
from sugar_cli.report.results.runs import ResultCell, Run
from sugar_cli.report.results.trials import TrialRow, Value
from sugar_cli.report.tables import ResultTable, TableEntry, TableSet, estimate_fields, lost_notes

MAIN, _TUNING = "pairs-only", "pairs-tuning"
BLIND = "raw", "pca", "ae"  # they use no pairs, so one run serves for any number of pairs
SCORES = {"metric_precision": "Retrieval precision (%)", "metric_auc": "AUC on unseen pairs"}
SCORES_NOTE = (
    "Precision is the share of a test row's nearest test rows (100, in 10,000 digits) that have "
    "its class. AUC is the chance that a similar pair of test rows lies closer than a dissimilar "
    "one. Validation rows choose between the Euclidean and the cosine distance."
)
_DIGITS = {"metric_precision": 2, "metric_auc": 3}
_PERFECT = {"metric_precision": 100, "metric_auc": 1}
_CONTRAST_PAIRS = 1000
_CONTROLS = {
    "pairs-shuffled": "pairs shuffled",
    "pairs-unused": "neighbours only",
    "pairs-no-graph": "no neighbours",
}


@dataclass(frozen=True)
class Result:
    method: str
    variant: str
    pairs: int
    wrong: float  # the share of the pairs that are marked wrongly
    cell: ResultCell

    @property
    def name(self) -> str:
        title = TITLES.get(self.method, self.method)
        control = _CONTROLS.get(self.variant, self.variant)
        return title if self.variant in (MAIN, "") else f"{title}, {control}"

    def score(self, column: str) -> Estimate | None:
        if not (found := over_seeds(list(_by_seed(self.cell, column).values()))):
            return None
        return replace(found, low=max(0, found.low), high=min(_PERFECT[column], found.high))


def without_labels(run: Run) -> Run:
    trials = [row for row in run.trials if row.get("given_pairs") is not None]
    if not trials:
        raise DataMissingError(f"{run.folder} has no trial with given_pairs.")
    return replace(run, trials=trials)


def results(run: Run) -> list[Result]:
    """One result for each method and number of pairs, on the benchmark's only data set."""
    groups: dict[tuple[str, str, int, float], list[TrialRow]] = {}
    for row in run.trials:
        if row.variant != _TUNING and row.dataset == run.trials[0].dataset:
            pairs, wrong = (float(row.get(n) or 0) for n in ("given_pairs", "wrong_pair_fraction"))
            groups.setdefault((row.method, row.variant, int(pairs), wrong), []).append(row)
    return [Result(*place, ResultCell(rows)) for place, rows in groups.items()]


def pairs_tables(run: Run) -> TableSet:
    found = results(run)
    tables = [_contrast(run, found), *(_sweep(run, found, column) for column in SCORES)]
    return TableSet(tables, [_record(run, result) for result in found])


def _contrast(run: Run, found: list[Result]) -> ResultTable:
    shown = [each for each in found if each.pairs in (0, _CONTRAST_PAIRS) and not each.wrong]
    plus = next((e.cell for e in shown if (e.method, e.variant) == (PLUS, MAIN)), ResultCell([]))
    rows = []
    for each in shown:
        rows.append([TableEntry(each.name)])
        for column in SCORES:
            own, best = _by_seed(each.cell, column), _by_seed(plus, column)
            lead = over_seeds([best[seed] - own[seed] for seed in own if seed in best])
            rows[-1].append(_entry(each.score(column), column) or TableEntry(each.cell.status))
            rows[-1].append((each.cell is not plus and _entry(lead, column, "+")) or TableEntry(""))
    header = ["Codes", "Precision (%)", "sugar-plus leads by", "AUC", "sugar-plus leads by"]
    title = run.titled(f"Pairs alone: {_CONTRAST_PAIRS:,} correct pairs of unlabelled rows")
    return ResultTable(title, header, rows, [*_notes(run, shown), SCORES_NOTE])


def _sweep(run: Run, found: list[Result], column: str) -> ResultTable:
    shown = [each for each in found if each.variant == MAIN and each.method not in BLIND]
    counts = sorted({each.pairs for each in shown})
    entries = {
        (each.name, each.wrong, each.pairs): _entry(each.score(column), column)
        or TableEntry(each.cell.status)
        for each in shown
    }
    rows = [
        [TableEntry(name), TableEntry(f"{wrong:.0%}")]
        + [entries.get((name, wrong, count), TableEntry("not run")) for count in counts]
        for name, wrong in dict.fromkeys(place[:2] for place in entries)
    ]
    header = ["Codes", "Wrong", *(f"{count:,} pairs" for count in counts)]
    return ResultTable(
        run.titled(f"Pairs alone: {SCORES[column]}"), header, rows, _notes(run, shown), 2
    )


def _notes(run: Run, shown: Sequence[Result]) -> list[str]:
    cells = [each.cell for each in shown]
    intervals = "Brackets hold 95% intervals over seeds alone. A lead is paired by seed."
    return [f"{run.describe(cells)} {intervals}", *lost_notes(cells)]


def _by_seed(cell: ResultCell, column: str) -> dict[int, float]:
    return {t.seed: value for t in cell.trials if isinstance(value := t.get(column), float)}


def _entry(estimate: Estimate | None, column: str, sign: str = "") -> TableEntry | None:
    if not estimate:
        return None
    value, low, high = (
        f"{number:{sign}z.{_DIGITS[column]}f}".replace("-", "−")
        for number in (estimate.value, estimate.low, estimate.high)
    )
    return TableEntry(value, f"[{low}, {high}]" if estimate.seeds > 1 else "")


def _record(run: Run, result: Result) -> dict[str, Value]:
    dataset = result.cell.rows[0].dataset
    record: dict[str, Value] = {
        "dataset": dataset,
        "data_origin": run.origins.get(dataset),
        "profile": run.profile,
        "method": result.method,
        "variant": result.variant,
        "given_pairs": result.pairs,
        "wrong_pair_fraction": result.wrong,
        "status": result.cell.status,
        "seeds": len(result.cell.trials),
    }
    for column in SCORES:
        record |= estimate_fields(column.removeprefix("metric_"), result.score(column))
    return record
