"""The stages that train the network of sugar-plus, alone or taught by the committee."""

from dataclasses import replace
from itertools import islice

import numpy as np

from sugar_cli.core.arrays import Arrays
from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods import cost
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
from sugar_cli.methods.committee.committee import WHOLE_GRAPH, Committee
from sugar_cli.methods.committee.members import members_cost
from sugar_cli.methods.committee.propagation import sweep_count
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.network import require_finite, require_unit_range
from sugar_cli.methods.pairs import shuffled
from sugar_cli.methods.plus.network import PlusNetwork, require_moderate
from sugar_cli.methods.plus.settings import PlusSettings
from sugar_cli.methods.plus.targets import Targets, Teaching
from sugar_cli.methods.traits import Traits

_EPOCHS = 10  # training is divided into this many parts, and validated after each
_TRUSTED_SHARES = 0.3, 0.5  # the trust rises from 0 to 1 as the graph's share crosses this range


class PlusTraining(PlusSettings, Stage):
    """Trains the network on labels, pairs and its own guesses. Its parent is a `NoGraph`."""

    kind = "plus-training"
    revision = 1

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        return self.train(problem, parent, None, streams, progress)

    def train(
        self,
        problem: Problem,
        graph: Arrays,
        teaching: Teaching | None,
        streams: Streams,
        progress: Progress,
    ) -> Outcome:
        # These load numba, which a run with nothing left to train should not pay for.
        from sugar_cli.methods.nn.adam import scheduled
        from sugar_cli.methods.plus import batches
        from sugar_cli.methods.plus.step import PlusTrainer

        settings, known = self.suited_to(problem), problem.supervision
        if self.shuffle_labels:
            known = replace(known, pairs=shuffled(known, streams.pairs.spawn(1)[0]).pairs)
        if not (len(known.rows) or self.pair_weight or self.reconstruction):
            raise SugarError("With no labels, pair_weight=0 leaves sugar-plus nothing to learn.")
        if self.learn_exponent:
            require_unit_range(problem.x, "learn_exponent", "Set scaling=range.")
        classes = known.class_count if len(known.rows) else 0
        trainer = PlusTrainer(settings, np.asarray(problem.x), classes, streams)
        if classes:
            targets = Targets(len(trainer.x), known, teaching, self.class_weight == "balanced")
            source = batches.with_labels(trainer, known, graph, targets, streams)
        else:
            source = batches.without_labels(trainer, known, graph, streams)
        steps = zip(range(settings.steps), source, strict=False)

        def train(count: int) -> None:
            for done, batch in islice(steps, count):
                trainer.step(batch, settings.rate * scheduled(done, settings.steps))
                progress((done + 1) / settings.steps)

        if not classes:
            with np.errstate(all="ignore"):
                train(settings.steps)
            arrays = trainer.network.to_arrays()
            require_finite("Training without labels", *arrays.values())
            return Outcome(arrays, encode=trainer.network.encode)
        epoch_steps = cost.steps(settings.steps, _EPOCHS)
        best = Schedule(finetune_epochs=_EPOCHS).best_epoch(
            trainer.network, lambda: train(epoch_steps), problem.valid, no_progress
        )
        trained = PlusNetwork.restored(best.arrays)
        metrics = best.metrics | {"exponent": trained.exponent}
        return Outcome(
            best.arrays,
            metrics,
            best.plot_data,
            trained.predict,
            probabilities=trained.probabilities,
        )

    def cost(self, shape: Shape) -> Cost:
        settings = self.suited(Traits(shape.rows, shape.features, shape.labels, 0, True))
        weights = cost.weight_count([shape.features, *settings.widths, shape.class_count])
        # Labels add the adversarial pass, and a third pass guesses for the rows with none.
        products = 3 if not shape.labels else 4 if shape.labels == shape.rows else 5
        step = cost.relu_step_seconds(weights, min(settings.batch_size, shape.rows), products)
        scoring = cost.product_seconds((_EPOCHS * shape.valid_rows + shape.test_rows) * weights)
        return Cost(settings.steps * step + scoring, 4 * 10 * weights)


class TaughtTraining(PlusTraining):
    """As `PlusTraining`, with guesses from the committee. Its parent is a `PrincipalGraph`."""

    kind = "taught-training"
    revision = 1

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        known = problem.supervision
        if len(known.rows) == len(problem.x) or len(np.unique(known.labels)) < 2:
            return self.train(problem, parent, None, streams, progress)
        return self.taught(problem, parent, streams, progress)[1]

    def taught(
        self, problem: Problem, graph: Arrays, streams: Streams, progress: Progress
    ) -> tuple[Committee, Outcome]:
        """The committee, and the network that it taught. There must be labels of two classes."""
        require_moderate(problem.x)
        x, known = np.asarray(problem.x), problem.supervision
        committee = Committee.train(
            x, known, graph, streams.weights.spawn(1)[0], lambda done: progress(done / 2)
        )
        teaching = None
        if len(known.rows) < len(x):
            teaching = _teaching(committee, known, graph, self.suited_to(problem).masking > 0)
        outcome = self.train(
            problem, graph, teaching, streams, lambda done: progress((1 + done) / 2)
        )
        metrics = outcome.metrics | ({"trust": teaching.trust} if teaching else {})
        return committee, replace(outcome, metrics=metrics)

    def cost(self, shape: Shape) -> Cost:
        network = super().cost(shape)
        if not shape.labels:
            return network
        members = members_cost(shape)
        sweeps = sweep_count(shape.rows, shape.labels)
        whole_graph = 1.5e-8 * sweeps * shape.rows * (5 + shape.class_count)
        seconds = network.seconds + members.seconds + whole_graph
        return Cost(seconds, network.memory + members.memory + 80 * shape.rows * shape.class_count)


def _teaching(committee: Committee, known: Supervision, graph: Arrays, masked: bool) -> Teaching:
    """The network revises the guesses along the graph of all rows, so that graph sets the trust.

    It has none unless its inputs are `masked`. With less noise it only repeats its own mistakes.
    """
    vote = committee.vote(committee.opinions)
    voted = vote(lambda name: committee.opinions[name].unlabelled)
    guesses = np.zeros((len(voted), known.class_count), np.float32)
    guesses[:, np.unique(known.labels)] = voted
    trust = masked * float(np.interp(vote.shares.get(WHOLE_GRAPH, 0), _TRUSTED_SHARES, (0, 1)))
    return Teaching(guesses, graph.get("neighbours"), trust)
