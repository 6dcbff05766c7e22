"""The three tables of the slides on Weston, Ratle and Collobert (2008), and our cell for each."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from sugar_cli.lab.report.paper import published, published_rows
from sugar_cli.lab.report.results.runs import ResultCell, Run
from sugar_cli.lab.report.results.trials import TrialRow, show

# A table's column: a data set, a number of labels or a number of layers.
Place: TypeAlias = str | int
SMALL_SETS = ("g50c", "text", "uspst")
FRESH_SEEDS = "fresh-seeds"  # the variant that repeats EmbedNN-O's depths on new seeds
PICTURE = "picture"  # the variant whose records hold a two-dimensional embedding


@dataclass(frozen=True)
class Slide:
    """One table, with a row a method. `methods` includes those that only we run."""

    experiment: str
    axis: Literal["dataset", "labels", "layers"]
    places: tuple[Place, ...]
    methods: tuple[str, ...]

    def place(self, trial: TrialRow) -> Place | None:
        """None for a trial that belongs in no column."""
        if self.axis == "dataset":
            return trial.dataset
        if trial.dataset != "mnist":
            return None
        if self.axis == "labels":
            return trial.labels
        widths = show(trial.get("widths"))
        return len(widths.split("-")) if widths else None

    def places_in(self, run: Run) -> list[Place]:
        """The slide's columns, and any others that the run has.

        A spec that extends the experiment may ask for fewer data sets, and gets only those.
        """
        ours = [self.place(trial) for trial in run.trials if not trial.variant]
        places = list(dict.fromkeys([*self.places, *filter(None, ours)]))
        if self.axis != "dataset":
            return sorted(places)
        return [place for place in places if not run.added or run.cell(dataset=place).rows]

    def name(self, place: Place) -> str:
        return place if isinstance(place, str) else f"{place:,} {self.axis}"

    def cell(self, run: Run, method: str, place: Place, variant: str = "") -> ResultCell:
        rows = run.entry(f"{method}/{variant}" if variant else method).rows
        # A method that has no layers stands at every depth.
        places = (place, None) if self.axis == "layers" and method in run.added else (place,)
        return ResultCell([row for row in rows if self.place(row) in places])

    def errors(self, method: str) -> dict[Place, float]:
        """The method's row as the slide prints it, slips included."""
        return {
            place: error
            for place in self.places
            for error in published(self.experiment, method=method, **{self.axis: str(place)})
        }

    def elsewhere(self, method: str, place: Place) -> tuple[float, str] | None:
        """Another source's figure for a cell, and that source."""
        where = {"experiment": self.experiment, "method": method, "place": str(place)}
        found = published_rows("embed-elsewhere", **where)
        return (float(found[0]["test_error"]), found[0]["source"]) if found else None


SMALL = Slide(
    "embed-small",
    "dataset",
    SMALL_SETS,
    ("svm", "tsvm", "lapsvm", "label-propagation", "nn", "embednn-o"),
)
MNIST = Slide(
    "embed-mnist",
    "labels",
    (100, 600, 1000, 3000),
    (
        *("svm", "tsvm", "rbm-linear", "sesm", "dbn-nca", "dbn-rnca"),
        *("nn", "embednn-o", "embednn-i", "embednn-a", "sugar"),
    ),
)
DEEP = Slide("embed-deep", "layers", (2, 4, 6, 8, 10, 15), ("nn", "embednn-o", "embednn-all"))
