"""Reading the files of the benchmark `texts`, which are as published, each in its own format."""

import hashlib
import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.data.texts import TextEntry

LABEL = "label"
_csv = partial(pd.read_csv, dtype=str, encoding_errors="replace")


def read_texts(entry: TextEntry, path: Path) -> pd.DataFrame:
    """The set's columns, and its classes in words as `LABEL`. No text comes twice.

    The rows are in the order of their texts' hashes, so the first few are a fixed random sample.
    """
    try:
        frame = _READERS[entry.name](path).dropna(subset=LABEL).fillna("")
    except (ValueError, LookupError) as error:
        raise SugarError(f"{path} is not {entry.name} as published: {error}") from error
    frame[LABEL] = [entry.class_names.get(name, name.replace("_", " ")) for name in frame[LABEL]]
    texts = frame.filter(["title", "text"]).agg(" ".join, axis=1).str.strip()
    frame.index = pd.Index([hashlib.sha256(text.encode()).hexdigest() for text in texts])
    return frame[~frame.index.duplicated()].sort_index().reset_index(drop=True)


def _columns(path: Path, **names: str) -> pd.DataFrame:
    frame = _csv(path)
    return pd.DataFrame({ours: frame[theirs] for ours, theirs in names.items()})


def _lines(path: Path, pattern: str, encoding: str = "utf-8-sig") -> pd.DataFrame:
    found = re.finditer(f"^{pattern}$", path.read_text(encoding), re.MULTILINE)
    return pd.DataFrame([line.groupdict() for line in found], columns=["text", LABEL])


def _ag_news(path: Path) -> pd.DataFrame:
    frame = _csv(path, header=None)
    texts = (frame[1] + " " + frame[2]).str.replace("\\", " ")  # a backslash is a line break
    return pd.DataFrame({"text": texts, LABEL: frame[0]})


def _clothing(path: Path) -> pd.DataFrame:
    """Without the rating, which gives the class away."""
    return _columns(
        path,
        title="Title",
        text="ReviewText",
        age="Age",
        helpful_votes="PositiveFeedbackCount",
        division="DivisionName",
        department="DepartmentName",
        garment="ClassName",
        label="Recommended IND",
    )


def _requirements(path: Path) -> pd.DataFrame:
    r"""An ARFF file, in which \92 stands for that byte of Windows-1252."""
    frame = _lines(path, r"\d+,'(?P<text>.*)',(?P<label>[A-Z]+)\s*?", "latin-1")
    frame["text"] = frame["text"].str.replace(
        r"\\(9[1-6])", lambda byte: bytes.fromhex(byte[1]).decode("cp1252"), regex=True
    )
    return frame


def _screening(path: Path) -> pd.DataFrame:
    frame = _csv(path)
    frame = frame[frame.filter(["duplicate_record_id"]).isna().all(axis=1)]
    return frame[["title", "abstract", "label_included"]].set_axis(["title", "text", LABEL], axis=1)


def _clinc(path: Path) -> pd.DataFrame:
    parts = json.loads(path.read_bytes())
    return pd.DataFrame(parts["train"] + parts["val"] + parts["test"], columns=["text", LABEL])


def _abstracts(path: Path) -> pd.DataFrame:
    frame = pd.read_json(path, lines=True)[["sentences", "labels"]]
    return frame.explode(["sentences", "labels"]).set_axis(["text", LABEL], axis=1)


_READERS: dict[str, Callable[[Path], pd.DataFrame]] = {
    "banking77": partial(_columns, text="text", label="category"),
    "banking77-test": partial(_columns, text="text", label="category"),
    "trec": partial(_lines, pattern=r"(?P<label>\w+):\w+ (?P<text>.+)", encoding="latin-1"),
    "sst5": partial(_lines, pattern=r"(?P<label>\d) (?P<text>.+)"),
    "ag-news": _ag_news,
    "gnad": partial(_csv, sep=";", quotechar="'", names=[LABEL, "text"]),
    "clothing": _clothing,
    "requirements": _requirements,
    "nudging": _screening,
    "clinc150": _clinc,
    "csabstruct": _abstracts,
    "phrasebank": partial(_lines, pattern=r"(?P<text>.+)@(?P<label>\w+)"),
    "waimai": partial(_columns, text="review", label="label"),
    "search-snippets": partial(_lines, pattern=r"(?P<label>\d)\t(?P<text>.+)"),
    "pubmed-causal": partial(_columns, text="sentence", label="label"),
    "depression": _screening,
}
