"""The progress bar that downloads, readers and recipes share."""

from tqdm import tqdm


def progress_bar(description: str, total: int, unit: str) -> tqdm:
    """A bar on standard error, with the time left. Work of under half a second shows none."""
    return tqdm(
        desc=description,
        total=total,
        unit=unit,
        unit_scale=True,
        leave=False,
        delay=0.5,
        mininterval=0.5,
    )
