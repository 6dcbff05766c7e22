"""The progress bar that downloads, readers and recipes share."""

from tqdm import tqdm


class _Bar(tqdm):
    def reset(self, total: float | None = None) -> None:
        """pooch resets a finished bar. tqdm would draw it then, delay or not, and leave it."""
        self.n = 0


def progress_bar(description: str, total: int, unit: str) -> tqdm:
    """A bar on standard error, with the time left. Work of under half a second shows none."""
    return _Bar(
        desc=description,
        total=total,
        unit=unit,
        unit_scale=True,
        leave=False,
        delay=0.5,
        mininterval=0.5,
    )
