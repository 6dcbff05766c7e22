"""The name under which pickled estimators of the first release look for `Scaling`."""

from sugar_cli.tables.scaling import Scaling

__all__ = ["Scaling"]
