"""Reproduce SUGAR (KDD 2014) and train it on your own data.

The names in `__all__` are the whole Python API. Every subpackage is private and may change in
any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sugar_cli import old_pickles

if TYPE_CHECKING:
    from sugar_cli.study.scikit.estimators import EmbedNNClassifier, SugarClassifier, SugarEncoder

__version__ = "0.1.0"
__all__ = ["EmbedNNClassifier", "SugarClassifier", "SugarEncoder", "__version__"]

old_pickles.register()


def __getattr__(name: str) -> Any:
    # Late, so that `sugar --help` loads no numerical library.
    if name in __all__:
        return getattr(import_module("sugar_cli.study.scikit.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
