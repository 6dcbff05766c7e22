"""Reproduce SUGAR (KDD 2014) and train it on your own data.

The names in `__all__` are the whole Python API. Every subpackage is private and may change in
any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sugar_cli import old_pickles

if TYPE_CHECKING:
    from sugar_cli.study.scikit.estimators import EmbedNNClassifier, SugarClassifier, SugarEncoder
    from sugar_cli.study.scikit.loading import load
    from sugar_cli.study.study import Study

__version__ = "0.1.0"
__all__ = ["EmbedNNClassifier", "Study", "SugarClassifier", "SugarEncoder", "__version__", "load"]

_MODULES = {"Study": "study", "load": "scikit.loading"}

old_pickles.register()


def __getattr__(name: str) -> Any:
    # Late, so that `sugar --help` loads no numerical library.
    if name in __all__:
        module = _MODULES.get(name, "scikit.estimators")
        return getattr(import_module(f"sugar_cli.study.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
