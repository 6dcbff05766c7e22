"""From a table's values to scaled features, by what its training rows alone say."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, compress

import numpy as np

from sugar_cli.core.arrays import Floats, Integers, Rows
from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables import emphasis
from sugar_cli.tables.date_parts import DatePart, date_features, part_width, varying_parts
from sugar_cli.tables.files.source import listed, quoted
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.scaling import Scaling, ScalingName, sorted_columns
from sugar_cli.tables.values import Values
from sugar_cli.tables.vocabulary import Vocabulary

# Raise it with any change to the features that given values get: stored trials are then rerun.
REVISION = 3
MAX_FEATURE_VALUES = 500_000_000
_BLOCK_CELLS = 1 << 20
_TESTED_VALUES = 10_000_000


@dataclass(frozen=True)
class Encoding:
    """Plain data that turns `Values`, or a matrix of numbers, into float32 features.

    The features come in this order, and all but the first kind lie in [0, 1]:

    1. each column of `Values.numbers`, scaled, with its median in place of a gap;
    2. a flag for each of the columns `with_gaps`, which is 1 at a gap;
    3. the parts of each column of `dates`;
    4. the features of each column of `Values.words`, by its vocabulary;
    5. the opposite of each of the booleans `negated`.

    Last, the features `emphasised` are multiplied by `emphasis_weight`.

    Columns are given by their places in `Values.numbers`. A sparse matrix is only scaled. Models
    of the first release have no `medians`, and so take no gaps.
    """

    scaling: Scaling
    medians: Floats | None = None
    with_gaps: tuple[int, ...] = ()
    dates: dict[int, tuple[DatePart, ...]] = field(default_factory=dict)
    vocabularies: tuple[Vocabulary, ...] = ()
    emphasised: tuple[int, ...] = ()
    emphasis_weight: float = emphasis.WEIGHT
    negated: tuple[int, ...] = ()

    @classmethod
    def learn(
        cls, x: Values | Rows, scaling: ScalingName, labels: Integers | None = None
    ) -> "Encoding":
        """`labels`, which may be `UNLABELLED`, only choose what the scaling `auto` emphasises."""
        if _is_sparse(x):
            return cls(Scaling.learn(x, scaling))
        values = Values.of(x)
        numbers, kinds = values.numbers, [column.kind for column in values.number_columns]
        medians = [np.median(known) if len(known) else 0 for known in sorted_columns(numbers)]
        encoding = cls(
            Scaling.learn(numbers, scaling),
            np.array(medians, np.float64),
            tuple(np.flatnonzero(np.isnan(numbers).any(axis=0)).tolist()),
            {i: varying_parts(numbers[:, i]) for i, kind in enumerate(kinds) if kind == "date"},
            tuple(
                Vocabulary.learn(cells, column.kind == "text")
                for cells, column in zip(values.words.T, values.word_columns, strict=True)
            ),
            negated=_lone_booleans(values) if scaling == "auto" else (),
        )
        if not encoding.width:
            raise SugarError("No word comes in two training rows, so there is nothing to learn.")
        if labels is None or scaling != "auto":
            return encoding
        return encoding._with_emphasis(values, labels)

    def _with_emphasis(self, values: Values, labels: Integers) -> "Encoding":
        """Emphasise the gaps, parts of dates and words of texts that clearly tell the class."""
        candidates, months = self._candidates()
        rows = np.flatnonzero(labels != UNLABELLED)
        if not (candidates and len(rows)):
            return self
        rows = rows[:: 1 + len(rows) * self.width // _TESTED_VALUES]
        x, labels = self(values[rows]), labels[rows]
        telling = set(compress(candidates, emphasis.tells_the_class(x[:, candidates], labels)))
        # Each month has few labelled rows, so the twelve are also tested together.
        for features in months:
            if emphasis.category_tells_the_class(x[:, features], labels):
                telling.update(features)
        return replace(self, emphasised=tuple(sorted(telling)))

    def _candidates(self) -> tuple[list[int], list[range]]:
        """The features that may be emphasised, and those of each date's month among them."""
        place, months = len(self.scaling.offset) + len(self.with_gaps), []
        for part in chain.from_iterable(self.dates.values()):
            if part == "month":
                months.append(range(place, place + part_width(part)))
            place += part_width(part)
        candidates = list(range(len(self.scaling.offset), place))
        for vocabulary in self.vocabularies:
            if vocabulary.kind == "text":
                candidates += range(place, place + vocabulary.width)
            elif "" in vocabulary.terms[: vocabulary.own]:
                candidates.append(place + vocabulary.terms.index(""))
            place += vocabulary.width
        return candidates, months

    @property
    def width(self) -> int:
        """The number of features."""
        dates = sum(map(part_width, chain.from_iterable(self.dates.values())))
        words = sum(vocabulary.width for vocabulary in self.vocabularies)
        return len(self.scaling.offset) + len(self.with_gaps) + dates + words + len(self.negated)

    def __call__(self, x: Values | Rows) -> Rows:
        if _is_sparse(x):
            if self.width == len(self.scaling.offset):
                return self.scaling(x)
            x = x.toarray()  # type: ignore[union-attr]
        values, width = Values.of(x), self.width
        if width > len(values.columns) and len(values) * width > MAX_FEATURE_VALUES:
            raise SugarError(
                f"Once encoded, the table has {len(values):,} rows of {width:,} features, past the "
                f"limit of {MAX_FEATURE_VALUES:,} values. Use fewer rows, or drop some columns of "
                "categories or text."
            )
        features = np.empty((len(values), width), np.float32)
        size = max(1, _BLOCK_CELLS // max(1, width))
        for start in range(0, len(values), size):
            rows = slice(start, start + size)
            np.concatenate(list(self._parts(values[rows])), axis=1, out=features[rows])
        features[:, list(self.emphasised)] *= self.emphasis_weight
        return features

    def _parts(self, values: Values) -> Iterator[Floats]:
        numbers = values.numbers
        gaps = np.isnan(numbers)
        if not gaps.any():
            scaled = self.scaling(numbers)
        elif self.medians is not None:
            scaled = self.scaling(np.where(gaps, self.medians, numbers))
        else:
            name = values.number_columns[gaps.any(axis=0).argmax()].name
            raise SugarError(
                f"The column {in_quotes(name)} has a missing value, and this model cannot fill "
                "one in: it was trained on a sparse matrix or by an earlier release. Fill the "
                "value in, or train again."
            )
        yield scaled
        yield gaps[:, list(self.with_gaps)]
        for place, parts in self.dates.items():
            yield date_features(numbers[:, place], parts)
        for vocabulary, cells in zip(self.vocabularies, values.words.T, strict=True):
            yield vocabulary(cells)
        yield 1 - scaled[:, list(self.negated)]


def _lone_booleans(values: Values) -> tuple[int, ...]:
    """The booleans that need a second feature to weigh as much as a category of two values.

    Neighbours that are never true together are one-hot already, as `pandas.get_dummies` writes.
    """
    places = [i for i, column in enumerate(values.number_columns) if column.kind == "boolean"]
    true = {place: values.numbers[:, place] == 1 for place in places}
    return tuple(
        place
        for place in places
        if all((true[place] & true[n]).any() for n in (place - 1, place + 1) if n in true)
    )


@dataclass
class Novelties:
    """Gathers, over blocks of rows, the categories and gaps that an encoding has not seen."""

    encoding: Encoding
    categories: dict[str, str] = field(default_factory=dict)  # by column, with one example
    gaps: dict[str, None] = field(default_factory=dict)  # columns, as an ordered set

    def add(self, x: Values | Rows) -> None:
        if _is_sparse(x):
            return
        values = Values.of(x)
        gaps, columns = np.isnan(values.numbers).any(axis=0), values.number_columns
        for place in np.setdiff1d(np.flatnonzero(gaps), self.encoding.with_gaps):
            self.gaps[columns[place].name] = None
        for column, vocabulary, cells in zip(
            values.word_columns, self.encoding.vocabularies, values.words.T, strict=True
        ):
            unknown = vocabulary.unknown(cells)
            if "" in unknown:
                self.gaps[column.name] = None
            if unknown - {""}:
                self.categories.setdefault(column.name, min(unknown - {""}))

    def warning(self) -> str | None:
        sentences = []
        if self.categories:
            examples = [
                f"{in_quotes(new, 40)} in {in_quotes(name)}"
                for name, new in self.categories.items()
            ]
            sentences.append(
                f"Some categories are new to the model, such as {listed(examples)}. They count as "
                "none of the known ones."
            )
        if self.gaps:
            sentences.append(
                f"Values are missing in {quoted(list(self.gaps))}, where none were in training. "
                "A missing number counts as the column's median."
            )
        return " ".join(sentences) or None


def _is_sparse(x: Values | Rows) -> bool:
    return not isinstance(x, Values | np.ndarray)
