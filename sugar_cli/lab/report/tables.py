"""A table of plain text, and how errors and differences are written in one."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from sugar_cli.lab.report.paper import TITLES
from sugar_cli.lab.report.results.intervals import Estimate, mean_error
from sugar_cli.lab.report.results.runs import ResultCell, Run, repeat_name
from sugar_cli.lab.report.results.trials import Value


@dataclass(frozen=True)
class TableEntry:
    """The text of one cell. `aside` follows it in Markdown, and is under it in LaTeX and HTML."""

    text: str
    aside: str = ""
    bold: bool = False


@dataclass(frozen=True)
class ResultTable:
    """A table of text. Its first `stubs` columns name the row; its last `totals` rows average."""

    title: str
    header: list[str]
    rows: list[list[TableEntry]]
    notes: list[str]
    stubs: int = 1
    totals: int = 0


@dataclass(frozen=True)
class TableSet:
    """The tables of one output. `records` has their numbers, one in each row, for the CSV.

    The first `leading` tables are the main ones, which are printed and are never folded away.
    """

    tables: list[ResultTable]
    records: list[dict[str, Value]]
    leading: int = 1

    def __add__(self, other: "TableSet") -> "TableSet":
        return TableSet(self.tables + other.tables, self.records + other.records, self.leading)


INTERVAL_NOTE = (
    "Brackets hold 95% intervals. They cover the test set's size and, given several seeds or "
    "splits, the spread over them."
)
UNPAIRED_NOTE = (
    "Some trials' records are absent, so their test rows could not be paired. Those intervals are "
    "wider than necessary."
)
LOST_MARK = "†"


def method_title(run: Run, label: str) -> str:
    """The heading for an entry, whose label is `name` or `name/variant`."""
    return TITLES.get(label, label) + untuned_mark(run, label)


def untuned_mark(run: Run, label: str) -> str:
    return " (untuned)" if run.is_untuned(label) else ""


def percent(value: float) -> str:
    # The nudge rounds a half upwards, as the paper does with its averages.
    return f"{value + 1e-9:.2f}"


def signed(value: float, digits: int = 2) -> str:
    text = f"{value:+.{digits}f}".replace("-", "−")
    return text if float(text[1:]) else text[1:]


def error_entry(cell: ResultCell) -> TableEntry:
    if not cell.trials:
        return TableEntry(cell.status)
    error = mean_error(cell)
    mark = LOST_MARK if cell.lost else ""
    return TableEntry(percent(error.value) + mark, f"[{percent(error.low)}, {percent(error.high)}]")


def difference_entry(change: Estimate) -> TableEntry:
    return TableEntry(signed(change.value), f"[{signed(change.low)}, {signed(change.high)}]")


def difference_notes(changes: Iterable[Estimate | None]) -> list[str]:
    found = [change for change in changes if change]
    notes = ["Differences are paired, on the seeds that both sides have."]
    if any(change.seeds == 1 for change in found):
        notes.append("A difference on one seed is inconclusive, whatever its interval.")
    if any(change.unpaired for change in found):
        notes.append(UNPAIRED_NOTE)
    return notes


def lost_notes(cells: Collection[ResultCell]) -> list[str]:
    note = f"{LOST_MARK} Some {repeat_name(cells)}s gave no result; this is the mean of the rest."
    return [note] if any(cell.lost for cell in cells) else []


def variants_note(run: Run, meanings: Mapping[str, str]) -> list[str]:
    shown = {trial.variant for trial in run.trials}
    listed = "; ".join(f"{name} ({text})" for name, text in meanings.items() if name in shown)
    return [f"Variants: {listed}."] if listed else []


def in_words(change: Estimate) -> str:
    return f"{signed(change.value)} points [{signed(change.low)}, {signed(change.high)}]"


def estimate_fields(name: str, estimate: Estimate | None) -> dict[str, Value]:
    values = (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)
    return {
        f"{name}{suffix}": None if value is None else round(value, 4)
        for suffix, value in zip(("", "_low", "_high"), values, strict=True)
    }


def _tuning(run: Run, dataset: str, cell: ResultCell) -> str | None:
    labels = {row.label for row in cell.rows}
    for caveat in run.caveats:
        if caveat.method in labels and caveat.dataset == dataset:
            return f"borrowed from {caveat.borrowed_from}" if caveat.borrowed_from else "untuned"
    return None


def cell_fields(run: Run, dataset: str, cell: ResultCell) -> dict[str, Value]:
    """What every CSV says about a number of ours."""
    return {
        "data_origin": run.origins.get(dataset),
        "profile": run.profile,
        "status": cell.status,
        "tuning": _tuning(run, dataset, cell),
        "seeds": len(cell.trials),
        "seeds_lost": len(cell.lost),
        **estimate_fields("test_error", mean_error(cell) if cell.trials else None),
    }
