"""The errors that are part of the product, as opposed to bugs."""


class SugarError(ValueError):
    """Something that the user can put right. The command line prints it with no traceback."""


class DataMissingError(SugarError):
    """A data set is not on this machine. The message names the command that fetches it."""


class DivergedError(SugarError):
    """Training reached numbers that are not finite. The same settings will do so again."""
