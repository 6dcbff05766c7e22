"""Taking an answer for the known class that it stands for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from sugar_cli.core.spreadsheet import unguard
from sugar_cli.study.labelling.sheets.likeness import is_converted
from sugar_cli.tables.labels import MAX_CLASSES, spelling


def speller(labels: Iterable[str]) -> Callable[[str], str]:
    """Gives an answer the spelling of the one known class that it stands for, if there is one.

    A spreadsheet may capitalise a word, write 1.0 or 01 as 1, turn 1-5 into a date, or keep a
    guarding apostrophe.
    """

    def loosely(name: str) -> str:
        return re.sub(r"^0+(?=\d)", "", spelling(unguard(name)))

    known, classes = defaultdict(list), set(labels)
    with_digits = [name for name in classes if re.search(r"\d", name)][:MAX_CLASSES]
    for name in classes:
        known[loosely(name)].append(name)

    def as_known(answer: str) -> str:
        if loosely(answer) not in known:
            typed = [name for name in with_digits if is_converted(answer, name)]
            known[loosely(answer)] = typed or [answer]
        alike = known[loosely(answer)]
        return alike[0] if len(alike) == 1 else answer

    return as_known
