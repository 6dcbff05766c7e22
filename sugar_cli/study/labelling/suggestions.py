"""Which rows are most worth labelling next, and which given labels are worth a second look."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from sugar_cli.core.arrays import Booleans, Floats, Integers, Rows
from sugar_cli.core.errors import SugarError
from sugar_cli.features.encoding import Encoding
from sugar_cli.methods.base import Progress, no_progress
from sugar_cli.methods.committee.propagation import edge_weights
from sugar_cli.methods.graph.clusters import cluster_medoids
from sugar_cli.methods.graph.cover import covering_rows
from sugar_cli.methods.graph.principal import GRAPH_ROWS, graph_points
from sugar_cli.methods.graph.search import nearest
from sugar_cli.methods.traits import Traits
from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples, some_of
from sugar_cli.model.training import Training
from sugar_cli.study.assess import assessment
from sugar_cli.study.assess.folds import FOLDS, LEAST_TO_SCORE, label_folds
from sugar_cli.study.labelling.recheck import SuspectLabel, suspect_labels
from sugar_cli.study.labelling.sheets.keys import Draw
from sugar_cli.tables.values import Values

MAX_COUNT = 1000
POOL_ROWS = 5000  # the unlabelled rows that are considered; memory grows with their square
_OPINION_SPREAD = 0.5  # of the spread of the rows themselves
_LEAST_WEIGHT = 0.02  # so that a class not yet seen is found even where the model is sure
_MOST_CLUSTERS, _NEIGHBOURS = 20, 10
_MOST_CELLS = 50_000_000
_DRAW_STREAM = 11


@dataclass(frozen=True)
class Suggestions:
    """Rows in the order in which to label them, and how each came to be listed."""

    rows: Integers
    draws: list[Draw]


def rows_to_label(
    examples: Examples, choices: Choices, count: int, progress: Progress = no_progress
) -> Suggestions:
    """`count` unlabelled rows, or all if there are fewer. Chosen and random rows take turns.

    The random rows are a simple random sample of all unlabelled rows, and so are those in any top
    part of the list. They also fill the places for which only near copies are left to choose.
    """
    require_rows(examples.unlabelled, count)
    shuffled = shuffled_unlabelled(examples, choices.seed)
    by_chance = random_turns(len(examples.labelled), min(count, len(shuffled)))
    drawn, chosen = shuffled[: by_chance.sum()], shuffled[:0]
    if wanted := len(by_chance) - len(drawn):
        chosen = chosen_rows(examples, choices, wanted, drawn, progress)
    by_chance[np.flatnonzero(~by_chance)[len(chosen) :]] = True
    rows = np.empty(len(by_chance), np.int64)
    rows[~by_chance] = chosen
    rows[by_chance] = shuffled[~np.isin(shuffled, chosen)][: by_chance.sum()]
    return Suggestions(rows, [Draw.RANDOM if each else Draw.CHOSEN for each in by_chance])


def random_turns(labels: int, count: int) -> Booleans:
    """Which of the next `count` rows to draw at random, once there are so many `labels`."""
    return (labels + np.arange(count)) % 2 == 1


def shuffled_unlabelled(examples: Examples, seed: int) -> Integers:
    """The unlabelled rows in a random order, which is a new one whenever other rows have labels."""
    return round_generator(examples.labelled, seed).permutation(examples.unlabelled)


def round_generator(labelled: Integers, seed: int) -> np.random.Generator:
    state = zlib.crc32(labelled.astype("<i8").tobytes())
    return np.random.default_rng([seed, state, _DRAW_STREAM])


def chosen_rows(
    examples: Examples,
    choices: Choices,
    count: int,
    listed: Integers,
    progress: Progress = no_progress,
) -> Integers:
    """Up to `count` unlabelled rows, best first, to go with those that are `listed` already."""
    pool = some_of(np.setdiff1d(examples.unlabelled, listed), POOL_ROWS, choices.seed)
    rows = np.concatenate((pool, some_of(examples.labelled, POOL_ROWS, choices.seed), listed))
    x, random = examples.x[rows], np.random.default_rng(choices.seed)
    if not examples.can_classify:
        encoding = Encoding.learn(examples.x, choices.scaling)
        encoded = distance_features(encoding, x)
        suits_clusters = (
            not len(examples.labelled)
            and "embedding" not in encoding.kinds
            and Traits.of_rows(encoded, encoding.kinds).like_pixels
        )
        if suits_clusters and len(found := _medoids(examples, encoding, count, choices.seed)):
            return found[~np.isin(found, listed)]
        probabilities = None
    else:
        model = Training(examples.sample(POOL_ROWS, choices.seed), choices).run(progress)
        encoded, probabilities = distance_features(model.encoding, x), model.probabilities(x)
    return pool[best_places(graph_points(encoded, random), probabilities, len(pool), count, random)]


def distance_features(encoding: Encoding, x: Values | Rows) -> Floats:
    """The rows' features, without their words if they have embeddings, which words would drown."""
    features, kinds = _dense(encoding(x)), np.array(encoding.kinds)
    return features[:, kinds != "word"] if "embedding" in encoding.kinds else features


def best_places(
    points: Floats,
    probabilities: Floats | None,
    candidates: int,
    count: int,
    random: np.random.Generator,
) -> Integers:
    """Up to `count` of the first `candidates` rows, best first. The others are labelled or listed.

    `points` are the rows' `graph_points`. There are no `probabilities` until two classes are known.
    """
    weights = np.ones(candidates)
    if probabilities is not None:
        points = _with_opinions(points, probabilities)
        weights = _uncertainty(probabilities[:candidates])
    return covering_rows(points[:candidates], points[candidates:], weights, count, random)


def labels_to_recheck(
    examples: Examples, choices: Choices, count: int, progress: Progress = no_progress
) -> list[SuspectLabel]:
    """Up to `count` labels for which a model that never saw them finds another class likelier."""
    _require_count(count)
    kept = examples.sampled(POOL_ROWS, choices.seed)
    places, sample = np.flatnonzero(kept), examples.take(kept)
    folds = label_folds(sample, choices.seed, FOLDS)
    if not folds or not examples.can_classify:
        raise SugarError(
            f"Rechecking needs {LEAST_TO_SCORE} labelled rows, in two classes or more "
            "that each have two labels or more."
        )
    held_out = assessment.cross_validate(Training(sample, choices), folds, progress)
    return suspect_labels(replace(held_out, rows=places[held_out.rows]), count)


def require_rows(unlabelled: Integers, count: int) -> None:
    _require_count(count)
    if not len(unlabelled):
        raise SugarError("Every row has a label already, so there is none to suggest.")


def _require_count(count: int) -> None:
    if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_COUNT:
        raise SugarError(
            f"The count must be a whole number from 1 to {MAX_COUNT:,}, not {count!r}."
        )


def _uncertainty(probabilities: Floats) -> Floats:
    """About 1 where the two likeliest classes tie, and near 0 where the model is sure."""
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    return (1 - (first - second)) ** 2 + _LEAST_WEIGHT


def _medoids(examples: Examples, encoding: Encoding, count: int, seed: int) -> Integers:
    """A row for each cluster of the graph along which sugar-plus will spread the labels.

    There are none for a small table, whose graph shows its classes less clearly.
    """
    rows = some_of(examples.unlabelled, min(GRAPH_ROWS, _MOST_CELLS // encoding.width), seed)
    if len(rows) <= POOL_ROWS or count > _MOST_CLUSTERS:
        return rows[:0]
    random = np.random.default_rng(seed)
    points = graph_points(_dense(encoding(examples.x[rows])), random)
    weights = edge_weights(*nearest(points, _NEIGHBOURS, quick=True))
    return rows[cluster_medoids(weights, count, random)]


def _dense(x: Rows) -> Floats:
    return np.asarray(x if isinstance(x, np.ndarray) else x.toarray(), np.float32)


def _with_opinions(points: Floats, probabilities: Floats) -> Floats:
    """The points, with further coordinates that part the rows which the model tells apart.

    Without them, a sure row's label would count as covering an unsure neighbour. The distances
    between square roots of probabilities are Hellinger's.
    """
    parts = (points, 1), (np.sqrt(probabilities, dtype=np.float32), _OPINION_SPREAD)
    return np.hstack(
        [(z - z.mean(0)) * (size / (np.linalg.norm(z.std(0)) + 1e-9)) for z, size in parts]
    )
