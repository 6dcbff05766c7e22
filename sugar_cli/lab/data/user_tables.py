"""A user's table as the data set of an experiment: its entry in a spec, and reading it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sugar_cli.core.arrays import Integers
from sugar_cli.core.dataset import Origin
from sugar_cli.core.errors import DataMissingError, SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.features import encoding
from sugar_cli.features.pretrained.choosing import with_encoders
from sugar_cli.features.pretrained.vectors import key_of_contents
from sugar_cli.features.registry import has_own_reader
from sugar_cli.features.scaling import ScalingName
from sugar_cli.lab.data.table import LabelledTable, bytes_to_hash
from sugar_cli.tables.labels import UNLABELLED, doubts_about, number_classes, without_marks
from sugar_cli.tables.values import Values

if TYPE_CHECKING:
    from sugar_cli.tables.reader import Table

# Raise it with any change to the rows or values that a seed gets: stored trials are then rerun.
REVISION = 1
TRAIN, VALID, TEST = range(3)
_PARTS = {"train": TRAIN, "training": TRAIN, "valid": VALID, "validation": VALID, "test": TEST}
_USUAL_FRACTION = 0.2
_USUAL_SCALING: ScalingName = "range"  # the one that every built-in method can take
_ADVICE = "To read such a column as categories, or to leave it out, use `categorical` or `drop`."


def _as_names(given: object) -> object:
    """One name will do for a list, and YAML reads -1 or 3 as a number."""
    items = given if isinstance(given, list | tuple) else [given]
    return tuple(str(item) if type(item) in (int, float) else item for item in items)


Names: TypeAlias = Annotated[tuple[str, ...], BeforeValidator(_as_names)]


class DataEntry(BaseModel):
    """One entry under a spec's `data`."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    file: str | None = None
    scikit_learn: Literal["digits", "wine", "breast_cancer", "iris"] | None = None
    label: str | int | None = None
    id: str | int | None = None
    unlabelled: Names = ()
    many_classes: bool | None = None
    drop: Names = ()
    categorical: Names = ()
    sheet: str | int | None = None
    encoding: str | None = None
    encoder: str | None = None
    valid_file: str | None = None
    test_file: str | None = None
    split_column: str | int | None = None
    valid_fraction: float | None = Field(None, ge=0, lt=1)
    test_fraction: float | None = Field(None, gt=0, lt=1)
    scaling: ScalingName | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        given = {name for name, value in self if value not in (None, ())}
        if len(given & {"file", "scikit_learn"}) != 1:
            raise ValueError("give either `file` or `scikit_learn`")
        if self.file is not None and self.label is None:
            raise ValueError("give `label`, the column of classes")
        for name, others in {
            "scikit_learn": {"label", "id", "valid_file", "test_file", "split_column"}
            | {"unlabelled", "many_classes", "drop", "categorical", "sheet", "encoding", "encoder"},
            "split_column": {"valid_file", "test_file", "test_fraction"},
            "valid_file": {"valid_fraction"},
            "test_file": {"test_fraction"},
        }.items():
            if name in given and given & others:
                raise ValueError(f"`{name}` does not go with `{min(given & others)}`. Keep one")
        return self

    @property
    def files(self) -> dict[int, Path]:
        names = {TRAIN: self.file, VALID: self.valid_file, TEST: self.test_file}
        return {part: Path(name) for part, name in names.items() if name is not None}

    def within(self, folder: Path) -> Self:
        """With paths that start from `folder`, where the spec is."""
        names = {key: getattr(self, key) for key in ("file", "valid_file", "test_file")}
        if self.encoder and (folder / self.encoder).is_dir():
            names["encoder"] = self.encoder
        return self.model_copy(update={k: str(folder / n) for k, n in names.items() if n})


@dataclass(frozen=True)
class UserDataset(LabelledTable):
    """Of the rows in the part TRAIN, a seed moves `drawn[VALID]` and `drawn[TEST]` to those."""

    parts: Integers
    drawn: dict[int, int]
    scaling: ScalingName
    remarks: tuple[str, ...]

    @property
    def features(self) -> int:
        """About as many as a trial gets, which learns its own encoding from its training rows."""
        if self.x.is_plain():
            return len(self.x.columns)
        return encoding.Encoding.learn(self.x, "none").width

    @property
    def sizes(self) -> list[int]:
        """The labelled rows of each part."""
        train, valid, test = np.bincount(self.parts[self.y != UNLABELLED], minlength=3).tolist()
        return [
            train - sum(self.drawn.values()),
            valid + self.drawn[VALID],
            test + self.drawn[TEST],
        ]


def load_user_dataset(name: str, entry: DataEntry) -> UserDataset:
    remarks: tuple[str, ...] = ()
    if entry.scikit_learn:
        from sklearn import datasets

        numbers, y = getattr(datasets, f"load_{entry.scikit_learn}")(return_X_y=True)
        x, parts = Values.of(numbers), np.full(len(y), TRAIN)
    else:
        x, y, parts, remarks = _read(entry)
    drawn, scaling = _drawn(entry, parts[y != UNLABELLED]), entry.scaling or _USUAL_SCALING
    content = hashlib.sha256(repr([REVISION, x.shape, drawn, scaling]).encode())
    content.update(bytes_to_hash(x, y, parts))
    # Numbers alone, under the other scalings, get the features that the first release gave them.
    if scaling == "auto" or not x.is_plain():
        kinds = [column.kind for column in x.columns]
        content.update(json.dumps([encoding.revision(x), kinds, x.words.tolist()]).encode())
    if revisions := [column.encoder.revision for column in x.columns if column.encoder]:
        content.update(json.dumps([revisions, x.raw.tolist()]).encode())
    paths = x.raw[:, [column.kind == "picture" for column in x.word_columns]]
    content.update(b"".join(map(key_of_contents, filter(None, paths.ravel().tolist()))))
    origin: Origin = "original" if entry.scikit_learn else "user"
    classes = int(y.max()) + 1
    dataset = UserDataset(
        name, origin, content.hexdigest(), classes, x, y, parts, drawn, scaling, remarks
    )
    train, valid, test = dataset.sizes
    if train < classes or not test:
        raise SugarError(
            f"The data set {name} would have {max(0, train):,} labelled rows to train on, "
            f"{valid:,} to validate and {test:,} to test. It needs one to test, and one to train "
            f"on for each of its {classes:,} classes."
        )
    return dataset


def _drawn(entry: DataEntry, labelled_parts: Integers) -> dict[int, int]:
    """How many rows to draw for each part. With the user's own split, only those asked for."""
    train, valid, test = np.bincount(labelled_parts, minlength=3).tolist()
    if valid and entry.valid_fraction:
        raise SugarError(f"{entry.file} has validation rows, so leave out `valid_fraction`.")
    valid_fraction, test_fraction = entry.valid_fraction, entry.test_fraction
    own_test = test or entry.split_column is not None
    if valid_fraction is None:
        valid_fraction = 0 if valid or own_test else _USUAL_FRACTION
    if test_fraction is None:
        test_fraction = 0 if own_test else _USUAL_FRACTION
    return {VALID: round(valid_fraction * train), TEST: round(test_fraction * train)}


def _read(entry: DataEntry) -> tuple[Values, Integers, Integers, tuple[str, ...]]:
    from sugar_cli.tables.doubts import doubts_about_rows
    from sugar_cli.tables.reader import Options, read_table  # late, or every worker loads Arrow

    for path in entry.files.values():
        if not path.exists():
            raise DataMissingError(f"{path} does not exist. Paths start from the spec's folder.")
    uses = {"label": entry.label, "id": entry.id, "split column": entry.split_column}
    names = {use: str(name) for use, name in uses.items() if name is not None}
    sheet = None if entry.sheet is None else str(entry.sheet)
    options = Options(
        entry.drop, entry.categorical, sheet, _ADVICE, encoding=entry.encoding, keep=has_own_reader
    )
    first = read_table(entry.files[TRAIN], options, None, **names)
    tables = {TRAIN: first} | {
        part: read_table(
            path, Options(encoding=entry.encoding), first.columns, label=names["label"]
        )
        for part, path in entry.files.items()
        if part != TRAIN
    }
    cells = {part: without_marks(t.texts["label"], entry.unlabelled) for part, t in tables.items()}
    column = f"{entry.file}: the column {first.columns.label!r}"
    labels = [cell for part in cells.values() for cell in part]
    classes, y = number_classes(labels, column, bool(entry.many_classes), "`many_classes: true`")
    x = Values.joined([table.x for table in tables.values()])
    parts = np.concatenate([_parts(table, cells[part], part) for part, table in tables.items()])
    remarks = [remark for table in tables.values() for remark in table.source.remarks]
    remarks += [
        f"The column {left.name!r} of {entry.file} is left out, as {left.reason}."
        for left in first.left_out
        if not left.asked
    ]
    remarks += [*doubts_about_rows(first), *doubts_about(classes, y, "`unlabelled: {}`")]
    x = with_encoders(x, entry.encoder, remarks.append)
    return x, y, parts, tuple(remarks)


def _parts(table: "Table", labels: list[str], whole: int) -> Integers:
    """The part of each row: that of the `whole` file, unless the file has a split column."""
    parts = np.full(len(table.x), whole)
    labelled = np.array(list(map(bool, labels)))
    for row, cell in enumerate(table.texts.get("split column", ())):
        if cell.casefold() in _PARTS:
            parts[row] = _PARTS[cell.casefold()]
        elif cell or labelled[row]:
            raise SugarError(
                f"{table.where(row)}: the split must be train, valid or test, "
                f"not {in_quotes(cell)}."
            )
    if (unscorable := (parts != TRAIN) & ~labelled).any():
        raise SugarError(
            f"{table.where(int(unscorable.argmax()))} has no label, so it cannot be scored. Label "
            "it, or make it a training row."
        )
    return parts
