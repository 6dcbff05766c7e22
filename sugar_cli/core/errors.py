"""Errors that users can expect to meet, as opposed to bugs."""


class SugarError(ValueError):
    """A problem that the user can fix. The command line prints it without a traceback."""


class DataMissingError(SugarError):
    """A data set is not on this machine. The message names the command that fetches it."""


class DivergedError(SugarError):
    """Training produced infinite or NaN values, and would again with the same settings."""
