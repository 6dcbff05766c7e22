"""The committee of a table's other columns, and how far its evidence counts beside the text's."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import no_progress
from sugar_cli.methods.committee.committee import Committee, Vote
from sugar_cli.methods.committee.labels import Labels
from sugar_cli.methods.committee.members import Members
from sugar_cli.methods.committee.students import without_rows

# The exponents, and their odds before the labels are seen. Either source may know nothing.
_EXPONENTS = 0, 0.25, 0.5, 0.75, 1, 1.25, 1.5
_TEXT_ODDS, _OTHER_ODDS = (2, 0.5, 1, 2, 3, 1, 0.3), (24, 1, 1, 1, 2, 1, 0.3)
_LEAST = 1e-4  # a probability
_MEMBER = "member_"


@dataclass(frozen=True)
class OtherColumns:
    """The committee knows only the `classes` that have a label, and expects these `sizes`.

    The pooled probabilities are in proportion to s · (text / s)^a · (committee / sizes)^b, where s
    has the classes' shares of the rows, and a and b are the `exponents`. So each source adds what
    it knows beyond the sizes of the classes.
    """

    columns: Integers
    classes: Integers
    sizes: Floats
    exponents: Floats
    members: Members
    vote: Vote

    @classmethod
    def fit(
        cls,
        x: Floats,
        columns: Integers,
        known: Supervision,
        of_text: Floats,
        log_sizes: Floats,
        random: np.random.Generator,
    ) -> "OtherColumns":
        """`of_text` has every row's log-probabilities from its text, held out if it has a label."""
        x, classes = np.asarray(x).take(columns, axis=1), np.unique(known.labels)
        committee = Committee.train(x, known, {}, random, no_progress)
        vote, held_out = committee.vote(committee.opinions), committee.held_out
        vote = Vote(vote.shares, vote.power, np.ones(len(classes)))
        theirs = vote(lambda name: committee.opinions[name].held_out)
        sizes = (theirs.sum(axis=0) + committee.labels.counts) / (len(theirs) + len(known.rows))
        evidence = of_text[held_out.rows] - log_sizes, np.zeros((len(theirs), len(log_sizes)))
        evidence[1][:, classes] = _evidence(theirs, sizes)
        exponents = _exponents(np.array(evidence), log_sizes, classes[held_out.y], held_out)
        members, shares = without_rows(committee, vote.shares, x, random)
        return cls(
            columns, classes, sizes, exponents, members, Vote(shares, vote.power, vote.factors)
        )

    @classmethod
    def restored(cls, arrays: Arrays) -> "OtherColumns":
        own = {k.removeprefix(_MEMBER): v for k, v in arrays.items() if k.startswith(_MEMBER)}
        members = Members.restored(own)
        shares = {name: arrays[f"share_{name}"].item() for name in members.by_name}
        vote = Vote(shares, arrays["power"].item(), np.ones(len(arrays["classes"])))
        parts = (arrays[name] for name in ("columns", "classes", "sizes", "exponents"))
        return cls(*parts, members, vote)  # type: ignore[call-arg, arg-type]

    def to_arrays(self) -> Arrays:
        numbers = {f"share_{name}": share for name, share in self.vote.shares.items()}
        return (
            {name: getattr(self, name) for name in ("columns", "classes", "sizes", "exponents")}
            | {name: np.array([v]) for name, v in (numbers | {"power": self.vote.power}).items()}
            | {_MEMBER + name: values for name, values in self.members.to_arrays().items()}
        )

    def pooled(self, x: Floats, logits: Floats, log_sizes: Floats) -> Floats:
        """The logits of the rows `x`, given those from their text."""
        x = np.asarray(x).take(self.columns, axis=1)
        theirs = self.vote(lambda name: self.members.probabilities(name, x))
        logits = log_sizes + self.exponents[0] * (logits - log_sizes)
        logits[:, self.classes] += self.exponents[1] * _evidence(theirs, self.sizes)
        return logits


def _evidence(probabilities: Floats, sizes: Floats) -> Floats:
    return np.log((probabilities + _LEAST) / sizes)


def _exponents(evidence: Floats, log_sizes: Floats, y: Integers, held_out: Labels) -> Floats:
    """Their posterior mean, given the held-out classes `y`."""
    from scipy.special import log_softmax

    def fit(exponents: Floats) -> float:
        logs = log_softmax(log_sizes + np.tensordot(exponents, evidence, 1), axis=1)
        return logs[np.arange(len(y)), y] @ held_out.weights

    pairs = np.array(list(product(_EXPONENTS, repeat=2)))
    fits = np.array(list(map(fit, pairs))) + np.log(np.outer(_TEXT_ODDS, _OTHER_ODDS)).ravel()
    return np.average(pairs, axis=0, weights=np.exp(fits - fits.max()))
