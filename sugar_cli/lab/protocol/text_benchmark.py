"""The sets of the benchmark `texts`, which are split and scored as its tables are."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.dataset import Split
from sugar_cli.core.supervision import Supervision
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.pretrained.choosing import with_encoders
from sugar_cli.features.pretrained.hub import TEXT_ENCODER
from sugar_cli.lab.data.table import LabelledTable
from sugar_cli.lab.protocol.base import Counts, TrialRows, labelled_rows
from sugar_cli.lab.protocol.table_benchmark import TableBenchmark
from sugar_cli.methods.base import Outcome, Problem
from sugar_cli.tables.class_list import class_texts


@dataclass(frozen=True)
class TextBenchmark(TableBenchmark):
    """Reading the texts takes longer than most trials, so a seed's features are kept."""

    _kept: dict[tuple[int, int], tuple[Encoding, Floats]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, table: LabelledTable) -> "TextBenchmark":
        """The default encoder is asked for by name, so that words alone never take its place."""
        x = with_encoders(table.x, TEXT_ENCODER.name, lambda warning: None)
        content = hashlib.sha256(f"{table.content_hash} {TEXT_ENCODER.revision}".encode())
        return cls(replace(table, x=x, content_hash=content.hexdigest()))

    def _draw(self, counts: Counts, seed: int, chosen: Integers | None) -> TrialRows:
        data, (train, test) = self.data, self.parts(seed)
        train, test = train[: counts["train_rows"]], test[: counts["test_rows"]]
        if (key := (seed, len(train))) not in self._kept:
            encoding = Encoding.learn(data.x[train], "auto", terms=True)
            self._kept[key] = encoding, encoding(data.x)
        encoding, x = self._kept[key]
        labelled, names = labelled_rows(np.arange(len(train)), counts, chosen), None
        if "class_names" in counts:
            names = encoding.of_texts(class_texts(dict.fromkeys(data.classes, "")), data.x.columns)
        known = Supervision(labelled, data.y[train[labelled]], data.class_count, names=names)
        x = encoding.with_emphasis(x, train[labelled], known.labels).emphasise(x)
        problem = Problem(x[train], known, Split(x[:0], data.y[:0]), encoding.kinds)
        return TrialRows(problem, problem.valid, lambda: Split(x[test], data.y[test]))

    def trivial_outcome(self, problem: Problem) -> Outcome | None:
        return super().trivial_outcome(problem) if problem.supervision.names is None else None
