"""The tables of the benchmark `tables`, from the UCI Machine Learning Repository.

uci.csv lists them. They are kept apart from `CATALOGUE`, whose names are reserved: a spec may
well have a table of its own that is called `car`.
"""

import csv
from dataclasses import dataclass
from importlib.resources import files

from sugar_cli.lab.data.catalogue import BenchmarkEntry, File

ALL_TABLES = "tables"  # the name by which `sugar fetch-data` takes them all
PARTS = "develop", "confirm"


@dataclass(frozen=True)
class TableEntry(BenchmarkEntry):
    """A table whose last column is the class. The columns in `drop` are never features."""

    folder = ALL_TABLES

    rows: int
    columns: int
    drop: tuple[str, ...]
    uci_id: int

    @property
    def credit(self) -> str:
        return f"UCI, by {self.creators}"

    @property
    def page(self) -> str:
        return f"https://archive.ics.uci.edu/dataset/{self.uci_id}"


def _entry(row: dict[str, str]) -> TableEntry:
    folder, _, name = row["address"].rpartition("/")
    return TableEntry(
        name=row["name"],
        part=row["part"],
        rows=int(row["rows"]),
        columns=int(row["columns"]),
        class_count=int(row["classes"]),
        drop=tuple(filter(None, row["drop"].split("|"))),
        creators=row["creators"],
        uci_id=int(row["uci_id"]),
        file=File(name, f"sha256:{row['sha256']}", (f"{folder}/",), int(row["bytes"])),
    )


_LINES = files("sugar_cli.lab.data").joinpath("uci.csv").read_text("utf-8").splitlines()
TABLES = {row["name"]: _entry(row) for row in csv.DictReader(_LINES)}
