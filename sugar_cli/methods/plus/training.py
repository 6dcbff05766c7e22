"""The stages that train the network of sugar-plus, alone or taught by the committee."""

from dataclasses import replace
from itertools import islice
from typing import Any, Self

import numpy as np

from sugar_cli.core.arrays import Arrays
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Outcome,
    Problem,
    Progress,
    Settings,
    Shape,
    Stage,
    Streams,
    no_progress,
    part_of,
)
from sugar_cli.methods.committee.committee import WHOLE_GRAPH, Committee
from sugar_cli.methods.committee.members import members_cost
from sugar_cli.methods.committee.propagation import sweep_count
from sugar_cli.methods.nn.best_epoch import Schedule
from sugar_cli.methods.nn.network import require_finite, require_unit_range
from sugar_cli.methods.pairs import shuffled
from sugar_cli.methods.plus import race
from sugar_cli.methods.plus.network import PlusNetwork, require_moderate
from sugar_cli.methods.plus.settings import NORMALISED, PlusSettings, ResolvedSettings
from sugar_cli.methods.plus.targets import FIRM, GENTLE, Targets, Teaching
from sugar_cli.methods.traits import Traits

_LONG_REVISION = 1
_EPOCHS = 10  # training is divided into this many parts, and validated after each
_RACE_TIME = 0.2  # the race's part of the progress bar
_TRUSTED_SHARES = 0.3, 0.5  # the trust rises from 0 to 1 as the graph's share crosses this range
_LEAST_JUDGES = 5  # held-out labels


class PlusTraining(PlusSettings, Stage):
    """Trains the network on labels, pairs and its own guesses. Its parent is a `NoGraph`."""

    kind = "plus-training"
    revision = 3

    # It is 0 without `long`, so that a change to that mode keeps all other stored results.
    long_revision: int = 0

    @classmethod
    def reading(cls, method: Settings, **own: Any) -> Self:
        stage = super().reading(method, **own)
        return stage.model_copy(update={"long_revision": _LONG_REVISION}) if stage.long else stage

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        if not self.races(Traits.of(problem)):
            return self.run_settled(problem, parent, streams, progress)
        won = self._for_race()._race(problem, streams, part_of(progress, 0, _RACE_TIME))
        settled = self._after_race(problem, won)
        outcome = settled.run_settled(problem, parent, streams, part_of(progress, _RACE_TIME, 1))
        metrics = {f"raced_{name}": float(getattr(settled, name)) for name in won}
        return replace(outcome, metrics=outcome.metrics | metrics)

    def run_settled(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress
    ) -> Outcome:
        """As `run`, once nothing is left to a race."""
        return self.train(problem, parent, None, streams, progress)

    def _for_race(self) -> Self:
        """The runners are plain networks, whatever the winner's settings will train."""
        return self.model_copy(update={"long": False} | dict.fromkeys(NORMALISED))

    def _after_race(self, problem: Problem, won: dict[str, Any]) -> Self:
        """`long` brings a normalised network only if a noisy runner won. It has its own noise."""
        noisy, own = won["masking"] > 0, self
        if not noisy and not any(getattr(self, name) for name in NORMALISED):
            own = self.model_copy(update={"batch_norm": False})
        ruled = own.suited_to(problem)
        kept = {"widths", "steps"}
        if noisy and ruled.batch_norm:
            kept |= {"masking", "adversarial"}
        if ruled.input_components:
            kept.add("field")
        return own.model_copy(update=won | ruled.model_dump(include=kept))

    def _race(self, problem: Problem, streams: Streams, progress: Progress) -> dict[str, Any]:
        """The winner's settings. All runners have the same rows, batches and first weights."""
        ruled, random = self.suited_to(problem), streams.weights.spawn(1)[0]
        heat, held_out = race.heat_of(problem, random)
        seed, runners, mistakes = int(random.integers(2**31)), race.runners(ruled), []
        for place, runner in enumerate(runners):
            own = self.model_copy(update=runner | race.shortened(ruled))
            report = part_of(progress, place / len(runners), (place + 1) / len(runners))
            arrays = own.train(heat, {}, None, Streams.of(seed, 0), report).arrays
            mistakes.append(PlusNetwork.restored(arrays).predict(held_out.x) != held_out.y)
        return runners[race.winner(mistakes)]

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
        from sugar_cli.methods.plus.fused import FusedTrainer
        from sugar_cli.methods.plus.normalised import NormalisedTrainer
        from sugar_cli.methods.plus.step import PlusTrainer

        settings, known = self.suited_to(problem), problem.supervision
        if self.shuffle_labels:
            known = replace(known, pairs=shuffled(known, streams.pairs.spawn(1)[0]).pairs)
        settings.require_trainable(labelled=len(known.rows) > 0)
        if self.learn_exponent:
            require_unit_range(problem.x, "learn_exponent", "Set scaling=range.")
        classes = known.class_count if len(known.rows) else 0
        kind, revision = (NormalisedTrainer, GENTLE) if settings.batch_norm else (PlusTrainer, FIRM)
        x = np.asarray(problem.x)
        if classes and not len(known.pairs) and FusedTrainer.suits(settings, x):
            kind = FusedTrainer
        trainer = kind(settings, x, classes, streams)
        if classes:
            balanced = self.class_weight == "balanced"
            targets = Targets(len(trainer.x), known, teaching, balanced, revision)
            source = batches.with_labels(trainer, known, graph, targets, streams)
        else:
            source = batches.without_labels(trainer, known, graph, streams)
        steps = zip(range(settings.steps), source, strict=False)

        def train(count: int) -> None:
            for done, batch in islice(steps, count):
                trainer.step(batch, settings.rate * scheduled(done, settings.steps))
                progress((done + 1) / settings.steps)
            trainer.finish()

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
        data = Traits(shape.rows, shape.features, shape.labels, 0, True)
        settings = self.suited(data)
        weights = cost.weight_count([shape.features, *settings.widths, shape.class_count])
        seconds = _training_seconds(settings, shape)
        seconds += cost.product_seconds((_EPOCHS * shape.valid_rows + shape.test_rows) * weights)
        if self.races(data):
            short = self._for_race().suited(data)
            heat = short.model_copy(update=race.shortened(short))
            seconds += len(race.runners(short)) * _training_seconds(heat, shape)
        return Cost(seconds, 4 * 10 * weights * (2 if settings.denoising else 1))


def _training_seconds(settings: ResolvedSettings, shape: Shape) -> float:
    inputs = min(settings.input_components or shape.features, shape.features)
    weights = cost.weight_count([inputs, *settings.widths, shape.class_count])
    # Labels add the adversarial pass, and a third pass guesses for the rows with none.
    products = 3 if not shape.labels else 4 if shape.labels == shape.rows else 5
    if settings.batch_norm:  # more work around each product, and a Ladder has a decoder
        products = 13 if settings.denoising else 6
    rows = min(settings.batch_size, shape.rows)
    return settings.steps * cost.relu_step_seconds(weights, rows, products)


class TaughtTraining(PlusTraining):
    """As `PlusTraining`, with guesses from the committee. Its parent is a `PrincipalGraph`."""

    kind = "taught-training"
    revision = 3

    def run_settled(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress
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
            x, known, graph, streams.weights.spawn(1)[0], part_of(progress, 0, 0.5)
        )
        teaching = None
        if len(known.rows) < len(x):
            teaching = _teaching(committee, known, graph, self.suited_to(problem).hides_inputs)
        outcome = self.train(problem, graph, teaching, streams, part_of(progress, 0.5, 1))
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


def _teaching(committee: Committee, known: Supervision, graph: Arrays, noisy: bool) -> Teaching:
    """The network revises the guesses along the graph of all rows, so that graph sets the trust.

    It has none unless its inputs are `noisy`, since it then only repeats its own mistakes.
    With about one label a class, too few can be held out to judge the members. A noisy network
    then learns from the graph alone, since no other member learns much from so few labels.
    """
    opinions = committee.opinions
    if noisy and WHOLE_GRAPH in opinions and len(committee.held_out) < _LEAST_JUDGES:
        opinions = {WHOLE_GRAPH: opinions[WHOLE_GRAPH]}
    vote = committee.vote(opinions)
    voted = vote(lambda name: opinions[name].unlabelled)
    guesses = np.zeros((len(voted), known.class_count), np.float32)
    guesses[:, np.unique(known.labels)] = voted
    trust = noisy * float(np.interp(vote.shares.get(WHOLE_GRAPH, 0), _TRUSTED_SHARES, (0, 1)))
    return Teaching(guesses, graph.get("neighbours"), trust)
