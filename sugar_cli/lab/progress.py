"""Progress on standard error: one line for each trial and, on a terminal, a bar."""

import sys
import time

from tqdm import tqdm

from sugar_cli.lab.forecast import (
    HANDOVER_SECONDS,
    Forecast,
    cpu_seconds,
    duration,
    stage_cost,
)
from sugar_cli.lab.plan.cell_run import CellRun
from sugar_cli.lab.plan.cells import show_values
from sugar_cli.lab.plan.trials import Trial
from sugar_cli.lab.store.records import Record


def notify(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


class Progress:
    """Reports finished trials and the time left.

    The estimate for the remaining stages is corrected by how long the finished ones really took.
    """

    def __init__(self, name: str, forecasts: list[Forecast], slots: int) -> None:
        self._name, self._start = name, time.monotonic()
        self._trials, self.trials_done = sum(len(part.left) for part in forecasts), 0
        # A user's method states no cost, so its trial counts as an average one.
        seconds, untimed = sum(p.seconds for p in forecasts), sum(p.untimed for p in forecasts)
        self._untimed_seconds = seconds / max(1, self._trials - untimed)
        self._work = seconds + self._untimed_seconds * untimed
        self._work_done = 0.0
        self._first_estimate = 0.0
        if self._trials:
            slots = min(slots, self._trials)
            if not untimed:
                self._first_estimate = cpu_seconds(forecasts, slots) / slots
            notify(f"[{self._status()}] starting, {slots} at a time")
        self._bar = tqdm(
            total=100,
            leave=False,
            disable=None if self._trials else True,
            bar_format="{desc} |{bar}| {elapsed}",
        )

    def stage_finished(self, trial: Trial, place: int) -> None:
        seconds = stage_cost(trial, place).seconds or self._untimed_seconds
        self._work_done += seconds + HANDOVER_SECONDS

    def trial_finished(self, cell_run: CellRun, trial: Trial, record: Record) -> None:
        self.trials_done += 1
        cell = cell_run.cell
        searched = show_values(
            {name: trial.pipeline.settings.get(name) for name in sorted(cell.searched)}
        )
        if record.status != "ok":
            result = f"{record.status}: {record.cause}"
        else:
            # Only the validation error, so that watching a search cannot tune it on test rows.
            valid = "" if record.valid_error is None else f"valid {record.valid_error:.2f}%, "
            result = f"{valid}{duration(record.seconds)}"
        words = " ".join(filter(None, [str(cell), searched, f"seed {trial.seed}"]))
        notify(f"[{self._status()}] {words}: {result}")

    def refresh(self) -> None:
        self._bar.n = min(100, 100 * self._work_done / (self._work or 1))
        self._bar.set_description_str(self._status())

    def close(self) -> None:
        self._bar.close()

    def _status(self) -> str:
        status = f"{self._name} {self.trials_done}/{max(self._trials, self.trials_done)}"
        elapsed = time.monotonic() - self._start
        left = self._first_estimate - elapsed
        if self._work_done:
            left = elapsed * (self._work / self._work_done - 1)
        unfinished = left > 0 and self.trials_done < self._trials
        return f"{status}, {duration(left)} left" if unfinished else status
