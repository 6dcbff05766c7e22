"""Which method trains on a user's table when the user names none."""

from collections.abc import Mapping
from typing import Any

from sugar_cli.core.errors import SugarError
from sugar_cli.methods import registry

VIEWS, BLEND, PLUS, AUTO = "sugar-views", "sugar-blend", "sugar-plus", "sugar-auto"
_FEWEST_RELUS = 16  # in a narrower layer all units may be zero, giving different rows one code


def default_method(
    settings: Mapping[str, Any], guided: bool, classifies: bool = True, views: bool = False
) -> str:
    """sugar-plus if there are labels or pairs (`guided`), and otherwise sugar-auto.

    A setting that only one of them has chooses that one, and a narrow layer chooses sugar-auto. If
    the model `classifies` rows, sugar-blend takes the place of sugar-plus, and sugar-views
    that of sugar-blend if the rows have `views` and it has all the settings.
    """
    if (
        guided
        and classifies
        and views
        and settings.keys() <= {*registry.setting_names(VIEWS), "scaling"}
    ):
        return VIEWS
    ours = BLEND if guided and classifies else PLUS
    plus, auto = (settings.keys() & registry.setting_names(name) for name in (PLUS, AUTO))
    if plus - auto and auto - plus:
        raise SugarError(
            f"{min(plus - auto)} is a setting of {ours}, and {min(auto - plus)} of {AUTO}. "
            "Leave one out."
        )
    if plus != auto:
        return ours if plus - auto else AUTO
    widths = settings.get("widths")
    narrow = any(
        isinstance(width, int) and width < _FEWEST_RELUS
        for width in (widths if isinstance(widths, list | tuple) else [widths])
    )
    return ours if guided and not narrow else AUTO
