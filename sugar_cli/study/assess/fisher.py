"""The tail of Fisher's exact test. SciPy's takes half a second to import."""

import numpy as np
from scipy.special import gammaln

from sugar_cli.core.arrays import Floats


def at_most(count: float, rows: float, marked: float, drawn: float) -> float:
    """The chance of `count` marked rows or fewer, if `drawn` of all `rows` are drawn at random."""
    found = np.arange(max(0, drawn + marked - rows), min(count, marked, drawn) + 1)
    ways = _log_choices(marked, found) + _log_choices(rows - marked, drawn - found)
    return float(np.exp(ways - _log_choices(rows, drawn)).sum())


def _log_choices(among: float, chosen: Floats | float) -> Floats:
    return gammaln(among + 1) - gammaln(chosen + 1) - gammaln(among - chosen + 1)
