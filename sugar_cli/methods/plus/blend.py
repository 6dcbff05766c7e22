"""sugar-blend: the network of sugar-plus, averaged with the committee that taught it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.base import (
    Cost,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    no_progress,
)
from sugar_cli.methods.committee import kernel
from sugar_cli.methods.committee.committee import Committee, Opinion, Vote
from sugar_cli.methods.committee.curves import lie_along_curves, with_curves
from sugar_cli.methods.committee.labels import Labels, class_weights
from sugar_cli.methods.committee.large_graph import suits_large_graph, with_large_graph
from sugar_cli.methods.committee.members import Members
from sugar_cli.methods.committee.students import MOST_POINTS, MOST_ROWS, without_rows
from sugar_cli.methods.graph.neighbours import NoGraph
from sugar_cli.methods.plus.graph import PrincipalGraph
from sugar_cli.methods.plus.method import SugarPlus
from sugar_cli.methods.plus.network import PlusNetwork
from sugar_cli.methods.plus.training import DistilledTraining, PlusTraining
from sugar_cli.methods.table_method import TrainedModel

NETWORK = "network"
TITLES = {
    NETWORK: "sugar-plus",
    "forest": "forest",
    "linear": "logistic regression",
    "kernel": "kernel ridge",
    "focused": "focused kernel ridge",
    "graph": "label propagation",
    "whitened": "kernel ridge with label propagation",
    "cells": "cluster means",
    "curves": "label propagation along curves",
}
_PREFIX = "blend_"
_LEAST_NETWORK_SHARE = 0.1


@dataclass(frozen=True)
class Blend(TrainedModel):
    """The members know only the `classes` that have a label, and the network knows all."""

    network: TrainedModel
    members: Members
    vote: Vote
    classes: Integers

    @classmethod
    def restored(cls, network: TrainedModel, arrays: Arrays) -> "Blend":
        members = Members.restored(arrays)
        shares = {name: arrays[f"share_{name}"].item() for name in (NETWORK, *members.by_name)}
        vote = Vote(shares, arrays["power"].item(), arrays["factors"])
        return cls(network, members, vote, arrays["classes"])

    def to_arrays(self) -> Arrays:
        """All but the network's."""
        numbers = {f"share_{name}": share for name, share in self.vote.shares.items()}
        arrays = {k: np.array([v]) for k, v in (numbers | {"power": self.vote.power}).items()}
        arrays |= {"factors": self.vote.factors, "classes": self.classes}
        return {_PREFIX + k: v for k, v in (arrays | self.members.to_arrays()).items()}

    def probabilities(self, x: Floats) -> Floats:
        own = self.network.probabilities(x)
        blended = np.zeros(own.shape)
        blended[:, self.classes] = self.vote(
            lambda name: (
                own[:, self.classes] if name == NETWORK else self.members.probabilities(name, x)
            )
        )
        return blended

    def predict(self, x: Floats) -> Integers:
        return self.probabilities(x).argmax(axis=1)

    def encode(self, x: Floats) -> Floats:
        return self.network.encode(x)

    def shares(self) -> dict[str, float]:
        return {TITLES[name]: share for name, share in self.vote.shares.items()}


class BlendTraining(DistilledTraining):
    """Trains the committee and the network, and sets their shares."""

    kind = "blend-training"
    revision = 7

    def run_selected(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress
    ) -> Outcome:
        known = problem.supervision
        classes = np.unique(known.labels)
        if len(classes) < 2:
            return self.train(problem, parent, None, streams, progress)
        # The classes' weights are applied once, to the calibrated blend.
        plain = self.model_copy(update={"class_weight": None})
        problem = replace(problem, supervision=_within_classes(known))
        committee, outcome = plain.distil(problem, parent, streams, progress)
        x = np.asarray(problem.x)
        if parent and suits_large_graph(x):
            committee = with_large_graph(committee, x, problem.more_rows(), parent)
        elif parent and lie_along_curves(x, parent["neighbours"], parent["distances"]):
            committee = with_curves(committee, x, parent, streams.weights.spawn(1)[0])
        vote = plain._vote(problem, committee, streams)
        metrics = {f"share_{name}": share for name, share in vote.shares.items()}
        members, shares = without_rows(committee, vote.shares, x, streams.weights.spawn(1)[0])
        balanced = self.class_weight == "balanced"
        to_shares = 1 if balanced else vote.factors
        factors = class_weights(known, balanced)[classes] * to_shares
        vote = Vote({NETWORK: 1 - sum(shares.values())} | shares, vote.power, factors)
        blend = Blend(PlusNetwork.restored(outcome.arrays), members, vote, classes)
        return Outcome(
            outcome.arrays | blend.to_arrays(),
            outcome.metrics | metrics,
            outcome.plot_data,
            blend.predict,
            probabilities=blend.probabilities,
        )

    def _vote(self, problem: Problem, committee: Committee, streams: Streams) -> Vote:
        """The vote of the members and the network."""
        known, opinions = problem.supervision, dict(committee.opinions)
        if len(known.rows) > kernel.MOST_LABELS:
            opinions[NETWORK] = self._judged(problem, committee, streams)
        vote = committee.vote(opinions)
        return replace(vote, shares=_shares(vote, committee.members, known))

    def _judged(self, problem: Problem, committee: Committee, streams: Streams) -> Opinion:
        """The opinion of a second network, which learns only from labels that are not held out.

        With more labels than the kernels can use, the network may be far ahead of the committee.
        """
        x, known = np.asarray(problem.x), problem.supervision
        kept = np.delete(np.arange(len(known.rows)), np.concatenate(committee.folds))
        weights = None if known.weights is None else known.weights[kept]
        labels = committee.labels.take(kept)
        part = Supervision(np.arange(len(kept)), labels.y, labels.class_count, weights=weights)
        alone = Problem(x[labels.rows], part, problem.valid.take(kept[:0]), problem.kinds)
        network = PlusNetwork.restored(self.train(alone, {}, None, streams, no_progress).arrays)
        others = np.delete(np.arange(len(x)), known.rows)
        return Opinion(*(network.probabilities(x[r]) for r in (committee.held_out.rows, others)))

    def cost(self, shape: Shape) -> Cost:
        taught = super().cost(shape)
        students = 6e-8 * min(shape.rows, MOST_ROWS) * min(shape.rows / 3, MOST_POINTS)
        seconds = taught.seconds + students
        if shape.labels > kernel.MOST_LABELS:
            seconds += PlusTraining.cost(self, replace(shape, rows=shape.labels)).seconds
        return Cost(seconds, taught.memory)


def _within_classes(known: Supervision) -> Supervision:
    """The same labels, with weights that have a mean of 1 in every class."""
    return known if known.weights is None else replace(known, weights=Labels.of(known).weights)


def _shares(vote: Vote, members: Members, known: Supervision) -> dict[str, float]:
    """The members keep their proportions, and the network gets the share of the other opinions.

    It carries the graph of all rows over to new rows. It alone learns from pairs, so its share is
    at least theirs among the pairs and labels.
    """
    shares = {name: vote.shares[name] for name in members.by_name}
    theirs, pairs = sum(shares.values()), len(known.pairs)
    own = max(1 - theirs, _LEAST_NETWORK_SHARE, pairs / (pairs + len(known.rows)))
    return {NETWORK: own} | {n: s and s * (1 - own) / theirs for n, s in shares.items()}


class SugarBlend(SugarPlus):
    """It has the settings of sugar-plus. With `neighbours=0`, it leaves out only the graphs."""

    def stages(self) -> tuple[Stage, ...]:
        graph = PrincipalGraph.from_method(self) if self.neighbours else NoGraph()
        return graph, BlendTraining.from_method(self)

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Arrays) -> TrainedModel:
        own = {k.removeprefix(_PREFIX): v for k, v in arrays.items() if k.startswith(_PREFIX)}
        layers = {name: values for name, values in arrays.items() if not name.startswith(_PREFIX)}
        network = super().restore(settings, layers)
        return Blend.restored(network, own) if own else network
