"""The sets of the benchmark `texts`, which texts.csv lists."""

import csv
from dataclasses import dataclass, field
from importlib.resources import files

from sugar_cli.lab.data.catalogue import BenchmarkEntry, File

ALL_TEXTS = "texts"  # the name by which `sugar fetch-data` takes them all


@dataclass(frozen=True)
class TextEntry(BenchmarkEntry):
    """`class_names` spells out the classes that the file gives as codes."""

    folder = ALL_TEXTS

    language: str
    task: str
    licence: str
    class_names: dict[str, str] = field(hash=False)

    @property
    def credit(self) -> str:
        return f"by {self.creators}; licence: {self.licence}"


def _entry(row: dict[str, str]) -> TextEntry:
    folder, _, name = row["address"].rpartition("/")
    return TextEntry(
        name=row["name"],
        part=row["part"],
        class_count=int(row["classes"]),
        creators=row["creators"],
        file=File(row["file"], f"sha256:{row['sha256']}", (f"{folder}/",), int(row["bytes"]), name),
        language=row["language"],
        task=row["task"],
        licence=row["licence"],
        class_names=dict(pair.split("=") for pair in row["class_names"].split("|") if pair),
    )


_LINES = files("sugar_cli.lab.data").joinpath("texts.csv").read_text("utf-8").splitlines()
TEXTS = {row["name"]: _entry(row) for row in csv.DictReader(_LINES)}
