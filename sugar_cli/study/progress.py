"""The progress bar of a training. It is drawn only on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from sugar_cli.methods.base import Progress

_BAR = "{l_bar}{bar}| {remaining} left"


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    with tqdm(desc=title, total=100, miniters=1, bar_format=_BAR, leave=False, disable=None) as bar:

        def progress(done: float) -> None:
            bar.update(int(100 * done) - bar.n)

        yield progress
