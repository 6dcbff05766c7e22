"""The progress bar that downloads, readers and recipes share."""

from tqdm import tqdm

DELAY_SECONDS = 0.5


def progress_bar(description: str, total: int | None, unit: str, done: int = 0) -> tqdm:
    """A bar on standard error. It shows only in a terminal, and only for slow work."""
    return tqdm(
        desc=description,
        total=total,
        initial=done,
        unit=unit,
        unit_scale=True,
        leave=False,
        delay=DELAY_SECONDS,
        mininterval=0.5,
        disable=None,
    )
