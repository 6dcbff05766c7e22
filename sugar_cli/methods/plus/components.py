"""The principal components on which a normalised network can train, in place of its columns.

The first layer is then far smaller, and the adversarial step stays in the directions along
which real rows vary.
"""

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.graph.principal import principal_directions

_WHITENING = 0.3  # each component is divided by its standard deviation to this power
_FAINTEST = 0.01  # of the largest deviation; a fainter component is not raised any further


def component_axes(x: Floats, count: int, random: np.random.Generator) -> Floats:
    """One row for each component, at most `count`. Whitening keeps their total variance."""
    _, deviations, axes = principal_directions(x, count, random)
    if not deviations[0]:
        return axes
    relative = np.maximum(deviations / deviations[0], _FAINTEST)
    scales = relative**-_WHITENING
    scales *= np.linalg.norm(relative) / np.linalg.norm(relative * scales)
    return np.ascontiguousarray(scales[:, None] * axes)
