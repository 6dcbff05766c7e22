"""Turning the trials that the cell runs wait for into tasks, and finished tasks into records.

A parent's arrays are read from the stage cache only when its child is handed to a worker, so
memory depends on the number of workers, not on the number of trials.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from sugar_cli.lab.execute.provenance import commit, machine
from sugar_cli.lab.execute.task import Executor, Task, TaskResult
from sugar_cli.lab.plan.cell_run import CellRun, advance_all, advance_from_start
from sugar_cli.lab.plan.trials import Trial
from sugar_cli.lab.store.records import Record, Records, StoredArray
from sugar_cli.lab.store.stages import StageCache, StageResult

_WAKE_SECONDS = 0.5


class TrialLog:
    """The records as a run sees them. A failure from an earlier run counts as not done."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.computed: set[str] = set()

    def stored(self, trial: Trial) -> Record | None:
        return self.records.get(trial.id)

    def done(self, trial: Trial) -> Record | None:
        record = self.records.get(trial.id)
        retry = record and record.status == "failed" and trial.id not in self.computed
        return None if retry else record


class Scheduler:
    def __init__(
        self,
        trial_log: TrialLog,
        stages: StageCache,
        executor: Executor,
        on_stage: Callable[[Trial, int], None],
        on_record: Callable[[CellRun, Trial, Record], None],
    ) -> None:
        self._trial_log, self._stages, self._executor = trial_log, stages, executor
        self._on_stage, self._on_record = on_stage, on_record
        self._queue: deque[Trial] = deque()
        self._awaited_by: dict[str, list[CellRun]] = {}  # by trial id
        self._missing: dict[CellRun, set[str]] = {}
        self._in_flight: dict[str, tuple[int, list[Trial]]] = {}  # a task's place and its trials
        self._failed: dict[str, TaskResult] = {}

    def follow(self, cell_runs: list[CellRun]) -> Iterator[None]:
        """Run the cells to their ends. Yields often, so that the caller can show progress."""
        self._enqueue(advance_from_start(cell_runs))
        while self._queue or self._in_flight:
            while self._queue and len(self._in_flight) < self._executor.slots():
                self._start(self._queue.popleft())
            if self._in_flight:
                for done in self._executor.finished(_WAKE_SECONDS):
                    self._finish(done)
            yield

    def _enqueue(self, needs: Iterable[tuple[CellRun, list[Trial]]]) -> None:
        """Queue trials at the front, so that a cell is finished before the next one is begun."""
        new = []
        for cell_run, trials in needs:
            missing = self._missing.setdefault(cell_run, set())
            for trial in trials if cell_run.seeds else ():
                if trial.id not in self._awaited_by:
                    new.append(trial)
                if trial.id not in missing:
                    missing.add(trial.id)
                    self._awaited_by.setdefault(trial.id, []).append(cell_run)
        self._queue.extendleft(reversed(new))

    def _start(self, trial: Trial) -> None:
        """Begin the first stage that is not stored, or wait for it if it is already running."""
        if record := self._trial_log.records.find_elsewhere(trial.id):
            return self._store(trial, record)
        keys = [*trial.cache_keys[:-1], trial.id]
        place, parent = 0, StageResult()
        for index in reversed(range(len(keys) - 1)):
            if keys[index] in self._in_flight:
                return self._in_flight[keys[index]][1].append(trial)
            if keys[index] in self._failed:
                return self._record_result(trial, self._failed[keys[index]])
            if found := self._stages.get(keys[index]):
                place, parent = index + 1, found
                break
        if parent.status != "ok":
            return self._record_result(trial, TaskResult(trial.id, parent))
        commit()  # now, before hours pass and the checkout moves on
        stage = trial.steps[place]
        self._in_flight[keys[place]] = place, [trial]
        return self._executor.submit(
            Task(
                key=keys[place],
                stage=stage,
                revision=stage.revision,
                place=max(0, place - len(trial.rounds)),
                last=place == len(keys) - 1,
                cross_validates=trial.cross_validates(place),
                dataset=trial.dataset,
                data_hash=trial.data.content_hash,
                counts=trial.counts,
                seed=trial.seed,
                parent=parent,
                scaling=trial.pipeline.scaling,
            )
        )

    def _finish(self, done: TaskResult) -> None:
        place, trials = self._in_flight.pop(done.key)
        self._on_stage(trials[0], place)
        if done.key != trials[0].id:
            if done.result.status == "failed":
                self._failed[done.key] = done
            else:
                self._stages.put(done.key, done.result)
            if done.result.status == "ok":
                return self._queue.extendleft(reversed(trials))
        for trial in trials:
            self._record_result(trial, done)

    def _record_result(self, trial: Trial, done: TaskResult) -> None:
        result = done.result
        record = trial.record(
            status=result.status,
            cause=result.cause,
            valid_error=done.valid_error,
            test_error=done.test_error,
            seconds=round(result.seconds, 3),
            metrics=result.metrics,
            provenance=(done.machine or machine()) | {"commit": commit()},
            plot_data={name: StoredArray.of(values) for name, values in result.plot_data.items()},
        )
        self._trial_log.computed.add(trial.id)
        self._on_record(self._awaited_by[trial.id][0], trial, record)
        self._store(trial, record)

    def _store(self, trial: Trial, record: Record) -> None:
        self._trial_log.records.put(record)
        cell_runs = self._awaited_by.pop(trial.id)
        for cell_run in cell_runs:
            self._missing[cell_run].remove(trial.id)
        self._enqueue(
            advance_all([cell_run for cell_run in cell_runs if not self._missing[cell_run]])
        )
