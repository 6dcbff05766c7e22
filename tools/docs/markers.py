"""Finding and refilling the generated blocks of a Markdown page. A block looks like this:

<!-- generated: NAME -->
...
<!-- end generated -->

A block gives its links from the root of the repository, and they are rewritten to suit the page.
"""

import posixpath
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeAlias

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion

Blocks: TypeAlias = Mapping[str, Callable[[], str]]
_START, _END = "<!-- generated: {} -->", "<!-- end generated -->"
_STARTS = re.compile(f"^{_START.format('(.+)')}$", re.MULTILINE)
_RELATIVE_LINK = re.compile(r"(?<=\]\()[\w./-]+(?=[)#])")


def refill(text: str, blocks: Blocks, folder: str = ".") -> str:
    """`text`, which is a page in `folder`, with the content of each block made anew."""
    before, *pieces = _STARTS.split(text)
    parts = [before]
    for name, piece in zip(pieces[::2], pieces[1::2], strict=True):
        if name not in blocks:
            raise SugarError(f"No generated block is called {name!r}. {suggestion(name, blocks)}")
        _, end, after = piece.partition(_END)
        if not end:
            raise SugarError(f"The generated block {name!r} lacks its closing line, {_END}")
        content = _RELATIVE_LINK.sub(lambda to: posixpath.relpath(to[0], folder), blocks[name]())
        parts.append(f"{_START.format(name)}\n\n{content.strip()}\n\n{_END}{after}")
    return "".join(parts)


def outdated_pages(root: Path, blocks: Blocks) -> dict[Path, str]:
    """The README and the pages of docs/ that refilling would change, each with its new text."""
    outdated = {}
    for path in [root / "README.md", *sorted(root.glob("docs/**/*.md"))]:
        text = path.read_text(encoding="utf-8")
        folder = path.parent.relative_to(root).as_posix()
        if (refilled := refill(text, blocks, folder)) != text:
            outdated[path] = refilled
    return outdated
