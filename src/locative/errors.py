"""The errors that Locative expects. Each message says what to do next."""


class LocativeError(Exception):
    """A problem that the user can mend, so the command line shows it without a traceback."""


class InputError(LocativeError, ValueError):
    """A file or an argument is not what it should be."""


class UnreadableImage(InputError):
    """An image cannot be opened. `reason` says why, without the path."""

    def __init__(self, path: object, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return f"Cannot open the image {self.path}: {self.reason}."


class DataUnavailable(LocativeError):
    """A dataset, or an optional dependency, is absent and could not be fetched."""


class NotSupported(LocativeError):
    """The corpus at hand lacks what an analysis needs."""
