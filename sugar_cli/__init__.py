"""Reproduce SUGAR (KDD 2014) and train it on your own data.

The names in `__all__` are the whole Python API. Every subpackage is private and may change in
any release.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
