"""What a run has left to do, and how long that will take."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from sugar_cli.lab.plan.cell_run import CellRun
from sugar_cli.lab.plan.trials import Trial
from sugar_cli.lab.protocol.folds import forked_cost
from sugar_cli.lab.protocol.labelling import LabellingRound
from sugar_cli.lab.protocol.settings import shape_of
from sugar_cli.lab.store.stages import StageCache
from sugar_cli.methods.base import Cost
from sugar_cli.methods.cost import slowdown

_WORKER_BYTES = 250e6  # Python and the numerical libraries
_WORKER_START_SECONDS = 1.5
_SECONDS_TO_SCORE_A_CODE = 1.5e-4  # in the benchmark of pairs
HANDOVER_SECONDS = 0.01  # passing a stage to a worker, and storing what comes back


@dataclass
class Forecast:
    """The work that one cell has left.

    `seconds` is CPU time on the cost model's reference core. `memory` is one worker's, in bytes.
    """

    cell_run: CellRun
    done: int = 0
    left: list[Trial] = field(default_factory=list)
    seconds: float = 0.0
    memory: float = 0.0
    untimed: int = 0  # trials of a user's method, which states no cost


def stage_cost(trial: Trial, place: int) -> Cost:
    stage, shape = trial.steps[place], shape_of(trial.data, trial.counts)
    if isinstance(stage, LabellingRound):
        return stage.cost(shape)
    cost = forked_cost(stage, shape) if trial.cross_validates(place) else stage.cost(shape)
    if cost.seconds and "given_pairs" in trial.counts and place == len(trial.steps) - 1:
        return replace(cost, seconds=cost.seconds + _SECONDS_TO_SCORE_A_CODE * shape.test_rows)
    return cost


def forecast(cell_runs: Iterable[CellRun], undone: set[str], stages: StageCache) -> list[Forecast]:
    """Each trial and each stage is counted once, with the first cell that needs it."""
    forecasts = []
    seen: set[str] = set()
    for cell_run in cell_runs:
        forecasts.append(found := Forecast(cell_run))
        for trial in cell_run.asked():
            if trial.id in seen:
                continue
            seen.add(trial.id)
            if trial.id not in undone:
                found.done += 1
                continue
            found.left.append(trial)
            keys = trial.cache_keys
            for place in reversed(range(len(keys))):
                if place < len(keys) - 1 and (
                    keys[place] in seen or stages.path(keys[place]).exists()
                ):
                    break
                seen.add(keys[place])
                cost = stage_cost(trial, place)
                shape = shape_of(trial.data, trial.counts)
                rows = shape.rows + shape.valid_rows + shape.test_rows
                memory = _WORKER_BYTES + 4 * rows * trial.data.features + cost.memory
                found.seconds += cost.seconds + HANDOVER_SECONDS
                found.untimed += place == len(keys) - 1 and not cost.seconds
                found.memory = max(found.memory, memory)
    return forecasts


def cpu_seconds(forecasts: Iterable[Forecast], workers: int) -> float:
    """The CPU time that the work will take on this machine."""
    return slowdown() * (workers * _WORKER_START_SECONDS + sum(part.seconds for part in forecasts))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
