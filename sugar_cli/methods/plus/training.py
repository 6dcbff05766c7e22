"""The stages that train the network of sugar-plus, alone or by distilling the committee."""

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
from sugar_cli.methods.plus import selection
from sugar_cli.methods.plus.network import PlusNetwork, require_float32_range
from sugar_cli.methods.plus.settings import PILOTED, PlusSettings, ResolvedSettings
from sugar_cli.methods.plus.targets import (
    BATCH_NORM_SCHEDULE,
    PLAIN_SCHEDULE,
    PseudoLabels,
    Targets,
)
from sugar_cli.methods.traits import Traits

_LONG_REVISION = 1
_EPOCHS = 10  # training is divided into this many parts, and validated after each
_PILOT_TIME = 0.2  # the pilot runs' part of the progress bar
_GRAPH_SHARES = 0.3, 0.5  # as the graph's share crosses this range, `trust` rises from 0 to 1
_LEAST_HELD_OUT = 5  # labels; fewer cannot tell which member of the committee is best


class PlusTraining(PlusSettings, Stage):
    """Trains the network on labels, pairs and its own predictions. Its parent is a `NoGraph`."""

    kind = "plus-training"
    revision = 5

    # It is 0 without `long`, so that a change to that mode keeps all other stored results.
    long_revision: int = 0

    @classmethod
    def from_method(cls, method: Settings, **own: Any) -> Self:
        stage = super().from_method(method, **own)
        return stage.model_copy(update={"long_revision": _LONG_REVISION}) if stage.long else stage

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        own = self.with_warp_for(problem)
        if not own.uses_pilot_runs(Traits.of(problem)):
            return own.run_selected(problem, parent, streams, progress)
        selected = own._select(problem, streams, part_of(progress, 0, _PILOT_TIME))
        chosen = own.model_copy(update=selected)
        outcome = chosen.run_selected(problem, parent, streams, part_of(progress, _PILOT_TIME, 1))
        resolved = chosen.resolve_for(problem)
        metrics = {f"raced_{name}": float(getattr(resolved, name)) for name in sorted(PILOTED)}
        return replace(outcome, metrics=outcome.metrics | metrics)

    def run_selected(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress
    ) -> Outcome:
        """As `run`, once any pilot runs have chosen their settings."""
        return self.train(problem, parent, None, streams, progress)

    def _select(self, problem: Problem, streams: Streams, progress: Progress) -> dict[str, Any]:
        """The best candidate. All pilot runs have the same rows and batches."""
        random, data = streams.weights.spawn(1)[0], Traits.of(problem)
        pilot, held_out = selection.holdout_split(problem, random)
        candidates = selection.candidates(bool(self.warp))
        seed, mistakes = int(random.integers(2**31)), []
        for place, candidate in enumerate(candidates):
            report = part_of(progress, place / len(candidates), (place + 1) / len(candidates))
            outcome = self._pilot(candidate, data).train(
                pilot, {}, None, Streams.of(seed, 0), report
            )
            mistakes.append(PlusNetwork.restored(outcome.arrays).predict(held_out.x) != held_out.y)
        return candidates[selection.best_candidate(mistakes)]

    def _pilot(self, candidate: dict[str, Any], data: Traits) -> Self:
        """A short run of the candidate. It is as short with `long` as without.

        Units with fields learn too slowly from warped rows to be judged so soon.
        """
        unwarped = {"warp": 0.0} if candidate.get("field") else {}
        own = self.model_copy(update=candidate | unwarped | {"long": False})
        return own.model_copy(update=selection.pilot_size(own.resolve(data)))

    def train(
        self,
        problem: Problem,
        graph: Arrays,
        pseudo_labels: PseudoLabels | None,
        streams: Streams,
        progress: Progress,
    ) -> Outcome:
        # These load numba, which a run with nothing left to train should not pay for.
        from sugar_cli.methods.nn.adam import scheduled
        from sugar_cli.methods.plus import batches
        from sugar_cli.methods.plus.fused import FusedTrainer
        from sugar_cli.methods.plus.normalised import NormalisedTrainer
        from sugar_cli.methods.plus.step import PlusTrainer

        settings, known = self.resolve_for(problem), problem.supervision
        if self.shuffle_labels:
            known = replace(known, pairs=shuffled(known, streams.pairs.spawn(1)[0]).pairs)
        settings.require_trainable(labelled=len(known.rows) > 0)
        if self.learn_exponent:
            require_unit_range(problem.x, "learn_exponent", "Set scaling=range.")
        classes = known.class_count if len(known.rows) else 0
        kind = NormalisedTrainer if settings.batch_norm else PlusTrainer
        x = np.asarray(problem.x)
        if classes and not len(known.pairs) and FusedTrainer.suits(settings, x):
            kind = FusedTrainer
        trainer = kind(settings, x, classes, streams)
        if classes:
            balanced = self.class_weight == "balanced"
            schedule = BATCH_NORM_SCHEDULE if settings.batch_norm else PLAIN_SCHEDULE
            targets = Targets(len(trainer.x), known, pseudo_labels, balanced, schedule)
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
        settings = self.resolve(data)
        weights = cost.weight_count([shape.features, *settings.widths, shape.class_count])
        seconds = _training_seconds(settings, shape)
        seconds += cost.product_seconds((_EPOCHS * shape.valid_rows + shape.test_rows) * weights)
        if self.uses_pilot_runs(data):
            for candidate in selection.candidates(bool(self.warp)):
                seconds += _training_seconds(self._pilot(candidate, data).resolve(data), shape)
        return Cost(seconds, 4 * 10 * weights)


def _training_seconds(settings: ResolvedSettings, shape: Shape) -> float:
    inputs = min(settings.input_components or shape.features, shape.features)
    weights = cost.weight_count([inputs, *settings.widths, shape.class_count])
    # Labels add the adversarial pass, and a third pass predicts the unlabelled rows.
    products = 3 if not shape.labels else 4 if shape.labels == shape.rows else 5
    if settings.batch_norm:  # more work around each product
        products = 6
    rows = min(settings.batch_size, shape.rows)
    return settings.steps * cost.relu_step_seconds(weights, rows, products)


class DistilledTraining(PlusTraining):
    """As `PlusTraining`, with the committee's pseudo-labels. Its parent is a `PrincipalGraph`."""

    kind = "taught-training"
    revision = 5

    def run_selected(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress
    ) -> Outcome:
        known = problem.supervision
        if len(known.rows) == len(problem.x) or len(np.unique(known.labels)) < 2:
            return self.train(problem, parent, None, streams, progress)
        return self.distil(problem, parent, streams, progress)[1]

    def distil(
        self, problem: Problem, graph: Arrays, streams: Streams, progress: Progress
    ) -> tuple[Committee, Outcome]:
        """Trains the committee, then the network on its predictions. It needs two classes."""
        require_float32_range(problem.x)
        x, known = np.asarray(problem.x), problem.supervision
        committee = Committee.train(
            x, known, graph, streams.weights.spawn(1)[0], part_of(progress, 0, 0.5)
        )
        pseudo_labels = None
        if len(known.rows) < len(x):
            pseudo_labels = _pseudo_labels(
                committee, known, graph, self.resolve_for(problem).has_input_noise
            )
        outcome = self.train(problem, graph, pseudo_labels, streams, part_of(progress, 0.5, 1))
        metrics = outcome.metrics | ({"trust": pseudo_labels.trust} if pseudo_labels else {})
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


def _pseudo_labels(
    committee: Committee, known: Supervision, graph: Arrays, noisy: bool
) -> PseudoLabels:
    """The committee's predictions for the unlabelled rows, and how far self-training may go.

    Self-training smooths the network's predictions over the neighbour graph, so it is trusted as
    far as label propagation on that graph did well in the committee. It is off unless the inputs
    are `noisy`: without noise, a network that learns from itself only repeats its mistakes.

    With about one label a class, too few can be held out to compare the members. A noisy network
    then gets label propagation's predictions alone, as no other member learns much from so few.
    """
    opinions = committee.opinions
    if noisy and WHOLE_GRAPH in opinions and len(committee.held_out) < _LEAST_HELD_OUT:
        opinions = {WHOLE_GRAPH: opinions[WHOLE_GRAPH]}
    vote = committee.vote(opinions)
    voted = vote(lambda name: opinions[name].unlabelled)
    probabilities = np.zeros((len(voted), known.class_count), np.float32)
    probabilities[:, np.unique(known.labels)] = voted
    trust = noisy * float(np.interp(vote.shares.get(WHOLE_GRAPH, 0), _GRAPH_SHARES, (0, 1)))
    return PseudoLabels(probabilities, graph.get("neighbours"), trust)
