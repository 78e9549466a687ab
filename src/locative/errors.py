"""The errors that Locative expects. Each message says what to do next."""


class LocativeError(Exception):
    """A problem that the user can mend, so the command line shows it without a traceback."""


class InputError(LocativeError, ValueError):
    """A file or an argument is not what it should be."""


class DataUnavailable(LocativeError):
    """A dataset, or an optional dependency, is absent and could not be fetched."""


class NotSupported(LocativeError):
    """The corpus at hand lacks what an analysis needs."""
